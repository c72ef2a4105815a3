"""Coordinate descent on a quadratic plus a penalty, for several fits that share its Hessian."""

import numpy as np

from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.compiled import Loop

FEW_COORDINATES = 60
_SMALL_FACE = 100
_MOST_FACES = 20


def _sweep_numpy(
    beta: Floats, slope: Floats, hessian: Floats, l1: Floats, l2: Floats, gains: Floats
) -> None:
    # The time is in the number of calls, so all that can be is done outside the loop.
    bends, before, slopes, low = hessian.diagonal()[:, None], beta.T.copy(), slope.T.copy(), -l1
    steps = hessian[:, :, None], slopes, before, before * bends, bends + l2, beta.T
    for row, own, old, pull, divisor, new in zip(*steps, strict=True):
        free = pull - own
        np.divide(free - np.minimum(np.maximum(free, low), l1), divisor, out=new)
        slopes += row * (new - old)
    slope[:] = slopes.T
    gains[:] = np.cumsum([gains, *(np.square(beta.T - before) * bends)], axis=0)[-1]


def _sweep(
    beta: Floats, slope: Floats, hessian: Floats, l1: Floats, l2: Floats, gains: Floats
) -> None:
    # A row of the Hessian is read once for all the fits.
    for j in range(len(hessian)):
        bend = hessian[j, j]
        for fit in range(len(beta)):
            free = beta[fit, j] * bend - slope[fit, j]
            value = (free - min(max(free, -l1[fit]), l1[fit])) / (bend + l2[fit])
            change = value - beta[fit, j]
            if change != 0:
                beta[fit, j] = value
                for k in range(len(hessian)):
                    slope[fit, k] += change * hessian[j, k]
                gains[fit] += change * change * bend


sweep = Loop(_sweep, _sweep_numpy)


def descend(
    beta: Floats, slope: Floats, hessian: Floats, l1: Floats, l2: Floats, is_rough: bool
) -> Floats:
    """The minimum, or a point well on the way. `slope` is the quadratic's at `beta`."""
    beta, slope, size = beta.copy(), slope.copy(), len(hessian)
    # On a long path the stand-in would only put off compiling.
    run = sweep.compiled() if is_rough and size > FEW_COORDINATES else sweep
    enough = np.zeros(len(beta))
    for done in range(12 if is_rough else 12 + size // 7):
        run(beta, slope, hessian, l1, l2, gains := np.zeros(len(beta)))
        if not done:
            enough = gains * (3e-3 if is_rough else 1e-6) + 1e-26
        if not (is_slow := gains > enough).any():
            return beta
    for fit in np.flatnonzero(is_slow):
        if not is_rough or np.count_nonzero(beta[fit]) <= _SMALL_FACE:
            _solve_on_faces(beta[fit], slope[fit], hessian, float(l1[fit]), float(l2[fit]))
    return beta


def _solve_on_faces(beta: Floats, slope: Floats, hessian: Floats, l1: float, l2: float) -> None:
    """Among correlated terms descent creeps. With the signs given, the minimum is one solution."""
    for _ in range(_MOST_FACES):
        own = np.flatnonzero(beta)
        now, matrix = beta[own], hessian[np.ix_(own, own)] + l2 * np.eye(len(own))
        step = -np.linalg.solve(matrix, slope[own] + l1 * np.sign(now) + l2 * now)
        crosses: Mask = (now + step) * now < 0
        reaches = np.divide(-now, step, out=np.ones(len(own)), where=crosses)
        length = reaches.min(initial=1)
        beta[own] = np.where(crosses & (reaches == length), 0, now + length * step)
        slope += (beta[own] - now) @ hessian[own]
        if not crosses.any():
            return
