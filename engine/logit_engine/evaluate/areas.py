"""The AUC of many rows under two weightings, for draws that need nothing else of the curve."""

import numpy as np

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.compiled import Loop


def areas(predictors: Floats, is_event: Mask, first: Floats, second: Floats) -> list[float]:
    """Predictors that agree to about eleven places tie, since BLAS may round equal rows apart."""
    keys, spare = np.empty(len(predictors), np.int64), len(predictors).bit_length() + 1
    _write_keys(keys, predictors, is_event, spare)
    keys.sort()
    return list(_areas(keys, spare, first, second))


@Loop
def _write_keys(keys: Ints, predictors: Floats, is_event: Mask, spare: int) -> None:
    """The last bits have the row's place and class. Beyond ±64 all risks are 0 or 1."""
    scale = 2.0 ** min(56 - spare, 37)
    for i in range(len(keys)):
        rank = np.int64(np.rint(min(max(predictors[i], -64.0), 64.0) * scale))
        keys[i] = rank << spare | i << 1 | is_event[i]


@Loop
def _areas(keys: Ints, spare: int, first: Floats, second: Floats) -> tuple[float, float]:
    # For each weighting: the events and others so far, those before this tie, and the pairs won.
    events = others = earlier = below = won = 0.0
    events_2 = others_2 = earlier_2 = below_2 = won_2 = 0.0
    for i in range(len(keys)):
        row, is_event = np.uint64((keys[i] & (1 << spare) - 1) >> 1), float(keys[i] & 1)
        events, others = events + first[row] * is_event, others + first[row] * (1 - is_event)
        events_2 += second[row] * is_event
        others_2 += second[row] * (1 - is_event)
        if i + 1 == len(keys) or keys[i + 1] >> spare != keys[i] >> spare:
            won += (events - earlier) * (below + others) / 2
            won_2 += (events_2 - earlier_2) * (below_2 + others_2) / 2
            earlier, below, earlier_2, below_2 = events, others, events_2, others_2
    return won / (events * others), won_2 / (events_2 * others_2)
