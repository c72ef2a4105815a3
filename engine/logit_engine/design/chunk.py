"""A few thousand rows of the model matrix, with categories as codes and not as dummies."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from logit_engine.design import kernels
from logit_engine.design.in_place import InPlace
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

_BY_ROW = ("block", "codes", "rows", "y", "weights", "offsets", "groups", "strata")
# A weighted copy of this size stays in the cache. With more numbers the product outweighs
# the copy, and BLAS does better on long tiles.
_TILE_CELLS, _LONG_TILE = 100_000, 8192


@record
class Chunk:
    """The matrix has `width` slots: one for each row of `numbers`, then one for each level."""

    block: Floats | InPlace  # of `numbers`
    codes: Ints  # (categories, rows)
    category_starts: Ints  # each category's first slot
    width: int
    rows: Ints  # where the rows are in the table
    y: Ints
    weights: Floats | None = None
    offsets: Floats | None = None
    groups: Ints | None = None
    strata: Ints | None = None  # in any survey, whose weights are no counts of rows
    many_levels: int = 0  # the last category's slots, if they are too many to cross with themselves

    @classmethod
    def of_numbers(cls, numbers: Floats, rows: Ints, y: Ints, *roles: Any) -> "Chunk":
        """With no category. The `roles` are the fields that follow `y`."""
        codes = np.empty((0, numbers.shape[1]), np.int32)
        return cls(numbers, codes, np.empty(0, np.int32), len(numbers), rows, y, *roles)

    def with_only(self, numbers: Floats) -> "Chunk":
        """The same rows, with these in the place of all their terms."""
        roles = self.weights, self.offsets, self.groups, self.strata
        return Chunk.of_numbers(numbers, self.rows, self.y, *roles)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def numbers(self) -> Floats:
        """(numeric slots, rows); the first is all ones."""
        return self.block.written if isinstance(self.block, InPlace) else self.block

    @property
    def narrow(self) -> int:
        """The slots that have a column in `gram`."""
        return self.width - self.many_levels

    @property
    def counts(self) -> Floats:
        """A new array of the weights, with ones where there are none."""
        return self.weighted(np.ones(len(self)))

    def weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def times(self, beta: Floats) -> Floats:
        """Xβ for each row of `beta`."""
        eta: Floats = np.dot(beta[:, : len(self.numbers)], self.numbers)
        if len(self.codes):
            for out, effects in zip(eta, beta, strict=True):
                kernels.add_effects(out, self.codes, effects)
        return eta

    def linear(self, beta: Floats) -> Floats:
        """The linear predictors: Xβ and the offsets."""
        eta = self.times(beta)
        return eta if self.offsets is None else eta + self.offsets

    def transposed_times(self, values: Floats) -> Floats:
        """Xᵀv for each row of `values`."""
        sums = np.zeros((len(values), self.width))
        sums[:, : len(self.numbers)] = np.dot(values, self.numbers.T)
        if len(self.codes):
            for out, row in zip(sums, values, strict=True):
                kernels.sum_by_level(out, self.codes, row)
        return sums

    @np.errstate(over="ignore", invalid="ignore")  # `Design.of_terms` refuses an overflow
    def gram(self, weights: Floats, out: Floats | None = None) -> Floats:
        """XᵀWX, for `Design.of_terms` to complete once all chunks are added. `out` must be zero."""
        gram = np.zeros((self.width, self.narrow)) if out is None else out
        count = len(self.numbers)
        tile = _TILE_CELLS // count if count < 32 else max(4 * count, _LONG_TILE)
        # One matrix times its own transpose costs BLAS half of a general product.
        sign = 1 if weights.min() >= 0 else -1 if weights.max() <= 0 else 0
        factors = np.sqrt(np.abs(weights)) if sign else weights
        room = np.empty((count, min(tile, len(self))))
        for start in range(0, len(self), tile):
            part = slice(start, start + tile)
            left = np.multiply(self.numbers[:, part], factors[part], room[:, : len(self) - start])
            # On so small a result `@` would keep the GIL, and threads would take turns.
            gram[:count, :count] += np.dot(left, (left if sign else self.numbers[:, part]).T)
        gram[:count, :count] *= sign or 1
        if len(self.codes):
            kernels.cross_tabulate(gram, self.codes, self.numbers, weights)
        return gram

    def quadratic(self, matrix: Floats) -> Floats:
        """xᵀMx for each row x. M is symmetric: whole, or its narrow columns and its diagonal."""
        count = len(self.numbers)
        forms: Floats = np.einsum("ki,ki->i", matrix[:count, :count] @ self.numbers, self.numbers)
        if len(self.codes):
            diagonal = matrix.diagonal() if matrix.shape[1] == self.width else matrix[:, -1]
            kernels.add_level_forms(forms, self.codes, self.numbers, matrix, diagonal.copy())
        return forms

    def shuffled_by_class(self, seed: int) -> Ints:
        """Positions in a random order, with each class's rows together."""
        order = np.random.default_rng([seed, len(self)]).permutation(len(self))
        return order[np.argsort(self.y[order], kind="stable")]

    def take(self, picks: Ints) -> "Chunk":
        return self._with(lambda name: getattr(self, name).take(picks, axis=-1))

    def _with(self, array: Callable[[str], Any]) -> "Chunk":
        return replace(self, **{n: array(n) for n in _BY_ROW if getattr(self, n) is not None})


def joined(chunks: Sequence[Chunk]) -> Chunk:
    written = [replace(chunk, block=chunk.numbers) for chunk in chunks]
    return chunks[0]._with(lambda name: np.concatenate([getattr(c, name) for c in written], -1))


def symmetric(gram: Floats, numeric_count: int) -> Floats:
    """Fill in, in place, what `Chunk.gram` leaves out for the levels that have a column."""
    if numeric_count < gram.shape[1]:
        levels = gram[numeric_count : gram.shape[1]]
        among = levels[:, numeric_count:]
        among += among.T.copy()
        np.fill_diagonal(among, levels[:, 0])
        gram[:numeric_count, numeric_count:] = levels[:, :numeric_count].T
    return gram
