"""Many columns as a few matrices, so that one NumPy call serves thousands of them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logit_engine.support.arrays import Floats, Ints
from logit_engine.table.columns import Column, Table

MANY = 200  # columns
_SHORT = 2000  # rows
_CALL = 1000  # rows that are copied in the time of one call
_CELLS = 2**17  # of a batch, which then stays in a core's own cache


def in_batches(columns: int, rows: int) -> bool:
    """Whether a call for each column would cost more than to copy them together."""
    return columns >= MANY and 0 < rows <= _SHORT


def at_the_ends(table: Table) -> dict[str, Column]:
    """The columns that may tell of the outcome or the design: in a wide table, the outer ones.

    Between them lie measurements, some of which would look like anything by chance.
    """
    if len(table.columns) < MANY:
        return table.columns
    first, last = islice(table.columns, MANY // 4), islice(reversed(table.columns), MANY // 4)
    return {name: table.columns[name] for name in (*first, *reversed([*last]))}


def batches(
    columns: Sequence[NDArray[Any]], rows: Ints | None = None
) -> Iterator[tuple[slice, Floats]]:
    """Which columns each has, and a copy of their values in `rows` as (columns, rows)."""
    length = len(columns[0]) if columns else 0
    if rows is not None and 4 * len(rows) + _CALL < length:
        columns, length, rows = [each.take(rows) for each in columns], len(rows), None
    step = max(_CELLS // max(length, 1), 1)
    for start in range(0, len(columns), step):
        part = slice(start, min(start + step, len(columns)))
        values = np.concatenate(columns[part], dtype=np.float64).reshape(part.stop - start, length)
        yield part, values if rows is None else values.take(rows, axis=1)
