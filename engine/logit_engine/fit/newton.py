"""The one Newton loop, for every family and penalty.

A Hessian costs several times as much as a gradient. On large problems an earlier Hessian, or that
of a sample, is kept for as long as it makes fast progress, and secant updates improve it.
"""

from copy import copy
from dataclasses import replace

import numpy as np

from logit_engine.design.bordered import Symmetric, without
from logit_engine.design.factor import Factor
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.progress import report
from logit_engine.support.records import record

# Tolerances on the Newton decrement, which is about the deviance that is left to gain.
EXACT = 1e-13
CLOSE = 1e-7  # for fits of which only the deviance is read
_ROUNDING_FLOOR = 1e-6  # where nearly collinear terms may leave it
_MOST_ITERATIONS = 500
_LONG = 100_000
_SECANTS = 30
_FAST_PROGRESS = 0.1
_HESSIAN_WORTH = 5
_SETTLED_LEVEL = 0.02
_CHEAP_HESSIAN = 3e5  # rows × parameters², below which the overhead of a pass is all its cost


class NewtonStepper:
    def __init__(
        self, hessian: Symmetric | Factor, scale: float = 1, is_rough: bool = False
    ) -> None:
        """The steps are those of `scale` times the Hessian. If it is rough, secants rescale it."""
        self._scale, self._is_rough, self._stretch = scale, is_rough, 1.0
        self.factor = hessian if isinstance(hessian, Factor) else Factor.of(hessian)
        self.complete = bool(self.factor.kept.all())  # it has information in every direction
        self._held: Floats | None = None
        self._secants: list[tuple[Floats, Floats]] = []

    def holding(self, held: Floats | None) -> "NewtonStepper":
        """A copy whose steps leave each row of `held` times the parameters as it is."""
        other = copy(self)
        other._held = None if held is None else np.linalg.qr(self.factor.whiten(held.T))[0]
        return other

    def step(self, point: Point) -> tuple[Floats, float]:
        """The step to take, and the decrement that it promises."""
        # The two loops of L-BFGS, around the Hessian's own solution.
        residual, shares = point.gradient, []
        for moved, change in reversed(self._secants):
            shares.append(moved @ residual / (moved @ change))
            residual = residual - shares[-1] * change
        step = self._solve(residual) * self._stretch
        for (moved, change), share in zip(self._secants, reversed(shares), strict=True):
            step = step + (share - change @ step / (moved @ change)) * moved
        return -step, abs(float(point.gradient @ step))

    def learn(self, moved: Floats, gradient_change: Floats) -> None:
        if moved @ gradient_change > 0:
            self._secants = [*self._secants[1 - _SECANTS :], (moved, gradient_change)]
            if self._is_rough:
                bend = gradient_change @ self._solve(gradient_change)
                self._stretch = float(moved @ gradient_change / bend) if bend > 0 else 1

    def _solve(self, vector: Floats) -> Floats:
        whitened = self.factor.whiten(vector / self._scale)
        if self._held is not None:
            whitened -= self._held @ (self._held.T @ whitened)
        return self.factor.unwhiten(whitened)


@record
class Objective:
    """Plain maximum likelihood. Penalties extend it."""

    likelihood: Likelihood
    held: Floats | None = None  # no step changes a row of it times the parameters
    pinned: Mask | None = None  # nor any of these parameters

    may_diverge = True
    exact_hessian = True

    def at(self, parameters: Floats, with_hessian: bool) -> Point:
        return self.likelihood.at(parameters, "observed" if with_hessian else None)

    def stepper(self, hessian: Symmetric) -> NewtonStepper:
        hessian = hessian if self.pinned is None else without(hessian, self.pinned)
        return NewtonStepper(hessian, is_rough=not self.exact_hessian).holding(self.held)


@record
class Solution:
    point: Point
    stepper: NewtonStepper
    hessian: Symmetric | None  # the last one computed
    diverged: bool  # the loss falls for ever in some direction: the classes are separated
    history: list[tuple[Floats, float]]  # the parameters and loss after each iteration
    converged: bool = True  # false if the loop gave up short of an optimum

    @property
    def parameters(self) -> Floats:
        return self.point.parameters

    @property
    def factor(self) -> Factor:
        """Of the Hessian that the last steps were taken by."""
        return self.stepper.factor


