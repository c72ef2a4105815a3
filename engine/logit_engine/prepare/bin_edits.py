"""Where a cut moves to, and where a bin splits best, when bins are edited by hand."""

import numpy as np

from logit_engine.prepare.binning import Binner
from logit_engine.prepare.levels import pooled
from logit_engine.prepare.variables import Bins, Category
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal

Cuts = tuple[float, ...]
Pools = list[tuple[str, ...]]  # the spellings in each bin


def with_cut_moved(binner: Binner, bins: Bins, place: int, direction: int) -> Cuts:
    """Past the next slice of rows, as long as both bins keep some."""
    fine, cuts = binner.fine(bins.name), [-np.inf, *bins.cuts, np.inf]
    low, cut, high = cuts[place : place + 3]
    lows, highs = np.array(fine.lows), np.array(fine.highs)
    possible = (highs[:-1] >= low) & (lows[1:] < high)
    possible &= highs[:-1] >= cut if direction > 0 else lows[1:] < cut
    if not len(gaps := np.flatnonzero(possible)):
        raise Refusal("That would leave a bin empty. Merge the two instead.")
    moved = fine.cut_before(int(gaps[0 if direction > 0 else -1]) + 1)
    return (*bins.cuts[:place], moved, *bins.cuts[place + 1 :])


def with_range_split(binner: Binner, bins: Bins, place: int) -> Cuts:
    fine = binner.fine(bins.name)
    inside = np.flatnonzero(
        (bins.places(np.array(fine.lows)) == place) & (bins.places(np.array(fine.highs)) == place)
    )
    if len(inside) < 2:
        raise Refusal("This bin is too narrow to split. To cut it anyway, type the cuts.")
    start = inside[_best_split(fine.counts[inside], binner.least)]
    return tuple(sorted((*bins.cuts, fine.cut_before(int(start)))))


def pools_of(category: Category) -> Pools:
    """By level. That of missing values has no spellings."""
    pools: list[list[str]] = [[] for _ in category.levels]
    for spelling, level in zip(category.spellings, category.level_of, strict=True):
        pools[level].append(spelling)
    return list(map(tuple, pools))


def with_pool_split(binner: Binner, category: Category, level: int) -> Pools:
    """Into the levels with lower rates and those with higher ones."""
    pools, tally = pools_of(category), binner.summary.tally(category.name)
    counts = pooled(binner.outcome.category, binner.summary.classes, tally.counts.T).T
    own = dict(zip(tally.levels, binner.observations(counts), strict=False))
    members = sorted(pools[level], key=lambda name: own[name][1] / (own[name].sum() or 1))
    if len(members) < 2:
        raise Refusal("This bin is a single level.")
    start = _best_split(np.array([own[name] for name in members]), binner.least)
    return [*pools[:level], tuple(members[:start]), tuple(members[start:]), *pools[level + 1 :]]


def _best_split(counts: Floats, least: float) -> int:
    """The first of the upper part. The likeliest with parts of that size, or else the evenest."""
    below = np.cumsum(counts, axis=0)[:-1]
    parts = np.stack([below, counts.sum(axis=0) - below]).clip(min=1e-300)
    sizes = parts.sum(axis=2)
    fits = (parts * np.log(parts / sizes[..., None])).sum(axis=(0, 2))
    smaller = sizes.min(axis=0)
    merit = np.where(smaller >= least, fits, -np.inf) if smaller.max() >= least else smaller
    return int(merit.argmax()) + 1
