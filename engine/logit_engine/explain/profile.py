"""Profile-likelihood intervals. Under Firth's fit the penalised likelihood is profiled."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from logit_engine.design.attended import attended
from logit_engine.fit.exact import in_good_basis, objective_of
from logit_engine.fit.model import Model
from logit_engine.fit.nearby import Optimum
from logit_engine.fit.newton import NewtonStepper, minimise
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import Z_95
from logit_engine.support.progress import step

_TOLERANCE = 1e-9


def profile_intervals(model: Model, fit: Fit) -> Floats:
    """(parameters, 2). NaN where the likelihood never falls far enough."""
    intercepts, places = iter(model.uncentring), np.arange(len(fit.parameters))
    contrasts = (
        (places == at) * 1.0 if term else next(intercepts)
        for at, term in enumerate(model.parameter_terms)
    )
    return np.asarray(model.estimates[:, None] + _margins(fit, contrasts, len(places)) * (-1, 1))


def profile_margins(fit: Fit, contrasts: Floats) -> Floats:
    """(contrasts, 2): how far the interval reaches below each contrast's estimate, and above."""
    return _margins(fit, iter(contrasts), len(contrasts))


def _margins(fit: Fit, contrasts: Iterator[Floats], count: int) -> Floats:
    return attended("Profiling", fit.likelihood.design, partial(_profiled, fit, contrasts, count))


def _profiled(fit: Fit, contrasts: Iterator[Floats], count: int) -> Floats:
    margins = np.full(2 * count, np.nan)
    if fit.separated and fit.method == "mle":
        return margins.reshape(-1, 2)  # there is no peak to fall from
    fit, basis = in_good_basis(fit)
    top = objective_of(fit).at(fit.parameters, True)
    assert top.hessian is not None
    free = NewtonStepper(top.hessian)
    optimum = Optimum(fit.likelihood, fit.parameters, top.value, free.factor.covariance())
    signed = (sign * each for each in map(basis.contrasts, contrasts) for sign in (-1, 1))
    for start in range(0, len(margins), optimum.at_once):
        some, own = np.array([*islice(signed, optimum.at_once)]), margins[start:][: optimum.at_once]
        with step("Profiling", start // 2, count):
            if fit.method == "mle" and fit.likelihood.has_independent_rows:
                own[:] = optimum.holding(some, root=Z_95).distances
        for at in np.flatnonzero(np.isnan(own)).tolist():
            with step("Profiling", (start + at) // 2, count):
                own[at] = _distance(fit, top.value, free, some[at])
    return margins.reshape(-1, 2)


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
