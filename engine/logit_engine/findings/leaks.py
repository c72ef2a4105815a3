"""Columns that give the answer away."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.variables import Category, reads_numbers
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Floats, Ints
from logit_engine.table.batches import batches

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
    row_weights = strides[y] * rows.weights
    variables = run.fitted.recipe.variables
    numbers = {n: rows.table.columns[n].numbers for n, v in variables.items() if reads_numbers(v)}
    harmless = set(
        compress(numbers, _err_often([*numbers.values()], rows.positions, y, row_weights))
    )
    for name, variable in variables.items():
        if name in harmless:
            continue
        if isinstance(variable, Category) and name not in numbers:
            counts = class_counts(variable, target, run.summary)
            if counts.sum() < 10 * len(counts):
                continue
            totals, right = counts.sum(axis=0), float(counts.max(axis=1).sum())
        else:
            values = numbers[name][rows.positions]
            totals, right = _best_cuts(values, y, row_weights, len(by_class))
        guessing = totals.sum() - totals.max()
        if guessing >= _LEAST_ERRORS and totals.sum() - right <= _SHARE_OF_ERRORS * guessing:
            yield name, right / totals.sum()


def _err_often(columns: list[Floats], rows: Ints, y: Ints, weights: Floats) -> Iterator[bool]:
    """Whether each surely gives nothing away, by pairs of rows of the two largest classes.

    A pair that is tied, or in the order that fewer pairs have, holds an error of any cuts.
    """
    totals = np.bincount(y, weights, 2)
    one, other = (np.flatnonzero(y == k) for k in np.argsort(totals)[-2:])
    count = min(len(one), len(other))
    costs = np.minimum(weights[one[:count]], weights[other[:count]])
    for _, values in batches(columns, rows[np.append(one[:count], other[:count])]):
        left, right = values[:, :count], values[:, count:]
        errors = np.minimum((left <= right) @ costs, (left >= right) @ costs)
        yield from (errors > _SHARE_OF_ERRORS * (totals.sum() - totals.max()) + 1e-9).tolist()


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
