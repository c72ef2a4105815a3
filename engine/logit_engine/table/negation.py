"""Which of two words says that something happened."""

import re

from logit_engine.table.names import folded

_PAIRS = (
    "yes/no, y/n, true/false, t/f, case/control, cases/controls, positive/negative, pos/neg, +/-, "
    "present/absent, on/off, ja/nein, oui/non, sí/no, si/no, sim/não, 예/아니오, 예/아니요, "
    "네/아니오, 있음/없음, 유/무, 양성/음성, o/x"
)
_DENIALS = re.compile(r"no|none|never|control|(?:not?|non|without|never) .*")
_PREFIXES = ("un", "non", "not", "no", "in", "dis", "비", "미", "불", "무")


def affirmed(one: str, other: str) -> str | None:
    """The word, if the other is its negation."""
    keys = {word: re.sub(r"[\s_.-]+(?=\w)", " ", folded(word)) for word in (one, other)}
    for word, negation in ((one, other), (other, one)):
        said, denied = keys[word], keys[negation]
        if (
            f"{said}/{denied}" in _PAIRS.split(", ")
            or any(denied == prefix + said for prefix in _PREFIXES)
            or (_DENIALS.fullmatch(denied) and not _DENIALS.fullmatch(said))
        ):
            return word
    return None
