"""How each kind of option value is read from text or Python, and written back as text."""

import csv
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from logit_engine.support.wording import listed


@dataclass(frozen=True)
class Syntax:
    metavar: str
    parse: Callable[[Any], Any]  # raises ValueError with the remedy
    write: Callable[[Any], list[str]] = lambda value: [str(value)]
    choices: tuple[str, ...] = ()
    grows: bool = False  # giving the option again adds to it


def split(text: str, separator: str = ",") -> list[str]:
    """Items may be quoted as in CSV, for names that hold the separator."""
    try:
        items = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        raise ValueError("Put a name that holds a line break in double quotes.") from None
    return [item.strip() for item in items]


def join(items: Iterable[str], separator: str = ",") -> str:
    def quoted(item: str) -> str:
        plain = not set(item) & {separator, '"', "\n", "\r"}
        return item if plain else '"' + item.replace('"', '""') + '"'

    return separator.join(map(quoted, items))


def _names(value: Any) -> tuple[str, ...]:
    items = split(value) if isinstance(value, str) else value
    if not isinstance(items, Iterable):
        items = [items]
    return tuple(dict.fromkeys(str(item) for item in items if item != ""))


def text(metavar: str) -> Syntax:
    return Syntax(metavar, str)


def choice(*allowed: str) -> Syntax:
    def parse(value: Any) -> str:
        if (word := str(value).strip().lower()) not in allowed:
            raise ValueError(f"Choose {listed(allowed, last='or')}.")
        return word

    return Syntax("|".join(allowed), parse, choices=allowed)


def choices(*allowed: str) -> Syntax:
    one = choice(*allowed).parse
    return replace(NAMES, parse=lambda value: tuple(map(one, _names(value))))


def _number(value: Any, fits: Callable[[float], bool], wanted: str) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not (math.isfinite(number) and fits(number)):
        raise ValueError(f"Give {wanted}.")
    return number


def whole(least: int, most: float = math.inf) -> Syntax:
    wanted = f"a whole number from {least} " + ("up" if most == math.inf else f"to {most:,}")
    return Syntax(
        "N", lambda value: int(_number(value, lambda n: least <= n <= most and n % 1 == 0, wanted))
    )


def _positive(value: Any) -> float:
    return _number(value, lambda number: number > 0, "a number above 0")


def _threshold(value: Any) -> float | str:
    word = str(value).strip().lower()
    if word in ("youden", "f1"):
        return word
    if word.startswith("cost:"):
        return f"cost:{_positive(word.removeprefix('cost:')):.12g}"
    return _number(value, lambda p: 0 <= p <= 1, "a probability, youden, f1 or cost:R")


def _flag(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError("Give True or False.")
    return bool(value)


def pairs(
    left: str,
    separator: str,
    right: str,
    parse_right: Callable[[Any], Any] = str,
    write_right: Callable[[Any], str] = str,
) -> Syntax:
    metavar = left + separator + right

    def parse_one(item: Any) -> tuple[str, Any]:
        if isinstance(item, str):
            first, *rest = split(item, separator) or [""]
            item = (first, separator.join(rest)) if rest else ()
        if len(item) != 2:
            raise ValueError(f"Write it as {metavar}.")
        return str(item[0]), parse_right(item[1])

    def parse(value: Any) -> tuple[tuple[str, Any], ...]:
        items = value.items() if isinstance(value, Mapping) else value
        return tuple(dict.fromkeys(map(parse_one, [items] if isinstance(items, str) else items)))

    def write(value: Any) -> list[str]:
        return [join([name, write_right(other)], separator) for name, other in value]

    return Syntax(metavar, parse, write, grows=True)


COLUMN = text("COL")
FLAG = Syntax("", _flag)
NAMES = Syntax("A,B", _names, lambda names: [join(names)], grows=True)
NAMES_OR_NONE = MARKERS = replace(NAMES, grows=False)
SHARE = Syntax("F", lambda value: _number(value, lambda f: 0 <= f < 1, "a share from 0 to below 1"))
POSITIVE = Syntax("X", _positive)
THRESHOLD = Syntax("P|youden|f1|cost:R", _threshold)
MERGES = pairs("COL", "=", "A,B", _names, join)
UNITS = pairs("COL", "=", "N", _positive, "{:.12g}".format)
