"""All of a run's notices, worst first."""

from dataclasses import replace

from logit_engine.conflicts import check_choices
from logit_engine.findings import data, fit
from logit_engine.findings.leaks import leaks
from logit_engine.notices import Fix, Notice, Refusal, Severity
from logit_engine.pipeline import Pipeline
from logit_engine.progress import report


def reading_notices(run: Pipeline) -> list[Notice]:
    """About the file, and those of its columns that are used."""
    plan = run.plan
    used = [
        plan.target,
        *(role.name for role in plan.predictors),
        *filter(None, [plan.spec.weights]),
    ]
    columns = [notice for name in used for notice in run.table.columns[name].notices]
    return [*run.table.notices, *columns, *plan.notices]


def leak_notices(run: Pipeline) -> list[Notice]:
    return [
        Notice(
            f"{name} gives the answer away: it alone gets {share:.1%} of {run.outcome.name} right. "
            "If it is known only after the outcome, the model is of no use with it.",
            Severity.ALARM,
            (data.leave_out(name),),
        )
        for name, share in leaks(run)
    ]


def _with_usable_fixes(run: Pipeline, notice: Notice) -> Notice:
    """Without the fixes that change nothing, or that the other choices rule out."""

    def is_usable(fix: Fix) -> bool:
        mended = run.spec.mended(fix.edit)
        family = mended.family or run.outcome.family
        try:
            check_choices(mended, family, len(run.outcome.classes))
        except Refusal:
            return False
        return mended != run.spec

    return replace(notice, fixes=tuple(filter(is_usable, notice.fixes)))


def worst_first(notices: list[Notice]) -> list[Notice]:
    return sorted(notices, key=lambda notice: -notice.severity)


def collect(run: Pipeline) -> list[Notice]:
    report("Checking")
    causes = list(fit.separation(run))
    separating = {name for names, _ in causes for name in names}
    notices = [
        *leak_notices(run),
        *(notice for _, notice in causes),
        *data.rare_classes(run),
        *data.lost_rows(run),
        *data.unseen_levels(run),
        *fit.aliased_terms(run),
        *data.encodings(run, separating),
        *fit.convergence(run),
        *fit.trust(run),
        *reading_notices(run),
        *fit.judging(run),
    ]
    return worst_first([_with_usable_fixes(run, notice) for notice in notices])
