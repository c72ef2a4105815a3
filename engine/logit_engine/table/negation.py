"""Which of two words says that something happened."""

import re

from logit_engine.table.names import folded

_PAIRS = (
    "yes/no, y/n, true/false, t/f, case/control, cases/controls, positive/negative, pos/neg, +/-, "
    "present/absent, presence/absence, with/without, on/off, ja/nein, wahr/falsch, "
    "oui/non, sí/no, si/no, sim/não, 예/아니오, 예/아니요, "
    "네/아니오, 있음/없음, 유/무, 양성/음성, o/x"
)
_DENIALS = re.compile(r"no|none|never|control|(?:not?|non|without|never|(?:did|does) not) .*")
_NEGATORS = ("not", "non")  # that deny by standing among the same words
_PREFIXES = ("un", "non", "not", "no", "in", "dis", "비", "미", "불", "무")


def affirmed(one: str, other: str) -> str | None:
    """The word, if the other is its negation."""
    keys = {word: _key(word) for word in (one, other)}
    for word, negation in ((one, other), (other, one)):
        said, denied = keys[word], keys[negation]
        if _denies(denied, said) or _denies(_beyond(denied, said), _beyond(said, denied)):
            return word
    return None


def are_yes_and_no(one: str, other: str) -> bool:
    """A pair that leaves no room for a third answer, as None and Mild do."""
    keys = _key(one), _key(other)
    return not {"/".join(keys), "/".join(keys[::-1])}.isdisjoint(_PAIRS.split(", "))


def _key(word: str) -> str:
    """`2. No` and `(2) No` are `no`, and `HIV-` is `hiv -`."""
    unnumbered = re.sub(r"^\(?\d+\s*[-.:=)]\s*(?=[^\W\d])", "", folded(word))
    return re.sub(r"[\s_.,-]+(?=\w)|(?<=\w)(?=[+-]$)", " ", unnumbered)


def _beyond(key: str, other: str) -> str:
    """The words that the other lacks: `tested negative` beside `tested positive` is `negative`."""
    return " ".join(word for word in key.split() if word not in other.split())


def _denies(denied: str, said: str) -> bool:
    return bool(
        f"{said}/{denied}" in _PAIRS.split(", ")
        or any(denied == prefix + said for prefix in _PREFIXES if said or prefix in _NEGATORS)
        or (_DENIALS.fullmatch(denied) and not _DENIALS.fullmatch(said))
    )
