"""Lengths of time, such as 36:15:00. They are numbers, counted in days as dates are."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.arrays import Floats
from logit_engine.table.buffers import only, to_numpy
from logit_engine.table.types.dates import SECONDS_A_DAY

# Python and pandas write whole days in front, and put the sign on those alone.
_CLOCK = (
    r"^(?:(?P<days>-?\d{1,9}) days?,? \+?|(?P<sign>-))?"
    r"(?P<hours>\d{1,9}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?$"
)
_ISO = re.compile(r"(-?)P(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")


def days_of_clocks(texts: pa.Array) -> Floats:
    """NaN where a text is no such length."""
    days, sign, hours, minutes, seconds = pc.extract_regex(texts, _CLOCK).flatten()

    def number(digits: pa.Array) -> Floats:
        is_written = to_numpy(pc.binary_length(digits), 0) > 0
        return to_numpy(only(digits, is_written).cast(pa.float64()), 0)

    total = ((number(days) * 24 + number(hours)) * 60 + number(minutes)) * 60 + number(seconds)
    signed: Floats = total * (1 - 2 * to_numpy(pc.binary_length(sign)))
    return signed / SECONDS_A_DAY


def days_of_iso(text: str) -> float | None:
    """PT36H15M00S, as OpenDocument stores it."""
    if not (found := _ISO.fullmatch(text)) or not any(found.groups()[1:]):
        return None
    days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    total = ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    return (-total if found[1] else total) / SECONDS_A_DAY


def clock(days: float) -> str:
    if not np.isfinite(days):
        return ""
    minutes, microseconds = divmod(round(abs(days) * SECONDS_A_DAY * 10**6), 60 * 10**6)
    seconds = f"{microseconds / 10**6:09.6f}".rstrip("0").rstrip(".")
    return f"{'-' * (days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"
