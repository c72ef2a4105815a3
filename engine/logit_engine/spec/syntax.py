"""How each kind of option value is read from text or Python, and written back as text."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

from logit_engine.support.records import record
from logit_engine.support.urls import without_password
from logit_engine.support.wording import listed

MOST_SPLINE_TERMS = 50
USUAL_SPLINE_TERMS = 3
_FEW_NAMES = 50
MOST_CROSSED = 6  # columns in one interaction
ONE_SE = "1se"


@record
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
    signs = {separator, '"', "\n", "\r"}
    return separator.join(_quoted(item) if signs & set(item) else item for item in items)


def _quoted(item: str) -> str:
    return '"' + item.replace('"', '""') + '"'


def _names(value: Any) -> tuple[str, ...]:
    items = split(value) if isinstance(value, str) else value
    if not isinstance(items, Iterable):
        items = [items]
    return distinct_names(str(item) for item in items if item != "")


class _ManyNames(tuple[str, ...]):
    """Each of a wide table's columns is looked for in an option, which may name thousands."""

    @cached_property
    def _set(self) -> frozenset[str]:
        return frozenset(self)

    def __contains__(self, name: object) -> bool:
        return name in self._set


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    own = tuple(dict.fromkeys(names))
    return _ManyNames(own) if len(own) > _FEW_NAMES else own


def _some_names(value: Any) -> tuple[str, ...]:
    if not (names := _names(value)):
        raise ValueError("Name at least one value.")
    return names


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


def _strength(value: Any) -> float | str | None:
    word = str(value).strip().lower().removeprefix("lambda.")
    if word in ("min", ONE_SE):
        return None if word == "min" else word
    return _number(value, lambda number: number > 0, f"a number above 0, min or {ONE_SE}")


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

    def write_one(pair: tuple[str, Any]) -> str:
        return join([pair[0], write_right(pair[1])], separator)

    return _several(metavar, parse_one, write_one)


def _items(value: Any) -> Iterable[Any]:
    items: Iterable[Any] = value.items() if isinstance(value, Mapping) else value
    return [items] if isinstance(items, str) else items


def _condition(value: Any) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise ValueError("Give an expression as text, such as 'age >= 18'.")
    return value.strip()


_DERIVATION = re.compile(
    r'\s*(?:"(?P<quoted>(?:[^"]|"")+)"|`(?P<ticked>[^`]+)`|(?P<bare>[^="`]*[^="`<>!~\s]))\s*=(?!=)'
)


def _derivation(item: Any) -> tuple[str, str]:
    if isinstance(item, str):
        if not (found := _DERIVATION.match(item)):
            raise ValueError("Write it as NAME=EXPR, such as 'adult=age >= 18'.")
        name = found["bare"] or found["ticked"] or found["quoted"].replace('""', '"')
        item = name, item[found.end() :]
    if len(item) != 2 or not str(item[0]).strip():
        raise ValueError("Give a name and an expression.")
    return str(item[0]).strip(), _condition(item[1])


def _derivation_text(name: str, expression: str) -> str:
    is_bare = re.fullmatch(r'[^="`]*[^="`<>!~]', name)
    return f"{name if is_bare else _quoted(name)}={expression}"


def _interaction(item: Any) -> tuple[str, ...]:
    names = tuple(map(str, split(item, ":") if isinstance(item, str) else item))
    if not 2 <= len(names) <= MOST_CROSSED:
        raise ValueError(f"Write it as A:B, or as A:B:C with up to {MOST_CROSSED} columns.")
    return names


def spline_parts(item: str) -> tuple[str, int]:
    """The column and the degrees of freedom of `age=4` or of `age`."""
    found = re.fullmatch(r"(.+?) *= *(\d{1,9})", item, re.DOTALL)
    return (found[1], int(found[2])) if found else (item, USUAL_SPLINE_TERMS)


def spline_text(name: str, terms: int) -> str:
    return name if spline_parts(name) == (name, terms) else f"{name}={terms}"


