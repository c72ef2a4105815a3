"""What a random-intercept fit says of its groups: how far they spread, and where each one lies."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.fit.exact import in_good_basis, objective_of
from logit_engine.fit.grouped.random_intercept import WIDEST, Profiled, RandomIntercept
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import Objective, Solution, minimise
from logit_engine.fit.onward import CovarianceStepper, by_gradients
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.distributions import Z_95, chi2_p
from logit_engine.support.progress import step
from logit_engine.support.records import record

_ROW_VARIANCE = {"logit": math.pi**2 / 3, "probit": 1.0}  # on the latent scale
_TOLERANCE = 1e-5
_Z_75 = 0.6744897501960817


@record
class GroupEffects:
    """Each group's predicted intercept, less the mean. Those with few rows are drawn to zero."""

    labels: Ints
    class_weights: Floats  # (classes, groups)
    effects: Floats
    errors: Floats  # with the uncertainty of the coefficients and of the spread


class GroupSpread:
    """Each figure is worked out when it is first read."""

    def __init__(self, fit: Fit) -> None:
        self._fit = in_good_basis(fit)[0]
        assert isinstance(self._fit.likelihood, RandomIntercept)
        self._likelihood = self._fit.likelihood

    @cached_property
    def _best(self) -> Profiled:
        return self._likelihood.profiled(self._fit.parameters)

    @property
    def sd(self) -> float:
        return self._fit.group_sd or 0.0

    def correlation(self, sd: float) -> float:
        """Intraclass: the groups' share of the latent outcome's unexplained variance."""
        own = _ROW_VARIANCE[self._likelihood.family.link.name]
        return 1 - own / (own + sd**2)

    @staticmethod
    def median_odds_ratio(sd: float) -> float:
        """Between like rows of two groups drawn at random, the riskier against the safer."""
        return math.exp(min(math.sqrt(2) * _Z_75 * sd, 700))

    @cached_property
    def chi2(self) -> float:
        """The likelihood-ratio statistic against no spread."""
        if not self.sd:
            return 0.0
        ungrouped = self._likelihood.ungrouped
        return self._ratio(self._solved(ungrouped, ungrouped.null_parameters()))

    @property
    def p(self) -> float:
        """Half of χ²'s, since a spread cannot be negative."""
        return chi2_p(self.chi2, 1) / 2 if self.chi2 else 1.0

    @cached_property
    def interval(self) -> tuple[float, float]:
        """95%, by profile likelihood, which stays right near zero where Wald's does not."""
        with step("Profiling the groups' spread", 0):
            return self._bound(-1) if self.chi2 > Z_95**2 else 0.0, self._bound(1)

    @cached_property
    def effects(self) -> GroupEffects:
        best, likelihood = self._best, self._likelihood
        effects, variances = [], []
        for each in best.batches:
            moves = each.moves()[likelihood.design.slots] + np.outer(best.drift, each.modes_v)
            shared = np.einsum("kg,kg->g", self._covariance @ moves, moves)
            effects.append(each.modes.intercepts)
            variances.append(each.mode_variances + shared + each.modes_v**2 * self._own_variance)
        groups, errors = likelihood.groups, np.sqrt(np.concatenate(variances).clip(min=0))
        return GroupEffects(groups.labels, groups.class_weights, np.concatenate(effects), errors)

    @cached_property
    def _covariance(self) -> Floats:
        assert self._fit.covariance is not None
        return np.nan_to_num(self._fit.covariance)

    @property
    def _own_variance(self) -> float:
        """Of the groups' variance, were the coefficients known."""
        return 1 / self._best.curvature if self.sd and self._best.curvature > 0 else 0.0

    @cached_property
    def _objective(self) -> Objective:
        return objective_of(self._fit)

    @cached_property
    def _least(self) -> float:
        return self._objective.at(self._fit.parameters, False).value

    def _solved(self, likelihood: Likelihood, start: Floats) -> Solution:
        objective = replace(self._objective, likelihood=likelihood)
        if isinstance(likelihood, RandomIntercept) and likelihood.is_wide:
            return by_gradients(objective, start, CovarianceStepper(self._covariance), _TOLERANCE)
        return minimise(objective, start, None, _TOLERANCE)

    def _ratio(self, solution: Solution) -> float:
        return max(2 * (solution.point.value - self._least), 0)

    def _bound(self, side: int) -> float:
        """Newton's method on the signed root of the likelihood ratio, inside a bracket."""
        best = self._best
        shift = self._covariance @ best.drift
        variance = self._own_variance + float(best.drift @ shift)
        error = math.sqrt(variance) / (2 * self.sd) if variance else 0.25
        inside, outside = self.sd, math.inf if side > 0 else 0.0
        sd = self.sd + max(side * Z_95 * min(error, 0.25 + self.sd / 2), -self.sd / 2)
        start = self._fit.parameters
        if error < self.sd / 4:
            start = start + shift * (sd**2 - best.variance) / (variance or 1)
        for _ in range(60):
            held = self._likelihood.holding(sd**2)
            solution = self._solved(held, start)
            start, root = solution.point.parameters, math.sqrt(self._ratio(solution)) + 1e-12
            slope = 2 * sd * held.profiled(start).slope / root
            better = sd + (Z_95 - root) / slope if side * slope > 0 else math.nan
            if abs(root - Z_95) < 0.01 and better > 0:
                return float(better)
            inside, outside = (sd, outside) if root < Z_95 else (inside, sd)
            if side > 0 and inside >= WIDEST:
                return math.inf
            limit = min(outside, 3 * sd)
            sd = better if (better - inside) * (limit - better) > 0 else (inside + limit) / 2
        return sd


def row_by_row(fit: Fit) -> Fit | None:
    """For residuals: with the groups' effects as offsets. Matched sets have no such form."""
    if fit.group_sd is None:
        return fit if fit.likelihood.has_independent_rows else None
    found, design = GroupSpread(fit).effects, fit.likelihood.design

    def shifted(chunk: Chunk) -> Chunk:
        assert chunk.groups is not None
        effects = np.interp(chunk.groups, found.labels, found.effects)
        return replace(chunk, offsets=effects if chunk.offsets is None else effects + chunk.offsets)

    design = replace(design, chunks=design.chunks.changed(shifted))
    return replace(fit, likelihood=Likelihood(design, fit.likelihood.family))
