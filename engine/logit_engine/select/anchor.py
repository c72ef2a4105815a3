"""The model that a search stands at, and what it tells of its neighbours before they are fitted."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import cast

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.factor import Factor
from logit_engine.design.joint import wald_statistic
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.nearby import Optimum
from logit_engine.select.downdates import Downdates
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.lazy import lazy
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
        """At the optimum of a model with fewer blocks, if the same Hessian will do.

        This anchor is then spent.
        """
        if not ((downdates := self.screen.downdates) and subset < self.subset):
            return None
        gone = np.flatnonzero(~np.isin(self.likelihood.terms, likelihood.terms))
        if not downdates.move_to(parameters, gone):
            return None
        place = likelihood, parameters, loss, cast(Floats, downdates.covariance), subset
        return Anchor(*place, self.factor, self.factored, self.screen)

    @lazy
    def at_each(self) -> Callable[[Floats], tuple[Floats, Floats]]:
        return self.screen.downdates.shifts.at_each if self.screen.downdates else super().at_each

    def least_changes(self, owners: Ints, blocks: Ints, cost: float) -> Floats:
        """Floors for the criterion's change without each block. `owners` has each parameter's."""
        sizes = np.bincount(owners + 1, minlength=blocks.max() + 2)[blocks + 1]
        order, lone = np.argsort(owners), sizes == 1
        places = order[np.searchsorted(owners[order], blocks[lone])]
        walds = np.empty(len(blocks))
        walds[lone] = self.parameters[places] ** 2 / self.covariance.diagonal()[places]
        for at in np.flatnonzero(~lone):
            walds[at] = wald_statistic(self.covariance, owners == blocks[at], self.parameters)
        floors, rough = walds / 4 - 2, np.ones(len(blocks), bool)
        if lone.any() and (downdates := self._downdates()):
            rival = 1.1 * min(walds[lone].min(), cost)
            close = downdates.least_ratios(places, self.parameters[places], rival)
            floors[lone], rough = np.fmax(floors[lone], close), ~lone
        if rough.any() and self.likelihood.is_plain_logit:
            floors[rough] = np.maximum(floors[rough], self._least_ratios(walds[rough]))
        return np.where(np.isnan(floors), -np.inf, floors - cost * sizes)

    def _downdates(self) -> Downdates | None:
        if not self.screen.downdates and Downdates.suit(self.likelihood):
            covariance = np.asarray(self.covariance)
            self.screen.downdates = Downdates(self.likelihood, self.parameters, covariance)
        return self.screen.downdates

    def _least_ratios(self, walds: Floats) -> Floats:
        """Floors for the likelihood-ratio statistics that go with Wald statistics."""
        screen = self.screen
        if screen.largest_variance is None:
            first = screen.downdates.shifts.likelihood if screen.downdates else self.likelihood
            work = partial(_largest, first.row_variances(self.factor))
            screen.largest_variance = max(first.design.chunks.each(work))
        # A row's curvature falls by a factor of e at most for each unit that its log odds move.
        reach = np.sqrt(walds.clip(min=0) * screen.largest_variance)
        sure = 2 * (np.expm1(-reach) + reach) / screen.largest_variance
        share = screen.downdates.least_share if screen.downdates else 1
        return np.asarray(share * sure - 1e-3)


def _largest(values: Callable[[Chunk], Floats], chunk: Chunk) -> float:
    return float(values(chunk).max(initial=0))
