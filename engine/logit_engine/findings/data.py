"""Findings about the rows and columns, which hold whatever the fit."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from logit_engine.fit.separation import lacks_a_class
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.order import natural_order
from logit_engine.prepare.variables import Category, Number
from logit_engine.rows.subset import Split
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.types.spellings import in_level_order

RARE = 5  # training rows
_CODE_WORDS = re.compile(
    r"code|type|group|region|race|categor|site|status|zip|postal|\bplz|지역|코드|유형|우편", re.I
)


def leave_out(name: str) -> Fix:
    return Fix(f"leave out {name}", {"drop": (name,)})


def categories_of(run: Pipeline) -> list[Category]:
    variables = (*run.fitted.recipe.variables.values(), run.outcome.category)
    return [variable for variable in variables if isinstance(variable, Category)]


def sample_clause(run: Pipeline) -> str:
    """Opens a finding that does not come from all training rows."""
    size = len(run.division.sample)
    return f"In a sample of {size:,} rows, " if size < run.summary.row_count else ""


def count_unseen(run: Pipeline) -> Counter[tuple[str, str]]:
    """The test rows by column and by level that training never saw. A missing value is ""."""
    if not run.row_counts.unscored:
        return Counter()
    count = partial(_unseen_in, categories_of(run))
    return sum(run.division.each("naming unseen levels", count), Counter())


def _unseen_in(categories: list[Category], split: Split) -> Counter[tuple[str, str]]:
    found, rows = Counter[tuple[str, str]](), split.test.positions
    for category in categories:
        column = split.test.table.columns[category.name]
        unknown = rows[category.unusable(category.read(column)[rows])]
        names = (*column.levels.names, "")
        found.update((category.name, names[code]) for code in column.levels.codes[unknown].tolist())
    return found


def unseen_levels(run: Pipeline, unseen: Counter[tuple[str, str]]) -> Iterator[Notice]:
    for category in categories_of(run):
        name = category.name
        if not (found := {level: n for (column, level), n in unseen.items() if column == name}):
            continue
        names = in_level_order(filter(None, found))
        fixes = [Fix("fit on all rows", {"test_size": 0})]
        if category is not run.outcome.category:
            fixes = [
                *merging(run, category, np.zeros(len(category.levels), bool), names),
                leave_out(name),
            ]
        levels = listed([*names, *["a missing value"] * ("" in found)], last="or")
        yield Notice(
            f"{counted(sum(found.values()), 'test row')} cannot be scored: {name} is {levels} "
            "there, which no training row has.",
            Severity.CAUTION,
            tuple(fixes),
        )


def vanished_levels(run: Pipeline, unseen: Counter[tuple[str, str]]) -> Iterator[Notice]:
    """Levels that only the dropped rows have."""
    for category in categories_of(run):
        name, trained = category.name, set(category.spellings)
        levels = run.schema.columns[name].levels.names
        if gone := [each for each in levels if each not in trained and (name, each) not in unseen]:
            is_target = category is run.outcome.category
            moved = gone[0] == levels[0] and not is_target
            yield Notice(
                f"No usable row has {name} = {listed(gone, last='or')}, so the model knows nothing "
                "of such rows." + f" The reference level is {category.levels[0]}." * moved,
                Severity(is_target),
            )


def merging(run: Pipeline, category: Category, picked: Mask, extra: list[str]) -> list[Fix]:
    """Pools the picked levels with the smallest others, until the pool has every class."""
    counts = class_counts(category, run.outcome.category, run.summary)
    picked = picked.copy()
    if not (picked.any() or extra) or (
        category.missing_level >= 0 and picked[category.missing_level]
    ):
        return []
    for level in np.argsort(counts.sum(axis=1), kind="stable"):
        pool = counts[picked].sum(axis=0)
        if pool.sum() >= RARE and not lacks_a_class(pool, run.outcome.family):
            break
        picked[level] |= level != category.missing_level
    if picked.all():
        return []
    own = zip(category.spellings, category.level_of, strict=True)
    names = [*(spelling for spelling, level in own if picked[level]), *extra]
    return [Fix(f"merge {listed(names, 4)}", {"merge": ((category.name, tuple(names)),)})]


def encodings(run: Pipeline, separating: set[str]) -> Iterator[Notice]:
    """Rare levels, labels that invent an order, and numbers that may be codes."""
    labelled = []
    for name, variable in run.fitted.recipe.variables.items():
        column = run.schema.columns[name]
        if isinstance(variable, Category) and variable.label:
            in_order = natural_order(variable.levels, column) in (
                list(variable.levels),
                list(variable.levels[::-1]),
            )
            if len(variable.levels) > 2 and not in_order:
                labelled.append(name)
        elif (
            isinstance(variable, Category) and name not in separating and not run.recipe.extraction
        ):
            sizes = class_counts(variable, run.outcome.category, run.summary).sum(axis=1)
            if (rare := sizes < RARE).any() and sizes.sum() >= 10 * RARE:
                levels = listed(variable.levels[level] for level in np.flatnonzero(rare))
                yield Notice(
                    f"{name} has rare levels, with under {RARE} training rows each: {levels}. "
                    "Their estimates are shaky.",
                    Severity.CAUTION,
                    (*merging(run, variable, rare, []), leave_out(name)),
                )
        elif (
            type(variable) is Number
            and name not in run.choices.numeric
            and (codes := _codes(name, column.numbers))
        ):
            yield Notice(
                f"{name} holds only {listed(codes)}, and is used as a number. If these are "
                "codes, it should be a category.",
                Severity.CAUTION,
                (Fix("treat it as a category", {"categorical": (name,)}),),
            )
    if labelled:
        yield Notice(
            f"Label encoding puts the levels of {listed(labelled)} in an order and at equal "
            "steps, which they do not have.",
            Severity.CAUTION,
            (Fix("use dummies", {"dummy": tuple(labelled)}),),
        )


def _codes(name: str, numbers: Floats) -> list[int]:
    """The values of a column that looks more like codes than like counts or measurements."""
    if len(set(np.nan_to_num(numbers[:60]).tolist())) > 21:
        return []
    some = numbers[:: len(numbers) // 20_000 + 1]
    values, counts = np.unique(some[~np.isnan(some)], return_counts=True)
    if not 3 <= len(values) <= min(20, len(some) / 8) or (values % 1).any():
        return []
    numbered = values[0] in (0, 1) and len(values) <= 5 and (np.diff(values) == 1).all()
    # Counts start at zero and tail off.
    tails_off = values[0] == 0 and counts[-1] < 0.25 * counts.max()
    likely = _CODE_WORDS.search(name) or (numbered and not tails_off)
    return [int(value) for value in values] if likely else []
