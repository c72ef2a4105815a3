"""Merges of levels that are too few or too pure with the levels most like them."""

from collections.abc import Iterable, Sequence

import numpy as np

from logit_engine.fit.separation import lacks_a_class
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.variables import Category
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.distributions import chi2_p
from logit_engine.support.notices import Fix
from logit_engine.support.wording import listed

RARE = 5  # rows
_UNLIKE = 0.01  # the p-value below which levels may not be pooled
_MOST_LEVELS = 500

Pools = list[tuple[str, tuple[str, ...]]]  # as the option `merge` has them


def merging(run: Pipeline, at_fault: Iterable[tuple[Category, Mask]]) -> list[Fix]:
    """One fix for all the categories, or none if any of their levels has nothing like it."""
    pools: Pools = []
    for category, picked in at_fault:
        if category.binned:
            return []
        counts = class_counts(category, run.outcome.category, run.summary)
        if not (groups := pools_of(counts, picked, category.blank_level, run.outcome.family)):
            return []
        spelled = list(zip(category.spellings, category.level_of, strict=True))
        pools += [(category.name, tuple(s for s, at in spelled if at in each)) for each in groups]
    return [merge_fix(pools)] if pools else []


def merge_fix(pools: Pools) -> Fix:
    names = listed(dict.fromkeys(name for name, _ in pools), 3)
    what = listed(pools[0][1], 4) if len(pools) == 1 else f"like levels of {names}"
    return Fix(f"merge {what}", {"merge": tuple(pools)})


def pools_of(counts: Floats, picked: Mask, apart: int, family: str) -> list[list[int]]:
    """Each picked level joins its nearest until its pool is sound. `apart` can join none."""
    if len(counts) > _MOST_LEVELS or (apart >= 0 and picked[apart]):
        return []
    pools = [[level] for level in range(len(counts)) if level != apart]
    sums = [counts[pool[0]] for pool in pools]

    def is_unsound(at: int) -> bool:
        is_short = sums[at].sum() < RARE or lacks_a_class(sums[at], family)
        return bool(is_short and picked[pools[at]].any())

    while (own := next(filter(is_unsound, range(len(pools))), None)) is not None:
        if len(pools) <= 2:
            return []
        members, total = pools.pop(own), sums.pop(own)
        nearest = _nearest(total, sums)
        pools[nearest], sums[nearest] = pools[nearest] + members, sums[nearest] + total
    merged = [pool for pool in pools if len(pool) > 1]
    return merged if all(_are_alike(counts[pool]) for pool in merged) else []


def _nearest(own: Floats, others: Sequence[Floats]) -> int:
    """By the classes' shares, and among equals the smallest."""
    sizes = np.sum(others, axis=1)
    gaps = np.abs(np.array(others) / sizes[:, None] - own / own.sum()).sum(axis=1)
    return int(np.lexsort((sizes, gaps.round(9)))[0])


def _are_alike(counts: Floats) -> bool:
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    seen = counts > 0
    deviance = 2 * float(counts[seen] @ np.log(counts[seen] / expected[seen]))
    return chi2_p(deviance, (len(counts) - 1) * (counts.shape[1] - 1)) >= _UNLIKE
