"""The terms that every imputation can estimate."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.design import Design
from logit_engine.design.factor import Factor
from logit_engine.prepare.recipe import Recipe
from logit_engine.support.arrays import Floats, Ints

_ROWS_PER_TERM = 3
_FEWEST_AT_A_LEVEL = 10


class SharedAliasing(Aliasing):
    """A total beside its parts follows from them in the complete rows, but not quite in drawn
    values. It is left out too, or its coefficient would rest on the noise of the draws alone.
    """

    def __init__(self, each: Sequence[Aliasing], complete: Design | None, recipe: Recipe) -> None:
        self._each = [aliasing for aliasing in each if aliasing.found]
        self._complete, self._evident = None, np.empty(0, np.intp)
        if complete and complete.row_count >= _ROWS_PER_TERM * len(complete.terms):
            self._complete = Aliasing(complete)
            if self._complete.found:
                self._evident = _well_seen(complete, recipe)

    @property
    def found(self) -> bool:
        return bool(self._each or len(self._evident))

    def independent(self, terms: Ints) -> Ints:
        if self._complete:
            tied = np.setdiff1d(terms, self._complete.independent(terms))
            terms = np.setdiff1d(terms, np.intersect1d(tied, self._evident))
        return reduce(lambda left, each: each.independent(left), self._each, terms)

    def varying(self, terms: Ints) -> Ints:
        return reduce(lambda left, each: each.varying(left), self._each, terms)

    def entangled(self, terms: Ints) -> Ints:
        return reduce(np.union1d, (each.entangled(terms) for each in self._each), terms[:0])

    def dependencies(self, terms: Ints) -> Floats:
        found = [each.dependencies(terms) for each in self._each]
        if self._complete:
            tied = np.setdiff1d(terms, self._complete.independent(terms))
            found.append(self._complete.dependencies(terms)[np.isin(tied, self._evident)])
        return np.vstack([np.empty((0, len(terms))), *found])


def _well_seen(complete: Design, recipe: Recipe) -> Ints:
    """The main effects that are not aliased there merely for want of rows at some level."""
    gram, found = np.asarray(complete.gram()), [np.empty(0, np.intp)]
    for block in recipe.blocks:
        own = recipe.terms_of([block])
        if len(block.parts) == 1 and Factor.of(gram[np.ix_(own, own)], 1e-9).kept.all():
            sizes = gram.diagonal()[block.terms] if recipe.is_dummies(block) else np.inf
            found.append(block.terms[np.broadcast_to(sizes >= _FEWEST_AT_A_LEVEL, len(own) - 1)])
    return np.concatenate(found)
