"""The likelihood of a random intercept, as a function of the coefficients alone.

At each β the groups' variance is put at its best, which may be zero. The inverse of this profile's
Hessian is the coefficients' part of the inverse of the joint Hessian.
"""

import math
from contextlib import suppress
from dataclasses import field, replace
from functools import cached_property

import numpy as np

from logit_engine.design.design import Design, add_up
from logit_engine.fit.families import Family
from logit_engine.fit.grouped.batches import Groups
from logit_engine.fit.grouped.laplace import Laplace
from logit_engine.fit.grouped.likelihood import GroupedLikelihood
from logit_engine.fit.likelihood import Matrix, Point
from logit_engine.fit.newton import CLOSE, Objective, minimise
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

# A spread at which a group's outcome is all but certain. It ends a search that would run away.
WIDEST = 50.0
_TOLERANCE = 1e-5  # on the variance's last step, which is taken but not checked
_LONGEST_STEP = 2.0
_MOST_ITERATIONS = 60
_MOST_FOR_HESSIANS = 300  # terms


@record
class Profiled:
    """The state at one β."""

    point: Point
    variance: float
    slope: float  # of the loss by the variance: zero, unless that is held or at zero
    curvature: float
    drift: Floats  # how the best variance moves with β
    batches: list[Laplace]


@record
class _Start:
    """Where the searches for the variance and the modes begin: at the best point so far."""

    variance: float = 1.0
    modes: list[Floats] | None = None
    point: Point | None = None
    drift: Floats | None = None


@record
class RandomIntercept(GroupedLikelihood):
    held_variance: float | None = field(default=None, kw_only=True)

    hidden_parameters = 1

    @classmethod
    def of(cls, design: Design, family: Family) -> "RandomIntercept":
        return cls(design, family, groups=Groups.of(design))

    @property
    def is_wide(self) -> bool:
        """Whether a Hessian costs very many gradients. Groups link even a category's levels."""
        return len(self.terms) > _MOST_FOR_HESSIANS

    def holding(self, variance: float) -> "RandomIntercept":
        other = replace(self, held_variance=variance)
        vars(other).update(batches=self.batches, _start=_Start(modes=self._start.modes))
        return other

    @cached_property
    def _start(self) -> _Start:
        return _Start()

    @cached_property
    def null_loss(self) -> float:
        """With the intercept and the groups' spread."""
        null = self.only(self.design.terms[:1])
        return minimise(Objective(null), null.null_parameters(), None, CLOSE).point.loss

    def at(self, parameters: Floats, matrix: Matrix | None = None) -> Point:
        """With the Hessian even unasked, where it adds little to the cost of the modes."""
        assert matrix != "outer"
        if not self.admits(parameters):
            return super().at(parameters)
        return self.profiled(parameters, bool(matrix) or not self.is_wide).point

    def spread_at(self, parameters: Floats) -> float:
        batches, *_, step = self._best_variance(parameters)
        return math.sqrt(batches[0].variance + step)

    def profiled(self, parameters: Floats, with_hessian: bool = False) -> Profiled:
        batches, loss, slope, curvature, step = self._best_variance(parameters)
        gradient, crossed, *parts = add_up(in_parallel(lambda b: b.by_slots(with_hessian), batches))
        gradient, crossed = gradient[self.design.slots], crossed[self.design.slots]
        variance = batches[0].variance + step
        is_free = self.held_variance is None and 0 < variance < WIDEST**2 and curvature > 0
        drift = -crossed / curvature if is_free else np.zeros_like(crossed)
        hessian = None
        if parts:
            gram, rest = (own if isinstance(own, np.ndarray) else own.toarray() for own in parts)
            hessian = _convex(self._of_terms(gram, rest + rest.T) + np.outer(crossed, drift))
        loss += step * slope / 2
        point = Point(parameters, loss, loss, gradient + step * crossed, hessian)
        if self._start.point is None or loss < self._start.point.loss:
            modes = [each.modes.intercepts for each in batches]
            vars(self)["_start"] = _Start(variance, modes, point, drift)
        return Profiled(point, variance, slope + step * curvature, curvature, drift, batches)

    def _first_variance(self, parameters: Floats) -> float:
        start = self._start
        if self.held_variance is not None:
            return self.held_variance
        if start.point is None or start.drift is None:
            return start.variance
        change = float(start.drift @ (parameters - start.point.parameters))
        return min(max(start.variance + change, start.variance / 2), 3 * start.variance, WIDEST**2)

    def _best_variance(
        self, parameters: Floats
    ) -> tuple[list[Laplace], float, float, float, float]:
        """The batches there, the loss with its two derivatives, and the small step that is left."""
        beta, link = self.layout.unpack(parameters)[1], self.family.link
        etas = list(in_parallel(lambda batch: batch.chunk.linear(beta)[0], self.batches))
        starts = self._start.modes or [np.zeros(len(batch.sizes)) for batch in self.batches]
        variance, low, high = self._first_variance(parameters), -math.inf, math.inf

        def approximate(at: int) -> Laplace:
            return Laplace(self.batches[at], link, etas[at], variance, starts[at])

        for _ in range(_MOST_ITERATIONS):
            batches = list(in_parallel(approximate, range(len(etas))))
            loss, slope, curvature, information = add_up(map(Laplace.by_variance, batches))
            if self.held_variance is not None:
                break
            # The variance of a group's estimated intercept: the spread, and its own rows' noise.
            scale = variance + min(len(self.groups) / (information + 1e-200), 10)
            step = min(
                max(_variance_step(scale, slope, curvature), -variance), WIDEST**2 - variance
            )
            if abs(step) < _TOLERANCE * scale:
                return batches, loss, slope, curvature, step
            low, high = (variance, high) if step > 0 else (low, variance)
            if not low < variance + step < high:
                step = (low + high) / 2 - variance
            variance += step
            starts = [
                each.modes.intercepts + step * each.modes_v * (step < scale) for each in batches
            ]
        return batches, loss, slope, curvature, 0.0


def _convex(hessian: Floats) -> Floats:
    """Far from the optimum the loss can bend down. There it is taken to bend up as much."""
    with suppress(np.linalg.LinAlgError):
        np.linalg.cholesky(hessian)
        return hessian
    scale = np.sqrt(np.abs(hessian.diagonal())) + 1e-140
    bends, axes = np.linalg.eigh(hessian / scale / scale[:, None])
    axes *= scale[:, None]
    return np.asarray(axes * np.abs(bends) @ axes.T)


def _variance_step(scale: float, slope: float, curvature: float) -> float:
    """To the least of a·log(s) + b/s, the loss of normal data, with these slopes at `scale`."""
    bend = slope + scale * curvature
    if bend <= 0 or slope + bend <= 0:
        stride = -math.copysign(_LONGEST_STEP, slope) if slope else 0
    else:
        stride = min(max(-math.log1p(slope / bend), -_LONGEST_STEP), _LONGEST_STEP)
    return scale * math.expm1(stride)
