"""Numbers as people write them: 1,200.50, 1 234,5, $12, 42%, (300)."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.arrays import Floats
from logit_engine.table.buffers import matching, only, to_arrow, to_numpy

# These patterns serve both Python's `re` and Arrow's RE2.
_SPACE = " \u00a0\u202f\u2009"
_CURRENCY = "(?:(?:US|AU|CA|NZ|HK|A|C|R)?[$]|[€£¥₩₹₽₺￦￥원円]|USD|EUR|GBP|CHF|KRW|JPY|kr|zł|Kč)"
_SIGN = "[-+−–]"


def _pattern(mark: str, separator: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{separator}{_SPACE}'’][0-9]{{3}})+"
    lakhs = f"[1-9][0-9]?(?:[{separator}][0-9]{{2}})+[{separator}][0-9]{{3}}"
    digits = f"(?:(?:[0-9]+|{grouped}|{lakhs})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    before = f"(?:{_CURRENCY}[{_SPACE}]*)?"
    amount = f"{digits}(?:[eE][-+−]?[0-9]+)?(?:[{_SPACE}]*(?:%|{_CURRENCY}))?"
    signed = f"{_SIGN}?{before}{amount}|{before}{_SIGN}[{_SPACE}]?{amount}"
    return rf"^'?(?:{signed}|{before}\({before}{amount}\)|{digits}-)$"


PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
OTHER_MARK = {"point": "comma", "comma": "point"}
# Leading zeros, or more digits than a float holds.
CODE = "^'?(?:0[0-9]+|[0-9]{17,})$"
# Short to compile, which spares columns of words the long patterns.
NUMBER_LIKE = "^[^a-zA-Z]*(?:[A-Z]{3}|[A-Z]{1,2}[$]|kr|zł|Kč)?[^a-zA-Z]*[0-9]"
NEVER_NUMBER = "[0-9][-/:][0-9]"  # as in dates and times
# Before a number, as a laboratory reports what it cannot measure: <0.01, >= 60.
BEYOND = "^(?:[<>]=?|=[<>]|[≤≥≦≧⩽⩾＜＞]) ?"
_PLAIN = re.compile(r"-?[0-9]+(\.(?![0-9]{3}$)[0-9]+)?")
_MAYBE = re.compile(f"(?!.*{NEVER_NUMBER}){NUMBER_LIKE}")


@cache
def _compiled() -> list[re.Pattern[str]]:
    """They take 10 ms, and most files hold nothing that needs them."""
    return [re.compile(pattern) for pattern in PATTERNS.values()]


def _fitting_marks(text: str) -> tuple[bool, ...]:
    """Whether it is a number with a decimal point, and whether with a comma."""
    if plain := _PLAIN.fullmatch(text):
        return True, not plain[1]
    if len(text) < 100 and not _MAYBE.match(text):  # its time grows as the length squared
        return False, False
    return tuple(bool(pattern.match(text)) for pattern in _compiled())


def is_number(text: str) -> bool:
    return any(_fitting_marks(text))


def proven_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells demand. 1,234 demands none; 0,234 and 1,23 a comma."""
    votes = Counter(_fitting_marks(cell) for cell in cells if "," in cell or "." in cell)
    point, comma = votes[True, False], votes[False, True]
    return "comma" if comma > 10 * point else "point" if point > comma else None


def cast_bare(texts: pa.Array, mark: str) -> Floats | None:
    """The quick way, for when every cell is null or a bare number."""
    if mark == "comma":
        if to_numpy(pc.match_substring(texts, "."), False).any():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        texts[:8].cast(pa.float64())  # each cell that fails is slow, and most words fail at once
        return to_numpy(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def parse(texts: pa.Array, mark: str) -> Floats:
    """Trimmed texts as finite numbers, NaN where they are none."""
    values = cast_bare(texts, mark)
    if values is None:
        # Korean and Japanese keyboards can type digits at full width.
        if (wide := matching(texts, "^[０-９．，－0-9.,-]+$") & matching(texts, "[^ -~]")).any():
            texts = pc.if_else(to_arrow(wide), pc.utf8_normalize(texts, "NFKC"), texts)
        values = _parse_dressed(texts, mark)
        # A cell such as 2,5 has one reading only, whatever its neighbours use.
        if (unread := np.isnan(values)).any():
            values = np.where(unread, _parse_dressed(only(texts, unread), OTHER_MARK[mark]), values)
    return np.where(np.isfinite(values), values, np.nan)


def _parse_dressed(texts: pa.Array, mark: str) -> Floats:
    readable = matching(texts, PATTERNS[mark])
    if not readable.any():
        return np.full(len(texts), np.nan)
    texts = only(texts, readable)
    negative = matching(texts, "^[^0-9]*[-−–(]|-$")
    bare = pc.replace_substring_regex(texts, "^[^0-9.,]+|[^0-9]+$", "")
    bare = pc.replace_substring_regex(bare, f"[{',' if mark == 'point' else '.'}{_SPACE}'’]", "")
    bare = pc.replace_substring(pc.replace_substring(bare, ",", "."), "−", "-")
    values = to_numpy(bare.cast(pa.float64()))
    return np.where(negative, -values, values)


def name_of(number: float | np.number) -> str:
    """`1`, `2.5`: the shortest text that gives the number back."""
    return "" if number != number else str(number + 0).removesuffix(".0")
