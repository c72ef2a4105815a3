"""Chunks that hold whole groups, each group's rows side by side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logit_engine.design.chunk import Chunk, joined
from logit_engine.design.design import Design, chunk_slices
from logit_engine.design.products import Sparse, sparse
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_MOST_CELLS = 2_000_000  # groups × slots in one batch
_SPARSE_COST = 50  # of a multiplication, against one in a dense product


@record
class Batch:
    chunk: Chunk
    sizes: Ints  # each group's rows

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def signs(self) -> Floats:
        return self.chunk.y * 2.0 - 1

    @cached_property
    def class_weights(self) -> Floats:
        """(classes, groups)."""
        return self.total(np.array([1.0 - self.chunk.y, self.chunk.y]))

    def total(self, values: Floats) -> Floats:
        """Each group's sum along the last axis, with the rows' counts."""
        return np.add.reduceat(self.chunk.weighted(values), self.starts, axis=-1)

    def largest(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def to_rows(self, by_group: NDArray[Any]) -> NDArray[Any]:
        return by_group.repeat(self.sizes, axis=-1)

    def slot_totals(self, values: Floats) -> Floats:
        """(slots, groups): each group's own Xᵀv, with the rows' counts."""
        chunk, count = self.chunk, len(self.sizes)
        values = chunk.weighted(values)
        totals = np.zeros((chunk.width, count))
        np.add.reduceat(chunk.numbers * values, self.starts, 1, out=totals[: len(chunk.numbers)])
        for cells in self._level_cells:
            np.add.at(totals.ravel(), cells, values)
        return totals

    def paired(self, pairs: Sequence[tuple[Floats, Floats]]) -> Floats | Sparse:
        """Over the pairs and the groups, the sum of one's `slot_totals` times the other's.

        It is sparse where a group has few of very many levels.
        """
        chunk, sides = self.chunk, zip(*pairs, strict=True)
        filled = np.minimum(len(chunk.numbers) + self.sizes * len(chunk.codes), chunk.width)
        if _SPARSE_COST * np.square(filled).mean() > chunk.width**2 or not chunk.many_levels:
            left, right = (np.hstack(list(map(self.slot_totals, side))) for side in sides)
        else:
            left, right = map(self._sparse_totals, sides)
        return left @ right.T

    def _sparse_totals(self, each: Sequence[Floats]) -> Sparse:
        """Their `slot_totals`, side by side."""
        chunk, count = self.chunk, len(self.sizes)
        groups = np.arange(len(each) * count).reshape(len(each), count)
        values, shape = chunk.weighted(np.array(each)), (chunk.width, groups.size)
        numeric = np.add.reduceat(chunk.numbers[:, None] * values, self.starts, -1)
        levels = sparse(values, chunk.codes[:, None], self.to_rows(groups), shape)
        return levels + sparse(numeric, np.arange(len(numeric))[:, None, None], groups, shape)

    @cached_property
    def _level_cells(self) -> Ints:
        count = len(self.sizes)
        return np.asarray(self.chunk.codes * np.intp(count) + self.to_rows(np.arange(count)))

    def relative_to_heaviest(self, weights: Floats) -> "Batch":
        """With each number less that of its group's weightiest row.

        Sums of squares within groups then keep their digits, and are exactly zero for a constant.
        """
        weights = self.chunk.weighted(weights)
        is_heaviest = weights >= self.to_rows(self.largest(weights))
        pivots = np.maximum.reduceat(is_heaviest * np.arange(len(weights)), self.starts)
        return self._less(self.chunk.numbers.take(pivots, axis=1))

    def near_zero(self) -> "Batch":
        """With each group's numbers moved together, just far enough for their range to hold 0."""
        numbers, ends = self.chunk.numbers, (np.minimum, np.maximum)
        return self._less(np.clip(0, *(end.reduceat(numbers, self.starts, 1) for end in ends)))

    def _less(self, by_group: Floats) -> "Batch":
        numbers = self.to_rows(by_group)
        np.subtract(self.chunk.numbers, numbers, out=numbers)
        numbers[0] = 1
        return replace(self, chunk=replace(self.chunk, block=numbers))


@record
class Groups:
    """A Design's groups, in the order of their labels. Rows that count for nothing are left out."""

    labels: Ints  # as in `Chunk.groups`
    class_weights: Floats  # (classes, groups)
    sizes: Ints
    order: Ints  # positions among the Design's rows, group by group

    @classmethod
    def of(cls, design: Design) -> "Groups":
        labels, y, weights = map(np.concatenate, zip(*design.chunks.each(_roles), strict=True))
        # NumPy sorts 16-bit keys by radix, which is ten times quicker.
        keys = labels - labels.min()
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
        order = order[weights[order] > 0]
        labels, y, weights = labels[order], y[order], weights[order]
        starts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
        by_class = np.add.reduceat(np.array([1 - y, y]) * weights, starts, axis=1)
        return cls(labels[starts], by_class, np.diff(starts, append=len(order)), order)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def rarer(self) -> Floats:
        """Each group's count of the class that it has less of."""
        return np.asarray(self.class_weights.min(axis=0))

    def batches(self, design: Design, kinds: list[Ints]) -> list[Batch]:
        """Of the groups at these positions, in this order. No batch mixes two kinds."""
        whole = joined(design.gathered())
        firsts = np.cumsum(self.sizes) - self.sizes

        def batch(groups: Ints) -> Batch:
            sizes = self.sizes[groups]
            shifts = np.repeat(firsts[groups] - (np.cumsum(sizes) - sizes), sizes)
            return Batch(whole.take(self.order[shifts + np.arange(len(shifts))]), sizes)

        parts = [part for kind in kinds if len(kind) for part in self._cut(design, kind)]
        return list(in_parallel(batch, parts))

    def _cut(self, design: Design, groups: Ints) -> list[Ints]:
        ends = np.cumsum(self.sizes[groups])
        slices = chunk_slices(int(ends[-1]), design.numeric_count, design.width)
        cuts = {*np.searchsorted(ends, [part.start for part in slices], "right").tolist()}
        cuts |= {*range(0, len(groups), max(_MOST_CELLS // design.width, 1)), len(groups)}
        return [groups[start:stop] for start, stop in pairwise(sorted(cuts))]


def _roles(chunk: Chunk) -> tuple[Ints, Ints, Floats]:
    assert chunk.groups is not None
    return chunk.groups, chunk.y, chunk.counts
