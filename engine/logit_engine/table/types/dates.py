"""Recognises dates and times, and counts them in days from 1970."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.arrays import Floats, Mask
from logit_engine.table.buffers import matching, only, to_numpy

SECONDS_A_DAY = 86_400
EXCEL_1970 = 25_569

_YEAR = r"(?:1[6-9]|2[01])\d\d"
_ANY_YEAR = rf"(?:{_YEAR}|'?\d\d)"
_MONTH = "(?:0?[1-9]|1[0-2])"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
_MONTH_NAME = (
    r"(?:jan(?:uary?|vier|v)?|feb(?:ruary?)?|mar(?:ch|s|zo)?|apr(?:il)?|ma[yi]o?|jun[eio]*|"
    r"jul[yio]*|aug(?:ust)?|sep(?:t|tember|tembre)?|o[ck]t(?:ober|obre|ubre)?|nov(?:ember|embre)?|"
    r"de[cz](?:ember)?|mär(?:z)?|févr(?:ier)?|avr(?:il)?|juin|juil(?:let)?|août|déc(?:embre)?|"
    r"ene(?:ro)?|febrero|abr(?:il)?|ago(?:sto)?|septiembre|noviembre|dic(?:iembre)?)\.?"
)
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


def days_of_texts(texts: pa.Array) -> Floats:
    dated = are_dates(texts)
    texts = only(texts, dated)
    try:
        return days_of_stamps(texts.cast(pa.timestamp("us")))
    except pa.ArrowInvalid:
        import pandas as pd

    for pattern, plain in (
        (r"^(\d{4})[년年.] ?(\d+)[월月.] ?(\d+)[일日.]?", r"\1-\2-\3"),
        (r"오전 ?([\d:]+)", r"\1 am"),
        (r"오후 ?([\d:]+)", r"\1 pm"),
        (r"^(\d\d?(?::| ?[apAP][mM]))", r"1970-01-01 \1"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, plain)
    day_first = bool(day_comes_first(texts))
    stamps = pd.to_datetime(
        texts.to_pandas(), errors="coerce", format="mixed", dayfirst=day_first, utc=True
    )
    return days_of_stamps(pa.array(stamps))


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
