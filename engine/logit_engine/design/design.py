"""The model matrix as solvers see it: chunks that can be summed over, here or on a cluster."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Protocol, TypeVar

import numpy as np

from logit_engine.design.bordered import Bordered, Symmetric
from logit_engine.design.chunk import Chunk, joined, symmetric
from logit_engine.design.factor import Factor
from logit_engine.support.arrays import Floats, Ints, Mask, class_sizes
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

Result = TypeVar("Result")
Sums = tuple[Any, ...]
_SAMPLE_CELLS = 8_000_000
_CLEARLY_INDEPENDENT = 1e-7


class Chunks(Protocol):
    def each(self, work: Callable[[Chunk], Result]) -> Iterable[Result]:
        """One result for each chunk, in a fixed order."""

    def total(self, work: Callable[[Chunk], Sums]) -> Sums: ...

    def changed(self, change: Callable[[Chunk], Chunk]) -> "Chunks": ...


def add_up(parts: Iterable[Sums]) -> Sums:
    """Adds into the arrays of the first part."""
    remaining = iter(parts)
    totals = list(next(remaining))
    for part in remaining:
        for position, value in enumerate(part):
            totals[position] += value
    return tuple(totals)


@record
class LocalChunks:
    chunks: Sequence[Chunk]

    def each(self, work: Callable[[Chunk], Result]) -> Iterable[Result]:
        return in_parallel(work, self.chunks)

    def total(self, work: Callable[[Chunk], Sums]) -> Sums:
        return add_up(self.each(work))

    def changed(self, change: Callable[[Chunk], Chunk]) -> "LocalChunks":
        return LocalChunks(list(self.each(change)))


def chunk_slices(row_count: int, numeric_count: int, width: int) -> list[slice]:
    """Sizes depend on the data alone, so the number of cores never changes a result."""
    # Each chunk returns a width² matrix, which many rows must pay for.
    target = min(max(1_000_000 // numeric_count, width * width // 2, 8_000), 65_000)
    count = 1 if row_count * numeric_count < 60_000 else 2 * -(-row_count // (2 * target))
    size = -(-row_count // count) or 1
    return [slice(start, start + size) for start in range(0, row_count, size)]


@record
class Design:
    chunks: Chunks
    terms: Ints  # which of the Recipe's terms are in the model; the first is the intercept
    slots: Ints  # where each of those is in a chunk
    numeric_count: int
    width: int
    row_count: int
    class_weights: Floats
    mean_offset: float | None = None
    many_levels: int = 0  # as in a chunk

    @classmethod
    def of_numbers(cls, chunks: Chunks, size: int, class_count: int) -> "Design":
        """Of chunks that have so many numbers, all of them terms, and no category."""
        every = np.arange(size)
        return cls(chunks, every, every, size, size, 0, np.zeros(class_count)).recounted()

    def with_only(self, chunks: Chunks, size: int) -> "Design":
        """The same for chunks with this one's rows, which need no counting."""
        every = np.arange(size)
        counts = self.row_count, self.class_weights, self.mean_offset
        return Design(chunks, every, every, size, size, *counts)

    @property
    def narrow(self) -> int:
        return self.width - self.many_levels

    @property
    def total_weight(self) -> float:
        return float(self.class_weights.sum())

    @cached_property
    def in_border(self) -> Mask:
        """For each term, whether it is not one of the many levels."""
        return self.slots < self.narrow

    def only(self, terms: Ints) -> "Design":
        """The same rows with fewer terms. `terms` is sorted."""
        if len(terms) == len(self.terms):
            return self
        return replace(self, terms=terms, slots=self.slots[np.searchsorted(self.terms, terms)])

    def compact(self) -> "Design":
        """Without the numbers and categories that no term uses, where that pays for the copy."""
        if not isinstance(self.chunks, LocalChunks):
            return self
        is_numeric = self.slots < self.numeric_count
        numbers, levels = self.slots[is_numeric], self.slots[~is_numeric]
        first = self.chunks.chunks[0]
        owners = np.searchsorted(first.category_starts, levels, side="right") - 1
        categories = np.flatnonzero(np.bincount(owners))  # `np.unique` would import masked arrays
        if len(numbers) + 3 * len(categories) > 0.7 * (self.numeric_count + 3 * len(first.codes)):
            return self
        sizes = np.diff(first.category_starts, append=self.width)[categories]
        starts = (len(numbers) + np.cumsum(sizes) - sizes).astype(np.int32)
        shifts = first.category_starts[categories] - starts
        slots = np.searchsorted(numbers, self.slots)
        slots[~is_numeric] = levels - shifts[np.searchsorted(categories, owners)]
        many = self.many_levels if (levels >= self.narrow).any() else 0
        shape: dict[str, Any] = {"width": len(numbers) + int(sizes.sum()), "many_levels": many}

        def cut(chunk: Chunk) -> Chunk:
            own, codes = chunk.numbers[numbers], chunk.codes[categories] - shifts[:, None]
            return replace(chunk, block=own, codes=codes, category_starts=starts, **shape)

        chunks = self.chunks.changed(cut)
        return replace(self, chunks=chunks, slots=slots, numeric_count=len(numbers), **shape)

    def changed(self, change: Callable[[Chunk], Chunk], class_count: int = 0) -> "Design":
        """With other rows, weights or outcomes."""
        return replace(self, chunks=self.chunks.changed(change)).recounted(class_count)

    def recounted(self, class_count: int = 0) -> "Design":
        classes = class_count or len(self.class_weights)
        rows, weights, with_offsets, offsets = add_up(
            [(0, np.zeros(classes), 0, 0.0), *self.chunks.each(partial(_count, classes))]
        )
        mean_offset = offsets / float(weights.sum() or 1) if with_offsets else None
        return replace(self, row_count=rows, class_weights=weights, mean_offset=mean_offset)

    @cached_property
    def sample(self) -> "Design | None":
        """A sixteenth of the rows or fewer, gathered into this process, if there are enough."""
        if self.row_count < max(20_000, 160 * len(self.terms)):
            return None
        stride = max(16, self.row_count * self.numeric_count // _SAMPLE_CELLS)
        runs = max(2000, 20 * len(self.terms))  # enough to meet each level of sorted rows
        run = min(max(8, self.row_count // (stride * runs)), 64)
        pieces = list(self.chunks.each(partial(_thin, stride, run)))
        rows = sum(map(len, pieces))
        count = min(len(chunk_slices(rows, self.numeric_count, self.width)), len(pieces))
        groups = [pieces[start::count] for start in range(count)]
        return replace(self, chunks=LocalChunks(list(in_parallel(joined, groups)))).recounted()

    def gathered(self) -> list[Chunk]:
        """All chunks, in this process."""
        return list(self.chunks.each(lambda chunk: chunk))

    def gram(self) -> Symmetric:
        """XᵀX of the terms, with frequency weights."""
        (total,) = self.chunks.total(_gram)
        return self.of_terms(total)

    @cached_property
    def squares(self) -> tuple[Symmetric, Factor]:
        """That, and its factor over the terms that are clearly independent."""
        gram = self.gram()
        return gram, Factor.of(gram, _CLEARLY_INDEPENDENT)

    @property
    def known_squares(self) -> tuple[Symmetric, Factor] | None:
        """Those, if they are at hand already."""
        return vars(self).get("squares")

    def of_terms(self, gram: Floats) -> Symmetric:
        """The terms' part of a sum of `Chunk.gram`."""
        border, levels = (np.flatnonzero(side) for side in (self.in_border, ~self.in_border))
        columns = (
            symmetric(gram, self.numeric_count).take(self.slots, 0).take(self.slots[border], 1)
        )
        own: Symmetric = columns
        if len(levels):
            own = Bordered(border, columns, levels[None], gram[self.slots[levels], 0][None, None])
        _refuse_overflow(own.diagonal())
        return own

    def spreads(self) -> Floats:
        """Each term's standard deviation, with divisor n."""
        return self.moments()[1]

    def moments(self) -> tuple[Floats, Floats]:
        """Each term's mean and standard deviation."""
        sums, squares = self.chunks.total(_moments)
        _refuse_overflow(squares[self.slots])
        means = sums[self.slots] / self.total_weight
        variances = squares[self.slots] / self.total_weight - means**2
        return means, np.sqrt(variances.clip(min=0))


def _refuse_overflow(squares: Floats) -> None:
    if np.isinf(squares).any():
        raise Refusal(
            "A column holds numbers beyond 1e150, too large to work with. If they stand for "
            "missing values, name them with --na.",
            Fix.choose("na", "name the missing markers"),
        )


def _count(class_count: int, chunk: Chunk) -> Sums:
    offsets = (0, 0.0) if chunk.offsets is None else (1, float(chunk.weighted(chunk.offsets).sum()))
    return len(chunk), class_sizes(chunk.y, chunk.weights, class_count), *offsets


def _thin(stride: int, run: int, chunk: Chunk) -> Chunk:
    # Rows in a run share cache lines. The jitter keeps clear of a cycle in the rows.
    starts = np.arange(0, len(chunk), run * stride)
    starts += np.random.default_rng(len(chunk)).integers(0, stride, len(starts)) * run
    picks = (starts[:, None] + np.arange(run)).ravel()
    return chunk.take(picks[picks < len(chunk)])


def _gram(chunk: Chunk) -> Sums:
    return (chunk.gram(chunk.counts),)


@np.errstate(over="ignore")
def _moments(chunk: Chunk) -> Sums:
    weights = chunk.counts
    sums = chunk.transposed_times(weights[None])[0]
    squares = sums.copy()
    squares[: len(chunk.numbers)] = np.vecdot(chunk.weighted(chunk.numbers), chunk.numbers)
    return sums, squares
