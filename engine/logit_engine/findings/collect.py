"""All of a run's notices, worst first."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from logit_engine.findings import data, fit, target
from logit_engine.findings.leaks import leaks
from logit_engine.findings.numbers import suspect_numbers
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.variables import Number
from logit_engine.spec.conflicts import check_choices
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Notice, Refusal, Severity
from logit_engine.support.progress import report
from logit_engine.table.columns import Kind

Causes = list[tuple[tuple[str, ...], Notice]]


@dataclass(frozen=True)
class Evidence:
    """What takes all rows to know. A cluster gathers it from its parts."""

    separation: Causes
    unseen: Counter[tuple[str, str]]
    about_cells: list[Notice]
    sampled: str = ""  # opens a finding about numbers, where the run holds only a sample of them
    check_supported: Callable[[Spec], None] | None = None


def collect(run: Pipeline) -> list[Notice]:
    report("Checking")
    unscored = np.setdiff1d(run.rows.test, run.test_rows, assume_unique=True)
    unseen = data.count_unseen(data.categories_of(run), run.table, unscored)
    return notices_from(run, Evidence(list(fit.separation(run)), unseen, list(_about_cells(run))))


def _about_cells(run: Pipeline) -> Iterator[Notice]:
    plan, columns = run.plan, run.table.columns
    yield from columns[plan.target].notices
    for role in plan.predictors:
        column = columns[role.name]
        is_forced = not role.categorical and column.kind is not Kind.NUMBER
        yield from column.number_notices(with_words=True) if is_forced else column.notices
    if plan.spec.weights:
        yield from columns[plan.spec.weights].number_notices(with_words=True)


def notices_from(run: Pipeline, evidence: Evidence) -> list[Notice]:
    separating = {name for names, _ in evidence.separation for name in names}
    notices = [
        *target.guessed_target(run),
        *target.doubtful_classes(run),
        *target.doubtful_event(run),
        *_leaks_and_separation(run, evidence),
        *run.losses.notices(run.summary.classes, run.outcome.category),
        *data.unseen_levels(run, evidence.unseen),
        *data.vanished_levels(run, evidence.unseen),
        *suspect_numbers(run, evidence.sampled),
        *fit.aliased_terms(run),
        *data.encodings(run, separating),
        *fit.convergence(run),
        *fit.trust(run),
        *run.whole_table.notices,
        *evidence.about_cells,
        *run.plan.notices,
        *fit.judging(run),
    ]

    def is_usable(fix: Fix) -> bool:
        """Not if it changes nothing, or if the other choices rule it out."""
        mended = run.spec.mended(fix.edit)
        try:
            if evidence.check_supported:
                evidence.check_supported(mended)
            check_choices(mended, mended.family or run.outcome.family, len(run.outcome.classes))
        except Refusal:
            return False
        return mended != run.spec

    usable = (replace(notice, fixes=tuple(filter(is_usable, notice.fixes))) for notice in notices)
    return sorted(usable, key=lambda notice: -notice.severity)


def _leaks_and_separation(run: Pipeline, evidence: Evidence) -> Iterator[Notice]:
    """A column that does both gets one alarm."""
    leaking = dict(leaks(run))
    for name, share in leaking.items():
        sampled = evidence.sampled * isinstance(run.fitted.recipe.variables[name], Number)
        own = (f" {notice.text}" for names, notice in evidence.separation if names == (name,))
        yield Notice(
            f"{sampled}{name} gives the answer away: it alone gets {share:.1%} of "
            f"{run.outcome.name} right. If it is known only after the outcome, the model is of no "
            f"use with it.{''.join(own)}",
            Severity.ALARM,
            (data.leave_out(name),),
        )
    for names, notice in evidence.separation:
        if len(names) != 1 or names[0] not in leaking:
            yield notice