def minimise(
    objective: Objective,
    start: Floats,
    guess: NewtonStepper | None = None,
    tolerance: float = EXACT,
) -> Solution:
    """With the EXACT tolerance, the last Hessian is that of the solution and `diverged` is sure."""
    design, exact = objective.likelihood.design, tolerance <= EXACT and objective.exact_hessian
    cheap = design.row_count * len(start) ** 2 < _CHEAP_HESSIAN and objective.exact_hessian
    # The last Hessian is as good as each row's predictor, whose error falls with the rows.
    # On long tables, where a pass is dear, this still leaves the standard errors seven digits.
    is_long = exact and design.row_count > _LONG
    tolerance *= max(1, design.row_count / (1 if is_long else 2000)) if exact else 1
    aim = tolerance / 10 if is_long else tolerance  # a near miss would cost another Hessian
    stepper, dearness = None if cheap else guess, hessian_dearness(objective.likelihood)
    point = objective.at(start, stepper is None)
    history: list[tuple[Floats, float]] = []
    rates: list[float] = []
    hessian, before, verdict = None, np.inf, None
    for iteration in range(_MOST_ITERATIONS):
        report("Fitting", iteration)
        if fresh := point.hessian is not None:
            hessian = point.hessian
            stepper = objective.stepper(point.hessian)
        assert stepper is not None
        step, decrement = stepper.step(point)
        rate, before = decrement / before, max(decrement, 1e-300)
        rates = [] if fresh else [*rates[-1:], rate]  # the last two of this Hessian
        # An outlier's tail hides what is left to gain, until many equal steps have passed it.
        creeping = objective.may_diverge and rate > 2 * _FAST_PROGRESS and decrement > EXACT
        if decrement < tolerance and (fresh or not exact) and not creeping:
            verdict = _diverges(objective, stepper, point, step) if exact else False
            if verdict is False:
                point = replace(point, parameters=point.parameters + step)
            if verdict is not None:
                break
        elif exact and fresh and creeping and _diverges(objective, stepper, point, step, 0):
            verdict = True
            break
        # Rates waver, and a dear Hessian must not be made a step too soon.
        likely = max(rates, default=rate) or 1
        nearly_done = exact and decrement * min(likely * dearness**3, 1) < aim
        if objective.exact_hessian:
            # At this rate, would more gradients be needed than a new Hessian and its own cost?
            paced = min(rate, 1) ** dearness
            dragging = exact and not fresh and decrement * paced**_HESSIAN_WORTH > aim
            # Far from the optimum a new Hessian would soon be stale.
            is_far = decrement > 0.01 * point.value
            slow = paced > _FAST_PROGRESS or (fresh if is_far else dragging)
        else:
            # Near the end, secant updates do better than an approximate Hessian made anew.
            # They cannot follow thousands of levels, though, while those still move.
            levels = objective.likelihood.sides[1]
            slow = decrement > 0.5 or np.abs(step[levels]).max(initial=0) > _SETTLED_LEVEL
        reached = _line_search(objective, point, step, decrement, cheap or nearly_done or slow)
        if reached is None:
            if fresh:
                break
            point = objective.at(point.parameters, True)
            continue
        stepper.learn(reached.parameters - point.parameters, reached.gradient - point.gradient)
        point = reached
        history.append((point.parameters, point.loss))
    assert stepper is not None
    if verdict is None and decrement < _ROUNDING_FLOOR:
        verdict = _diverges(objective, stepper, point, step)
    history = history or [(point.parameters, point.loss)]
    return Solution(point, stepper, hessian, bool(verdict), history, verdict is not None)


def hessian_dearness(likelihood: Likelihood) -> float:
    """How many times more gradients it costs than is usual, or 1. The costs are nanoseconds."""
    design, count = likelihood.design, likelihood.family.equations
    numbers, border = count * design.numeric_count, len(likelihood.sides[0])
    factoring = border**2 * (20 + len(likelihood.terms) / 100)
    hessian = design.row_count * numbers**2 / 40 + factoring
    gradient = design.row_count * (20 * count + design.numeric_count) + border**2 + 2e5
    return max(1, (2 + hessian / gradient) / 4.5)


def _line_search(
    objective: Objective, point: Point, step: Floats, decrement: float, with_hessian: bool
) -> Point | None:
    rounding = 1e-13 * (abs(point.value) + objective.likelihood.design.total_weight)
    length = 1.0
    for _ in range(60):
        with np.errstate(over="ignore", invalid="ignore"):
            trial = objective.at(point.parameters + length * step, with_hessian and length == 1)
        gain = point.value - trial.value
        if gain >= 1e-4 * length * decrement - rounding:
            return trial if length == 1 else objective.at(trial.parameters, True)
        length *= 0.5 if -gain < length * decrement else 0.1
    return None


def _diverges(
    objective: Objective, stepper: NewtonStepper, point: Point, step: Floats, slack: float = 1e-4
) -> bool | None:
    """Whether no optimum exists. None if not yet known.

    A Newton step that hardly moves any margin proves that the optimum exists. A step that raises
    some margins and lowers none is a direction in which the loss falls for ever. Once almost
    nothing is left to gain, a margin may fall by `slack` times the greatest rise.
    """
    if not objective.may_diverge:
        return False
    if not stepper.complete:
        return True if slack else None
    least, most = objective.likelihood.margin_range(step)
    # A step that is mere rounding error still moves the margin of a huge value.
    if max(-least, most) < 1e-4 or (np.abs(step) < 1e-10 * np.abs(point.parameters)).all():
        return False
    if least < -slack * most:
        return None
    # Beside an outlier's, the other margins only seem to stand still. Far along the step it has
    # no say, and then the other rows pin every parameter down.
    far = objective.at(point.parameters + 1e7 / min(most, 1) * step, True).hessian
    return None if far is not None and Factor.of(far, 1e-11).kept.all() else True
