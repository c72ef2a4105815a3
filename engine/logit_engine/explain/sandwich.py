"""Standard errors that rest on the study's units, as `sandwich::vcovCL` and `survey::svyglm`."""

from dataclasses import replace

import numpy as np

from logit_engine.design.sampling import Sampling
from logit_engine.fit.exact import in_good_basis
from logit_engine.fit.model import Model
from logit_engine.fit.result import Fit
from logit_engine.fit.trials import Dispersion
from logit_engine.fit.unit_scores import score_spread
from logit_engine.support.arrays import Floats


def with_design_errors(model: Model, fit: Fit, sampling: Sampling) -> Model:
    if model.covariance is None:
        return model
    inner, basis = in_good_basis(fit)
    assert inner.covariance is not None
    bread, meat = inner.covariance, score_spread(inner.likelihood, inner.parameters, sampling)
    covariance: Floats = bread @ meat.covariance @ bread
    if fit.method == "firth":
        covariance = _at_least(covariance, bread)
    model = replace(model, covariance=basis.covariance(covariance))
    return _with_df(model, meat.residual_df(len(model.terms))) if sampling.is_survey else model


def with_dispersion(model: Model, dispersion: Dispersion) -> Model:
    """As R's `quasibinomial`."""
    if model.covariance is None:
        return model
    scaled = replace(model, covariance=model.covariance * dispersion.ratio)
    return _with_df(scaled, max(dispersion.df, 1))


def _with_df(model: Model, df: int) -> Model:
    return replace(model, df=np.full(len(model.parameters), float(df)))


def _at_least(covariance: Floats, floor: Floats) -> Floats:
    """In every direction. A separating term has no residuals, so a sandwich calls it certain."""
    if not np.isfinite(covariance).all():
        return covariance
    scales = np.sqrt(floor.diagonal())
    variances, axes = np.linalg.eigh(floor / scales / scales[:, None])
    root = scales[:, None] * axes * np.sqrt(variances.clip(min=1e-15))
    ratios, directions = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, covariance).T))
    widened = root @ directions * np.sqrt(ratios.clip(min=1))
    return np.asarray(widened @ widened.T)
