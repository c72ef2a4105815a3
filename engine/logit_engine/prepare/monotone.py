"""The best way to join neighbouring slices into bins whose event rate only rises or only falls."""

import numpy as np

from logit_engine.support.arrays import Floats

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

    def earlier(at: int, ends: slice) -> Floats:
        """[trend, from, end]: the best up to `at`, where a bin from there may follow it."""
        in_order = trends[:, :at, at, None] < trends[:, None, at, ends]
        return np.where(in_order, best[:, :at, at, None], -np.inf)

    # A cut needs room for a bin on each side.
    for at in np.flatnonzero(allowed[0] & allowed[:, size]).tolist():
        ends = slice(int(allowed[at].argmax()), None)
        best[:, at, ends] += earlier(at, ends).max(axis=1) - _LEAST_GAIN
    trend, start = divmod(int(best[:, :size, size].argmax()), size)
    starts, end = [], size
    while start:
        starts.append(start)
        start, end = int(earlier(start, slice(end, end + 1))[trend].argmax()), start
    return starts[::-1]
