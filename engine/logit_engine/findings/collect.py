"""All of a run's notices, those that decide what the model means first, then the worst."""

from dataclasses import replace

from logit_engine.findings import design, fit, target
from logit_engine.findings.benchmark import outdone
from logit_engine.findings.bins import about_bins
from logit_engine.findings.copies import duplicates
from logit_engine.findings.drift import drifted
from logit_engine.findings.gathering import gathered
from logit_engine.findings.groups import group_findings
from logit_engine.findings.levels import about_levels
from logit_engine.findings.missing import missing_values
from logit_engine.findings.numbers import suspect_numbers
from logit_engine.findings.optimism import optimism
from logit_engine.findings.separation import leaks_and_separation
from logit_engine.findings.settling import unsettled
from logit_engine.findings.shaping import shaping
from logit_engine.rows.source import Source
from logit_engine.spec.conflicts.checks import Found, check_choices
from logit_engine.spec.options import Spec
from logit_engine.stages.validation import Validation
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.progress import report


def collect(run: Validation) -> list[Notice]:
    report("Checking")
    meaning = [
        *run.plan.decisions,
        *design.meaning(run),
        *target.doubtful_classes(run),
        *target.rarer_event(run),
    ]
    others = [
        *leaks_and_separation(run),
        *duplicates(run),
        *missing_values(run),
        *shaping(run),
        *suspect_numbers(run),
        *about_levels(run),
        *about_bins(run),
        *group_findings(run),
        *fit.aliased_terms(run),
        *unsettled(run),
        *fit.convergence(run),
        *fit.trust(run),
        *optimism(run),
        *design.trust(run),
        *run.schema.notices,
        *run.judged.division.notices(),
        *run.plan.notices,
        *fit.judging(run),
        *drifted(run),
        *outdone(run),
    ]
    notices = meaning + sorted(gathered(others), key=lambda notice: -notice.severity)

    def is_usable(fix: Fix) -> bool:
        return bool(fix.asks) or run.spec.answer(
            _allows, fix, run.source, len(run.outcome.classes), run.plan.design_options
        )

    return [replace(notice, fixes=tuple(filter(is_usable, notice.fixes))) for notice in notices]


def _allows(spec: Spec, fix: Fix, source: Source, class_count: int, found: Found) -> bool:
    """Not if the fix changes nothing, or if the source or the other choices rule it out."""
    mended = spec.mended(fix.edit)
    try:
        source.check(mended)
        check_choices(mended, 2 if mended.family == "binomial" else class_count, found)
    except Refusal:
        return False
    return any(getattr(mended, name) != getattr(spec, name) for name in fix.edit)
