"""A category's levels: those that training rows have, merged as asked, the reference first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_engine.prepare.variables import BLANK_LEVEL, MISSING_LEVEL, OTHER_LEVEL, Bins, Category
from logit_engine.rows.summary import RowSummary, Tally
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.names import find, find_all, match


def learn_levels(
    name: str,
    spellings: Sequence[str],
    weights: Floats,
    spec: Spec,
    with_missing: bool = False,
    order: Sequence[str] = (),
) -> Category:
    """`weights` tells how often each spelling occurs in the training rows."""
    groups = {spelling: [spelling] for spelling in spellings}
    for column, typed in spec.merge:
        if column == name:
            members = {m for s in find_all(typed, spellings, f"level of {name}") for m in groups[s]}
            group = [spelling for spelling in spellings if spelling in members]
            groups.update(dict.fromkeys(group, group))
    names = {spelling: pooled_name(group) for spelling, group in groups.items()}
    occurring = {s: None for s, weight in zip(spellings, weights, strict=True) if weight > 0}
    seen = [names[s] for s in (*order, *occurring) if s in occurring]
    if (most := dict(spec.lump).get(name)) and len(set(seen)) > most:
        common = _commonest(list(names.values()), weights, most)
        names = {s: level if level in common else OTHER_LEVEL for s, level in names.items()}
        seen = [*(level for level in seen if level in common), OTHER_LEVEL]
    place = {level: position for position, level in enumerate(dict.fromkeys(seen))}
    if with_missing:
        place.setdefault(MISSING_LEVEL, len(place))
    known = tuple(spelling for spelling in spellings if names[spelling] in place)
    category = Category(
        name=name,
        levels=tuple(place),
        spellings=known,
        level_of=tuple(place[names[spelling]] for spelling in known),
        missing_level=place[MISSING_LEVEL] if with_missing else -1,
    )
    return _with_reference(category, names, spec)


def learn_tick_box(name: str, spellings: Sequence[str], weights: Floats, spec: Spec) -> Category:
    ticks = tuple(spelling for spelling, weight in zip(spellings, weights, strict=True) if weight)
    category = Category(
        name=name,
        levels=(BLANK_LEVEL, *ticks),
        spellings=ticks,
        level_of=(1,) * len(ticks),
        missing_level=0,
    )
    return _with_reference(category, {spelling: spelling for spelling in spellings}, spec)


def _with_reference(category: Category, names: dict[str, str], spec: Spec) -> Category:
    """`names` has the level of each spelling."""
    name, place = category.name, category.levels
    if (typed_reference := dict(spec.reference).get(name)) is None:
        return category
    reference = (
        match(typed_reference, place) or names[find(typed_reference, names, f"level of {name}")]
    )
    if reference not in place:
        raise Refusal(
            f"No training row has {name} = {reference}. Choose another --reference.",
            Fix.choose("reference"),
        )
    return reordered(category, [reference, *(level for level in place if level != reference)])


def _commonest(levels: Sequence[str], weights: Floats, most: int) -> set[str]:
    """Of levels that are equally common, the earlier ones."""
    totals = Counter[str]()
    for level, weight in zip(levels, weights.tolist(), strict=True):
        totals[level] += weight
    del totals[OTHER_LEVEL]
    return {level for level, _ in totals.most_common(most)}


def pooled_name(spellings: list[str]) -> str:
    if len(spellings) > 4:
        return f"{'+'.join(spellings[:3])}+{len(spellings) - 3} more"
    return "+".join(spellings)


def reordered(category: Category, levels: Sequence[str]) -> Category:
    place = {level: position for position, level in enumerate(levels)}
    moved = [*(place[level] for level in category.levels), -1]
    return replace(
        category,
        levels=tuple(levels),
        level_of=tuple(moved[level] for level in category.level_of),
        missing_level=moved[category.missing_level],
        unseen_level=moved[category.unseen_level],
    )


def pooled(category: Category, spellings: Sequence[str], counts: Floats) -> Floats:
    """Rows of counts by spelling, and perhaps one more for missing values, as rows by level."""
    level_of = dict(zip(category.spellings, category.level_of, strict=True))
    levels = [*(level_of.get(spelling, -1) for spelling in spellings), category.missing_level]
    totals = np.zeros((len(category.levels) + 1, *counts.shape[1:]))
    np.add.at(totals, levels[: len(counts)], counts)
    return totals[:-1]


def class_counts(category: Category, target: Category, summary: RowSummary) -> Floats:
    """(levels, classes), over the training rows."""
    if isinstance(category, Bins):
        tally = Tally(category.spellings, summary.slices(category.name, category.cuts).counts)
    else:
        tally = summary.tally(category.name)
    return pooled(target, summary.classes, pooled(category, tally.levels, tally.counts).T).T
