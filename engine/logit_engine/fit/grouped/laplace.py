"""Laplace's approximation to one batch's loss, with its exact first and second derivatives.

With l a group's loss given its intercept b, v the intercepts' variance and W = l″ at the mode,

    loss = l(b) + b²/2v + ½ log(1 + vW).

The mode moves with β and v, so the last term brings in the third and fourth derivatives of l.
Everything is written so that it holds at v = 0 too. A name ending in `_v` is a derivative by v.
"""

import numpy as np

from logit_engine.design.design import Sums
from logit_engine.fit.grouped.batches import Batch
from logit_engine.fit.grouped.modes import Modes, find_modes
from logit_engine.fit.links import Link
from logit_engine.support.arrays import Floats

_TOLERANCE = 1e-12


class Laplace:
    def __init__(
        self, batch: Batch, link: Link, eta: Floats, variance: float, start: Floats
    ) -> None:
        self.batch, self.eta, self.variance = batch, eta, variance
        self.modes = modes = find_modes(batch, link, eta, start, variance, _TOLERANCE)
        self._thirds, self._fourths = _higher_derivatives(link, modes, batch.signs)
        self._third, self._fourth = batch.total(self._thirds), batch.total(self._fourths)
        self._stretch = 1 + variance * modes.information
        self.mode_variances = variance / self._stretch
        self.modes_v = -modes.slope / self._stretch

    def by_variance(self) -> Sums:
        """The loss, its slope and its curvature in v, and the groups' summed information."""
        modes, v, stretch, mode_v = self.modes, self.variance, self._stretch, self.modes_v
        slope, information = modes.slope, modes.information
        loss = self.batch.chunk.weighted(modes.tail[0]).sum() + np.log(stretch).sum() / 2
        loss += modes.intercepts @ modes.intercepts / (2 * v) if v else 0
        information_v = self._third * mode_v
        stretch_v = information + v * information_v
        mode_vv = -mode_v * (information + stretch_v) / stretch
        stretch_vv = 2 * information_v + v * (self._fourth * mode_v**2 + self._third * mode_vv)
        first = stretch_v / stretch - slope**2
        second = (stretch_vv - stretch_v**2 / stretch) / stretch - 2 * slope * information * mode_v
        return float(loss), first.sum() / 2, second.sum() / 2, information.sum()

    def by_slots(self, with_hessian: bool) -> Sums:
        """The gradient in β, its derivative by v and, if asked, the Hessian in two parts.

        Those are a Gram matrix, and the rest, which is yet to be added to its transpose.
        """
        batch, chunk, third, rows = self.batch, self.batch.chunk, self._third, self.batch.to_rows
        held, mode_v, (_, pulls, bends) = self.mode_variances, self.modes_v, self.modes.tail
        # Each of these, times the rows' terms, adds up to a group's derivative by β.
        half, lean = held / 2, held * third
        changes = self._thirds - rows(lean) * bends  # of W
        extra = rows(half) * (self._fourths - rows(lean) * self._thirds)
        held_v = (1 - self.variance**2 * third * mode_v) / self._stretch**2
        on_bends = mode_v - held * (held * self._fourth * mode_v + third * held_v) / 2
        by_v = rows(on_bends) * bends + rows(held_v / 2) * changes + rows(mode_v) * extra
        slopes = rows(half) * changes - pulls * batch.signs
        gradient, crossed = chunk.transposed_times(chunk.weighted(np.array([slopes, by_v])))
        if not with_hessian:
            return gradient, crossed

        moves = -rows(held) * bends  # of the modes
        partners = extra + (rows(batch.total(extra)) * moves + bends) / 2
        rest = batch.paired([(partners, moves), (changes, -rows(half * half) * changes)])
        return gradient, crossed, chunk.gram(chunk.weighted(bends + extra)), rest

    def moves(self) -> Floats:
        """(slots, groups): the derivatives of the modes by β."""
        return -self.mode_variances * self.batch.slot_totals(self.modes.tail[2])


def _higher_derivatives(link: Link, modes: Modes, signs: Floats) -> tuple[Floats, Floats]:
    """The third and the fourth, of each row's loss by its predictor."""
    _, pull, bend = modes.tail
    if link.name == "logit":
        return bend * (2 * pull - 1) * signs, bend * (1 - 6 * bend)
    lean = 2 * pull + modes.margins
    third = pull - bend * lean
    # Far on the wrong side the sums cancel, and the loss is all but a parabola.
    near = modes.margins > -50
    return third * signs * near, (2 * bend * (bend - 1) - third * lean) * near
