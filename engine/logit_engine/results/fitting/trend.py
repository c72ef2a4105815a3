"""A noisy series as a trend, with a band that holds most of its values."""

import numpy as np

from logit_engine.support.arrays import Floats, Ints

_LEAST_LENGTH = 30
_KNOTS = 160
_READINGS = 81  # of each window
_ROUGH = 0.01  # the usual bend from one value to the next, as a share of the values' range
_BAND = (0.1, 0.9)


def trend_of(values: Floats) -> tuple[Ints, Floats, tuple[Floats, Floats] | None]:
    """Positions, the trend at them, and the band. A short or smooth series is its own trend."""
    count = len(values)
    if count < _LEAST_LENGTH or not _is_rough(values):
        return np.arange(count), values, None
    spread = np.append(np.linspace(0, count - 1, _KNOTS), np.geomspace(1, count - 1, _KNOTS // 4))
    knots = np.unique(np.round(spread).astype(int))
    # Windows widen from the start, where a run changes fastest.
    reach = np.minimum(knots * 0.6, max(count / 12, 5))
    ends = np.minimum(knots + reach, count - 1)
    windows = np.round(np.linspace(knots - reach, ends, _READINGS, axis=1)).astype(int)

    def smoothed(at_knots: Floats, share: float = 1) -> Floats:
        near = knots[:, None] + share * (windows - knots[:, None])
        return np.asarray(np.interp(near, knots, at_knots).mean(axis=1))

    ranked = np.sort(values[windows], axis=1)
    trend = smoothed(ranked[:, _READINGS // 4 : -(_READINGS // 4)].mean(axis=1), 1 / 2)
    noise = np.sort(values[windows] - np.interp(windows, knots, trend), axis=1)
    low, high = (trend + smoothed(noise[:, round(share * (_READINGS - 1))]) for share in _BAND)
    return knots, trend, (np.maximum(low, ranked[:, 0]), np.minimum(high, ranked[:, -1]))


def _is_rough(values: Floats) -> bool:
    later = values[len(values) // 50 + 1 :]
    return bool(np.median(np.abs(np.diff(later, 2))) > _ROUGH * np.ptp(later))
