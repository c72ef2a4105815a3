"""Many columns as a few matrices, so that one NumPy call serves thousands of them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logit_engine.support.arrays import Floats, Ints

MANY = 200  # columns
_CELLS = 2**17  # of a batch, which then stays in a core's own cache


def batches(
    columns: Sequence[NDArray[Any]], rows: Ints | None = None
) -> Iterator[tuple[slice, Floats]]:
    """Which columns each has, and a copy of their values in `rows` as (columns, rows)."""
    length = len(columns[0]) if columns else 0
    if rows is not None and 4 * len(rows) < length:
        columns, length, rows = [each.take(rows) for each in columns], len(rows), None
    step = max(_CELLS // max(length, 1), 1)
    for start in range(0, len(columns), step):
        part = slice(start, min(start + step, len(columns)))
        values = np.concatenate(columns[part], dtype=np.float64).reshape(part.stop - start, length)
        yield part, values if rows is None else values.take(rows, axis=1)
