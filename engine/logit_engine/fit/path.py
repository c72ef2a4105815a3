"""Ridge and lasso fits along a range of strengths, and the choice of one by cross-validation."""

from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.design.bordered import Symmetric
from logit_engine.design.dealing import dealt
from logit_engine.fit.likelihood import Likelihood, Matrix, Point
from logit_engine.fit.newton import minimise
from logit_engine.fit.null import null_fit
from logit_engine.fit.penalties import Lasso, Shrunk, penalty_scales
from logit_engine.fit.result import PenaltyPath
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.progress import step

_STRENGTHS = 50
_FOLDS = 10
_PATIENCE = 8  # strengths past the best, after which weaker ones are not tried


class _Remembering(Likelihood):
    """The next strength starts where the last one ended, and needs no new pass there."""

    _last: Point | None = None

    def at(self, parameters: Floats, matrix: Matrix | None = None) -> Point:
        if matrix or self._last is None or self._last.parameters is not parameters:
            point = super().at(parameters, matrix)
            vars(self)["_last"] = replace(point, hessian=None)
            return point
        return self._last


class _Walker:
    """Follows the solution as the strength falls."""

    def __init__(self, kind: type[Shrunk], likelihood: Likelihood) -> None:
        remembering = _Remembering(likelihood.design, likelihood.family)
        self._objective = kind(remembering, scales=penalty_scales(likelihood), strength=0)
        self._start = likelihood.null_parameters()
        self.trail: list[Floats] = []
        self._hessian: Symmetric | None = None

    def go_to(self, strength: float) -> Floats:
        objective = replace(self._objective, strength=strength)
        guess = None if self._hessian is None else objective.stepper(self._hessian)
        # The last step is taken but not checked, so far less than this is left to gain.
        solution = minimise(objective, self._start, guess, 1e-6 * objective.likelihood.null_loss)
        self._start = solution.history[-1][0]
        self._hessian = self._hessian if solution.hessian is None else solution.hessian
        self.trail.append(solution.parameters)
        return solution.parameters


def strengths_to_try(kind: type[Shrunk], likelihood: Likelihood) -> Floats:
    """From the strength at which the lasso keeps nothing, down to a negligible one."""
    scales, design = penalty_scales(likelihood), likelihood.design
    slope = likelihood.at(null_fit(likelihood)[0]).gradient[scales > 0] / scales[scales > 0]
    base_slope = slope.reshape(likelihood.family.equations, -1).sum(axis=0)
    steepest = max(np.abs(slope).max(initial=0), np.abs(base_slope).max(initial=0), 1e-6)
    top = steepest / design.total_weight
    bottom = top * (1e-2 if len(scales) > design.row_count else 1e-4)
    return np.geomspace(top if kind is Lasso else 1000 * top, bottom, _STRENGTHS)


def penalty_path(kind: type[Shrunk], likelihood: Likelihood, strengths: Floats) -> PenaltyPath:
    walker = _Walker(kind, likelihood)
    for done, strength in enumerate(strengths):
        with step("Following the path", done, len(strengths)):
            walker.go_to(strength)
    return PenaltyPath(strengths, np.array(walker.trail) * penalty_scales(likelihood), walker.trail)


def cross_validated_path(
    kind: type[Shrunk], likelihood: Likelihood, seed: int
) -> tuple[PenaltyPath, float, Floats]:
    """The path, the strength with the least held-out deviance, and the parameters there."""
    design, family = likelihood.design, likelihood.family
    if design.class_weights.min() < 3:
        raise Refusal(
            "A class has fewer than 3 training rows, too few to choose the strength by "
            "cross-validation. Give --strength.",
            Fix.choose("strength"),
        )
    walkers, held_out = [], []
    for fold in range(_FOLDS):
        held = design.changed(partial(dealt, seed, _FOLDS, fold, True))
        if 0 < held.total_weight < design.total_weight:
            rest = design.changed(partial(dealt, seed, _FOLDS, fold, False))
            walkers.append(_Walker(kind, Likelihood(rest, family)))
            held_out.append(Likelihood(held, family))
    if len(held_out) < 2:
        raise Refusal(
            "The groups are too few to choose the strength by cross-validation. Give --strength.",
            Fix.choose("strength"),
        )
    whole, strengths = _Walker(kind, likelihood), strengths_to_try(kind, likelihood)
    sizes = np.array([held.design.total_weight for held in held_out])
    deviances: list[list[float]] = []
    for done, strength in enumerate(strengths):
        with step("Choosing the strength", done, len(strengths)):
            whole.go_to(strength)
            pairs = zip(walkers, held_out, strict=True)
            deviances.append([2 * held.losses([w.go_to(strength)])[0] for w, held in pairs])
        totals = np.sum(deviances, axis=1)
        worsens = done - totals.argmin() >= _PATIENCE and totals[-1] > 1.02 * totals.min()
        has_fallen = totals[-1] < 0.99 * totals[0]
        if worsens or (has_fallen and np.ptp(totals[-_PATIENCE:]) < 1e-5 * totals[-1]):
            break
    mean = totals / sizes.sum()
    spread = np.square(np.array(deviances) / sizes - mean[:, None]) @ sizes / sizes.sum()
    standardised = np.array(whole.trail) * penalty_scales(likelihood)
    error = np.sqrt(spread / max(len(sizes) - 1, 1))
    best = int(mean.argmin())
    path = PenaltyPath(strengths[: len(mean)], standardised, whole.trail, mean, error)
    return path, float(strengths[best]), whole.trail[best]
