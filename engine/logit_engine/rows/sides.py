"""Splits and folds under a design. A group stays whole, and a count is divided as its copies."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logit_engine.rows.split import SplitRule, folds
from logit_engine.rows.subset import Rows, Split
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.table.columns import Levels

# Up to here counts are written out and shuffled like rows. More are divided by binomial draws.
MOST_COPIES_SHUFFLED = 300_000


def held_groups(rule: SplitRule, rows: Rows, classes: Levels, count: int) -> Mask:
    """For each of `count` groups, whether it is held out. To stratify takes all of their rows."""
    return rule.held_out(_group_kinds(rows, classes, count) if rule.stratify else classes, count)


def held_counts(rule: SplitRule, rows: Rows, classes: Levels, part: int | None = None) -> Floats:
    """How much of each row's count is held out. `classes` are those of these rows."""
    copies = copies_of(rows)
    if part is None and copies.sum() <= MOST_COPIES_SHUFFLED:
        owners, own = _written_out(copies, classes)
        taken = np.bincount(owners[rule.held_out(own, len(owners))], None, len(rows))
    else:
        taken = np.random.default_rng([rule.seed, part or 0, 3]).binomial(copies, rule.share)
    return worth_of(rows, copies, taken)


def divided(rows: Rows, held: Floats) -> Split:
    assert rows.counts is not None
    sides = (replace(rows, counts=own)[own > 0] for own in (rows.counts - held, held))
    return Split(*sides)


def shares_of_rows(split: Split, *sides: Rows) -> Floats:
    """How many of the table's rows each makes up, where one row may be on both sides."""
    count = split.train.table.row_count
    totals = sum(np.bincount(side.positions, side.counts, count) for side in split)
    return np.array([(side.counts / np.take(totals, side.positions)).sum() for side in sides])


def fold_units(rows: Rows) -> int:
    """How many things there are to deal round the folds."""
    if rows.groups is not None:
        return int(np.count_nonzero(np.bincount(rows.groups)))
    return int(copies_of(rows).sum()) if rows.are_copies else len(rows)


def fold_splits(rows: Rows, target: str, count: int, seed: int) -> Iterator[Split]:
    classes = rows.levels_of(target)
    if rows.groups is not None:
        kinds = _group_kinds(rows, classes, int(rows.groups.max()) + 1)
        fold_of = folds(kinds, count, seed)[rows.groups]
    elif rows.are_copies:
        yield from (divided(rows, held) for held in _fold_counts(rows, classes, count, seed))
        return
    else:
        fold_of = folds(rows.table.columns[target].levels, count, seed)[rows.positions]
    for fold in range(count):
        yield Split(rows[fold_of != fold], rows[fold_of == fold])


def _fold_counts(rows: Rows, classes: Levels, count: int, seed: int) -> Iterator[Floats]:
    copies = left = copies_of(rows)
    if copies.sum() <= MOST_COPIES_SHUFFLED:
        owners, own = _written_out(copies, classes)
        fold_of = folds(own, count, seed)
        for fold in range(count):
            yield worth_of(rows, copies, np.bincount(owners[fold_of == fold], None, len(rows)))
        return
    random = np.random.default_rng([seed, 4])
    for fold in range(count):
        taken = random.binomial(left, 1 / (count - fold))
        left = left - taken
        yield worth_of(rows, copies, taken)


def copies_of(rows: Rows) -> Ints:
    """A count of 2.5 is three copies, each worth a little less than a row."""
    assert rows.counts is not None
    return np.asarray(np.ceil(rows.counts.clip(max=1e12)), np.int64)


def worth_of(rows: Rows, copies: Ints, taken: Ints) -> Floats:
    assert rows.counts is not None
    return np.where(taken == copies, rows.counts, rows.counts / copies * taken)


def _written_out(copies: Ints, classes: Levels) -> tuple[Ints, Levels]:
    owners = np.repeat(np.arange(len(copies)), copies)
    return owners, replace(classes, codes=classes.codes[owners])


def _group_kinds(rows: Rows, classes: Levels, count: int) -> Levels:
    """Groups are alike if they span the same classes. Those without rows are of no kind."""
    assert rows.groups is not None
    width, known = len(classes.names), classes.codes >= 0
    groups, codes = rows.groups[known], classes.codes[known]
    lows, highs = np.full(count, width, codes.dtype), np.full(count, -1, codes.dtype)
    np.minimum.at(lows, groups, codes)
    np.maximum.at(highs, groups, codes)
    spans, kinds = np.unique(
        np.append(-1, np.where(highs < 0, -1, lows * width + highs)), False, True
    )
    return Levels(kinds[1:] - 1, tuple(map(str, spans[1:])))
