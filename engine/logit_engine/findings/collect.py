"""All of a run's notices, worst first."""

from collections.abc import Iterator
from dataclasses import replace

from logit_engine.findings import data, fit, target
from logit_engine.findings.leaks import leaks
from logit_engine.findings.missing import missing_values
from logit_engine.findings.numbers import suspect_numbers
from logit_engine.findings.shaping import shaping
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.variables import Number
from logit_engine.rows.source import Source
from logit_engine.spec.conflicts import check_choices
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Notice, Refusal, Severity
from logit_engine.support.progress import report

Causes = list[tuple[tuple[str, ...], Notice]]


def collect(run: Pipeline) -> list[Notice]:
    report("Checking")
    separation, unseen = list(fit.separation(run)), data.count_unseen(run)
    separating = {name for names, _ in separation for name in names}
    notices = [
        *target.guessed_target(run),
        *target.doubtful_classes(run),
        *target.doubtful_event(run),
        *_leaks_and_separation(run, separation),
        *missing_values(run.division.lost, run.summary.classes, run.outcome.category),
        *shaping(run),
        *data.unseen_levels(run, unseen),
        *data.vanished_levels(run, unseen),
        *suspect_numbers(run),
        *fit.aliased_terms(run),
        *data.encodings(run, separating),
        *fit.convergence(run),
        *fit.trust(run),
        *run.schema.notices,
        *run.division.notices(),
        *run.plan.notices,
        *fit.judging(run),
    ]

    def is_usable(fix: Fix) -> bool:
        return bool(fix.asks) or run.spec.answer(_allows, fix, run.source, len(run.outcome.classes))

    usable = (replace(notice, fixes=tuple(filter(is_usable, notice.fixes))) for notice in notices)
    return sorted(usable, key=lambda notice: -notice.severity)


def _allows(spec: Spec, fix: Fix, source: Source, class_count: int) -> bool:
    """Not if the fix changes nothing, or if the source or the other choices rule it out."""
    mended = spec.mended(fix.edit)
    try:
        source.check(mended)
        check_choices(mended, 2 if mended.family == "binomial" else class_count)
    except Refusal:
        return False
    return any(getattr(mended, name) != getattr(spec, name) for name in fix.edit)


def _leaks_and_separation(run: Pipeline, separation: Causes) -> Iterator[Notice]:
    """A column that does both gets one alarm."""
    leaking = dict(leaks(run))
    for name, share in leaking.items():
        sampled = data.sample_clause(run) * isinstance(run.fitted.recipe.variables[name], Number)
        own = (f" {notice.text}" for names, notice in separation if names == (name,))
        yield Notice(
            f"{sampled}{name} gives the answer away: it alone gets {share:.1%} of "
            f"{run.outcome.name} right. If it is known only after the outcome, the model is of no "
            f"use with it.{''.join(own)}",
            Severity.ALARM,
            (data.leave_out(name),),
        )
    for names, notice in separation:
        if len(names) != 1 or names[0] not in leaking:
            yield notice
