"""How many parameters a penalised fit amounts to, for AIC and BIC."""

import math

import numpy as np

from logit_engine.design.design import LocalChunks
from logit_engine.design.factor import Factor
from logit_engine.design.products import MOST_WRITTEN_OUT
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.penalties import Ridge
from logit_engine.fit.shrunk.columns import Columns
from logit_engine.fit.shrunk.metric import Penalty
from logit_engine.fit.shrunk.rotation import Rotation
from logit_engine.support.arrays import Floats, Mask


def effective_size(
    likelihood: Likelihood, columns: Columns, point: Floats, penalty: Penalty
) -> float:
    """The trace of (H + ridge)⁻¹ H over the coefficients that are not zero.

    It is NaN if both they and the rows are too many for a matrix.
    """
    family, design = likelihood.family, likelihood.design
    parameters = columns.parameters(family, point)
    if not penalty.l2:
        return float(((parameters != 0) | (likelihood.terms == 0)).sum())
    cuts, beta = point[: family.cut_count], point[family.cut_count :].reshape(-1, len(columns))
    is_used = (beta != 0) | (np.arange(len(columns)) == 0)
    picks = np.flatnonzero(is_used.any(axis=0))
    is_alike, most = is_used[:, picks].all(), MOST_WRITTEN_OUT // family.equations
    is_wide = design.row_count < min(most, len(picks) - 1)
    if is_alike and is_wide and isinstance(design.chunks, LocalChunks):
        rotation = Rotation.of(likelihood, columns.only(picks))
        turned = rotation.done(np.append(cuts, beta[:, picks]))
        return effective_size(rotation.likelihood, rotation.columns, turned, penalty)
    picks = picks[np.argsort(columns.places[picks])]
    border = design.in_border[columns.places[picks]].sum() if is_alike else len(picks)
    if border * len(picks) > most**2:
        return math.nan
    used = likelihood.only(design.terms[columns.places[picks]])
    parameters = parameters[np.isin(likelihood.terms, used.terms)]
    scales = columns.spreads[picks][np.searchsorted(used.design.terms, used.terms)]
    information = used.matrix(parameters, "observed")
    if not is_alike:
        hessian = np.asarray(information) / scales / scales[:, None]
        return _by_class(hessian, is_used[:, picks], penalty.l2 * design.total_weight)
    ridge = Ridge(used, scales=scales * (used.terms > 0), strength=penalty.l2)
    return Factor.of(ridge.stiffened(information)).trace(information)


def _by_class(hessian: Floats, is_used: Mask, stiffness: float) -> float:
    """Where each class, the base included, keeps terms of its own."""
    terms = is_used.shape[1]
    for _ in range(2):
        # Raising the base class's coefficient lowers that of every other class against it.
        hessian = np.vstack([-hessian.reshape(-1, terms, hessian.shape[1]).sum(axis=0), hessian]).T
    kept = np.flatnonzero(is_used)[1:]
    hessian = hessian[np.ix_(kept, kept)]
    return Factor.of(hessian + np.diag(stiffness * (kept % terms > 0))).trace(hessian)
