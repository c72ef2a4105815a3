"""Pearson's correlation of each pair of columns, on the rows that have both."""

from collections.abc import Mapping, Sequence

import numpy as np

from logit_engine.support.arrays import Floats
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.table.batches import batches

MOST_PAIRED = 1000
_BLOCK = 256  # columns between two chances to stop


@record(eq=False)
class Correlations:
    names: list[str]
    values: Floats  # (names, rows)
    r: Floats  # NaN where one of the two does not vary

    def strongest(self, most: int) -> list[tuple[int, int]]:
        """The pairs that are furthest from 0, each as a cell below the diagonal."""
        sizes = np.tril(np.nan_to_num(np.abs(self.r)), -1).ravel()
        some = np.argpartition(-sizes, most)[:most] if len(sizes) > most else np.arange(len(sizes))
        ranked = some[np.lexsort((some, -sizes[some]))]
        return [divmod(int(cell), len(self.names)) for cell in ranked if sizes[cell]]


def nearest_to_first(
    columns: Sequence[Floats], weights: Floats, by_first: bool, most: int = MOST_PAIRED
) -> list[int]:
    """Which to pair, in order. Of too many: those most like the first, or else the first ones."""
    if len(columns) <= most or not by_first:
        return list(range(min(len(columns), most)))
    weights = weights * ~np.isnan(columns[0])
    sizes, first = [], np.nan_to_num(columns[0])
    with np.errstate(all="ignore"):
        for _, values in batches(columns):
            has = weights * ~np.isnan(values)
            x, y = (
                own - (np.vecdot(has, own) / has.sum(axis=1))[:, None]
                for own in (np.nan_to_num(values), first)
            )
            sizes.append(np.vecdot(has * x, y) ** 2 / np.vecdot(has * x, x) / np.vecdot(has * y, y))
    ranks = np.nan_to_num(np.concatenate(sizes))
    ranks[0] = np.inf
    return sorted(np.argsort(-ranks, kind="stable")[:most].tolist())


def correlations(columns: Mapping[str, Floats], weights: Floats) -> Correlations:
    values = np.array(list(columns.values()), float).reshape(len(columns), len(weights))
    present, root = ~np.isnan(values), np.sqrt(weights / (weights.sum() or 1))
    # Centred and scaled first, so that the sums lose no digits to a large mean.
    x = np.where(present, values, 0)
    x /= np.abs(x).max(axis=1, keepdims=True).clip(1e-300)
    x -= present * (x @ weights / (present @ weights).clip(1e-300))[:, None]
    x *= root
    has, gappy = present * root, np.flatnonzero(~present.all(axis=1))
    # Sums over the rows that the other column has. Complete columns all have the same ones.
    others, kind = np.vstack([root, has[gappy]]), np.zeros(len(x), np.intp)
    kind[gappy] = np.arange(1, len(others))
    sums, squares = x @ others.T, np.square(x) @ (others > 0).T.astype(float)
    shared, r = others @ others.T, np.empty((len(x), len(x)))
    with np.errstate(divide="ignore", invalid="ignore"):
        for start in range(0, len(x), _BLOCK):
            report("Correlating", start, len(x))
            part = slice(start, start + _BLOCK)
            both = shared[kind[part]][:, kind]
            own, other = sums[part][:, kind], sums[:, kind[part]].T
            spreads = _spread(squares[part][:, kind], own, both)
            spreads *= _spread(squares[:, kind[part]].T, other, both)
            r[part] = (x[part] @ x.T - own * other / both) / spreads
    return Correlations(list(columns), values, r.clip(-1, 1))


def _spread(squares: Floats, sums: Floats, weight: Floats) -> Floats:
    """NaN where what is left is rounding."""
    left = squares - sums**2 / weight
    return np.sqrt(np.where(left > 1e-12 * squares + 1e-28, left, np.nan))
