"""A ridge as an objective for the Newton loop, for the weak ones that hold other fits."""

from dataclasses import field, replace

import numpy as np

from logit_engine.design.bordered import Symmetric, changed
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.newton import Objective
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record


def penalty_scales(likelihood: Likelihood) -> Floats:
    """Each parameter's standard deviation, which is glmnet's unit. Zero if it is not penalised."""
    design = likelihood.design
    spreads = design.spreads()[np.searchsorted(design.terms, likelihood.terms)]
    return np.where(likelihood.terms == 0, 0, np.where(spreads > 0, spreads, 1))


@record
class Ridge(Objective):
    """With several classes glmnet penalises one coefficient for each, the base class included."""

    scales: Floats = field(kw_only=True)
    strength: float = field(kw_only=True)

    may_diverge = False

    @property
    def _stiffness(self) -> Floats:
        return self.strength * self.likelihood.design.total_weight * self.scales**2

    @property
    def _shared(self) -> float:
        family = self.likelihood.family
        return 1 / family.class_count if family.name == "multinomial" else 0

    def at(self, parameters: Floats, with_hessian: bool) -> Point:
        point, pull = super().at(parameters, with_hessian), self._stiffness * parameters
        if self._shared:
            by_class = pull.reshape(self.likelihood.family.equations, -1)
            by_class -= by_class.sum(axis=0) * self._shared
        if point.hessian is not None:
            point = replace(point, hessian=self.stiffened(point.hessian))
        value = point.loss + float(pull @ parameters) / 2
        return replace(point, value=value, gradient=point.gradient + pull)

    def stiffened(self, hessian: Symmetric) -> Symmetric:
        terms, stiffness = self.likelihood.terms, self._stiffness

        def added(cells: Floats, row: Ints, column: Ints) -> Floats:
            share = (row == column) - self._shared * (terms[row] == terms[column])
            return np.asarray(cells + share * stiffness[row])

        return changed(hessian, added)
