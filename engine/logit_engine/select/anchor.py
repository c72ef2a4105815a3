"""The model that a search stands at, and what it tells of its neighbours before they are fitted."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.factor import Factor
from logit_engine.design.joint import wald_statistic
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.nearby import Optimum
from logit_engine.select.downdates import Downdates
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

Subset = frozenset[int]  # positions among the Recipe's blocks


@dataclass
class _Screen:
    """Made when floors are first asked for, and handed on for as long as the Hessian serves."""

    largest_variance: float | None = None  # of any row's log odds
    downdates: Downdates | None = None


@record
class Anchor(Optimum):
    """A fitted model, with the Hessian that lets its neighbours start close to their optimum."""

    subset: Subset
    factor: Factor  # which may be of a model some steps before
    factored: Ints  # the terms of that model's parameters
    screen: _Screen = field(default_factory=_Screen)

    def stepped_back(
        self, likelihood: Likelihood, parameters: Floats, loss: float, subset: Subset
    ) -> "Anchor | None":
        """At the optimum of a model with fewer blocks, if the same Hessian will do."""
        if not (self.screen.downdates and subset < self.subset):
            return None
        gone = np.flatnonzero(~np.isin(self.likelihood.terms, likelihood.terms))
        if not (left := self.screen.downdates.at(likelihood, parameters, gone)):
            return None
        place = likelihood, parameters, loss, left.covariance, subset
        return Anchor(*place, self.factor, self.factored, replace(self.screen, downdates=left))

    def least_changes(self, owners: Ints, blocks: Ints, cost: float) -> Floats:
        """Floors for the criterion's change without each block. `owners` has each parameter's."""
        sizes = np.bincount(owners + 1, minlength=blocks.max() + 2)[blocks + 1]
        order, lone = np.argsort(owners), np.flatnonzero(sizes == 1)
        places = order[np.searchsorted(owners[order], blocks[lone])]
        walds = np.empty(len(blocks))
        walds[lone] = self.parameters[places] ** 2 / self.covariance.diagonal()[places]
        for at in np.flatnonzero(sizes != 1):
            walds[at] = wald_statistic(self.covariance, owners == blocks[at], self.parameters)
        floors = self._least_ratios(walds)
        if (downdates := self.screen.downdates) and len(lone):
            # Closer floors cost a pass each, so they are for those that may rival the best.
            is_near = floors[lone] <= 1.1 * min(walds[lone].min(), cost)
            near, places = lone[is_near], places[is_near]
            closer = downdates.least_ratios(places, self.parameters[places])
            floors[near] = np.fmax(floors[near], closer)
        return np.where(np.isnan(floors), -np.inf, floors - cost * sizes)

    def _least_ratios(self, walds: Floats) -> Floats:
        """Floors for the likelihood-ratio statistics that go with Wald statistics."""
        floors, likelihood, screen = walds / 4 - 2, self.likelihood, self.screen
        if not likelihood.is_plain_logit:
            return floors
        if screen.largest_variance is None:
            work = partial(_largest, likelihood.row_variances(self.factor))
            screen.largest_variance = max(likelihood.design.chunks.each(work))
            if Downdates.suit(likelihood):
                covariance = np.asarray(self.covariance)
                screen.downdates = Downdates.of(likelihood, self.parameters, covariance)
        # A row's curvature falls by a factor of e at most for each unit that its log odds move.
        reach = np.sqrt(walds.clip(min=0) * screen.largest_variance)
        sure = 2 * (np.expm1(-reach) + reach) / screen.largest_variance
        share = screen.downdates.least_share if screen.downdates else 1
        return np.asarray(np.maximum(floors, share * sure - 1e-3))


def _largest(values: Callable[[Chunk], Floats], chunk: Chunk) -> float:
    return float(values(chunk).max(initial=0))
