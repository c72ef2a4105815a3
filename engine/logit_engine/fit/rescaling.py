"""A model's slopes times one factor: the factor that suits some rows, and the shrunk model."""

from dataclasses import fields, replace
from functools import cached_property, partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.fit.likelihood import Likelihood, Matrix, Point
from logit_engine.fit.newton import Objective, minimise
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record


@record(kw_only=True)
class ShrunkFit(Fit):
    """The slopes of `before` times `factor`, with the intercepts fitted anew."""

    factor: float
    before: Fit

    @property
    def unshrunk(self) -> Fit:
        return self.before

    @classmethod
    def of(cls, before: Fit, factor: float, parameters: Floats, deviance: float) -> "ShrunkFit":
        own = {field.name: getattr(before, field.name) for field in fields(Fit)}
        own |= {
            "method": "shrunk",
            "parameters": parameters,
            "deviance": deviance,
            "covariance": None,
            "history": [*before.history, parameters],
            "loss": [*before.loss, deviance / 2 / before.likelihood.design.total_weight],
        }
        return cls(**own, factor=factor, before=before)


def calibration_slope(likelihood: Likelihood, parameters: Floats) -> float | None:
    """The factor that fits these rows best. None if no row differs, or if it has no bound."""
    line, start = _along(likelihood, parameters)
    solution = minimise(Objective(line), start)
    is_found = solution.converged and not solution.diverged
    return float(solution.parameters[-1]) if is_found else None


def rescaled(likelihood: Likelihood, parameters: Floats, factor: float) -> Floats:
    line, start = _along(likelihood, parameters)
    start[-1] = factor
    found = minimise(Objective(line, np.eye(len(start))[-1:]), start).parameters
    scaled = parameters * factor
    scaled[likelihood.terms == 0] = found[:-1]
    return scaled


def _along(likelihood: Likelihood, parameters: Floats) -> tuple[Likelihood, Floats]:
    """That of the intercepts and then the factor, with the values that give the model itself."""
    is_intercept, family = likelihood.terms == 0, likelihood.family
    beta = likelihood.layout.unpack(np.where(is_intercept, 0, parameters))[1]
    size, chunks = 1 + family.equations, likelihood.design.chunks
    design = likelihood.design.with_only(chunks.changed(partial(_as_predictors, beta)), size)
    line = _OneSlope(design, family) if size > 2 else replace(likelihood, design=design)
    return line, np.append(parameters[is_intercept], 1.0)


def _as_predictors(beta: Floats, chunk: Chunk) -> Chunk:
    return chunk.with_only(np.vstack([chunk.numbers[:1], chunk.times(beta)]))


class _OneSlope(Likelihood):
    """Each equation has only its own predictor, and all of those have the same slope."""

    @cached_property
    def _spread(self) -> Floats:
        count = self.family.equations
        spread, each = np.zeros((count, count + 1, count + 1)), np.arange(count)
        spread[each, 0, each] = spread[each, each + 1, -1] = 1
        return spread.reshape(-1, count + 1)

    def at(self, parameters: Floats, matrix: Matrix | None = None) -> Point:
        spread = self._spread
        point = super().at(spread @ parameters, matrix)
        hessian = None if point.hessian is None else spread.T @ point.hessian @ spread
        return Point(parameters, point.value, point.loss, spread.T @ point.gradient, hessian)

    def margin_range(self, direction: Floats) -> tuple[float, float]:
        return super().margin_range(self._spread @ direction)
