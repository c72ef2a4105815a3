"""Each row's loss under many fits at once, in the precision of its predictors.

`eta` is (fits, equations, rows) and is written to. A multinomial model has an equation for every
class here, since glmnet penalises the base class too.
"""

from collections.abc import Callable

import numpy as np

from logit_engine.fit.families import Family
from logit_engine.support.arrays import Floats, Ints

# In single precision, exponentials beyond this overflow or become slow denormal numbers.
_REACH = {4: 40, 8: 600}


def equation_count(family: Family) -> int:
    return family.class_count if family.name == "multinomial" else 1


def losses_and_slopes(
    family: Family, eta: Floats, cuts: Floats, y: Ints, weights: Floats
) -> tuple[Floats, Floats]:
    """(fits, rows), and weighted, (fits, cutpoints and equations, rows)."""
    if family.name == "multinomial":
        rows = np.arange(len(y))
        eta -= eta.max(axis=1, keepdims=True)
        own, total = eta[:, y, rows], _odds(eta).sum(axis=1)
        eta *= (weights / total)[:, None]
        eta[:, y, rows] -= weights
        return np.log(total) - own, eta
    if family.cut_count:
        each = [family.derivatives(e.astype(float), c, y) for e, c in zip(eta, cuts, strict=True)]
        slopes = np.array([own.slopes for own in each], eta.dtype) * weights[:, None]
        return np.array([own.loss for own in each], eta.dtype), slopes
    signs, reach = (2 * y - 1).astype(eta.dtype), _REACH[eta.itemsize]
    margins = np.multiply(eta[:, 0], signs, out=eta[:, 0])
    is_near = family.link.name != "logit" or -reach < margins.min() <= margins.max() < reach
    held = margins if is_near else margins.clip(-reach, reach)
    loss, pull, _ = family.link.tail(held)
    if not is_near:
        loss += (held - margins).clip(min=0)
    np.multiply(pull, weights, out=margins)
    margins *= -signs
    return loss, eta


def curvatures(
    family: Family, eta: Floats, cuts: Floats, y: Ints
) -> Callable[[int, int], Floats | None]:
    """Of one fit, whose `eta` is (equations, rows). As `Derivatives.curvature`."""
    if family.name != "multinomial":
        return family.derivatives(eta.astype(float), cuts, y).curvature
    shares = _odds(eta.astype(float) - eta.max(axis=0))
    shares /= shares.sum(axis=0)
    return lambda a, b: shares[a] * ((a == b) - shares[b])


def _odds(scores: Floats) -> Floats:
    """In place, from scores of at most zero."""
    np.maximum(scores, -_REACH[scores.itemsize], out=scores)
    return np.exp(scores, out=scores)
