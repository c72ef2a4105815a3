"""Several estimates together, against their own part of a covariance."""

from dataclasses import replace

import numpy as np

from logit_engine.design.bordered import Bordered
from logit_engine.design.factor import Factor
from logit_engine.design.products import Covariance, Products
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.progress import report

_SINGULAR = 1e-11
_SOLVED = 1e-22  # of the squares that the residual starts with
_MOST_STEPS = 5000


def solve_among(covariance: Covariance, chosen: Mask, values: Floats) -> Floats:
    """The inverse of the chosen rows and columns, times the chosen `values`. NaN if it has none."""
    if isinstance(covariance, Products) and chosen[covariance.levels].any():
        return _by_conjugate_gradients(covariance, chosen, values * chosen)[chosen]
    block = covariance[np.ix_(chosen, chosen)]
    if np.isfinite(block).all() and (factor := Factor.of(block, _SINGULAR)).kept.all():
        return factor.solve(values[chosen])
    return values[chosen] * np.nan


def wald_statistic(covariance: Covariance, chosen: Mask, values: Floats) -> float:
    """NaN if the units are too few to tell how so many estimates vary together."""
    return float(values[chosen] @ solve_among(covariance, chosen, values))


def completed(near: Bordered) -> Products:
    """A covariance with these cells, in which two levels vary together only through the border.

    That is so of the inverse of any bordered matrix, and nearly so of a sandwich.
    """
    known = np.nan_to_num(near.columns)
    shared = Factor.of(known[near.border]).whiten(known.T).T
    shared[near.border] = 0
    own = np.einsum("alk,blk->abl", shared[near.levels], shared[near.levels])
    rest = replace(near, blocks=near.blocks - own).products()
    return rest.of(*rest.pairs, (shared, shared))


def _by_conjugate_gradients(covariance: Products, chosen: Mask, values: Floats) -> Floats:
    """Between levels the matrix is nearly diagonal and of low rank, so the steps are few."""
    border, diagonal = covariance.border[chosen[covariance.border]], covariance.diagonal()
    most_rank = sum(np.count_nonzero(abs(left).sum(axis=0)) for left, _ in covariance.pairs)
    if chosen.sum() > most_rank or not (diagonal[chosen] > 0).all():
        return values * np.nan
    corner = Factor.of(covariance[np.ix_(border, border)], _SINGULAR)
    if not corner.kept.all():
        return values * np.nan
    scales = 1 / np.where(chosen, diagonal, np.inf)
    solution, direction, residual, sizes = values * 0, values * 0, values, [np.inf]
    for done in range(_MOST_STEPS):
        report("Testing", done)
        rough = residual * scales
        rough[border] = corner.solve(residual[border])
        sizes.append(float(residual @ rough))
        if sizes[-1] <= _SOLVED * sizes[1]:
            return solution
        direction = rough + sizes[-1] / sizes[-2] * direction
        image = covariance @ direction * chosen
        if not (bend := direction @ image) > _SINGULAR * (direction**2 @ (diagonal * chosen)):
            break
        solution += sizes[-1] / bend * direction
        residual = residual - sizes[-1] / bend * image
    return values * np.nan
