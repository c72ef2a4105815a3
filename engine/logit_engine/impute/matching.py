"""Predictive mean matching: a gap takes the value of a donor whose prediction is near its own."""

import numpy as np

from logit_engine.support.arrays import Floats, Ints

_NARROWEST, _WIDEST = 5, 30  # donors to choose among
_LOW_BITS = np.int64(2**28 - 1)


def matched(
    scores: Floats, weights: Floats, wanted: Floats, generator: np.random.Generator
) -> Ints:
    """For each wanted score, a position among the donors', drawn by weight from the nearest.

    Donors whose score equals the wanted one all take part, however many they are.
    """
    # Searches are several times quicker for values that rise.
    (scores, order), (wanted, places) = _ranked(scores), _ranked(wanted)
    edges = np.zeros(len(order) + 1)
    weights.take(order).cumsum(out=edges[1:])
    first = scores.searchsorted(wanted)
    low, high = edges[first], edges[first]
    tied = scores.take(first, mode="clip") == wanted
    high[tied] = edges[scores.searchsorted(wanted[tied], "right")]
    width = min(max((edges[-1] / 2) ** 0.5, _NARROWEST), _WIDEST)
    margin = np.maximum(width - (high - low), 0) / 2
    low, high = np.maximum(low - margin, 0), np.minimum(high + margin, edges[-1])
    found = np.empty(len(wanted), np.intp)
    found[places] = order[by_weight(edges, low, high, generator)]
    return found


def _ranked(scores: Floats) -> tuple[Floats, Ints]:
    """Sorted, with their positions, and cut to seven digits so that rounding breaks no tie.

    A position rides in the low bits of its score. That is quicker than `argsort`, and orders ties
    alike on any machine.
    """
    keys = scores.view(np.int64) & ~_LOW_BITS
    keys |= np.arange(len(scores))
    keys.view(float).sort()
    positions = keys & _LOW_BITS
    keys ^= positions
    return keys.view(float), positions


def by_weight(edges: Floats, low: Floats, high: Floats, generator: np.random.Generator) -> Ints:
    """`edges` are running sums of the weights, from 0. Each draw lies between its two bounds."""
    return edges[1:-1].searchsorted(low + generator.random(len(low)) * (high - low), "right")
