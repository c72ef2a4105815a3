"""What the Data pane asks of the engine, with the outcome and the weights that are chosen."""

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.browse.correlations import Correlations, correlations, nearest_to_first
from logit_engine.browse.gaps import Gaps, gaps
from logit_engine.browse.glance import Glance, glance
from logit_engine.browse.overview import Outline, outlines
from logit_engine.browse.profile import Profile, profile
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_engine.table.columns import Kind
from logit_tui.views.columns import Standing, standings


@record(eq=False)
class Target:
    """Empty where no outcome can be modelled. The last class counts as the event."""

    name: str = ""
    levels: tuple[str, ...] = ()
    classes: Ints | None = None
    weights: Floats | None = None
    shares: Floats | None = None  # of events, in rows of trials, which have no one class

    @property
    def event(self) -> str:
        return self.levels[-1] if self.levels else ""

    @property
    def event_text(self) -> str:
        return f"{self.name} = {self.event}"

    def events(self) -> Floats | None:
        if self.classes is None:
            return self.shares
        return np.where(self.classes < 0, np.nan, self.classes == len(self.levels) - 1)


def _target(analysis: Analysis) -> Target:
    try:
        category, columns = analysis.outcome.category, analysis.table.columns
        weights, study = analysis.plan.weights, analysis.plan.study
    except Refusal:
        return Target()
    if study.trials:
        totals = columns[study.trials].numbers
        shares = columns[category.name].numbers / np.where(
            totals > 0, 1 if study.are_shares else totals, np.nan
        )
        return Target(category.name, category.levels, None, totals, shares)
    classes = category.lookup[category.read(columns[category.name])]
    counts = columns[weights].numbers if weights else None
    if counts is not None and study.is_survey:
        counts = counts / counts[counts > 0].mean()
    return Target(category.name, category.levels, classes, counts)


def _by_class(analysis: Analysis) -> Target:
    target = _target(analysis)
    return Target() if target.classes is None else target


def _named(target: Target) -> Target:
    """Without what is as long as the table, since the result is kept."""
    return Target(target.name, target.levels)


def profile_of(analysis: Analysis, name: str, as_levels: bool, most: int) -> tuple[Profile, Target]:
    target = _target(analysis)
    weights, target = target.weights, Target() if name == target.name else target
    found = profile(analysis.table.columns[name], as_levels, target.events(), weights, most)
    return found, _named(target)


@record(eq=False)
class Overview:
    columns: list[tuple[Standing, Outline]]
    target: Target
    rows: Glance


def overview_of(analysis: Analysis) -> Overview:
    target, found = _by_class(analysis), standings(analysis)
    rows = glance(analysis.table, target.classes, target.weights)
    outlined = outlines([(each.column, Kind(each.kind)) for each in found], rows)
    return Overview(list(zip(found, outlined, strict=True)), _named(target), rows)


def gaps_of(analysis: Analysis) -> tuple[Gaps, Target]:
    target = _target(analysis)
    return gaps(analysis.table, target.events(), target.weights), _named(target)


@record(eq=False)
class Correlated:
    found: Correlations
    labels: list[str]  # a column of two levels is named with the one that counts as 1
    target: Target
    rows: Glance
    offered: int  # columns, of which a wide table has too many to pair


def correlations_of(analysis: Analysis) -> Correlated:
    """Of a target with two classes, the numbers, and the categories with two levels."""
    target = _by_class(analysis)
    rows, columns, labels = glance(analysis.table, target.classes, target.weights), {}, []
    if len(target.levels) == 2:
        columns[target.name] = np.where(rows.classes < 0, np.nan, rows.classes)
        labels.append(f"{target.name}[{target.event}]")
    for each in standings(analysis):
        if each.name == target.name or each.part in ("weights", "group", "strata", "unusable"):
            continue
        if each.kind == Kind.NUMBER:
            columns[each.name] = each.column.numbers[rows.positions]
            labels.append(each.name)
        elif len((levels := each.column.levels).names) == 2:
            codes = levels.codes[rows.positions]
            columns[each.name] = np.where(codes < 0, np.nan, codes)
            labels.append(f"{each.name}[{levels.names[1]}]")
    names = list(columns)
    kept = nearest_to_first(list(columns.values()), rows.weights, len(target.levels) == 2)
    found = correlations({names[at]: columns[names[at]] for at in kept}, rows.weights)
    return Correlated(found, [labels[at] for at in kept], _named(target), rows, len(names))
