"""Findings about categories: levels that are rare, unseen or gone, and how they are encoded."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import compress

import numpy as np

from logit_engine.findings.phrases import fitted_row, leave_out_if_idle
from logit_engine.findings.pooling import RARE, Pools, merge_fix, merging
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.order import natural_order
from logit_engine.prepare.variables import Category
from logit_engine.rows.subset import Split
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.types.spellings import in_level_order

Unseen = Counter[tuple[str, str]]  # test rows by column and level. A missing value is ""


def about_levels(run: Pipeline) -> Iterator[Notice]:
    unseen = _count_unseen(run.judged)
    yield from _unseen_levels(run, unseen)
    yield from _vanished_levels(run, unseen)
    yield from _rare_levels(run)
    yield from _labels(run)


def _predictors(run: Pipeline) -> list[Category]:
    return [each for each in run.fitted.recipe.variables.values() if isinstance(each, Category)]


def _categories(run: Pipeline) -> list[Category]:
    """The classes of trials are no levels of a column."""
    return _predictors(run) + [run.outcome.category] * (not run.outcome.trials)


def _counts(run: Pipeline, category: Category) -> Floats:
    return class_counts(category, run.outcome.category, run.summary)


def _count_unseen(run: Pipeline) -> Unseen:
    if not run.row_counts.unscored:
        return Counter()
    count = partial(_unseen_in, _categories(run))
    return sum(run.division.each("naming unseen levels", count), Counter())


def _unseen_in(categories: list[Category], split: Split) -> Unseen:
    found, rows = Unseen(), split.test.positions
    for category in categories:
        column = split.test.table.columns[category.name]
        unknown = rows[category.unusable(category.read(column)[rows])]
        names = (*column.levels.names, "")
        found.update((category.name, names[code]) for code in column.levels.codes[unknown].tolist())
    return found


def _unseen_levels(run: Pipeline, unseen: Unseen) -> Iterator[Notice]:
    if not unseen:
        return
    found = {name: [level for own, level in unseen if own == name] for name, _ in unseen}
    named = {
        n: [*in_level_order(filter(None, own)), *["missing"] * ("" in own)]
        for n, own in found.items()
    }
    clauses = [f"{name} is {listed(levels, last='or')}" for name, levels in named.items()]
    rows, where = counted(run.row_counts.unscored, "test row"), listed(clauses, 4)
    if run.twin:
        yield Notice(f"The twin is not judged on {rows} where {where}: it never saw such rows.")
        return
    pools: Pools = [
        (each.name, (_most_ordinary(run, each), *found[each.name]))
        for each in _predictors(run)
        if "" not in found.get(each.name, [""]) and each.spellings
    ]
    fixes = [merge_fix(pools)] if len(pools) == len(found) else []
    fixes += leave_out_if_idle(run, found) if run.outcome.name not in found else []
    fixes += [Fix("fit on all rows", {"test_size": None})] * (run.spec.test_size is not None)
    text = f"{rows} cannot be scored: {where} there, which no training row has."
    yield Notice(text, Severity.CAUTION, tuple(fixes))


def _most_ordinary(run: Pipeline, category: Category) -> str:
    """Nothing is known of an unseen level, so it joins the one that is most like all rows."""
    counts = _counts(run, category)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    gaps = np.abs(shares - counts.sum(axis=0) / counts.sum()).sum(axis=1)
    return category.spellings[int(gaps[list(category.level_of)].argmin())]


def _vanished_levels(run: Pipeline, unseen: Unseen) -> Iterator[Notice]:
    """Levels that only the dropped rows have."""
    clauses, references, is_class = [], [], False
    for category in _categories(run):
        if category.binned:
            continue
        name, trained = category.name, set(category.spellings)
        levels = run.schema.columns[name].levels.names
        if gone := [each for each in levels if each not in trained and (name, each) not in unseen]:
            is_class = category is run.outcome.category
            clauses.append(f"{name} = {listed(gone, last='or')}")
            if gone[0] == levels[0] and not is_class:
                references.append(f" The reference level of {name} is {category.levels[0]}.")
    if clauses:
        yield Notice(
            f"No usable row has {listed(clauses, 4, 'or')}, so the model knows nothing of such "
            f"rows.{''.join(references[:4])}",
            Severity(is_class),
        )


def _rare_levels(run: Pipeline) -> Iterator[Notice]:
    separating = {each.category.name for each in run.pure_levels if run.fit.separated}
    found = []
    for category in () if run.recipe.extraction or run.spec.is_shrunk else _predictors(run):
        if not (category.label or category.binned) and category.name not in separating:
            sizes = _counts(run, category).sum(axis=1)
            if (rare := sizes < RARE).any() and sizes.sum() >= 10 * RARE:
                found.append((category, rare))
    if found:
        named = {each.name: compress(each.levels, rare) for each, rare in found}
        clauses = (f"{name} has rare levels ({listed(levels)})" for name, levels in named.items())
        yield Notice(
            f"{listed(clauses, 4)}, with under {counted(RARE, fitted_row(run))} each. "
            "Their estimates are shaky.",
            Severity.CAUTION,
            (*merging(run, found), *leave_out_if_idle(run, named)),
        )


def _labels(run: Pipeline) -> Iterator[Notice]:
    def is_in_order(category: Category) -> bool:
        if category.binned or category.evidence:
            return True
        natural = natural_order(category.levels, run.schema.columns[category.name])
        return len(category.levels) < 3 or natural in ([*category.levels], [*category.levels][::-1])

    if names := [each.name for each in _predictors(run) if each.label and not is_in_order(each)]:
        yield Notice(
            f"Label encoding puts the levels of {listed(names)} in an order and at equal steps, "
            "which they do not have.",
            Severity.CAUTION,
            (Fix("use dummies", {"dummy": tuple(names)}),),
        )
