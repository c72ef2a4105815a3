"""One column in a few figures: its gaps, its shape, and how well it alone predicts the outcome."""

from dataclasses import dataclass, replace

import numpy as np

from logit_engine.browse.glance import Glance
from logit_engine.support.arrays import Floats, Ints
from logit_engine.table.columns import Column, Kind

_FOLDS = 5
_POINTS = 256  # at which a number's distribution is kept


@dataclass(frozen=True, eq=False)
class Outline:
    missing: float  # the share of all rows, never of a sample
    sizes: Floats  # of each level or whole value in order, or else of equal ranges
    is_discrete: bool = True
    auc: float | None = None
    direction: int = 0  # 1 where larger values go with the event, −1 where smaller ones do

    def histogram(self, most: int) -> Floats:
        """At most that many bars. Of too many levels, the commonest."""
        if len(self.sizes) <= most:
            return self.sizes
        if self.is_discrete:
            return np.sort(self.sizes)[::-1][:most]
        running = np.append(0, np.cumsum(self.sizes))
        edges = np.linspace(0, len(self.sizes), most + 1)
        return np.asarray(np.diff(np.interp(edges, np.arange(len(running)), running)))

    @property
    def lopsidedness(self) -> float | None:
        """The share of rows in the tallest of ten bars."""
        total = self.sizes.sum()
        return float(self.histogram(10).max() / total) if total else None


def outline(column: Column, kind: Kind, rows: Glance) -> Outline:
    """`kind` is what the column is taken for."""
    missing = 0.0 if column.missing is None else float(column.missing.mean())
    if kind in (Kind.IDENTIFIER, Kind.CONSTANT):
        return Outline(missing, np.zeros(0))
    if kind is Kind.CATEGORY:
        return _of_levels(missing, column.levels.codes[rows.positions], rows)
    return _of_numbers(missing, column.numbers[rows.positions], rows)


def _of_numbers(missing: float, numbers: Floats, rows: Glance) -> Outline:
    present = ~np.isnan(numbers)
    values, codes = np.unique(numbers[present], return_inverse=True)
    sizes = np.bincount(codes, rows.weights[present], len(values)).astype(float)
    found = Outline(missing, _spread(values, sizes), is_discrete=False)
    areas = _areas(_tally(codes, len(values), rows.classes[present], rows.weights[present]))
    if not areas:
        return found
    direction = int(np.sign(areas[0] - 0.5)) if rows.classes.max() == 1 else 0
    return replace(found, auc=float(np.mean([max(a, 1 - a) for a in areas])), direction=direction)


def _spread(values: Floats, sizes: Floats) -> Floats:
    """Over equal ranges. The outer ones take in the far tails."""
    if len(values) <= 2 or not sizes.any():
        return sizes
    shares = np.cumsum(sizes) / sizes.sum()
    values = values / 2  # so that no difference overflows
    low, high = values[np.searchsorted(shares, [0.002, 0.998])]
    low, high = (low, high) if low < high else values[[0, -1]]
    # Values on a coarse grid get a range each, or some ranges would hold more of them than others.
    step = max(np.diff(values).min(), (high - low) / _POINTS)
    places = np.rint((values.clip(low, high) - low) / step)
    return np.bincount(places.astype(np.intp), sizes).astype(float)


def _of_levels(missing: float, codes: Ints, rows: Glance) -> Outline:
    present = codes >= 0
    levels, codes = np.unique(codes[present], return_inverse=True)
    classes, weights = rows.classes[present], rows.weights[present]
    found = Outline(missing, np.bincount(codes, weights, len(levels)).astype(float))
    counts = _tally(codes, len(levels), classes, weights)
    # Many levels would flatter themselves: each row is ranked by its level's rate in other folds.
    is_crowded = len(levels) > 2 and len(codes) < 50 * len(levels)
    parts = [(counts, counts)]
    if is_crowded:
        folds = np.empty(len(codes), np.intp)
        folds[np.lexsort((np.random.default_rng(0).random(len(codes)), classes))] = (
            np.arange(len(codes)) % _FOLDS
        )
        held = (_tally(codes, len(levels), classes, weights * (folds == f)) for f in range(_FOLDS))
        parts = [(counts - own, own) for own in held]
    areas = [area for learned, judged in parts for area in _areas(judged, learned)]
    return replace(found, auc=max(float(np.mean(areas)), 0.5)) if areas else found


def _tally(codes: Ints, count: int, classes: Ints, weights: Floats) -> Floats:
    """(classes, values), without the rows whose outcome is not known."""
    width = int(classes.max(initial=-1)) + 2
    cells = np.bincount((classes + 1) * count + codes, weights, width * count)
    return cells.reshape(width, count)[1:].astype(float)


def _areas(counts: Floats, learned: Floats | None = None) -> list[float]:
    """The event's AUC, or each class's. Values rank in their order, or by their `learned` rates."""
    areas, totals = [], counts.sum(axis=0)
    for k in range(len(counts))[len(counts) == 2 :]:
        events, others = counts[k], totals - counts[k]
        if not (pairs := events.sum() * others.sum()) > 0:
            continue
        if learned is not None:
            sizes = learned.sum(axis=0)
            usual = np.full(len(sizes), learned[k].sum() / (sizes.sum() or 1))
            rates = np.divide(learned[k], sizes, out=usual, where=sizes > 0)
            ranks = np.unique(rates, return_inverse=True)[1]
            events, others = (np.bincount(ranks, side).astype(float) for side in (events, others))
        areas.append(float(events @ (np.cumsum(others) - others / 2) / pairs))
    return areas
