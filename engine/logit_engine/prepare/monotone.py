"""The best way to join neighbouring slices into bins whose event rate only rises or only falls."""

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.compiled import Loop

_LEAST_GAIN = 1.0  # that a cut must add to the log likelihood, as a term must by AIC
_LEAST_GAIN_OF_ONE_CLASS = 10.0  # a bin that lacks a class separates, so it must be beyond doubt


def best_starts(counts: Floats, least: float) -> list[int]:
    """The first slice of each bin but the first. `counts` is (slices, non-events and events).

    Every bin weighs at least `least`. Of all such partitions it is the
    likeliest, by dynamic programming over the last bin's two ends.
    """
    size = len(counts)
    sums = np.concatenate([np.zeros((1, 2)), np.cumsum(counts, axis=0)])
    others, events = (own[None] - own[:, None] for own in sums.T)  # [from, to]
    totals = others + events
    allowed = (totals > 0) & (totals >= least * (1 - 1e-9))
    if size < 2 or not allowed[0, size]:
        return []
    with np.errstate(all="ignore"):
        rates = events / totals
        fits = events * np.log(rates) + others * np.log1p(-rates)
    has_both = (rates > 0) & (rates < 1)
    fits = np.where(allowed, np.where(has_both, fits, -_LEAST_GAIN_OF_ONE_CLASS), -np.inf)
    trends = np.stack([rates, -rates]).round(12)
    fits[1:][~allowed[0, 1:]] = -np.inf
    best = np.stack([fits, fits])  # [trend, from, to] of the last bin
    # A cut needs room for a bin on each side.
    cuts = np.flatnonzero(allowed[0] & allowed[:, size])
    add_earlier(best, trends, cuts, allowed[cuts].argmax(axis=1))
    trend, start = divmod(int(best[:, :size, size].argmax()), size)
    starts, end = [], size
    while start:
        starts.append(start)
        in_order = trends[trend, :start, start] < trends[trend, start, end]
        start, end = int(np.where(in_order, best[trend, :start, start], -np.inf).argmax()), start
    return starts[::-1]


def _add_earlier_numpy(best: Floats, trends: Floats, cuts: Ints, first_ends: Ints) -> None:
    for at, first in zip(cuts.tolist(), first_ends.tolist(), strict=True):
        in_order = trends[:, :at, at, None] < trends[:, None, at, first:]
        earlier = np.where(in_order, best[:, :at, at, None], -np.inf)
        best[:, at, first:] += earlier.max(axis=1) - _LEAST_GAIN


def _add_earlier(best: Floats, trends: Floats, cuts: Ints, first_ends: Ints) -> None:
    """Adds to each bin that starts at a cut the best bins up to there that it may follow."""
    for trend in range(2):
        for cut in range(len(cuts)):
            at, first = cuts[cut], first_ends[cut]
            later = trends[trend, at, first:]
            most = np.full(len(later), -np.inf)
            for start in range(at):
                rate, fit = trends[trend, start, at], best[trend, start, at]
                if fit > -np.inf:
                    for end in range(len(later)):
                        most[end] = fit if (rate < later[end]) & (fit > most[end]) else most[end]
            for end in range(len(later)):
                best[trend, at, first + end] += most[end] - _LEAST_GAIN


add_earlier = Loop(_add_earlier, _add_earlier_numpy)
