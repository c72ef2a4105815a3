"""What the explorer draws in ways of its own, as a Listing to copy or a Chart to save."""

from collections.abc import Callable, Sequence
from typing import overload

import numpy as np

from logit_engine.browse.gaps import Gaps
from logit_engine.browse.profile import Profile
from logit_engine.results.numbers import count, fixed, percent
from logit_engine.results.parts import Cell, Chart, Col, Item, Listing, Numbers, Series
from logit_engine.support.arrays import Floats

Row = Sequence[Cell]
_MOST_STRIPS = 12

_MOST_WRITTEN = 500


class LateRows(Sequence[Row]):
    """Rows that are written only when they are read, since there may be millions."""

    def __init__(self, size: int, write: Callable[[range], Sequence[Row]]) -> None:
        self._all, self._write = range(size), write

    def __len__(self) -> int:
        return len(self._all)

    @overload
    def __getitem__(self, at: int) -> Row: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Row]: ...
    def __getitem__(self, at: int | slice) -> Row | Sequence[Row]:
        if isinstance(at, slice):
            return self._write(self._all[at])
        return self._write(range(row := self._all[at], row + 1))[0]


def late_if_many(items: Sequence[Item], cells: Callable[[Item], Row]) -> Sequence[Row]:
    """A row for each item."""
    if len(items) <= _MOST_WRITTEN:
        return list(map(cells, items))
    return LateRows(len(items), lambda rows: [cells(items[at]) for at in rows])


def outlined(edges: Numbers, heights: Numbers, label: str = "") -> Series:
    """A histogram, as a shaded line."""
    y = np.concatenate([[0], np.repeat(heights, 2), [0]])
    return Series(np.repeat(edges, 2), y, label, band=(0 * y, y))


def correlations_listing(title: str, labels: Sequence[str], r: Floats) -> Listing:
    def write(rows: range) -> list[Row]:
        return [[labels[row], *map(fixed, r[row].tolist())] for row in rows]

    return Listing(title, [Col("", "text"), *map(Col, labels)], LateRows(len(labels), write))


def patterns_listing(title: str, found: Gaps, event: str) -> Listing:
    """A row for each pattern, so that many patterns do not make a wide table."""
    columns = [Col("missing", "text"), Col("rows"), Col(event)][: 2 + bool(event)]
    rows = [
        [
            ", ".join(found.names[at] for at in np.flatnonzero(lacks)) or "nothing",
            count(size),
            percent(rate),
        ][: len(columns)]
        for lacks, size, rate in zip(found.lacks.T, found.sizes, found.event_rates, strict=True)
    ]
    return Listing(title, columns, rows)


def gaps_chart(found: Gaps, row_count: int) -> Chart:
    stretches = found.along.shape[1]
    middles = (np.arange(stretches) + 0.5) * row_count / stretches
    shown = zip(found.names[:_MOST_STRIPS], found.along, strict=False)
    series = [Series(middles, shares, name) for name, shares in shown]
    return Chart("Where values are missing", "row", "share missing", series, y_range=(0, 1))


def profile_listing(name: str, found: Profile, event: str) -> Listing:
    columns = [Col(name, "text"), Col("rows"), Col(event)][: 2 + bool(event)]
    rows = [[b.label, count(b.rows), percent(b.event_rate)][: len(columns)] for b in found.bands]
    return Listing(name, columns, rows)


def profile_chart(name: str, found: Profile) -> Chart:
    bars = outlined(np.arange(len(found.bands) + 1) - 0.5, [band.rows for band in found.bands])
    return Chart(name, name, "rows", [bars], x_names=[band.label for band in found.bands])
