"""Findings about the rows and columns, which hold whatever the fit."""

import re
from collections.abc import Iterator

import numpy as np

from logit_engine.arrays import Floats, Ints, Mask
from logit_engine.distributions import normal_p
from logit_engine.fit.separation import lacks_a_class
from logit_engine.notices import Fix, Notice, Severity
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.levels import class_counts, pooled
from logit_engine.prepare.outcome import natural_order
from logit_engine.prepare.split import gaps
from logit_engine.prepare.variables import MISSING, Category, Number
from logit_engine.wording import counted, listed

RARE = 5  # training rows
_CODE_WORDS = re.compile(r"code|type|group|region|race|categor|site|status|지역|코드|유형", re.I)


def leave_out(name: str) -> Fix:
    return Fix(f"leave out {name}", {"drop": (name,)})


def lost_rows(run: Pipeline) -> Iterator[Notice]:
    table, target = run.table, run.plan.target
    masks = {name: mask for name, mask in gaps(table, run.plan).items() if mask.any()}
    known = np.ones(table.row_count, bool)
    for name, lack in ((target, "no"), (run.plan.spec.weights, "zero or no")):
        if name in masks:
            known &= ~masks[name]
            rows = counted(int(masks.pop(name).sum()), "row")
            yield Notice(f"{rows} with {lack} {name} cannot be used.")
    missing = np.zeros(table.row_count, np.int16)
    for mask in masks.values():
        missing += mask
    lost = known & (missing > 0)
    if not (count := int(lost.sum())):
        return
    costs = {name: int(np.count_nonzero(mask & known)) for name, mask in masks.items()}
    worst = sorted((name for name in costs if costs[name]), key=lambda name: -costs[name])
    share = count / table.row_count
    rates, differs = _event_rates(run, np.flatnonzero(lost), np.flatnonzero(known & ~lost))
    text = (
        f"Missing values cost {counted(count, 'row')} ({share:.0%}): "
        f"{listed((f'{name} lacks {costs[name]:,}' for name in worst), 4)}.{rates}"
    )
    fixes = [Fix("impute", {"missing": "impute"})]
    if regained := int(np.count_nonzero(masks[worst[0]] & known & (missing == 1))):
        fixes.append(
            Fix(f"leave out {worst[0]}, for {counted(regained, 'row')} more", {"drop": worst[:1]})
        )
    severity = Severity.ALARM if share > 0.5 else Severity(share > 0.05 or differs)
    yield Notice(text.replace("(0%)", "(under 1%)"), severity, tuple(fixes))


def _event_rates(run: Pipeline, lost: Ints, kept: Ints) -> tuple[str, bool]:
    category, weights = run.outcome.category, run.rows.weights
    values = category.read(run.table.columns[category.name])
    is_event = category.lookup[values] == len(category.levels) - 1
    own = [np.ones(len(rows)) if weights is None else weights[rows] for rows in (lost, kept)]
    sizes = np.array([each.sum() for each in own])
    if sizes.min() < 10:
        return "", False
    rates = np.array([own[0][is_event[lost]].sum(), own[1][is_event[kept]].sum()]) / sizes
    both = rates @ sizes / sizes.sum()
    gap = abs(rates[0] - rates[1])
    differs = (
        gap > 0.1 * min(both, 1 - both)
        and normal_p(gap / (both * (1 - both) * (1 / sizes).sum()) ** 0.5) < 0.05
    )
    verdict = ", so the rows that remain are not typical" if differs else ""
    text = (
        f" {category.name} is {category.levels[-1]} in {rates[0]:.1%} of those rows and "
        f"{rates[1]:.1%} of the others{verdict}."
    )
    return text, bool(differs)


def unseen_levels(run: Pipeline) -> Iterator[Notice]:
    unscored = np.setdiff1d(run.rows.test, run.test_rows, assume_unique=True)
    variables = (*run.fitted.recipe.variables.values(), run.outcome.category)
    for variable in variables if len(unscored) else ():
        column = run.table.columns[variable.name]
        if not isinstance(variable, Category):
            continue
        if len(rows := unscored[variable.unusable(variable.read(column)[unscored])]):
            codes = sorted(set(column.levels.codes[rows].tolist()))
            names = [column.levels.names[code] for code in codes if code != MISSING]
            found = listed([*names, *["a missing value"] * (MISSING in codes)], last="or")
            fixes = [Fix("fit on all rows", {"test_size": 0})]
            if variable is not run.outcome.category:
                fixes = [
                    *merging(run, variable, np.zeros(len(variable.levels), bool), names),
                    leave_out(variable.name),
                ]
            yield Notice(
                f"{counted(len(rows), 'test row')} cannot be scored: {variable.name} is {found} "
                "there, which no training row has.",
                Severity.CAUTION,
                tuple(fixes),
            )


def merging(run: Pipeline, category: Category, picked: Mask, extra: list[str]) -> list[Fix]:
    """Pools the picked levels with the smallest others, until the pool has every class."""
    counts = class_counts(category, run.outcome.category, run.survey)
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


def rare_classes(run: Pipeline) -> Iterator[Notice]:
    outcome = run.outcome
    sizes: Floats = pooled(outcome.category, run.survey.classes, run.survey.class_weights)
    rare = np.flatnonzero((sizes < RARE) | (sizes < 0.005 * sizes.sum()))
    if len(sizes) > 2 and len(rare):
        found = listed(f"{outcome.classes[k]} ({counted(sizes[k], 'row')})" for k in rare)
        event = outcome.classes[max({*range(len(sizes))} - {*rare.tolist()}, default=-1)]
        fix = Fix(f"set {event} against the rest", {"family": "binomial", "event": event})
        yield Notice(
            f"{outcome.name} is modelled with {len(sizes)} classes, among them the rare {found}. "
            "If that is a slip in the file, mend it there or pool classes with --merge.",
            Severity.ALARM if len(sizes) - len(rare) == 2 else Severity.CAUTION,
            (fix,) if outcome.family == "multinomial" else (),
        )


def encodings(run: Pipeline, separating: set[str]) -> Iterator[Notice]:
    """Rare levels, labels that invent an order, and numbers that may be codes."""
    labelled = []
    for name, variable in run.fitted.recipe.variables.items():
        column = run.table.columns[name]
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
            sizes = class_counts(variable, run.outcome.category, run.survey).sum(axis=1)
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
            and name not in run.plan.spec.numeric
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
