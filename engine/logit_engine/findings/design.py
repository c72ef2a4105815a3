"""Findings about the study's design: what was taken for one, and what looks like one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logit_engine.fit.grouped.spread import row_by_row
from logit_engine.fit.trials import Dispersion
from logit_engine.rows import signs
from logit_engine.rows.subset import Split
from logit_engine.spec.fixes import CLUSTERED, INDEPENDENT, OWN_INTERCEPTS
from logit_engine.spec.options import NO_GROUP
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.batches import at_the_ends
from logit_engine.table.columns import Kind

FEW_GROUPS = 30
_MANY_LEVELS = 100
_NOTABLE_DISPERSION = 1.5


def meaning(run: Pipeline) -> Iterator[Notice]:
    matched = list(_matching(run))
    yield from _counts_of_trials(run)
    yield from matched or _found_group(run)
    yield from _unused_survey(run) or ([] if matched else _likely_groups(run))
    yield from _kind_of_weights(run)


def trust(run: Pipeline) -> Iterator[Notice]:
    yield from _few_units(run)
    yield from _overdispersion(run)
    yield from _groups_on_both_sides(run)


def _taken(run: Pipeline) -> list[str]:
    plan = run.plan
    return [plan.target, *filter(None, [plan.weights]), *plan.study.columns, *run.choices.drop]


def _found_group(run: Pipeline) -> Iterator[Notice]:
    group = run.plan.study.group
    if group and run.spec.group is None:
        others = (
            signs.repeating_identifiers(run.schema, _taken(run))[:2]
            if run.source.has_all_rows
            else []
        )
        allowing = "standard errors allow" if run.error_sampling else "the model allows"
        yield Notice(
            f"{group} repeats, so it is taken as the group: {allowing} for its "
            f"{run.present.units:,} groups, and each stays on one side of a split.",
            fixes=(
                *(Fix(f"group by {name}", {"group": name}) for name in others),
                OWN_INTERCEPTS,
                INDEPENDENT,
            ),
        )


def _matching(run: Pipeline) -> Iterator[Notice]:
    study, outcome = run.plan.study, run.outcome
    if outcome.event is None or run.spec.grouping == "matched" or not run.source.has_all_rows:
        return
    if study.trials or run.plan.weights or study.is_survey:
        return
    table = run.schema
    y = outcome.category.codes(
        outcome.category.read(table.columns[outcome.name]), np.arange(table.row_count)
    )
    for name, sets in signs.matched_sets(table, y == 1, y == 0):
        if name not in run.choices.drop:
            yield Notice(
                f"Each of the {sets:,} values of {name} has one row with {outcome.name} = "
                f"{outcome.event}, as matched sets do. If these are, an unmatched model gets the "
                "odds ratios wrong.",
                Severity.CAUTION,
                (Fix(f"match on {name}", {"group": name, "grouping": "matched"}),),
            )
            return


def _counts_of_trials(run: Pipeline) -> Iterator[Notice]:
    spec, target = run.choices, run.plan.target
    if len(run.outcome.classes) == 2 and spec.target:
        return
    if spec.family or spec.order or spec.weights or spec.trials or spec.strata:
        return
    table = run.schema if run.source.has_all_rows else run.division.sample.table
    taken = [*run.plan.study.columns, *spec.drop]
    pairs = [] if spec.target or run.plan.weights else list(signs.counts_and_trials(table, taken))
    if len(run.outcome.classes) > 2:
        pairs[:0] = ((target, n) for n, sure in signs.trial_columns(table, target, taken) if sure)
    if pairs:
        events, trials = pairs[0]
        yield Notice(
            f"{events} is never above {trials}, as events out of trials are. If that is the "
            f"outcome, it takes --trials. This model is of the classes of {target}.",
            Severity.ALARM if events == target else Severity.CAUTION,
            tuple(signs.as_trials(*pair) for pair in list(dict.fromkeys(pairs))[:2]),
        )


def _unused_survey(run: Pipeline) -> list[Notice]:
    found = {} if run.plan.study.trials else signs.survey_columns(run.schema, _taken(run))
    if run.plan.study.is_survey:
        edit = {option: name for option, name in found.items() if not getattr(run.choices, option)}
    else:
        edit = found if "weights" in found and not run.plan.weights else {}
    if not edit or (run.spec.group == NO_GROUP and "weights" not in edit):
        return []
    verb = "is named like a part" if len(edit) == 1 else "are named like the parts"
    return [
        Notice(
            f"{listed(edit.values())} {verb} of a survey's design, without which the results do "
            "not hold for the population.",
            Severity.CAUTION,
            (Fix("use the design", edit),),
        )
    ]


def _likely_groups(run: Pipeline) -> Iterator[Notice]:
    """Columns that are in the model, where they may only tell which rows belong together."""
    spec = run.choices
    if spec.group or run.spec.group == NO_GROUP:
        return
    named, outer = (
        {*spec.use, *spec.categorical, *spec.numeric, *spec.spline},
        at_the_ends(run.schema),
    )
    columns = run.schema.columns
    for role in run.plan.predictors:
        if not (role.categorical or role.name in outer) or role.name in named:
            continue
        column = columns[role.name]
        if role.categorical and (count := len(column.levels.names)) >= _MANY_LEVELS:
            sign = f"has {count:,} levels, each with a term of its own"
        elif (
            column.kind is Kind.NUMBER
            and run.source.has_all_rows
            and (count := signs.numbers_runs(column))
        ):
            sign = f"numbers {count:,} runs of rows, and is used as a measurement"
        else:
            continue
        yield Notice(
            f"{role.name} {sign}. If it tells which rows belong together, it is the group.",
            Severity.CAUTION,
            (Fix(f"group by {role.name}", {"group": role.name}),),
        )
        return


def _kind_of_weights(run: Pipeline) -> Iterator[Notice]:
    name, spec = run.plan.weights, run.spec
    if name and run.plan.study.is_survey and not (spec.weight_kind or spec.strata):
        yield Notice(
            f"{name} is taken as sampling weights, so standard errors rest on the rows that were "
            "observed, and not on the weights' sum.",
            fixes=(Fix("take them as counts of rows", {"weight_kind": "frequency"}),),
        )


def _few_units(run: Pipeline) -> Iterator[Notice]:
    study, terms = run.plan.study, len(run.fitted.terms)
    if not study.has_units or run.fit.covariance is None or run.spec.models_groups:
        return
    present = run.present
    if study.is_survey and present.df < terms:
        yield Notice(
            f"The design has {counted(present.df, 'degree')} of freedom, too few for "
            f"{terms:,} terms. R gives no p-values then. These use the design's own, and joint "
            "tests may be missing.",
            Severity.CAUTION,
            (Fix.choose("drop", "leave columns out"),),
        )
    elif not study.is_survey and present.units < max(FEW_GROUPS, 2 * terms):
        yield Notice(
            f"Few groups: {study.group} has {present.units:,} for {counted(terms, 'term')}. With "
            f"under {max(FEW_GROUPS, 2 * terms)}, clustered errors tend to be too small.",
            Severity.CAUTION,
            (
                OWN_INTERCEPTS,
                Fix("use t tests, as for a survey", {"weight_kind": "sampling"}),
            )[: 1 if run.plan.weights or study.trials else 2],
        )


def _overdispersion(run: Pipeline) -> Iterator[Notice]:
    if not run.plan.study.trials or run.error_sampling or run.fit.covariance is None:
        return
    each = [Dispersion.of(fit) for own in run.as_fitted() if (fit := row_by_row(own.fit))]
    if not each:
        return
    found = replace(each[0], pearson=float(np.mean([own.pearson for own in each])))
    if found.ratio > _NOTABLE_DISPERSION and found.p < 0.05 and not found.is_sparse:
        yield Notice(
            f"Overdispersion: the rows vary {found.ratio:.1f} times as much as independent trials "
            f"would, so the standard errors should be about {found.ratio**0.5:.1f} times as large.",
            Severity.CAUTION,
            (
                Fix("scale the errors", {"se": "quasi"}),
                CLUSTERED,
            ),
        )


def _groups_on_both_sides(run: Pipeline) -> Iterator[Notice]:
    if not (run.plan.study.group and run.spec.chooses_test_rows and run.study_units):
        return
    seen = np.zeros((2, run.study_units.group_count), bool)
    for part in run.division.each("comparing groups", _groups_of_sides):
        for side, groups in zip(seen, part, strict=True):
            side[groups] = True
    if shared := int(seen.all(axis=0).sum()):
        yield Notice(
            f"{shared:,} of the test rows' {seen[1].sum():,} groups of {run.plan.study.group} also "
            "have training rows, so the test says little about new groups.",
            Severity.CAUTION,
        )


def _groups_of_sides(split: Split) -> list[Ints]:
    return [np.flatnonzero(np.bincount(s.groups)) for s in split if s.groups is not None]
