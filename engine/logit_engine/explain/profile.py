"""Profile-likelihood intervals. Under Firth's fit the penalised likelihood is profiled."""

from collections.abc import Callable
from functools import partial

import numpy as np

from logit_engine.design.attended import attended
from logit_engine.explain.level_profile import level_margins
from logit_engine.fit.exact import in_good_basis, objective_of
from logit_engine.fit.model import Model
from logit_engine.fit.nearby import Optimum
from logit_engine.fit.newton import NewtonStepper, minimise
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import Z_95
from logit_engine.support.lazy import lazy
from logit_engine.support.progress import step

_TOLERANCE = 1e-9


def profile_intervals(model: Model, fit: Fit) -> Floats:
    """(parameters, 2). NaN where the likelihood never falls far enough."""
    places = np.arange(len(fit.parameters))
    intercepts = dict(zip(places[model.parameter_terms == 0], model.uncentring, strict=True))

    def contrast(at: int) -> Floats:
        return np.asarray(intercepts.get(at, places == at), float)

    return np.asarray(model.estimates[:, None] + _margins(fit, contrast, None) * (-1, 1))


def profile_margins(fit: Fit, contrasts: Floats) -> Floats:
    """(contrasts, 2): how far the interval reaches below each contrast's estimate, and above."""
    return _margins(fit, contrasts.__getitem__, len(contrasts))


def _margins(fit: Fit, contrast: Callable[[int], Floats], count: int | None) -> Floats:
    """With no count, there is a contrast for each parameter."""
    return attended("Profiling", fit.likelihood.design, partial(_profiled, fit, contrast, count))


def _profiled(fit: Fit, contrast: Callable[[int], Floats], count: int | None) -> Floats:
    margins = np.full((len(fit.parameters) if count is None else count, 2), np.nan)
    if fit.separated and fit.method == "mle":
        return margins  # there is no peak to fall from
    fit, basis = in_good_basis(fit)
    peak = _Peak(fit)
    optimum = Optimum(fit.likelihood, fit.parameters, peak.value, peak.covariance)
    if count is None and fit.likelihood.design.many_levels and peak.free.complete:
        margins = level_margins(fit, optimum.covariance)
    left = np.argwhere(np.isnan(margins))
    for start in range(0, len(left), optimum.at_once):
        places, sides = left[start : start + optimum.at_once].T
        some = basis.contrasts(np.array(list(map(contrast, places)))) * (2 * sides[:, None] - 1)
        with step("Profiling", start // 2, (len(left) + 1) // 2):
            if fit.method == "mle" and fit.likelihood.has_independent_rows:
                margins[places, sides] = optimum.holding(some, root=Z_95).distances
        for at in np.flatnonzero(np.isnan(margins[places, sides])).tolist():
            with step("Profiling", (start + at) // 2, (len(left) + 1) // 2):
                margins[places[at], sides[at]] = _distance(fit, peak.value, peak.free, some[at])
    return margins


class _Peak:
    """Of what the fit minimised. A plain logit fit has the inverse of its Hessian at hand."""

    def __init__(self, fit: Fit) -> None:
        self._at = partial(objective_of(fit).at, fit.parameters)
        self.value = self._at(False).value
        known = fit.covariance if fit.method == "mle" and fit.likelihood.is_plain_logit else None
        self.covariance = self.free.factor.covariance() if known is None else known

    @lazy
    def free(self) -> NewtonStepper:
        hessian = self._at(True).hessian
        assert hessian is not None
        return NewtonStepper(hessian)


def _distance(fit: Fit, best: float, free: NewtonStepper, contrast: Floats) -> float:
    """How far the contrast can rise until the signed root of the likelihood ratio is 1.96."""
    along = free.factor.solve(contrast)
    variance = float(contrast @ along)
    if not 0 < variance < np.inf:
        return np.nan
    along /= variance
    objective = objective_of(fit, contrast[None])
    inside, outside, start = 0.0, np.inf, fit.parameters
    distance = Z_95 * variance**0.5
    for _ in range(60):
        guess = start + (distance - inside) * along
        root, slope = np.inf, 0.0
        if np.isfinite(objective.at(guess, False).value):
            point = minimise(objective, guess, free.holding(contrast[None]), _TOLERANCE).point
            root = max(2 * (point.value - best), 1e-18) ** 0.5
            slope = float(point.gradient @ along) / root
        better = distance + (Z_95 - root) / slope if slope > 0 else np.inf
        if abs(root - Z_95) < 1e-3 and slope > 0:
            return better
        if root < Z_95:
            inside, start = distance, point.parameters
        elif slope > 0:
            outside = distance
        else:
            better = (inside + distance) / 2
        limit = min(outside, 3 * distance)
        distance = better if inside < better < limit else (inside + limit) / 2
    return np.nan
