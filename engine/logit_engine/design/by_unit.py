"""Sums over the rows of each unit, such as a patient or a sampled village."""

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.support.arrays import Floats, Ints


def added_by(places: Ints, count: int, values: Floats) -> Floats:
    """(figures, rows) into (figures, count)."""
    sums = np.empty((len(values), count))
    for out, row in zip(sums, values, strict=True):
        out[:] = np.bincount(places, row, count)
    return sums


def terms_added_by(places: Ints, count: int, chunk: Chunk, values: Floats) -> Floats:
    """Xᵀv for each unit, as (slots, count)."""
    sums = np.zeros((chunk.width, count))
    for out, numbers in zip(sums, chunk.numbers, strict=False):
        out[:] = np.bincount(places, numbers * values, count)
    for codes in chunk.codes:
        first, last = int(codes.min()), int(codes.max())
        cells = (codes - first).astype(np.intp) * count + places
        own = sums[first : last + 1]
        own += np.bincount(cells, values, own.size).reshape(own.shape)
    return sums


def renumbered(units: Ints) -> tuple[Ints, Ints]:
    """The different units in rising order, and each row's place among them."""
    first = int(units.min())
    if units.max() - first > 8 * len(units):
        return np.unique(units, return_inverse=True)
    shifted = np.subtract(units, first, dtype=np.intp)
    occurs = np.bincount(shifted) > 0
    places = shifted if occurs.all() else (np.cumsum(occurs) - 1).take(shifted)
    return np.flatnonzero(occurs) + first, places


def table_rows(chunk: Chunk) -> tuple[Ints, Ints]:
    """Where each of the table's rows starts, and each row's place among them.

    A row of trials is two neighbours in a chunk: its events, and the others.
    """
    is_new = np.append(True, chunk.rows[1:] != chunk.rows[:-1])
    return np.flatnonzero(is_new), np.cumsum(is_new) - 1


class UnitSums:
    """Sums for those units that have rows. A unit's rows may lie in any chunks, so these add."""

    def __init__(self, *pieces: tuple[Ints, Floats]) -> None:
        self._pieces = list(pieces)

    def __iadd__(self, other: "UnitSums") -> "UnitSums":
        self._pieces += other._pieces
        # Merging only once the pieces have doubled keeps both time and memory in proportion.
        sizes = [len(units) for units, _ in self._pieces]
        if sum(sizes[1:]) > max([*sizes[:1], 10_000]):
            self._pieces = [self._merged()]
        return self

    def _merged(self) -> tuple[Ints, Floats]:
        units, sums = (np.hstack(each) for each in zip(*self._pieces, strict=True))
        units, places = renumbered(units)
        return units, added_by(places, len(units), sums)

    def whole(self) -> tuple[Ints, Floats] | None:
        """The units, and (figures, units). None if there are none."""
        return self._merged() if self._pieces else None
