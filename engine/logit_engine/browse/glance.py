"""The rows that a view of all the columns rests on: every row, or a sample of a large table."""

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record
from logit_engine.table.columns import Table

_MOST_CELLS = 4_000_000
_LEAST_ROWS, _MOST_ROWS = 2_000, 100_000


@record
class Glance:
    positions: Ints
    weights: Floats  # how many rows each stands for
    classes: Ints  # −1 where the outcome is not known


def glance(table: Table, classes: Ints | None, weights: Floats | None) -> Glance:
    """Each class is sampled by itself, so that a rare event keeps all its rows."""
    classes = np.full(table.row_count, -1) if classes is None else classes
    most = min(max(_MOST_CELLS // len(table.columns), _LEAST_ROWS), _MOST_ROWS)
    positions, stands_for = np.arange(table.row_count), np.ones(table.row_count)
    if table.row_count > most:
        sizes = np.bincount(classes + 1)
        quotas = np.minimum(
            sizes, np.maximum(sizes * (most / table.row_count), most / 4 / np.count_nonzero(sizes))
        )
        chances = (quotas / np.maximum(sizes, 1))[classes + 1]
        positions = np.flatnonzero(np.random.default_rng(0).random(table.row_count) < chances)
        stands_for = 1 / chances[positions]
    if weights is not None:
        stands_for *= np.nan_to_num(weights[positions]).clip(min=0)
    return Glance(positions, stands_for, classes[positions])
