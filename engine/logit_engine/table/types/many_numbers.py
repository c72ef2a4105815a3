"""Types many short columns of stored numbers at once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logit_engine.table.batches import batches
from logit_engine.table.reading import Reading
from logit_engine.table.types import kinds
from logit_engine.table.types.number_column import NumberColumn


def number_columns(
    names: Sequence[str], arrays: Sequence[NDArray[Any]], reading: Reading
) -> Iterator[NumberColumn]:
    """None of them is a table's first column. The few that may be no measurements go one by one."""
    has_markers = bool(len(reading.marker_numbers))
    for part, values in batches(arrays):
        if has_markers:
            values = np.where(np.isin(values, reading.marker_numbers), np.nan, values)
        lows, highs = values.min(axis=1), values.max(axis=1)
        are_complete = np.isfinite(lows) & np.isfinite(highs)
        if not are_complete.all():
            lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        are_plain = kinds.are_surely_measured(names[part], values, lows, highs)
        facts = are_plain.tolist(), are_complete.tolist()
        for name, stored, is_plain, is_complete in zip(
            names[part], arrays[part], *facts, strict=True
        ):
            if is_plain:
                yield NumberColumn.measured(name, stored, reading, is_complete)
            else:
                yield NumberColumn(name, stored, reading)
