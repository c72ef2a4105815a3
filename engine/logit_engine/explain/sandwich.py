"""Standard errors that rest on the study's units, as `sandwich::vcovCL` and `survey::svyglm`."""

from dataclasses import replace

import numpy as np

from logit_engine.design.bordered import Bordered
from logit_engine.design.products import Covariance, Products
from logit_engine.design.sampling import Sampling
from logit_engine.fit.exact import in_good_basis
from logit_engine.fit.model import Model
from logit_engine.fit.result import Fit
from logit_engine.fit.trials import Dispersion
from logit_engine.fit.unit_scores import score_spread
from logit_engine.support.arrays import Floats


def with_robust_errors(model: Model, fit: Fit) -> Model:
    """HC0: the covariance becomes a sandwich around the rows' squared gradients."""
    if model.covariance is None:
        return model
    inner, basis = in_good_basis(fit)
    assert inner.covariance is not None
    outer = inner.likelihood.matrix(inner.parameters, "outer")
    meat = outer.products() if isinstance(outer, Bordered) else outer
    return replace(model, covariance=basis.covariance(_sandwich(inner.covariance, meat)))


def with_design_errors(model: Model, fit: Fit, sampling: Sampling) -> Model:
    if model.covariance is None:
        return model
    inner, basis = in_good_basis(fit)
    assert inner.covariance is not None
    meat = score_spread(inner.likelihood, inner.parameters, sampling)
    covariance = _sandwich(inner.covariance, meat.covariance, fit.method == "firth")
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


def _sandwich(bread: Covariance, meat: Covariance, has_floor: bool = False) -> Covariance:
    if isinstance(bread, Products) and isinstance(meat, Products):
        return _around_levels(bread, meat, has_floor)
    assert isinstance(bread, np.ndarray)
    covariance = bread @ meat @ bread
    return _at_least(covariance, bread) if has_floor else covariance


def _around_levels(bread: Products, meat: Products, has_floor: bool) -> Products:
    """The bread is a factor's: a thin part for the border, and each level's own variance.

    The floor is set in every direction of the border, and for each level by itself.
    """
    (thin, _), (root, _), *unknown = bread.pairs
    own, crossed = root @ root.T, meat @ thin
    inner, beside = thin.T @ crossed, own @ crossed
    if unknown or not np.isfinite(inner).all():
        return bread * np.nan
    pairs = [(own @ left, own @ right) for left, right in meat.pairs]
    pairs = [pair for pair in pairs if all(abs(part).sum() for part in pair)]
    inner = _at_least(inner, np.eye(len(inner))) if has_floor else inner
    covariance = bread.of((thin, thin @ inner + beside), (beside, thin), *pairs)
    if not has_floor:
        return covariance
    variances = own.diagonal()
    lacking = np.maximum(
        variances * (1 - variances * meat.diagonal()), bread.diagonal() - covariance.diagonal()
    )
    return covariance.plus_diagonal(lacking.clip(min=0) * (variances > 0))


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
