"""The ridge and the lasso penalty, as objectives for the Newton loop."""

from dataclasses import dataclass, field, replace

import numpy as np

from logit_engine.design.bordered import Symmetric, changed
from logit_engine.design.factor import Factor
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.newton import Objective, Stepper
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.compiled import Loop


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
        terms, shared = self.likelihood.terms, self.symmetric / (equations + 1)

        def stiffened(cells: Floats, row: Ints, column: Ints) -> Floats:
            share = (row == column) - shared * (terms[row] == terms[column])
            return np.asarray(cells + share * stiffness[row])

        if point.hessian is not None:
            point = replace(point, hessian=changed(point.hessian, stiffened))
        value = point.loss + float(pull @ parameters) / 2
        return replace(point, value=value, gradient=point.gradient + pull)


class Lasso(Shrunk):
    def at(self, parameters: Floats, with_hessian: bool) -> Point:
        point = super().at(parameters, with_hessian)
        return replace(point, value=point.loss + self.penalty(parameters))

    def stepper(self, hessian: Symmetric) -> "LassoStepper":
        return LassoStepper(self, np.asarray(hessian))

    def per_class(self, standardised: Floats) -> Floats:
        """The penalised coefficients, given those against the base class."""
        if not self.symmetric:
            return standardised.copy()
        by_class = standardised.reshape(self.likelihood.family.equations, -1)
        by_class = np.concatenate([np.zeros((1, by_class.shape[1])), by_class])
        return np.asarray(by_class - np.median(by_class, axis=0)).ravel()

    def penalty(self, parameters: Floats) -> float:
        standardised = (parameters * self.scales)[self.scales > 0]
        return self.weight * float(np.abs(self.per_class(standardised)).sum())


class LassoStepper(Stepper):
    """Minimises the quadratic model plus the penalty, by coordinate descent."""

    complete = True

    def __init__(self, lasso: Lasso, hessian: Floats) -> None:
        self.lasso = lasso
        shrunk = self._shrunk = lasso.scales > 0
        self._scales = lasso.scales[shrunk]
        # Solving for the intercepts first centres the other terms, which speeds the descent.
        self._intercepts = Factor.of(hessian[np.ix_(~shrunk, ~shrunk)])
        self._crossed = hessian[np.ix_(~shrunk, shrunk)] / self._scales
        centred = hessian[np.ix_(shrunk, shrunk)] / self._scales / self._scales[:, None]
        centred -= self._crossed.T @ self._intercepts.solve(self._crossed)
        self._curvature = np.ascontiguousarray(self._with_base(self._with_base(centred).T))

    def _with_base(self, values: Floats) -> Floats:
        """Raising the base class's coefficient lowers that of every other class against it."""
        if not self.lasso.symmetric:
            return values
        by_class = values.reshape(self.lasso.likelihood.family.equations, -1, *values.shape[1:])
        return np.concatenate([-by_class.sum(axis=0), values])

    def step(self, point: Point) -> tuple[Floats, float]:
        lasso, shrunk = self.lasso, self._shrunk
        current, free_slope = point.parameters[shrunk] * self._scales, point.gradient[~shrunk]
        slope = point.gradient[shrunk] / self._scales
        slope -= self._crossed.T @ self._intercepts.solve(free_slope)
        found = lasso.per_class(current)
        _descend(found, self._with_base(slope), self._curvature, lasso.weight)
        if lasso.symmetric:
            by_class = found.reshape(lasso.likelihood.family.class_count, -1)
            found = (by_class[1:] - by_class[0]).ravel()
        step = np.empty_like(point.parameters)
        step[shrunk] = found / self._scales - point.parameters[shrunk]
        step[~shrunk] = -self._intercepts.solve(free_slope + self._crossed @ (found - current))
        before = lasso.penalty(point.parameters)
        gain = before - lasso.penalty(point.parameters + step) - float(point.gradient @ step)
        return step, max(gain - 1e-14 * before, 0)

    def learn(self, moved: Floats, gradient_change: Floats) -> None:
        """Coordinate descent has no use for secants."""


@Loop
def _descend(beta: Floats, slope: Floats, curvature: Floats, weight: float) -> None:
    first, everything = 0.0, True
    for sweep in range(5000):
        largest = 0.0
        for j in range(len(beta)):
            bend = curvature[j, j]
            if bend <= 1e-300 or not (everything or beta[j] != 0):
                continue
            free = beta[j] * bend - slope[j]
            value = np.sign(free) * max(abs(free) - weight, 0.0) / bend
            change = value - beta[j]
            if change != 0:
                beta[j] = value
                for k in range(len(beta)):
                    slope[k] += change * curvature[j, k]
                largest = max(largest, change * change * bend)
        if sweep == 0:
            first = largest
        settled = largest <= max(1e-7 * first, 1e-22)
        if settled and everything:
            return
        everything = settled
