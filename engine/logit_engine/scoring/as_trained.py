"""Reads a new file's column as training did, whatever its own few rows look like."""

import numpy as np

from logit_engine.prepare.variables import Number, Values, Variable
from logit_engine.scoring.csv_text import as_text
from logit_engine.scoring.predictor import Span
from logit_engine.support.arrays import Floats
from logit_engine.table.buffers import Cells, matching, whole
from logit_engine.table.columns import Column, Kind
from logit_engine.table.types import dates, kinds, numerals
from logit_engine.table.types.vocabulary import trimmed


def read_as_trained(variable: Variable, column: Column, cells: Cells, span: Span) -> Values:
    values = variable.read(column)
    if not isinstance(variable, Number) or column.kind is Kind.NUMBER:
        return values
    texts = trimmed(as_text(whole(cells)))
    if column.kind in (Kind.DATE, Kind.CONSTANT):
        numbers = np.where(np.isnan(values), np.nan, numerals.parse(texts, "point"))
        if (readings := _as_number_and_days(column.name, numbers)) is not None:
            return min(readings, key=lambda each: abs(np.nanmedian(each) - span.typical))
    # The reader takes true and false for 1 and 0, which suits only a variable that was so.
    if (span.low, span.high) != (0, 1):
        return np.where(matching(texts, "(?i)true|false"), np.nan, values)
    return values


def _as_number_and_days(name: str, numbers: Floats) -> tuple[Floats, Floats] | None:
    """Both readings of numbers such as 20240131, which may be a date or a price."""
    seen = kinds.distinct(numbers)
    if len(seen) and (dates.are_yyyymmdd(seen).all() or kinds.are_serial_days(name, seen)):
        return numbers, dates.days_of_numbers(numbers)
    return None
