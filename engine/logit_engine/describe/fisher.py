"""Fisher's exact test, for a table of any shape."""

import numpy as np
from scipy.special import gammaln

from logit_engine.support.arrays import Ints

_MOST_CELLS = 4_000_000  # of the tables that are listed
_DRAWS, _BATCH_CELLS = 100_000, 1_000_000
_ROUNDING = 1e-7


def fisher_p(counts: Ints) -> tuple[float, bool]:
    """Also whether it is exact. With too many tables to list, a sample of them stands in."""
    rows, columns = sorted((counts.sum(axis=1), counts.sum(axis=0)), key=len, reverse=True)
    # A table is the rarer, the larger its sum of log factorials.
    least = gammaln(counts + 1).sum() - _ROUNDING
    if (sums := _every_table(np.sort(rows), np.sort(columns))) is not None:
        chances = np.exp(sums.min() - sums)
        return float(chances[sums >= least].sum() / chances.sum()), True
    from scipy.stats import random_table

    tables, batches = random_table(rows, columns, seed=0), _DRAWS * counts.size // _BATCH_CELLS + 1
    size = _DRAWS // batches
    drawn = (gammaln(tables.rvs(size) + 1).sum(axis=(1, 2)) for _ in range(batches))
    return (1 + sum(int((each >= least).sum()) for each in drawn)) / (1 + size * batches), False


def _every_table(rows: Ints, columns: Ints) -> np.ndarray | None:
    """The sum of log factorials of each table with these margins, filled in cell by cell."""
    left, sums = columns[None].copy(), np.zeros(1)
    for size in rows[:-1]:
        unplaced = np.full(len(sums), size)
        for at in range(len(columns)):
            low = np.maximum(unplaced - left[:, at + 1 :].sum(axis=1), 0)
            ways = np.minimum(unplaced, left[:, at]) - low + 1
            if ways.sum() * len(columns) > _MOST_CELLS:
                return None
            parents = np.repeat(np.arange(len(ways)), ways)
            cell = np.arange(len(parents)) + (low - np.cumsum(ways) + ways)[parents]
            left, unplaced = left[parents], unplaced[parents] - cell
            left[:, at] -= cell
            sums = sums[parents] + gammaln(cell + 1)
    return np.asarray(sums + gammaln(left + 1).sum(axis=1))
