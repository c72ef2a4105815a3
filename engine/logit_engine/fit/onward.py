"""Fits that go on from a neighbouring one, and so need few Hessians of their own, or none."""

from dataclasses import field

import numpy as np

from logit_engine.design.attended import attended
from logit_engine.design.factor import Factor
from logit_engine.design.products import Covariance
from logit_engine.fit.basis import is_blurred
from logit_engine.fit.exact import at_maximum
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.newton import NewtonStepper, Objective, Solution, minimise
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record


class CovarianceStepper(NewtonStepper):
    """Secant updates, from the Hessian that a neighbour's covariance is the inverse of."""

    def __init__(self, covariance: Covariance) -> None:
        super().__init__(Factor(np.empty((0, 0)), np.empty(0, bool)))
        self._covariance = covariance

    def _solve(self, vector: Floats) -> Floats:
        return self._covariance @ vector


@record
class _WithoutHessians(Objective):
    inner: Objective = field(kw_only=True)

    may_diverge = False
    exact_hessian = False

    def at(self, parameters: Floats, with_hessian: bool) -> Point:
        return self.inner.at(parameters, False)


def by_gradients(
    objective: Objective, start: Floats, guess: NewtonStepper, tolerance: float
) -> Solution:
    """Nothing but `guess` and its secant updates tells the steps."""
    plain = _WithoutHessians(objective.likelihood, inner=objective)
    return minimise(plain, start, guess, tolerance)


def maximum_from(likelihood: Likelihood, start: Floats, guess: NewtonStepper | None) -> Fit | None:
    """None where there is no maximum, or it takes more care to find."""

    def fitted() -> Fit | None:
        solution = minimise(Objective(likelihood), start, guess)
        if solution.diverged or not solution.converged or solution.hessian is None:
            return None
        is_clear = not is_blurred(solution.factor, solution.hessian)
        return at_maximum(likelihood, solution) if is_clear else None

    return attended("Fitting", likelihood.design, fitted)


def maximum_near(likelihood: Likelihood, neighbour: Fit) -> Fit | None:
    """`neighbour` is of the same terms, on much the same rows."""
    if neighbour.method != "mle" or neighbour.separated or neighbour.covariance is None:
        return None
    return maximum_from(likelihood, neighbour.parameters, CovarianceStepper(neighbour.covariance))
