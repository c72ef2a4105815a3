"""Which terms add nothing to the terms before them."""

from functools import partial

import numpy as np

from logit_engine.design.attended import attended
from logit_engine.design.bordered import Bordered, Symmetric, part_of, without
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, Sums
from logit_engine.design.factor import Factor
from logit_engine.support.arrays import Floats, Ints, Mask

# The share of a column's sum of squares below which it is rounding error: as read from XᵀX, and as
# measured on the rows.
_TOLERANCE = 1e-12
_TOLERANCE_ON_ROWS = 1e-18
_MOST_SUSPECTS = 50


class Aliasing:
    def __init__(self, design: Design) -> None:
        self._terms = design.terms
        self._gram: Symmetric | None = None
        attended("Looking for aliased terms", design, partial(self._look, design))

    def _look(self, design: Design) -> None:
        # Terms that are independent on some of the rows are so on all of them.
        if not (design.sample and design.sample.squares[1].kept.all()):
            gram, factor = design.squares
            self._gram = None if factor.kept.all() else gram
        self._barely_independent = _second_look(design, self._gram)

    @property
    def found(self) -> bool:
        """Whether any term may depend on others."""
        return self._gram is not None

    def independent(self, terms: Ints) -> Ints:
        if self._gram is None:
            return terms
        chosen = np.isin(self._terms, terms)
        kept = _in_order(part_of(self._gram, chosen)).kept
        return terms[kept | self._barely_independent[chosen]]

    def entangled(self, terms: Ints) -> Ints:
        """Those that stay, but take over the part of one that goes: the data cannot tell theirs."""
        if self._gram is None:
            return terms[:0]
        factor = _in_order(gram := part_of(self._gram, np.isin(self._terms, terms)))
        gone = gram[:, ~factor.kept & (gram.diagonal() > 0)]
        loadings = np.abs(factor.solve(gone)).max(axis=1, initial=0)
        return terms.compress(factor.kept & (loadings > 1e-6))

    def dependencies(self, terms: Ints) -> Floats:
        """For each term that goes, weights of the terms that give zero in every row.

        A contrast can be estimated if it is orthogonal to them all.
        """
        if self._gram is None:
            return np.empty((0, len(terms)))
        positions = np.searchsorted(self._terms, terms)
        factor = _in_order(gram := part_of(self._gram, np.isin(self._terms, terms)))
        sizes = np.sqrt(gram.diagonal() / self._gram.diagonal()[0])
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
        explained = self._gram[:1][0, positions] ** 2 / self._gram.diagonal()[0]
        return terms.compress((positions == 0) | (squares - explained > _TOLERANCE * squares))


def _in_order(gram: Symmetric) -> Factor:
    """Of terms that are dependent the last goes, even if it is one of many levels."""
    factor, sizes = Factor.of(gram, _TOLERANCE), np.sqrt(gram.diagonal())
    lost = np.flatnonzero(~factor.kept & (sizes > 0))
    if not isinstance(gram, Bordered) or not len(lost):
        return factor
    relations, gone = _relations(gram, factor, lost) * sizes, sizes == 0
    while len(relations):
        relations /= np.abs(relations).max(axis=1, keepdims=True)
        last = np.flatnonzero((np.abs(relations) > _TOLERANCE**0.5).any(axis=0))[-1]
        gone[last], surest = True, np.abs(relations[:, last]).argmax()
        used, relations = relations[surest, : last + 1], np.delete(relations, surest, 0)
        relations = relations[:, :last] - np.outer(relations[:, last] / used[last], used[:last])
    return Factor.of(without(gram, gone), _TOLERANCE)


def _relations(gram: Symmetric, factor: Factor, terms: Ints) -> Floats:
    """For each term, the mix of it and the kept ones that leaves the least."""
    mixes = -factor.solve(gram[:, terms]).T
    mixes[np.arange(len(terms)), terms] += 1
    return mixes


def _second_look(design: Design, gram: Symmetric | None) -> Mask:
    """The numbers that XᵀX takes for aliased though they are not, such as year³ after year²."""
    cleared = np.zeros(len(design.terms), bool)
    if gram is None:
        return cleared
    numeric = np.flatnonzero((design.slots < design.numeric_count) & (gram.diagonal() > 0))
    suspects = numeric[~Factor.of(gram[np.ix_(numeric, numeric)], _TOLERANCE).kept]
    if not 0 < len(suspects) <= _MOST_SUSPECTS:
        return cleared
    others = _in_order(gram)
    beta = np.zeros((len(suspects), design.width))
    beta[:, design.slots] = _relations(gram, others, suspects)
    squares, crossed = design.chunks.total(partial(_residual_sums, beta))
    explained = others.whiten(crossed[:, design.slots].T)
    squares -= explained.T @ explained
    real = np.flatnonzero(squares.diagonal() > _TOLERANCE_ON_ROWS * gram.diagonal()[suspects])
    cleared[suspects[real]] = Factor.of(squares[np.ix_(real, real)], 1e-6).kept
    return cleared


def _residual_sums(beta: Floats, chunk: Chunk) -> Sums:
    residuals = chunk.times(beta)
    weighted = chunk.weighted(residuals)
    return weighted @ residuals.T, chunk.transposed_times(weighted)
