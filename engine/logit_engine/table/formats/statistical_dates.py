"""Stata, SPSS and SAS store dates and times as numbers, and tell them only by a display format."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from logit_engine.support.arrays import Floats
from logit_engine.table.buffers import strings, to_arrow
from logit_engine.table.types import dates, durations
from logit_engine.table.types.dates import SECONDS_A_DAY
from logit_engine.table.types.grid import Maker
from logit_engine.table.types.number_column import DateColumn, DurationColumn


class _Format(NamedTuple):
    pattern: str
    shows: str  # a day, an instant, a time (of day, or elapsed), or a length
    ticks_a_day: int


_FORMATS = {
    "Stata": (
        _Format("%tcHH:MM(:SS)?", "time", 1000 * SECONDS_A_DAY),
        _Format("%t[cC]", "instant", 1000 * SECONDS_A_DAY),
        _Format("%t?d|%tdD_m_Y|%tdCCYY-NN-DD", "day", 1),
    ),
    "SPSS": (
        _Format("TIME", "time", SECONDS_A_DAY),
        _Format("DTIME", "length", SECONDS_A_DAY),
        _Format("DATETIME|YMDHMS", "instant", SECONDS_A_DAY),
        _Format("[AEJS]?DATE", "day", SECONDS_A_DAY),
    ),
    "SAS": (
        _Format("TIME(AMPM)?|HHMM|TOD|(IS|E|B)8601TM", "time", SECONDS_A_DAY),
        _Format("DATETIME|(DATE|MDY)AMPM|(IS|E|B)8601DT", "instant", SECONDS_A_DAY),
        _Format("DTDATE|B8601DN", "day", SECONDS_A_DAY),
        _Format("DATE|WEEKDAT[EX]|(MMDDYY|DDMMYY|YYMMDD)[BCDNPS]?|(IS|E|B)8601DA", "day", 1),
    ),
}
_DAYS_BEFORE_1970 = {"Stata": 3653, "SAS": 3653, "SPSS": 141_428}
_LONGEST_STAY = 3653  # in days. Beyond it, a time is an instant shown without its day


def dated(numbers: Floats, program: str, display: str) -> tuple[pa.Array, Maker] | None:
    """The cells and the maker of a column of dates or times. None if it holds other numbers."""
    found = (f for f in _FORMATS[program] if re.fullmatch(rf"(?:{f.pattern})[\d.]*", display))
    if (known := next(found, None)) is None:
        return None
    elapsed, shows = numbers / known.ticks_a_day, known.shows
    if shows == "time" and ((elapsed >= 1) | (elapsed < 0)).any():
        shows = "length" if np.nanmedian(np.abs(elapsed)) < _LONGEST_STAY else "instant"
    if shows in ("time", "length"):
        cells = strings(list(map(durations.clock, elapsed.tolist())))
        if shows == "length":
            return cells, lambda name, reading, _: DurationColumn(name, elapsed, reading)
        days = elapsed
    else:
        days = (numbers - _DAYS_BEFORE_1970[program] * known.ticks_a_day) / known.ticks_a_day
        days = np.floor(days) if shows == "day" else days
        is_possible = dates.are_possible(days)
        ticks = np.round(np.where(is_possible, days, 0) * SECONDS_A_DAY * 1000).astype(np.int64)
        cells = to_arrow(ticks, is_possible).view(pa.timestamp("ms"))
        cells = cells.cast(pa.date32()) if shows == "day" else cells
    return cells, lambda name, reading, _: DateColumn(name, lambda: days, reading)
