"""Each group's own best intercept, for all the groups of a batch at once."""

import numpy as np

from logit_engine.fit.grouped.batches import Batch
from logit_engine.fit.links import Link
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record

_MOST_ITERATIONS = 200


@record
class Modes:
    intercepts: Floats
    slope: Floats  # of each group's loss, without the prior
    information: Floats  # its curvature
    margins: Floats  # each row's predictor, positive on the side of its class
    tail: tuple[Floats, Floats, Floats]  # `Link.tail` of those


def find_modes(
    batch: Batch, link: Link, eta: Floats, start: Floats, variance: float, tolerance: float
) -> Modes:
    """Under a normal prior with this variance, which may be zero or endless.

    Newton's steps are held within a reach that grows, and halve the bracket where they would leap
    across it. `tolerance` is on the step, or with no prior on the slope.
    """
    intercepts = start if variance else np.zeros_like(start)
    low, high = np.full(len(start), -np.inf), np.full(len(start), np.inf)
    for iteration in range(_MOST_ITERATIONS):
        margins = batch.to_rows(intercepts)
        margins += eta
        margins *= batch.signs
        tail = link.tail(margins)
        slope, information = -batch.total(tail[1] * batch.signs), batch.total(tail[2])
        modes = Modes(intercepts, slope, information, margins, tail)
        if not variance:
            break
        step = -(slope + intercepts / variance) / (information + 1 / variance + 1e-200)
        left = slope if variance == np.inf else step / (1 + np.abs(intercepts))
        unsettled = np.abs(left) > tolerance
        if not unsettled.any():
            break
        low, high = np.where(step > 0, intercepts, low), np.where(step < 0, intercepts, high)
        reach = np.minimum(np.abs(step), 2 * 1.5**iteration)
        reach = np.where(reach > 0.75 * (high - low), (high - low) / 2, reach)
        intercepts = intercepts + np.sign(step) * reach * unsettled
    return modes
