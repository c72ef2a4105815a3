"""Columns that give the answer away."""

from collections.abc import Iterator

import numpy as np

from logit_engine.pipeline import Pipeline
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.variables import Category
from logit_engine.support.arrays import Floats, Ints

_SHARE_OF_ERRORS = 0.03  # of those made by always guessing the commonest class
_LEAST_ERRORS = 10  # with fewer to remove, a perfect column may be luck
_SAMPLE = 4000


def leaks(run: Pipeline) -> Iterator[tuple[str, float]]:
    """Each such column, with the share of training rows that it alone gets right."""
    target, train = run.outcome.category, run.division.sample
    y = run.outcome.classes_of(train)
    # Each class is sampled by itself, so that a rare event keeps all its rows.
    by_class = [np.flatnonzero(y == k) for k in range(len(target.levels))]
    strides = np.array([len(rows) // _SAMPLE + 1 for rows in by_class])
    picks = np.concatenate([rows[::stride] for rows, stride in zip(by_class, strides, strict=True)])
    rows, y = train[picks], y[picks]
    row_weights = strides[y] * (1.0 if rows.counts is None else rows.counts)
    for name, variable in run.fitted.recipe.variables.items():
        if isinstance(variable, Category):
            counts = class_counts(variable, target, run.summary)
            if counts.sum() < 10 * len(counts):
                continue
            totals, right = counts.sum(axis=0), float(counts.max(axis=1).sum())
        else:
            values = variable.read(rows.table.columns[name])[rows.positions]
            totals, right = _best_cuts(values, y, row_weights, len(by_class))
        guessing = totals.sum() - totals.max()
        if guessing >= _LEAST_ERRORS and totals.sum() - right <= _SHARE_OF_ERRORS * guessing:
            yield name, right / totals.sum()


def _best_cuts(values: Floats, y: Ints, weights: Floats, class_count: int) -> tuple[Floats, float]:
    """The classes' weights, and the most that is got right by giving each class one range."""
    distinct, place = np.unique(values, return_inverse=True)
    counts = np.bincount(y * len(distinct) + place, weights, class_count * len(distinct))
    counts = counts.reshape(class_count, -1)
    totals, right_if_missing = counts.sum(axis=1), 0.0
    if np.isnan(distinct[-1]):
        right_if_missing, counts = counts[:, -1].max(), counts[:, :-1]
    below = np.cumsum(np.pad(counts, ((0, 0), (1, 0))), axis=1)
    mean_ranks = counts @ np.arange(counts.shape[1]) / np.maximum(below[:, -1], 1e-300)
    best = np.zeros(below.shape[1])
    for k in np.argsort(mean_ranks):
        best = below[k] + np.maximum.accumulate(best - below[k])
    return totals, float(best[-1] + right_if_missing)
