"""What an exported module may need. Each is given the definitions that it uses, and no others."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta

NA = math.nan
BLANKS: tuple[str, ...] = ()
MARKERS: tuple[str, ...] = ()
Row = Mapping[str, object]


class Unreadable(Exception):
    """A cell has digits, but in no form that is known here."""


def tidy(value: object) -> str:
    visible = re.sub("[\0\ufeff\u200b\u200e\u200f\u2060]", "", str(value))
    return " ".join(unicodedata.normalize("NFC", visible).split())


def text(row: Row, column: str) -> str | None:
    """Raises KeyError if the row lacks the column."""
    value = row[column] if column in row else {tidy(k): row[k] for k in row}[column]
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return None if (cell := tidy(value)) in BLANKS else cell


def key(cell: str | None) -> str | None:
    return cell and cell.lower().rstrip(".")


def squeezed(cell: str | None) -> str | None:
    return cell and cell.lower().replace(" ", "").replace("_", "")


def no_limit(cell: str | None) -> bool:
    return not (cell or "").startswith(("<", ">", "=", "≤", "≥"))


def parsed(cell: str | None, comma: str = ",") -> float:
    """`comma` takes the place of the one in 1,234, which can be read in two ways."""
    bare = (cell or "").replace("−", "-").strip(" $€£¥₩%<>=≤≥")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", bare):
        bare = bare.replace(",", comma)
    elif re.search(r",\d{3}[.,]", bare):
        bare = bare.replace(",", "")
    else:
        bare = re.sub(r"\.(?=\d{3}.*,)", "", bare).replace(",", ".")
    is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", bare)
    return float(bare) if is_number and math.isfinite(float(bare)) else NA


def checked(cell: str | None, value: float) -> float:
    """A word is a missing value. What may be a number is not taken for one."""
    if math.isnan(value) and re.search("[0-9]", cell or "") and cell not in MARKERS:
        raise Unreadable(cell)
    return value


def quantity(row: Row, column: str) -> float:
    cell = text(row, column)
    return checked(cell, parsed(cell))


def amount(row: Row, column: str) -> float:
    cell = text(row, column)
    return checked(cell, parsed(cell, comma=""))


def number(row: Row, column: str) -> float:
    cell = text(row, column)
    return checked(cell, parsed(cell, comma="."))


def code(row: Row, column: str) -> float:
    cell = text(row, column)
    return {"false": 0.0, "true": 1.0}.get((cell or "").lower(), parsed(cell, comma=""))


def zero_or_one(row: Row, column: str) -> float:
    return checked(text(row, column), code(row, column))


def clock(cell: str | None) -> float:
    found = re.fullmatch(r"(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?", cell or "")
    days, hours, minutes, seconds = map(float, found.groups("0")) if found else [NA] * 4
    return (((days * 24 + hours) * 60 + minutes) * 60 + seconds) / 86_400


def duration(row: Row, column: str) -> float:
    """In days."""
    cell = text(row, column)
    return checked(cell, clock(cell) if ":" in (cell or "") else parsed(cell))


def date(row: Row, column: str, day_comes_first: bool = False) -> float:
    """In days from 1970."""
    cell = text(row, column) or ""
    if 10_000 < (serial := parsed(cell)) < 60_000:  # as a spreadsheet counts
        return serial - 25_569
    iso = cell.removesuffix(".0") if serial > 0 else cell
    if found := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})(.*)", cell):
        month, sign, day, year, rest = found.groups()
        month, day = (day, month) if day_comes_first or sign == "." else (month, day)
        iso = f"{year}-{month:0>2}-{day:0>2}{rest}"
    try:
        stamp = datetime.fromisoformat(re.sub(r" (\d:)", r" 0\1", iso.replace("/", "-")))
    except ValueError:
        return checked(cell, clock(cell))
    since = stamp.replace(tzinfo=stamp.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    return since / timedelta(days=1)


def day_first(row: Row, column: str) -> float:
    return date(row, column, day_comes_first=True)


def missing(value: float | str | None) -> bool:
    return value is None or value != value


def usable(value: float, largest: float, fill: float) -> float:
    return fill if math.isnan(value) else value if abs(value) <= largest else NA


def finite(function: Callable[..., float], *values: float) -> float:
    """Missing where the function has no finite value."""
    try:
        value = float(function(*values))
    except (ArithmeticError, ValueError):
        return NA
    return value if math.isfinite(value) else NA


def add(a: float, b: float) -> float:
    return finite(lambda: a + b)


def multiply(a: float, b: float) -> float:
    return finite(lambda: a * b)


def divide(a: float, b: float) -> float:
    return finite(lambda: a / b)


def result(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
