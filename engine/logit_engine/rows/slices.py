"""A number's rows in narrow ranges, with the classes in each. Bins are made of these."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.rounding import roundest

SLICES = 100  # of about equal weight


class Slices(NamedTuple):
    """A value that equals an edge lies above it."""

    counts: Floats  # (slices + 1, the target's levels), weighted. The last row has missing values
    lows: Floats  # the least value in each slice, or infinity in an empty one
    highs: Floats

    def plus(self, other: "Slices") -> "Slices":
        lows, highs = np.minimum(self.lows, other.lows), np.maximum(self.highs, other.highs)
        return Slices(self.counts + other.counts, lows, highs)

    def joined(self, cuts: Sequence[float]) -> "Slices | None":
        """Between these cuts, unless one of them would divide a slice."""
        filled = np.flatnonzero(self.lows <= self.highs)
        places = np.searchsorted(cuts, self.lows[filled], side="right")
        if (places != np.searchsorted(cuts, self.highs[filled], side="right")).any():
            return None
        whole = _empty(len(cuts) + 1, self.counts.shape[1])
        np.add.at(whole.counts, places, self.counts[filled])
        np.minimum.at(whole.lows, places, self.lows[filled])
        np.maximum.at(whole.highs, places, self.highs[filled])
        whole.counts[-1] = self.counts[-1]
        return whole


def _empty(count: int, class_count: int) -> Slices:
    ends = np.full(count, np.inf)
    return Slices(np.zeros((count + 1, class_count)), ends, -ends)


class _Rising:
    """Values in order, the missing ones last."""

    def __init__(self, values: Floats, weights: Floats | None) -> None:
        self._sums = None
        if weights is None:
            self.values = np.sort(values)
        else:
            order = np.argsort(values)
            self.values, self._sums = values[order], np.append(0, np.cumsum(weights[order]))
        self.present = int(np.searchsorted(self.values, np.nan))

    def weight_before(self, places: Ints) -> Floats:
        return places.astype(float) if self._sums is None else self._sums[places]

    def at_shares(self, count: int) -> Floats:
        """The values that part those present into `count` equal weights, with both ends."""
        total = self.weight_before(np.array([self.present]))
        # The nudge keeps rounding from deciding where a share falls just between two rows.
        wanted = np.arange(count + 1) * total / count * (1 + 1e-11)
        places = wanted if self._sums is None else np.searchsorted(self._sums, wanted, "right") - 1
        return np.asarray(self.values[np.minimum(places.astype(int), self.present - 1)])


def fine_edges(rows: Rows, name: str) -> Floats:
    """Round numbers near the quantiles. A value that many rows share gets a slice to itself."""
    rising = _Rising(rows.table.columns[name].numbers.take(rows.positions), rows.counts)
    if not rising.present:
        return np.empty(0)
    marks = rising.at_shares(2 * SLICES)
    windows = zip(marks[1:-2:2].tolist(), marks[3::2].tolist(), strict=True)
    edges = {roundest(low, high) for low, high in windows if low < high}
    shared = marks[1:][marks[1:] == marks[:-1]]
    return np.array(sorted({*edges, *shared.tolist(), *np.nextafter(shared, np.inf).tolist()}))


def sliced(rows: Rows, members: Sequence[Ints], name: str, edges: Floats) -> Slices:
    """`members` has the places among `rows` of each class."""
    numbers, found = rows.table.columns[name].numbers, _empty(len(edges) + 1, len(members))
    for counts, own in zip(found.counts.T, members, strict=True):
        weights = None if rows.counts is None else rows.counts.take(own)
        rising = _Rising(numbers.take(rows.positions.take(own)), weights)
        ends = np.array([0, *np.searchsorted(rising.values, edges), rising.present, len(own)])
        counts[:] = np.diff(rising.weight_before(ends))
        filled = np.flatnonzero(np.diff(ends[:-1]))
        np.minimum.at(found.lows, filled, rising.values[ends[filled]])
        np.maximum.at(found.highs, filled, rising.values[ends[filled + 1] - 1])
    return found
