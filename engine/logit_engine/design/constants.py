"""Aliasing for a wide penalised fit, which shares the credit among terms that repeat each other."""

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.design import Design
from logit_engine.support.arrays import Floats, Ints


class OnlyConstants(Aliasing):
    """It sets terms against each other only when asked about a few of them."""

    def __init__(self, design: Design) -> None:
        means, spreads = design.moments()
        self._design, self._varies = design, (design.terms == 0) | (spreads > 1e-6 * np.abs(means))

    @property
    def found(self) -> bool:
        return True

    def varying(self, terms: Ints) -> Ints:
        return terms.compress(self._varies[np.searchsorted(self._design.terms, terms)])

    def independent(self, terms: Ints) -> Ints:
        return Aliasing(self._design.only(terms).compact()).independent(terms)

    def entangled(self, terms: Ints) -> Ints:
        return terms[:0]

    def dependencies(self, terms: Ints) -> Floats:
        return np.empty((0, len(terms)))
