"""Checks on a fit: collinearity, residuals, and the rows that move it most."""

from functools import partial

import numpy as np

from logit_engine.design.by_unit import added_by, table_rows
from logit_engine.design.chunk import Chunk
from logit_engine.design.factor import Factor
from logit_engine.design.products import Covariance, Products
from logit_engine.design.sampling import Sampling
from logit_engine.evaluate.calibration import grouped
from logit_engine.evaluate.design_errors import residual_bounds
from logit_engine.evaluate.roc import Roc
from logit_engine.fit.exact import in_good_basis
from logit_engine.fit.model import Model, score_chunk
from logit_engine.fit.parameters import Parameters
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.distributions import Z_95
from logit_engine.support.records import record

_MOST_INFLUENTIAL = 50


@record
class Inflation:
    variable: str
    gvif: float
    df: int

    @property
    def per_dimension(self) -> float:
        """GVIF^(1/2df): how many times wider the variable's intervals are for collinearity."""
        return float(self.gvif ** (0.5 / self.df))


@record
class BinnedResiduals:
    predicted: Floats
    residuals: Floats
    bounds: Floats  # 95% of the bins should lie within ± these


@record
class Influence:
    """The most influential training rows, worst first."""

    rows: Ints
    distances: Floats  # Cook's
    y: Ints
    own_probability: Floats  # of the class that the row has


@record
class Diagnostics:
    inflation: list[Inflation]
    residuals: BinnedResiduals | None
    influence: Influence | None


def diagnose(
    fit: Fit,
    model: Model,
    roc: Roc | None,
    within: Floats | None = None,
    sampling: Sampling | None = None,
    are_copies: bool = True,
) -> Diagnostics:
    """`within` is the mean covariance of several imputations, which have no one set of rows.

    Unless the weights `are_copies`, a row's influence is that of all of its weight.
    With no `roc`, for rows that share an intercept, single rows are not examined.
    """
    residuals = _binned(fit, roc, sampling) if roc else None
    if within is not None and np.isfinite(within).all():
        return Diagnostics(_inflation(model, fit, within), residuals, None)
    if fit.covariance is None or not np.isfinite(fit.covariance.diagonal()).all():
        return Diagnostics([], residuals, None)
    influence = _influence(in_good_basis(fit)[0], are_copies) if roc else None
    return Diagnostics(_inflation(model, fit, fit.covariance), residuals, influence)


def _inflation(model: Model, fit: Fit, covariance: Covariance) -> list[Inflation]:
    """Fox and Monette's. The determinant ratio is taken from blocks of a matrix and its inverse."""
    places = np.flatnonzero(model.parameter_terms > 0)
    if isinstance(covariance, Products):
        places, intercepts = np.intersect1d(places, covariance.border), model.parameter_terms == 0
        information = fit.likelihood.matrix(fit.parameters, "expected")
        shared = information[np.ix_(intercepts, places)]
        explained = shared.T @ Factor.of(information[np.ix_(intercepts, intercepts)]).solve(shared)
        precision = information[np.ix_(places, places)] - explained
    else:
        precision = Factor.of(covariance[np.ix_(places, places)]).inverse()
    matrices, found = (covariance[np.ix_(places, places)], precision), []
    owners = model.recipe.block_of[model.parameter_terms]
    for block in model.blocks:
        owner = model.recipe.block_of[block.start]
        # Many levels have no place here. They have the same ratio as all other terms together.
        own = np.flatnonzero(owners[places] == owner)
        own = own if len(own) else np.arange(len(places))
        logs = sum(np.linalg.slogdet(matrix[np.ix_(own, own)])[1] for matrix in matrices)
        found.append(
            Inflation(block.name, float(np.exp(min(logs, 700))), int((owners == owner).sum()))
        )
    return found


def _binned(fit: Fit, roc: Roc, sampling: Sampling | None) -> BinnedResiduals:
    rows = roc.hits[0] + roc.false_alarms[0]
    groups = grouped(roc, int(np.clip(rows**0.5, 2, 60)))
    bounds: Floats = Z_95 * np.sqrt(groups.predicted * (1 - groups.predicted) / groups.sizes)
    if sampling:
        below = np.cumsum(roc.events + roc.others)
        edges = roc.scores[np.searchsorted(below, np.cumsum(groups.sizes) * (1 - 1e-9))]
        likelihood = fit.likelihood
        score = partial(score_chunk, likelihood.family, *likelihood.layout.unpack(fit.parameters))
        bounds = residual_bounds(edges, groups.sizes, score, likelihood.design.chunks, sampling)
    return BinnedResiduals(groups.predicted, groups.observed - groups.predicted, bounds)


def _influence(fit: Fit, are_copies: bool) -> Influence:
    likelihood, covariance = fit.likelihood, fit.covariance
    assert covariance is not None
    by_cut, blocks = covariance[: likelihood.family.cut_count], likelihood.for_rows(covariance)
    work = partial(_worst_rows, likelihood.layout, fit.parameters, by_cut, blocks, are_copies)
    rows, distances, y, own = map(
        np.concatenate, zip(*likelihood.design.chunks.each(work), strict=True)
    )
    worst = np.argsort(-distances, kind="stable")[:_MOST_INFLUENTIAL]
    return Influence(rows[worst], distances[worst], y[worst], own[worst])


def _worst_rows(
    layout: Parameters,
    parameters: Floats,
    of_cuts: Floats,
    blocks: Floats,
    are_copies: bool,
    chunk: Chunk,
) -> tuple[Ints, Floats, Ints, Floats]:
    """A row's gradient g moves the estimates by about Vg, which is gᵀVg in their own metric."""
    family, (cuts, beta) = layout.family, layout.unpack(parameters)
    eta, first = chunk.linear(beta), len(cuts)
    rows = family.derivatives(eta, cuts, chunk.y, "expected")
    slopes, sizes = rows.slopes, np.ones(len(chunk))
    if not are_copies:
        starts, places = table_rows(chunk)
        sums = added_by(places, len(starts), chunk.weighted(np.vstack([slopes, sizes])))
        slopes, sizes = sums[:-1, places], sums[-1, places]
    by_cut, by_eta = slopes[:first], slopes[first:]
    moved = (of_cuts[:, :first] @ by_cut * by_cut).sum(axis=0)
    for slope, row in zip(by_cut, of_cuts, strict=True):
        moved += 2 * by_eta[0] * slope * chunk.times(layout.unpack(row)[1])[0]
    for a, b in zip(*np.tril_indices(len(beta)), strict=True):
        forms = chunk.quadratic(blocks[a, b])
        moved += (1 if a == b else 2) * by_eta[a] * by_eta[b] * forms
    if family.name == "binomial":
        moved /= np.maximum(1 - sizes * forms * family.link.information(eta[0])[0], 1e-12) ** 2
    worst = np.argsort(-moved, kind="stable")
    if family.name == "binomial" and not are_copies:
        # A row of trials is shown by the class that it has more of than expected.
        worst = worst[((by_eta[0] < 0) == (chunk.y == 1))[worst]]
    worst = worst[:_MOST_INFLUENTIAL]
    return (
        chunk.rows[worst],
        moved[worst] / len(parameters),
        chunk.y[worst],
        np.exp(-rows.loss[worst]),
    )
