"""Quantiles of R's default kind."""

import numpy as np

from logit_engine.support.arrays import Floats
from logit_engine.support.compiled import Loop

_PROBES = 4000
_REACH = 2.5  # times the root of the probes: five standard errors of a median's rank


def quantiles(values: Floats, weights: Floats | None, shares: list[float]) -> list[float]:
    """As if each value were written out `weights` times.

    Missing values do not count. With no others, the quantiles are 0.
    """
    is_long = weights is None and len(shares) == 1 and len(values) > 5 * _PROBES
    if is_long and (found := _in_a_bracket(values, shares[0])) is not None:
        return [found]
    absent = np.isnan(values)
    if not (count := len(values) - int(np.count_nonzero(absent))):
        return [0.0] * len(shares)
    if weights is None:
        places, parts = np.divmod(np.array(shares) * (count - 1), 1)
        lower, upper = np.sort(values)[np.array([places, places + (parts > 0)], np.intp)]
    else:
        values, weights = values[~absent], weights[~absent]
        order = np.argsort(values)
        ends = np.cumsum(weights[order] / min(1, weights.min()))
        places, parts = np.divmod(np.array(shares) * (ends[-1] - 1), 1)
        picks = np.searchsorted(ends, [places, places + 1], side="right")
        lower, upper = values[order[picks.clip(max=len(values) - 1)]]
    return [float(value) for value in lower + parts * (upper - lower)]


def _in_a_bracket(values: Floats, share: float) -> float | None:
    """By sorting only the values near it. None if the probes, which say what is near, misled."""
    probes = np.sort(values[:: len(values) // _PROBES])
    if not (known := int(np.count_nonzero(probes == probes))):
        return None
    ends = share * known + np.array([-_REACH, _REACH]) * known**0.5
    low, high = probes[ends.clip(0, known - 1).astype(np.intp)].tolist()
    near = np.empty(len(values))
    count, below, inside = _sift(near, values, low, high)
    place, part = divmod(share * (count - 1), 1)
    ranks = [int(place) - below, int(place) + (part > 0) - below]
    if ranks[0] < 0 or ranks[1] >= inside:
        return None
    lower, upper = (low, high) if low == high else np.sort(near[:inside])[ranks]
    return float(lower + part * (upper - lower))


def _sifted_numpy(near: Floats, values: Floats, low: float, high: float) -> tuple[int, int, int]:
    below = values < low
    inside = values.compress((values <= high) ^ below)
    near[: len(inside)] = inside
    return int(np.count_nonzero(values == values)), int(np.count_nonzero(below)), len(inside)


def _sifted(near: Floats, values: Floats, low: float, high: float) -> tuple[int, int, int]:
    """Copies out those from low to high. Counts the known, the lower ones, and those."""
    count = below = inside = 0
    for value in values:
        near[np.uint64(inside)] = value
        count += value == value
        below += value < low
        inside += (value >= low) & (value <= high)
    return count, below, inside


_sift = Loop(_sifted, _sifted_numpy)
