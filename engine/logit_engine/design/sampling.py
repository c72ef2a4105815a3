"""How a sum over the rows would vary if the units of the study were drawn again.

Clustered errors, a survey's errors and the AUC's interval are all this one variance.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from logit_engine.design.by_unit import UnitSums, added_by, renumbered, table_rows
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Chunks, Sums, add_up
from logit_engine.design.products import Covariance, Sparse, identity, sparse
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

# Given each row's place among so many units, the units' sums as (figures, units).
Totals = Callable[[Chunk, Ints, int], Floats]

_MOST_CELLS = 16_000_000  # of groups' sums, that one pass gathers
_TILE_CELLS = 2_000_000


@record
class Spread:
    covariance: Covariance
    present: Ints  # in each stratum, the units that have rows

    @property
    def units(self) -> int:
        return int(self.present.sum())

    @property
    def strata(self) -> int:
        return int(np.count_nonzero(self.present))

    @property
    def df(self) -> int:
        return self.units - self.strata

    def residual_df(self, terms: int) -> int:
        """R takes one off for each slope. Where that leaves none, the design's own still hold."""
        return self.df + 1 - terms if self.df >= terms else max(self.df, 1)


@record
class Sampling:
    """The units are the groups or, where there are none, the rows of the table."""

    strata: Ints | None = None  # of each group, by its number
    drawn: Ints | None = None  # a survey's units in each stratum, with or without rows here
    is_corrected: bool = True  # by n / (n − 1), which HC0 does without

    @property
    def is_survey(self) -> bool:
        return self.drawn is not None

    def spread(self, chunks: Chunks, totals: Totals, size: int) -> Spread:
        """Of the sum of `size` figures over all rows."""
        if self.strata is None:
            present, sums, squares = chunks.total(partial(self._over_rows, totals, size))
        else:
            step = max(_MOST_CELLS // max(size, 1), 1)
            blocks = (range(start, start + step) for start in range(0, len(self.strata), step))
            present, sums, squares = add_up(
                self._over_groups(chunks, totals, size, block) for block in blocks
            )
        counts = present if self.drawn is None else self.drawn
        covariance = squares - sums * (self._corrections / np.maximum(counts, 1)) @ sums.T
        if self.drawn is None and self.is_corrected:
            covariance *= counts[0] / (counts[0] - 1) if counts[0] > 1 else np.nan
        return Spread(covariance, present)

    def sparse_spread(
        self, chunks: Chunks, totals: Totals, present: Ints
    ) -> tuple[tuple[Sparse, Sparse], ...]:
        """The pairs of `Products`, for `totals` that are sparse since the figures are so many."""
        counts = present if self.drawn is None else self.drawn
        scales = self._corrections
        if self.drawn is None and self.is_corrected:
            scales = scales * (counts[0] / (counts[0] - 1) if counts[0] > 1 else np.nan)
        if self.strata is None:
            squares, sums = chunks.total(partial(_sparse_squares, totals, scales))
            own = squares, identity(squares.shape[0])
        else:
            (units,) = chunks.total(partial(_sparse_groups, totals, len(self.strata)))
            own = (units * scales[self.strata]).tocsr(), units
            sums = units @ _members(self.strata, len(scales))
        return own, ((sums * (-scales / np.maximum(counts, 1))).tocsr(), sums)

    def census(self, chunks: Chunks) -> Spread:
        """Only which units have rows."""
        return self.spread(chunks, partial(of_rows, _nothing), 0)

    @property
    def _corrections(self) -> Floats:
        """For each stratum. Clusters get theirs at the end, when they have been counted."""
        return np.ones(1) if self.drawn is None else self.drawn / np.maximum(self.drawn - 1, 1)

    def _reduced(self, strata: Ints, sums: Floats) -> Sums:
        corrections = self._corrections
        scaled, count = sums * np.sqrt(corrections).take(strata), len(corrections)
        return np.bincount(strata, None, count), added_by(strata, count, sums), scaled @ scaled.T

    def _over_groups(self, chunks: Chunks, totals: Totals, size: int, block: range) -> Sums:
        assert self.strata is not None
        (found,) = chunks.total(partial(_group_sums, totals, block))
        groups, sums = found.whole() or (np.empty(0, int), np.empty((size, 0)))
        return self._reduced(self.strata[groups], sums)

    def _over_rows(self, totals: Totals, size: int, chunk: Chunk) -> Sums:
        starts, places = table_rows(chunk)
        edges, step = np.append(starts, len(chunk)), max(_TILE_CELLS // max(size, 1), 1)

        def tile(first: int) -> Sums:
            own = starts[first : first + step]
            picks = np.arange(own[0], edges[first + len(own)])
            rows = chunk if len(picks) == len(chunk) else chunk.take(picks)
            strata = np.zeros(len(own), int) if chunk.strata is None else chunk.strata[own]
            return self._reduced(strata, totals(rows, places[picks] - first, len(own)))

        return add_up(map(tile, range(0, len(starts), step)))


def of_rows(values: Callable[[Chunk], Floats], chunk: Chunk, places: Ints, count: int) -> Floats:
    """`Totals` of figures that are at hand for each row, as (figures, rows) without weights."""
    return added_by(places, count, chunk.weighted(values(chunk)))


def _nothing(chunk: Chunk) -> Floats:
    return np.empty((0, len(chunk)))


def _group_sums(totals: Totals, block: range, chunk: Chunk) -> Sums:
    assert chunk.groups is not None
    inside = (chunk.groups >= block.start) & (chunk.groups < block.stop)
    if not inside.any():
        return (UnitSums(),)
    groups, places = renumbered(chunk.groups[inside])
    rows = chunk if inside.all() else chunk.take(np.flatnonzero(inside))
    return (UnitSums((groups, totals(rows, places, len(groups)))),)


def _members(strata: Ints, count: int) -> Sparse:
    return sparse(np.ones(1), np.arange(len(strata)), strata, (len(strata), count))


def _sparse_groups(totals: Totals, count: int, chunk: Chunk) -> Sums:
    assert chunk.groups is not None
    return (totals(chunk, chunk.groups, count),)


def _sparse_squares(totals: Totals, scales: Floats, chunk: Chunk) -> Sums:
    starts, places = table_rows(chunk)
    strata = np.zeros(len(starts), int) if chunk.strata is None else chunk.strata[starts]
    units: Sparse = totals(chunk, places, len(starts))
    return (units * scales[strata]).tocsr() @ units.T, units @ _members(strata, len(scales))
