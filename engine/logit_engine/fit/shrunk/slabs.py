"""Rows cut to a size that stays in the cache, for products with many fits at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Chunks, LocalChunks, Sums, add_up
from logit_engine.fit.shrunk.columns import Columns
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_PREDICTORS = 320_000  # in one slab, for all fits and equations
_CELLS_AT_ONCE = 1_000_000


@record
class Slab:
    dense: Floats  # (columns, rows)
    sparse: Any  # the further columns, as the rows of a SciPy matrix, or None
    y: Ints
    weights: Floats  # (fits, rows)
    offsets: Floats | None

    def times(self, beta: Floats) -> Floats:
        own = beta[:, : len(self.dense)]
        used = np.flatnonzero(own.any(axis=0))
        eta: Floats = (
            own[:, used] @ self.dense[used] if 4 * len(used) < len(own.T) else own @ self.dense
        )
        if self.sparse is not None:
            eta += (self.sparse.T @ beta[:, len(self.dense) :].T).T
        return eta

    def transposed_times(self, values: Floats) -> Floats:
        # `@` would keep the GIL for so small a result, and `dot` would copy a view.
        sums = (np.dot if self.dense.flags.c_contiguous else np.matmul)(self.dense, values.T)
        return (sums if self.sparse is None else np.concatenate([sums, self.sparse @ values.T])).T

    def squared(self) -> "Slab":
        sparse = None if self.sparse is None else self.sparse.power(2)
        return replace(self, dense=np.square(self.dense), sparse=sparse)

    def only(self, picks: Ints) -> "Slab":
        """`picks` is sorted."""
        count = np.searchsorted(picks, len(self.dense))
        sparse = self.sparse[picks[count:] - len(self.dense)] if count < len(picks) else None
        return replace(self, dense=self.dense[picks[:count]], sparse=sparse)

    def written_out(self, picks: Ints) -> Floats:
        """A copy of some columns."""
        own = self.only(picks)
        return own.dense if own.sparse is None else np.vstack([own.dense, own.sparse.toarray()])


@record
class Cutter:
    columns: Columns
    # In single precision each column is divided by its spread, so that any units are in range.
    is_rough: bool
    equations: int
    total_weight: float

    @property
    def dtype(self) -> Any:
        return np.float32 if self.is_rough else np.float64

    @property
    def sizes(self) -> Floats:
        """What each column is divided by."""
        return self.columns.spreads if self.is_rough else np.ones(len(self.columns))

    def slabs(self, chunk: Chunk, held: Floats | None = None) -> Iterator[Slab]:
        """For a fit on all rows, and one without each row of the weights in `held`."""
        weights = chunk.weighted(np.ones((1, len(chunk))))
        if held is not None:
            weights = np.concatenate([weights, (weights - held).clip(min=0)])
        most = max(_PREDICTORS // (len(weights) * self.equations), len(self.columns) // 2, 256)
        size = -(-len(chunk) // (len(chunk) // most + 1)) or 1
        for start in range(0, len(chunk), size):
            part = slice(start, start + size)
            numbers, codes = chunk.numbers[:, part], chunk.codes[:, part]
            yield Slab(
                self._dense(numbers, codes, chunk.width),
                self._sparse(numbers, codes, chunk.width),
                chunk.y[part],
                (weights[:, part] / self.total_weight).astype(self.dtype),
                None if chunk.offsets is None else chunk.offsets[part].astype(self.dtype),
            )

    def _dense(self, numbers: Floats, codes: Ints, width: int) -> Floats:
        slots = self.columns.slots[: self.columns.dense_count]
        factors = 1 / self.sizes[: len(slots)]
        if np.array_equal(slots, np.arange(len(numbers))):
            if not self.is_rough:
                return numbers
            return np.multiply(numbers, factors[:, None], out=np.empty(numbers.shape, self.dtype))
        dense = np.zeros((len(slots), numbers.shape[1]), self.dtype)
        for own in _batches(slots, numbers):
            dense[own] = numbers[slots[own]] * factors[own, None]
        for own, rows in _ones(slots, codes, width):
            dense[own, rows] = factors[own]
        return dense

    def _sparse(self, numbers: Floats, codes: Ints, width: int) -> Any:
        first = self.columns.dense_count
        if not len(slots := self.columns.slots[first:]):
            return None
        from scipy.sparse import csr_array

        ones = _ones(slots, codes, width)
        found: list[tuple[Ints, Ints, Floats]] = [(*at, np.ones(len(at[0]))) for at in ones]
        for own in _batches(slots, numbers):
            values = numbers[slots[own]]
            at, rows = np.divmod(np.flatnonzero(values != 0), values.shape[1])
            found.append((own[at], rows, values[at, rows]))
        columns, rows, values = map(np.concatenate, zip(*found, strict=True))
        values = (values / self.sizes[first:][columns]).astype(self.dtype)
        return csr_array((values, (columns, rows)), shape=(len(slots), numbers.shape[1]))


def _batches(slots: Ints, numbers: Floats) -> list[Ints]:
    """The positions of the slots that are numbers, a few at a time."""
    own = np.flatnonzero(slots < len(numbers))
    return np.array_split(own, len(own) * numbers.shape[1] // _CELLS_AT_ONCE + 1)


def _ones(slots: Ints, codes: Ints, width: int) -> Iterator[tuple[Ints, Ints]]:
    """For each category, the positions among the slots and the rows where a dummy is 1."""
    positions = np.full(width, -1)
    positions[slots] = np.arange(len(slots))
    for category in codes:
        rows = np.flatnonzero((own := positions[category]) >= 0)
        yield own[rows], rows


@record
class Slabs:
    cutter: Cutter
    chunks: Chunks
    kept: Sequence[Slab] | None  # a cluster's workers cut their chunks anew in each pass

    @classmethod
    def of(cls, cutter: Cutter, chunks: Chunks, held: Sequence[Floats] | None) -> "Slabs":
        if not isinstance(chunks, LocalChunks):
            return cls(cutter, chunks, None)
        own = chunks.chunks
        cut = in_parallel(
            lambda at: list(cutter.slabs(own[at], held[at] if held else None)), range(len(own))
        )
        return cls(cutter, chunks, list(chain.from_iterable(cut)))

    def total(self, work: Callable[[Slab], Sums], is_brief: bool = False) -> Sums:
        """Brief work is not worth handing to threads."""
        if self.kept is None:
            return self.chunks.total(partial(_on_slabs, self.cutter, work))
        return add_up((map if is_brief else in_parallel)(work, self.kept))

    def only(self, picks: Ints) -> "Slabs":
        cutter = replace(self.cutter, columns=self.cutter.columns.only(picks))
        return Slabs(cutter, self.chunks, self.kept and [slab.only(picks) for slab in self.kept])


def _on_slabs(cutter: Cutter, work: Callable[[Slab], Sums], chunk: Chunk) -> Sums:
    return add_up(map(work, cutter.slabs(chunk)))
