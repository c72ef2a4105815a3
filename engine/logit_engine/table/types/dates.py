"""Recognises dates and times, and counts them in days from 1970."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.arrays import Floats, Mask
from logit_engine.table.buffers import matching, only, to_numpy

SECONDS_A_DAY = 86_400
EXCEL_1970 = 25_569
SOME_LEAP_YEAR = 2000  # for days without a year
YEAR_1, YEAR_10000 = -719_162, 2_932_897

_YEAR = r"(?:1[6-9]|2[01])\d\d"
_ANY_YEAR = rf"(?:{_YEAR}|'?\d\d)"
_MONTH = "(?:0?[1-9]|1[0-2])"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
# In English, German, French and Spanish.
_MONTH_NAMES = {
    "Jan": "jan(?:uary?|vier|v)?|ene(?:ro)?",
    "Feb": "feb(?:ruary?|rero)?|févr(?:ier)?",
    "Mar": "mar(?:ch|s|zo)?|märz?|mrz",
    "Apr": "a[pvb]r(?:il)?",
    "May": "ma[yi]o?",
    "Jun": "jun[eio]*|juin",
    "Jul": "jul[yio]*|juil(?:let)?",
    "Aug": "aug(?:ust)?|août|ago(?:sto)?",
    "Sep": "sep(?:t|tember|tembre|tiembre)?",
    "Oct": "o[ck]t(?:ober|obre|ubre)?",
    "Nov": "nov(?:ember|embre|iembre)?",
    "Dec": "de[cz](?:ember)?|déc(?:embre)?|dic(?:iembre)?",
}
_MONTH_NAME = rf"(?:{'|'.join(_MONTH_NAMES.values())})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_GAP = "(?:[-/.] ?)"
_LOOSE_GAP = "(?:[-/.,]? ?| de )"
_TIME = (
    r"(?:(?:오전|오후) ?)?(?:[012]?\d:[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?|"
    r"[01]?\d ?[ap]m)(?: ?(?:[a-z]{1,4})?(?:[-+]\d\d:?(?:\d\d)?)?)"
)
_DAYS = (
    rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}\.?",
    rf"(?:{_DAY}{_GAP}{_MONTH}|{_MONTH}{_GAP}{_DAY}){_GAP}{_ANY_YEAR}",
    rf"\d\d{_GAP}[01]\d{_GAP}[0-3]\d",
    rf"{_DAY}{_LOOSE_GAP}{_MONTH_NAME}(?:{_LOOSE_GAP}{_ANY_YEAR})?",
    rf"{_MONTH_NAME}{_LOOSE_GAP}(?:{_DAY}(?:{_LOOSE_GAP}{_ANY_YEAR})?|{_ANY_YEAR})",
    rf"\d\d-{_MONTH_NAME}",
    rf"{_YEAR}{_LOOSE_GAP}{_MONTH_NAME}(?:{_LOOSE_GAP}{_DAY})?",
    rf"{_YEAR}[-/](?:0[1-9]|1[0-2])|{_MONTH}/{_YEAR}",
    rf"{_ANY_YEAR}[년年] ?{_MONTH}[월月](?: ?{_DAY}[일日])?",
)
_DATE = (
    rf"(?i)^(?:{_WEEKDAY}(?:{'|'.join(_DAYS)})(?:(?:[t:_]|,? +| at ){_TIME}(?: {_YEAR})?)?|"
    rf"{_TIME}|\d{{8}}t\d{{4,6}}z?)$"
)
_DATE_LIKE = r"\d[^\d_]+\d|\d.{0,4}[a-zA-Zäéû]{2}|[a-zA-Zäéû]{3}[-/., ']*\d\d"
_ISO = r"^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?$"


def are_dates(texts: pa.Array) -> Mask:
    # The short patterns spare most columns the cost of compiling the long one.
    found = matching(texts, _ISO)
    if found.sum() + texts.null_count == len(texts) or not matching(texts, _DATE_LIKE).any():
        return found
    return matching(texts, _DATE)


def day_comes_first(texts: pa.Array) -> bool | None:
    """Whether 01/02/2024 is in February. None if the column leaves it open."""
    if matching(texts, rf"^(?:1[3-9]|2\d|3[01]){_GAP}\d\d?{_GAP}|^\d\d?\. ?\d\d?\.").any():
        return True
    if matching(texts, rf"^\d\d?{_GAP}(?:1[3-9]|2\d|3[01]){_GAP}").any():
        return False
    return None if matching(texts, rf"^\d\d?{_GAP}\d\d?{_GAP}").any() else False


def _month_and_number(number: str) -> str:
    return rf"(?i)^(?:{_MONTH_NAME}{_LOOSE_GAP}(?:{number})|(?:{number}){_LOOSE_GAP}{_MONTH_NAME})$"


def lack_a_year(texts: pa.Array) -> bool:
    """Whether the number beside a month is a day. Spreadsheets mean so by 15-Jan, not Jan-15."""
    if not matching(texts, _month_and_number(_DAY)).any():
        return False
    if matching(texts, _month_and_number(r"00|3[2-9]|[4-9]\d|'\d\d")).any():
        return False
    is_short = matching(texts, _month_and_number(r"\d|\d\d?(?:st|nd|rd|th)")).any()
    return bool(is_short or not matching(texts, rf"(?i)^{_MONTH_NAME}[-/]?\d\d$").any())


def days_of_texts(texts: pa.Array, day_first: bool = False) -> Floats:
    """`day_first` holds unless the texts prove otherwise."""
    texts = only(texts, are_dates(texts))
    try:
        return days_of_stamps(texts.cast(pa.timestamp("us")))
    except pa.ArrowInvalid:
        import pandas as pd

    day_first = day_first if (proven := day_comes_first(texts)) is None else proven
    for pattern, usual in _rewritings(lack_a_year(texts)):
        texts = pc.replace_substring_regex(texts, pattern, usual)

    def parsed(chosen: Mask, day_first: bool) -> Floats:
        some = only(texts, chosen).to_pandas()
        stamps = pd.to_datetime(some, errors="coerce", format="mixed", dayfirst=day_first, utc=True)
        return days_of_stamps(pa.array(stamps))

    # After a year the month comes next, whatever the other cells do.
    year_first = matching(texts, r"^\d{4}")
    return np.where(year_first, parsed(year_first, False), parsed(~year_first, day_first))


def _rewritings(without_year: bool) -> Iterator[tuple[str, str]]:
    """Into the spellings that pandas reads rightly."""
    for month, names in _MONTH_NAMES.items():
        yield rf"(?i)(^|\PL)(?:{names})(?:\.|(\PL|$))", rf"\1{month}\2"
    yield " de ", " "
    yield r"^(\d{4})[년年] ?(\d+)[월月]$", r"\1-\2-01"
    yield r"^(\d{4})[년年.] ?(\d+)[월月.] ?(\d+)[일日.]?", r"\1-\2-\3"
    yield r"오전 ?([\d:]+)", r"\1 am"
    yield r"오후 ?([\d:]+)", r"\1 pm"
    yield r"^(\d\d?(?::| ?[apAP][mM]))", r"1970-01-01 \1"
    month, gap = "([A-Z][a-z]{2})", "[-/.,]? ?'?"
    yield rf"^'?(\d\d?)(?:st|nd|rd|th)?{gap}{month}$", r"\2 \1"
    if without_year:
        yield rf"^{month}{gap}(\d\d?)(?:st|nd|rd|th)?$", rf"\2 \1 {SOME_LEAP_YEAR}"
    else:  # as R does, 69 is 1969 and 68 is 2068
        yield rf"^{month}{gap}(69|[7-9]\d)$", r"1 \1 19\2"
        yield rf"^{month}{gap}(\d\d)$", r"1 \1 20\2"
        yield rf"^{month}{gap}(\d)$", r"1 \1 200\2"


def are_possible(days: Floats) -> Mask:
    return (days >= YEAR_1) & (days < YEAR_10000)


def days_of_stamps(cells: pa.Array) -> Floats:
    """Any of Arrow's dates, times, timestamps and durations."""
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    per_second = 1000 ** ("s", "ms", "us", "ns").index(cells.type.unit)
    ticks = to_numpy(cells.view(pa.int64() if cells.type.byte_width == 8 else pa.int32()))
    days: Floats = ticks / float(per_second * SECONDS_A_DAY)
    return days


def are_yyyymmdd(values: Floats) -> Mask:
    month, day = values // 100 % 100, values % 100
    in_range = (values >= 1900_01_01) & (values <= 2100_12_31)
    return in_range & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)


def days_of_numbers(values: Floats) -> Floats:
    """Dates stored as 20240131, or as a spreadsheet's serial number."""
    packed = are_yyyymmdd(values)
    digits = np.where(packed, values, 1970_01_01).astype(np.int64)
    months = ((digits // 10_000 - 1970) * 12 + digits // 100 % 100 - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]").astype(np.int64) + digits % 100 - 1
    return np.where(packed, days, values - EXCEL_1970)


def name_of_day(days: float) -> str:
    if days != days:
        return ""
    stamp = str(np.datetime64(round(days * SECONDS_A_DAY), "s")).replace("T", " ")
    return stamp.removesuffix(" 00:00:00").removeprefix("1970-01-01 ")
