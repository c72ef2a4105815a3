"""A chunk's numbers, left in the table's own columns until something needs them as a matrix.

Filling new memory with a centred copy takes as long as a whole fit that reads them where they are.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.compiled import Loop, is_one_of_several_analyses
from logit_engine.support.lazy import lazy

_MOST_NUMBERS = 128  # with more, BLAS is as quick as a fused pass
_LONG = 50_000  # rows
_WORTH_LOADING = 3_000_000  # rows, for which one fit saves the time that Numba takes to load


def is_worth_fusing(row_count: int, numeric_count: int) -> bool:
    least = _LONG if is_one_of_several_analyses() else _WORTH_LOADING
    return row_count >= least and numeric_count <= _MOST_NUMBERS


class InPlace:
    """Each row of the matrix is one of `columns`, less its centre."""

    def __init__(self, columns: Sequence[Floats], centres: Floats, room: Floats) -> None:
        """`room` is untouched memory for the matrix, which costs nothing until it is written."""
        self._columns = [np.require(column, float, ("C", "A")) for column in columns]
        self.centres, self._room = centres, room

    @lazy
    def columns(self) -> Sequence[Floats]:
        """For a compiled loop."""
        from logit_engine.support.array_lists import listed

        return listed(self._columns)

    @lazy
    def written(self) -> Floats:
        return self._write(self._room)

    def copy(self) -> Floats:
        """The matrix, in memory that the next chunk can use again."""
        return self._write(np.empty_like(self._room))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled as the matrix, since the room may hold anything."""
        return np.asarray, (self.copy(),)

    def _write(self, matrix: Floats) -> Floats:
        for out, column, centre in zip(matrix, self._columns, self.centres, strict=True):
            np.subtract(column, centre, out=out)
        return matrix

    def take(self, picks: Ints, axis: int = -1) -> Floats:
        """As the written matrix's, along its last axis."""
        picked = np.empty((len(self.centres), len(picks)))
        _picking(picked, self.columns, self.centres, np.arange(self._room.shape[axis])[picks])
        return picked


def _pick(picked: Floats, columns: Sequence[Floats], centres: Floats, rows: Ints) -> None:
    for k in range(len(centres)):
        out, column, centre = picked[k], columns[k], centres[k]
        for i in range(len(rows)):
            out[i] = column[np.uint64(rows[i])] - centre


_picking = Loop(_pick)
