"""Lists of separate arrays that a compiled loop can read. Importing this loads Numba.

Numba's own `List(arrays)` compiles anew in each process, and a long tuple compiles for ten seconds.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from numba import types
from numba.typed import List

from logit_engine.support.arrays import Floats
from logit_engine.support.compiled import Loop

_COLUMN = types.Array(types.float64, 1, "C", readonly=True)


def listed(columns: Iterable[Floats]) -> Sequence[Floats]:
    """Of contiguous arrays of doubles, which are not copied."""
    found: Sequence[Floats] = _empty()
    for column in columns:
        own = column.view()
        own.flags.writeable = False  # or the loop would be compiled for both kinds
        _appended(found, own)
    return found


def _make_empty() -> Any:
    return List.empty_list(_COLUMN)


def _append(found: Any, column: Floats) -> None:
    found.append(column)


def _list_rows(matrix: Floats) -> Any:
    found = List.empty_list(_COLUMN)
    for k in range(len(matrix)):
        found.append(matrix[k])
    return found


_empty, _appended, rows_listed = Loop(_make_empty), Loop(_append), Loop(_list_rows)
