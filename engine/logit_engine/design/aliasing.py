"""Which terms add nothing to the terms before them."""

from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, Sums
from logit_engine.design.factor import Factor
from logit_engine.support.arrays import Floats, Ints, Mask

# The share of a column's sum of squares below which it is rounding error: as read from XᵀX, and as
# measured on the rows.
_TOLERANCE = 1e-12
_TOLERANCE_ON_ROWS = 1e-18
_MOST_SUSPECTS = 50
_CLEARLY_INDEPENDENT = 1e-7


class Aliasing:
    def __init__(self, design: Design) -> None:
        self._terms = design.terms
        self._gram: Floats | None = None
        # Terms that are independent on some of the rows are so on all of them.
        if not (design.sample and _all_independent(design.sample.gram())):
            gram = design.gram()
            self._gram = None if _all_independent(gram) else gram
        self._barely_independent = _second_look(design, self._gram)

    @property
    def found(self) -> bool:
        """Whether any term may depend on others."""
        return self._gram is not None

    def independent(self, terms: Ints) -> Ints:
        if self._gram is None:
            return terms
        positions = np.searchsorted(self._terms, terms)
        gram = self._gram[np.ix_(positions, positions)]
        kept = Factor.of(gram, _TOLERANCE).kept
        return terms[kept | self._barely_independent[positions]]

    def entangled(self, terms: Ints) -> Ints:
        """Those that stay, but take over the part of one that goes: the data cannot tell theirs."""
        if self._gram is None:
            return terms[:0]
        positions = np.searchsorted(self._terms, terms)
        gram = self._gram[np.ix_(positions, positions)]
        factor = Factor.of(gram, _TOLERANCE)
        loadings = np.abs(factor.solve(gram[:, ~factor.kept])).max(axis=1, initial=0)
        return terms.compress(factor.kept & (loadings > 1e-6))

    def dependencies(self, terms: Ints) -> Floats:
        """For each term that goes, weights of the terms that give zero in every row.

        A contrast can be estimated if it is orthogonal to them all.
        """
        if self._gram is None:
            return np.empty((0, len(terms)))
        positions = np.searchsorted(self._terms, terms)
        gram = self._gram[np.ix_(positions, positions)]
        factor, sizes = Factor.of(gram, _TOLERANCE), np.sqrt(gram.diagonal() / self._gram[0, 0])
        going = np.flatnonzero(~factor.kept & ~self._barely_independent[positions])
        weights = -factor.solve(gram[:, going]).T
        weights[np.abs(weights) * sizes < 1e-6 * sizes[going, None]] = 0
        weights[np.arange(len(going)), going] = 1
        return np.asarray(weights / np.where(sizes[going] > 0, sizes[going], 1)[:, None])

    def varying(self, terms: Ints) -> Ints:
        """The intercept and the terms that are not constant."""
        if self._gram is None:
            return terms
        positions = np.searchsorted(self._terms, terms)
        squares = self._gram.diagonal()[positions]
        explained = self._gram[0, positions] ** 2 / self._gram[0, 0]
        return terms.compress((positions == 0) | (squares - explained > _TOLERANCE * squares))


def _second_look(design: Design, gram: Floats | None) -> Mask:
    """The numbers that XᵀX takes for aliased though they are not, such as year³ after year²."""
    cleared = np.zeros(len(design.terms), bool)
    if gram is None:
        return cleared
    numeric = np.flatnonzero((design.slots < design.numeric_count) & (gram.diagonal() > 0))
    suspects = numeric[~Factor.of(gram[np.ix_(numeric, numeric)], _TOLERANCE).kept]
    if not 0 < len(suspects) <= _MOST_SUSPECTS:
        return cleared
    others = Factor.of(gram, _TOLERANCE)
    beta = np.zeros((len(suspects), design.width))
    beta[:, design.slots] = np.eye(len(gram))[suspects] - others.solve(gram[:, suspects]).T
    squares, crossed = design.chunks.total(partial(_residual_sums, beta))
    explained = others.root @ crossed[:, design.slots].T
    squares -= explained.T @ explained
    real = np.flatnonzero(squares.diagonal() > _TOLERANCE_ON_ROWS * gram.diagonal()[suspects])
    cleared[suspects[real]] = Factor.of(squares[np.ix_(real, real)], 1e-6).kept
    return cleared


def _residual_sums(beta: Floats, chunk: Chunk) -> Sums:
    residuals = chunk.times(beta)
    weighted = chunk.weighted(residuals)
    return weighted @ residuals.T, chunk.transposed_times(weighted)


def _all_independent(gram: Floats) -> bool:
    return bool(Factor.of(gram, _CLEARLY_INDEPENDENT).kept.all())
