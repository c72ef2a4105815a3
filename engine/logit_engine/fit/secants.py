"""L-BFGS for many fits at once, so that their gradients can share each pass over the rows."""

from collections.abc import Callable

import numpy as np

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.progress import report

# Given a row for each fit that is still going, and which fits those are.
ByFit = Callable[[Floats, Ints], Floats]

_MEMORY = 6
_RATES, _BEST_RATE = 4, 1e-4


@np.errstate(all="ignore")
def settled(
    origin: Floats,
    starts: Floats,
    gradients_at: ByFit,
    solve: ByFit,
    lengths_of: Callable[[Floats], Floats],
    tolerance: float,
    most_steps: int,
) -> tuple[Floats, Mask]:
    """Where each fit ends, and whether its steps became shorter than the tolerance.

    A start away from the origin counts as the first step.
    `solve` multiplies by a rough inverse of each Hessian, and the steps stay within its span.
    """
    found, is_found = starts.copy(), np.zeros(len(starts), bool)
    going, trail = np.arange(len(starts)), lengths_of(starts - origin)[None]
    if not trail.any():
        trail = trail[:0]
    gradients = gradients_at(starts, going)
    solved = solve(gradients, going)
    secants: list[Floats] = []  # each has the steps, the gradients' changes, and those solved
    for done in range(most_steps):
        report("Fitting", done)
        steps = -_corrected(gradients, solved, secants)
        found[going] += steps
        trail = np.vstack([trail[-_RATES:], lengths := lengths_of(steps)])
        # The step is taken, so what counts is the next, if they fall at their slowest recent rate.
        rates = (trail[1:] / trail[:-1]).max(axis=0, initial=_BEST_RATE) if len(trail) > 1 else 1
        is_found[going] = lengths * np.fmin(rates, 1) < tolerance
        if not (goes_on := ~is_found[going] & np.isfinite(lengths)).any():
            break
        if not goes_on.all():
            secants = [secant[:, goes_on] for secant in secants]
        going, trail = going[goes_on], trail[:, goes_on]
        last = gradients[goes_on], solved[goes_on]
        gradients = gradients_at(found[going], going)
        solved = solve(gradients, going)
        latest = np.array([steps[goes_on], gradients - last[0], solved - last[1]])
        secants = [*secants[1 - _MEMORY :], latest]
    return found, is_found


def _corrected(gradients: Floats, solved: Floats, secants: list[Floats]) -> Floats:
    """The two loops of L-BFGS."""
    if not secants:
        return solved
    gradients, solved, shares = gradients.copy(), solved.copy(), []
    bends = [_dots(steps, changes) for steps, changes, _ in secants]
    for (steps, changes, solved_changes), bend in zip(secants[::-1], bends[::-1], strict=True):
        shares.append(_dots(steps, gradients) / bend)
        gradients -= shares[-1] * changes
        solved -= shares[-1] * solved_changes
    solved *= bends[-1] / _dots(*secants[-1][1:])
    for (steps, changes, _), bend in zip(secants, bends, strict=True):
        solved += (shares.pop() - _dots(changes, solved) / bend) * steps
    return solved


def _dots(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.vecdot(left, right)[:, None])
