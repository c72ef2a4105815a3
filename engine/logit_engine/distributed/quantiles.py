"""Exact quantiles in two passes: count the values in narrow bins, then fetch the deciding bins."""

from functools import partial

import numpy as np

from logit_engine.design.design import Sums, add_up
from logit_engine.distributed.passes import Passes
from logit_engine.rows.quantiles import quantiles
from logit_engine.rows.subset import Rows, Split
from logit_engine.support.arrays import Floats, Ints
from logit_engine.table.types.kinds import distinct

_BINS = 2000


def exact_quantiles(
    passes: Passes, samples: dict[str, Floats], shares: list[float], fill: float, least: float
) -> dict[str, list[float]]:
    """Of the training rows. `least` is their smallest weight, or 1, and counts as one row."""
    if not samples:
        return {}
    edges = {name: _edges(sample) for name, sample in samples.items()}
    totals = add_up(passes.each("ranking values", partial(_bin_weights, edges, fill)))
    weights = {name: total / least for name, total in zip(edges, totals, strict=True)}
    deciding = {name: _deciding_bins(weights[name], shares) for name in edges}
    work = partial(_values_in_bins, edges, deciding, fill)
    parts = list(passes.each("finding quantiles", work))
    found = {}
    for name, bins in deciding.items():
        # Any other bin may as well have all its weight at its lower edge.
        weights[name][bins] = 0
        values = np.concatenate([edges[name], *(part[name][0] for part in parts)])
        counts = np.concatenate([weights[name], *(part[name][1] / least for part in parts)])
        kept = counts > 0
        found[name] = (
            quantiles(values[kept], counts[kept], shares) if kept.any() else [0.0] * len(shares)
        )
    return found


def _edges(sample: Floats) -> Floats:
    present = np.sort(sample[~np.isnan(sample)])
    return distinct(np.append(-np.finfo(float).max, present[:: len(present) // _BINS + 1]))


def _deciding_bins(weights: Floats, shares: list[float]) -> Ints:
    ends = np.cumsum(weights)
    places = np.floor(np.array(shares) * (ends[-1] - 1))
    bins = np.searchsorted(ends, [places - 1, places, places + 1, places + 2], side="right")
    return np.unique(bins.clip(max=np.flatnonzero(weights).max(initial=0)))


def _training_values(rows: Rows, name: str, fill: float) -> tuple[Floats, Floats]:
    """Rising, with their weights."""
    rows = rows.for_quantiles()
    values = np.nan_to_num(rows.table.columns[name].numbers[rows.positions], copy=False, nan=fill)
    present = ~np.isnan(values)
    if rows.counts is None:
        return np.sort(values[present]), np.ones(np.count_nonzero(present))
    order = np.argsort(values[present])
    return values[present][order], rows.counts[present][order]


def _bins(edges: Floats, rising: Floats) -> Ints:
    sizes = np.diff(np.searchsorted(rising, edges), append=len(rising))
    return np.repeat(np.arange(len(edges)), sizes)


def _bin_weights(edges: dict[str, Floats], fill: float, split: Split) -> Sums:
    sums = []
    for name, own in edges.items():
        values, weights = _training_values(split.train, name, fill)
        sums.append(np.bincount(_bins(own, values), weights, len(own)).astype(float))
    return tuple(sums)


def _values_in_bins(
    edges: dict[str, Floats],
    deciding: dict[str, Ints],
    fill: float,
    split: Split,
) -> dict[str, tuple[Floats, Floats]]:
    found = {}
    for name, own in edges.items():
        values, weights = _training_values(split.train, name, fill)
        inside = np.isin(_bins(own, values), deciding[name])
        kinds, places = np.unique(values[inside], return_inverse=True)
        found[name] = kinds, np.bincount(places, weights[inside], len(kinds)).astype(float)
    return found
