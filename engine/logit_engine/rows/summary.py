"""What the training rows hold. A Recipe is learned from this and from nothing else."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from logit_engine.rows.quantiles import quantiles
from logit_engine.rows.slices import Slices, fine_edges, sliced
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats, Ints, class_sizes
from logit_engine.support.records import record
from logit_engine.table.batches import batches, in_batches


@record
class Tally:
    """Weighted counts of a column's levels in each class. The last row counts missing values."""

    levels: tuple[str, ...]
    counts: Floats  # (levels + 1, the target's levels)


@record
class Moments:
    """Of the values that are present."""

    weight: float
    low: float
    high: float
    mean: float
    squares: float  # about the mean

    def plus(self, other: "Moments") -> "Moments":
        if not (self.weight and other.weight):
            return self if self.weight else other
        weight, gap = self.weight + other.weight, other.mean - self.mean
        between = gap**2 * self.weight * other.weight / weight
        return Moments(
            weight,
            min(self.low, other.low),
            max(self.high, other.high),
            self.mean + gap * other.weight / weight,
            self.squares + other.squares + between,
        )

    @property
    def deviation(self) -> float:
        """With divisor n − 1, as R's `sd`."""
        return float(np.sqrt(self.squares / (self.weight - 1))) if self.weight > 1 else 0.0


def moments_of(values: Floats, weights: Floats | None) -> Moments:
    if not len(values):
        return Moments(0, 0, 0, 0, 0)
    weight = float(len(values) if weights is None else weights.sum())
    mean = float(np.average(values, weights=weights))
    squares = float(np.average(np.square(values - mean), weights=weights)) * weight
    return Moments(weight, float(values.min()), float(values.max()), mean, squares)


class RowSummary(Protocol):
    @property
    def classes(self) -> tuple[str, ...]:
        """The target's levels, in the order of a Tally's columns."""

    @property
    def class_weights(self) -> Floats: ...

    @property
    def row_count(self) -> int: ...

    def expect(self, names: Sequence[str]) -> None:
        """These numbers' moments and medians are about to be asked for."""

    def tally(self, name: str) -> Tally: ...

    def moments(self, name: str) -> Moments: ...

    def quantiles(self, name: str, shares: list[float], fill: float = np.nan) -> list[float]:
        """With `fill` in place of missing values, if it is given."""

    def slices(self, name: str, cuts: tuple[float, ...] | None = None) -> Slices:
        """A number between these cuts, or without them in fine slices."""


class HeldSummary:
    def __init__(self, rows: Rows, target: str) -> None:
        self._table, self._rows, self._weights = rows.table, rows.positions, rows.counts
        self._whole, self._is_all = rows, len(rows) == rows.table.row_count and rows.classes is None
        levels = rows.table.columns[target].levels if self._is_all else rows.levels_of(target)
        self._y, self.classes = levels.codes, levels.names
        self.row_count = len(rows)
        self._tallies: dict[str, Tally] = {}
        self._slices: dict[tuple[str, tuple[float, ...] | None], Slices] = {}
        self._ahead: dict[str, list[float]] = {}  # the Moments, then the median

    def expect(self, names: Sequence[str]) -> None:
        """Many short columns are summed up in batches."""
        names = [name for name in names if name not in self._ahead]
        if self._weights is not None or not in_batches(len(names), self.row_count):
            return
        columns = [self._table.columns[name].numbers for name in names]
        for part, values in batches(columns, self._rows):
            found = zip(names[part], _summed_up(values).tolist(), strict=True)
            self._ahead.update(each for each in found if each[1][0])

    def _of_rows(self, values: Ints) -> Ints:
        return values if self._is_all else values.take(self._rows)

    @cached_property
    def class_weights(self) -> Floats:
        return class_sizes(self._y, self._weights, len(self.classes))

    def tally(self, name: str) -> Tally:
        if name not in self._tallies:
            levels, width = self._table.columns[name].levels, len(self.classes)
            cells = self._of_rows(levels.codes) * np.int32(width)
            cells += self._y
            cells += width  # missing values, coded −1, come first
            counts = np.bincount(cells, self._weights, (len(levels.names) + 1) * width)
            by_level = np.roll(counts.reshape(-1, width), -1, axis=0).astype(float)
            self._tallies[name] = Tally(levels.names, by_level)
        return self._tallies[name]

    def moments(self, name: str) -> Moments:
        if name in self._ahead:
            return Moments(*self._ahead[name][:-1])
        return moments_of(*_values(self._whole, name))

    def quantiles(self, name: str, shares: list[float], fill: float = np.nan) -> list[float]:
        if name in self._ahead and shares == [0.5] and fill != fill:
            return self._ahead[name][-1:]
        rows = self._whole.for_quantiles()
        values = rows.table.columns[name].numbers
        if not self._is_all:
            values = values.take(rows.positions, mode="clip")
        if not np.isnan(fill):
            values = np.where(np.isnan(values), fill, values)
        return quantiles(values, rows.counts, shares)

    def slices(self, name: str, cuts: tuple[float, ...] | None = None) -> Slices:
        if (name, cuts) not in self._slices:
            if cuts is None:
                found = self.sliced(name, fine_edges(self._whole, name))
            else:
                found = self.slices(name).joined(cuts) or self.sliced(name, np.array(cuts))
            self._slices[name, cuts] = found
        return self._slices[name, cuts]

    def sliced(self, name: str, edges: Floats) -> Slices:
        return sliced(self._whole, self._members, name, edges)

    @cached_property
    def _members(self) -> list[Ints]:
        return [np.flatnonzero(self._y == at) for at in range(len(self.classes))]


@np.errstate(all="ignore")  # a column may have no values
def _summed_up(values: Floats) -> Floats:
    """Of (columns, rows): each column's Moments and median. It sorts the values."""
    absent = np.isnan(values)
    counts, each = values.shape[1] - absent.sum(axis=1), np.arange(len(values))
    means = np.where(absent, 0, values).sum(axis=1) / counts
    squares = np.square(np.where(absent, 0, values - means[:, None])).sum(axis=1)
    values.sort()
    below, above, high = (values[each, at] for at in ((counts - 1) // 2, counts // 2, counts - 1))
    return np.column_stack(
        [counts, values[:, 0], high, means, squares, below + (above - below) / 2]
    )


def _values(rows: Rows, name: str) -> tuple[Floats, Floats | None]:
    """A copy, without missing values."""
    values = rows.table.columns[name].numbers.take(rows.positions, mode="clip")
    absent = np.isnan(values)
    if not absent.any():
        return values, rows.counts
    present = ~absent
    return values[present], None if rows.counts is None else rows.counts[present]
