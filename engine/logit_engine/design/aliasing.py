"""Which terms add nothing to the terms before them."""

import numpy as np

from logit_engine.arrays import Floats, Ints
from logit_engine.design.design import Design
from logit_engine.design.factor import Factor

# The share of a column's sum of squares below which it is rounding error.
_TOLERANCE = 1e-12
_CLEARLY_INDEPENDENT = 1e-7


class Aliasing:
    def __init__(self, design: Design) -> None:
        self._terms = design.terms
        self._gram: Floats | None = None
        # Terms that are independent on some of the rows are so on all of them.
        if not (design.sample and _all_independent(design.sample.gram())):
            gram = design.gram()
            self._gram = None if _all_independent(gram) else gram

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
        return terms[kept]

    def varying(self, terms: Ints) -> Ints:
        """The intercept and the terms that are not constant."""
        if self._gram is None:
            return terms
        positions = np.searchsorted(self._terms, terms)
        squares = self._gram.diagonal()[positions]
        explained = self._gram[0, positions] ** 2 / self._gram[0, 0]
        return terms.compress((positions == 0) | (squares - explained > _TOLERANCE * squares))


def _all_independent(gram: Floats) -> bool:
    return bool(Factor.of(gram, _CLEARLY_INDEPENDENT).kept.all())
