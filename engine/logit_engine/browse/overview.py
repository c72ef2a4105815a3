"""One column in a few figures: its gaps, its shape, and how well it alone predicts the outcome."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.browse.glance import Glance
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.lazy import lazy
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.table.batches import batches
from logit_engine.table.columns import Column, Kind

_FOLDS = 5
_QUICK_ROWS = 2500
_POINTS = 256  # at which a number's distribution is kept


@record(eq=False)
class Outline:
    missing: float  # the share of all rows, never of a sample
    count: Callable[[], Floats]  # gives the `sizes`, of which a wide table shows few
    is_discrete: bool = True
    auc: float | None = None
    direction: int = 0  # 1 where larger values go with the event, −1 where smaller ones do

    @lazy
    def sizes(self) -> Floats:
        """Of each level or whole value in order, or else of equal ranges."""
        return self.count()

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


def outlines(columns: Sequence[tuple[Column, Kind]], rows: Glance) -> list[Outline]:
    """Each column comes with what it is taken for."""
    numbers = [c.numbers for c, kind in columns if kind in (Kind.NUMBER, Kind.DATE)]
    ranked = (each for _, own in batches(numbers, rows.positions) for each in _ranked(own, rows))
    found, unused = list[Outline](), (Kind.IDENTIFIER, Kind.CONSTANT)
    for done, (column, kind) in enumerate(columns):
        report("Outlining the columns", done, len(columns))
        missing = 0.0 if column.missing is None else float(column.missing.mean())
        if kind in unused:
            found.append(Outline(missing, partial(np.zeros, 0)))
        elif kind is Kind.CATEGORY:
            found.append(_of_levels(missing, column.levels.codes[rows.positions], rows))
        else:
            found.append(Outline(missing, partial(_sizes, column, rows), False, *next(ranked)))
        if len(rows.positions) > _QUICK_ROWS:
            _ = found[-1].sizes  # so that no key waits for them
    return found


@np.errstate(invalid="ignore", divide="ignore")
def _ranked(values: Floats, rows: Glance) -> Iterator[tuple[float | None, int]]:
    """The AUC and the direction of each of (columns, rows): the event's, or the mean by class."""
    order, count = np.argsort(values), int(rows.classes.max()) + 1
    ordered, classes = np.take_along_axis(values, order, 1), rows.classes[order]
    weights = np.where(np.isnan(ordered), 0, (rows.weights * (rows.classes >= 0))[order])
    are_tied = ordered[:, 1:] == ordered[:, :-1]
    areas = np.full((count, len(values)), np.nan)
    for k in range(count)[count == 2 :]:
        events = weights * (classes == k)
        through = np.cumsum(others := weights - events, axis=1)
        below, pairs = through - others, events.sum(axis=1) * through[:, -1]
        # Rows that are tied share the others below the first of them, and up to the last.
        below[:, 1:][are_tied], through[:, :-1][are_tied] = 0, np.inf
        beaten = (
            np.maximum.accumulate(below, 1) + np.minimum.accumulate(through[:, ::-1], 1)[:, ::-1]
        )
        areas[k] = np.vecdot(events, beaten) / 2 / pairs
    known = ~np.isnan(areas)
    means = np.where(known, np.maximum(areas, 1 - areas), 0).sum(axis=0) / known.sum(axis=0)
    signs = (
        np.nan_to_num(np.sign((areas[1] - 0.5).round(12))) if count == 2 else np.zeros(len(values))
    )
    return zip(
        (auc if auc == auc else None for auc in means.tolist()), map(int, signs), strict=True
    )


def _sizes(column: Column, rows: Glance) -> Floats:
    numbers = column.numbers[rows.positions]
    present = ~np.isnan(numbers)
    values, codes = np.unique(numbers[present], return_inverse=True)
    return _spread(values, np.bincount(codes, rows.weights[present], len(values)).astype(float))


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
    sizes = np.bincount(codes, weights, len(levels)).astype(float)
    found = Outline(missing, lambda: sizes)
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


def _areas(counts: Floats, learned: Floats) -> list[float]:
    """The event's AUC, or each class's. Levels rank by their `learned` rates."""
    areas, totals = [], counts.sum(axis=0)
    for k in range(len(counts))[len(counts) == 2 :]:
        events, others = counts[k], totals - counts[k]
        if not (pairs := events.sum() * others.sum()) > 0:
            continue
        sizes = learned.sum(axis=0)
        usual = np.full(len(sizes), learned[k].sum() / (sizes.sum() or 1))
        rates = np.divide(learned[k], sizes, out=usual, where=sizes > 0)
        ranks = np.unique(rates, return_inverse=True)[1]
        events, others = (np.bincount(ranks, side).astype(float) for side in (events, others))
        areas.append(float(events @ (np.cumsum(others) - others / 2) / pairs))
    return areas
