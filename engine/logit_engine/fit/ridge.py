"""A ridge as an objective for the Newton loop, for the weak ones that hold other fits."""

from dataclasses import dataclass, field, replace

import numpy as np

from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.newton import Objective
from logit_engine.support.arrays import Floats


def penalty_scales(likelihood: Likelihood) -> Floats:
    """Each parameter's standard deviation, which is glmnet's unit. Zero if it is not penalised."""
    design = likelihood.design
    spreads = design.spreads()[np.searchsorted(design.terms, likelihood.terms)]
    return np.where(likelihood.terms == 0, 0, np.where(spreads > 0, spreads, 1))


@dataclass(frozen=True)
class Shrunk(Objective):
    """With several classes glmnet penalises one coefficient for each, the base class included."""

    scales: Floats = field(kw_only=True)
    strength: float = field(kw_only=True)

    may_diverge = False

    @property
    def weight(self) -> float:
        return self.strength * self.likelihood.design.total_weight

    @property
    def symmetric(self) -> bool:
        return self.likelihood.family.name == "multinomial"


class Ridge(Shrunk):
    def at(self, parameters: Floats, with_hessian: bool) -> Point:
        point = super().at(parameters, with_hessian)
        stiffness = self.weight * self.scales**2
        pull = stiffness * parameters
        equations = self.likelihood.family.equations
        if self.symmetric:
            by_class = pull.reshape(equations, -1)
            by_class -= by_class.sum(axis=0) / (equations + 1)
        if point.hessian is not None:
            point.hessian[np.diag_indices(len(pull))] += stiffness
            if self.symmetric:
                terms = self.likelihood.terms
                point.hessian[:] -= (terms == terms[:, None]) * stiffness / (equations + 1)
        value = point.loss + float(pull @ parameters) / 2
        return replace(point, value=value, gradient=point.gradient + pull)