def _splines(value: Any) -> tuple[str, ...]:
    def text(item: Any) -> str:
        is_pair = isinstance(item, tuple | list) and len(item) == 2
        return spline_text(str(item[0]), whole(1).parse(item[1])) if is_pair else str(item)

    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    return _names(list(map(text, _items(value))) if is_many else value)


def _cut(value: Any) -> float:
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return float((date.fromisoformat(value) - date(1970, 1, 1)).days)
    return _number(value, math.isfinite, "numbers, or dates such as 2020-01-31") + 0.0


def _cuts(value: Any) -> tuple[float, ...]:
    return tuple(sorted(set(map(_cut, _names(value)))))


def cuts_text(cuts: tuple[float, ...]) -> str:
    return ",".join(str(cut).removesuffix(".0") for cut in cuts)


def _points(value: Any) -> tuple[float, ...]:
    wanted = "the points, their odds and the points that double those, such as 600:50:20"
    parts = list(value) if isinstance(value, tuple | list) else str(value).split(":")
    if len(parts) != 3:
        raise ValueError(f"Give {wanted}.")
    points, *others = parts
    return (
        _number(points, lambda n: abs(n) <= 1e6, f"{wanted}, each up to a million"),
        *(
            _number(n, lambda n: 1e-6 <= n <= 1e6, f"{wanted}, the last two above 0")
            for n in others
        ),
    )


def _path(value: Any) -> str:
    if not (isinstance(value, str | os.PathLike) and os.fspath(value)):
        raise ValueError("Give the path of a file.")
    return os.fspath(without_password(value))


def _several(
    metavar: str, parse: Callable[[Any], Any], write: Callable[[Any], str], repeats: bool = False
) -> Syntax:
    """An option that is given once for each of its items."""

    def parse_all(value: Any) -> tuple[Any, ...]:
        items = map(parse, _items(value))
        return tuple(items if repeats else dict.fromkeys(items))

    return Syntax(metavar, parse_all, lambda items: list(map(write, items)), grows=True)


COLUMN = text("COL")
FLAG = Syntax("", _flag)
NAMES = Syntax("A,B", _names, lambda names: [join(names)], grows=True)
NAMES_OR_NONE = MARKERS = replace(NAMES, grows=False)
NAMES_OR_ALL = replace(NAMES, metavar="A,B|all")
SHARE = Syntax("F", lambda value: _number(value, lambda f: 0 <= f < 1, "a share from 0 to below 1"))
POSITIVE = Syntax("X", _positive)
STRENGTH = Syntax(f"X|min|{ONE_SE}", _strength)
MIX = Syntax("A", lambda value: _number(value, lambda a: 0 <= a <= 1, "a share from 0 to 1"))
THRESHOLD = Syntax("P|youden|f1|cost:R", _threshold)
MERGES = pairs("COL", "=", "A,B", _names, join)
CUTS = pairs("COL", "=", "X,Y", _cuts, cuts_text)
POINTS = Syntax("P:O:D", _points, lambda scale: [":".join(f"{n:.12g}" for n in scale)])
VALUES = pairs("COL", "=", "X,Y", lambda value: _cuts(_some_names(value)), cuts_text)
ONE_VALUE = pairs("COL", "=", "X", _cut, lambda value: cuts_text((value,)))
UNITS = pairs("COL", "=", "N", _positive, "{:.12g}".format)
TITLES = pairs("COL", "=", "TEXT")
FORMS = pairs("COL", "=", "mean|median|counts", choice("mean", "median", "counts").parse)
LUMPS = pairs("COL", "=", "N", whole(1).parse)
COLUMN_MARKERS = pairs("COL", "=", "A,B", _some_names, join)
FILE = Syntax("FILE", _path)
CONDITION = Syntax("EXPR", _condition)
CONDITIONS = _several("EXPR", _condition, str)
DERIVATIONS = _several("NAME=EXPR", _derivation, lambda pair: _derivation_text(*pair), repeats=True)
INTERACTIONS = _several("A:B", _interaction, lambda names: join(names, ":"))
SPLINES = replace(NAMES, metavar="A,B=DF", parse=_splines)
