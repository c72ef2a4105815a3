"""Tidies names, and finds the column or level that a person means. Imports nothing heavy."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import get_close_matches

from logit_engine.spec.syntax import distinct_names
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed

_LONGEST_NAME = 300
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b\u200e\u200f\u2060"))


def tidy(text: str) -> str:
    """Without the differences that nobody sees: stray spaces, and how an accent is stored.

    Any cell may become a level's name in notices and tables, so a very long one is cut. It ends
    in a checksum of the whole, which keeps different texts apart.
    """
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    text = " ".join(text.split())
    if len(text) <= _LONGEST_NAME:
        return text
    return f"{text[: _LONGEST_NAME - 9]}…{zlib.crc32(text.encode(errors='replace')):08x}"


def is_cut(text: str) -> bool:
    """Whether `tidy` has put a checksum in the place of its end."""
    return len(text) == _LONGEST_NAME and text[-9] == "…"


def unique_names(headers: Sequence[str]) -> list[str]:
    is_tidy = (joined := "".join(headers)).isascii() and joined.isprintable() and " " not in joined
    tidied = list(
        headers
        if is_tidy and max(map(len, headers), default=0) <= _LONGEST_NAME
        else map(tidy, headers)
    )
    if all(tidied) and len(set(tidied)) == len(tidied):
        return tidied
    taken, names = set(tidied), dict[str, None]()
    for position, header in enumerate(tidied, 1):
        name = header
        if not header or header in names:
            stem, number = (header, 2) if header else ("column", position)
            while (name := f"{stem}_{number}") in taken:
                number += 1
            taken.add(name)
        names[name] = None
    return list(names)


def as_number(text: str) -> float | None:
    is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text.strip())
    return float(text) if is_number else None


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def _squeezed(text: str) -> str:
    # A dot or dash beside a digit is part of a number: 1.5 is not 15.
    return re.sub(r"[\s_]|(?<=[^\d])[.-](?!\d)", "", folded(text))


_EVER_LOOSER: tuple[Callable[[str], Hashable], ...] = (tidy, folded, as_number, _squeezed)


def _candidates(typed: str, names: Sequence[str]) -> list[str]:
    if typed in names:
        return [typed] * names.count(typed)
    for key in _EVER_LOOSER:
        wanted = key(typed)
        if wanted is not None and (found := [name for name in names if key(name) == wanted]):
            return found
    return []


def match(typed: str, names: Iterable[str]) -> str | None:
    """The one name that `typed` stands for, if there is exactly one."""
    found = _candidates(typed, list(names))
    return found[0] if len(found) == 1 else None


def find(typed: str, names: Iterable[str], what: str = "column") -> str:
    known = list(names)
    found = _candidates(typed, known)
    if len(found) == 1:
        return found[0]
    if found:
        raise Refusal(f"The {what} {typed} could be {listed(found, last='or')}. Type it exactly.")
    by_key = {_squeezed(name): name for name in known}
    key = _squeezed(typed)
    near = get_close_matches(key, by_key, 1) or [k for k in by_key if key and key in k][:3]
    if near:
        remedy = f"Did you mean {listed((by_key[k] for k in near), last='or')}?"
    else:
        remedy = f"Choose {listed(known, 12, 'or')}." if known else "There is none to choose."
    raise Refusal(f"There is no {what} {typed}. {remedy}")


def find_all(typed: Sequence[str], names: Iterable[str], what: str = "column") -> tuple[str, ...]:
    """Each name once."""
    return distinct_names(find_each(typed, names, what)) if typed else ()


def find_each(typed: Sequence[str], names: Iterable[str], what: str = "column") -> list[str]:
    """Neighbours are rejoined where a name was split at its own comma."""
    known = list(names)
    exact = set(known)
    with_commas = {",".join(map(tidy, name.split(","))): name for name in known if "," in name}
    longest = max((name.count(",") + 1 for name in with_commas), default=1)
    found, start = [], 0
    while start < len(typed):
        name, end = typed[start], start + 1
        for stop in range(min(start + longest, len(typed)), start + 1, -1):
            pieces = typed[start:stop]
            if not exact.issuperset(pieces) and (whole := match(",".join(pieces), with_commas)):
                name, end = with_commas[whole], stop
                break
        found.append(name if name in exact else find(name, known, what))
        start = end
    return found
