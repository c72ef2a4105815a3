"""How many parameters a penalised fit amounts to, for AIC and BIC."""

import math

import numpy as np

from logit_engine.design.design import LocalChunks
from logit_engine.design.factor import Factor
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.shrunk.columns import Columns
from logit_engine.fit.shrunk.metric import Penalty
from logit_engine.fit.shrunk.rotation import Rotation
from logit_engine.support.arrays import Floats

MOST_COUNTED = 5000


def effective_size(
    likelihood: Likelihood, columns: Columns, point: Floats, penalty: Penalty
) -> float:
    """The trace of (H + ridge)⁻¹ H over the coefficients that are not zero. NaN for too many."""
    family, design = likelihood.family, likelihood.design
    first = family.cut_count
    if not penalty.l2:
        is_used = columns.parameters(family, point) != 0
        return float((is_used | (likelihood.terms == 0)).sum())
    beta = point[first:].reshape(-1, len(columns))
    is_used = (beta != 0) | (np.arange(len(columns)) == 0)
    picks = np.flatnonzero(is_used.any(axis=0))
    is_alike = is_used[:, picks].all() and isinstance(design.chunks, LocalChunks)
    if is_alike and len(picks) > design.row_count + 1 <= MOST_COUNTED / family.equations:
        rotation = Rotation.of(likelihood, columns.only(picks))
        turned = rotation.done(np.append(point[:first], beta[:, picks]))
        return effective_size(rotation.likelihood, rotation.columns, turned, penalty)
    if len(picks) * family.equations > MOST_COUNTED:
        return math.nan
    picks = picks[np.argsort(columns.places[picks])]
    used = likelihood.only(design.terms[columns.places[picks]])
    parameters = columns.parameters(family, point)[np.isin(likelihood.terms, used.terms)]
    scales = columns.spreads[picks][np.searchsorted(used.design.terms, used.terms)]
    hessian = np.asarray(used.matrix(parameters, "observed")) / scales / scales[:, None]
    is_shrunk = used.terms > 0
    if family.name == "multinomial":
        hessian = _with_base(_with_base(hessian, len(picks)).T, len(picks))
        kept = np.flatnonzero(is_used[:, picks])[1:]
        hessian, is_shrunk = hessian[np.ix_(kept, kept)], kept % len(picks) > 0
    ridge = penalty.l2 * design.total_weight * is_shrunk
    hessian[np.diag_indices(len(ridge))] += ridge
    factor = Factor.of(hessian)
    return float(factor.kept.sum() - np.vecdot(factor.root, factor.root, axis=0) @ ridge)


def _with_base(rows: Floats, terms: int) -> Floats:
    """Raising the base class's coefficient lowers that of every other class against it."""
    return np.concatenate([-rows.reshape(-1, terms, rows.shape[1]).sum(axis=0), rows])
