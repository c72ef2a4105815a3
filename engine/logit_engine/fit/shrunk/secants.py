"""The two loops of L-BFGS, for several fits at once and under a penalty with corners."""

from collections.abc import Callable

import numpy as np

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record

_REMEMBERED = 6
_LEAST_COSINE = 1e-3


@record
class Secants:
    """Recent moves, each with the change that it made to the loss's gradient. A row is a fit's."""

    pairs: tuple[tuple[Floats, Floats], ...] = ()

    def plus(self, moved: Floats, change: Floats) -> "Secants":
        return Secants(((moved, change), *self.pairs[: _REMEMBERED - 1]))

    def changed(self, change: Callable[[Floats], Floats]) -> "Secants":
        return Secants(tuple((change(one), change(other)) for one, other in self.pairs))

    def forget(self, fits: Ints) -> None:
        for moved, _ in self.pairs:
            moved[fits] = 0

    def around(
        self,
        solve: Callable[[Floats], tuple[Floats, Floats]],
        fits: Ints,
        gradient: Floats,
        is_loose: Mask,
        ridge: Floats,
    ) -> tuple[Floats, Floats]:
        """Improves a step and the gain that it promises.

        `solve` gives both, after a shift of the gradient. The `gradient` has the penalty's in it.
        Coordinates that are not loose are at a corner, and earlier moves say nothing about them.
        """
        used, rest, gain, is_smooth = [], gradient.copy(), np.zeros(len(fits)), is_loose.all()
        for moved, change in self.pairs:
            if len(fits) < len(moved):
                moved, change = moved[fits], change[fits]
            moved = moved if is_smooth else moved * is_loose
            change = change + ridge * moved if ridge[-1] else change
            bend = np.vecdot(moved, change)
            sizes = np.sqrt(np.vecdot(moved, moved) * np.vecdot(change, change))
            bend[bend <= _LEAST_COSINE * sizes] = np.inf
            share = (slope := np.vecdot(moved, rest)) / bend
            gain += share * slope
            rest -= share[:, None] * change
            used.append((moved, change, bend, share))
        step, promise = solve(rest - gradient)
        for moved, change, bend, share in reversed(used):
            step = step - (share + np.vecdot(change, step) / bend)[:, None] * moved
        return step, gain + promise
