"""The study's design, in words and as data."""

from logit_engine.inference import Inference
from logit_engine.results.section import DATA, Json, Section
from logit_engine.support.wording import counted

_GROUPINGS = {"clustered": "clustered by", "random": "random intercept by", "matched": "matched on"}


def design_label(analysis: Inference) -> str:
    """A few words for the status line. Empty for a plain fit of independent rows."""
    study, words = analysis.plan.study, []
    if study.is_survey:
        words.append("survey")
    elif study.group:
        words.append(f"{_GROUPINGS[analysis.spec.grouping]} {study.group}")
    if study.offset:
        words.append(f"offset {study.offset}")
    if analysis.imputations:
        words.append("pooled")
    return ", ".join(words)


def design_text(analysis: Inference) -> str:
    """What follows the kind of model, with its comma."""
    plan, study, words = analysis.plan, analysis.plan.study, []
    total = analysis.summary.class_weights.sum()
    if study.is_survey:
        present = analysis.present
        units = f"{counted(present.units, 'unit')} of {study.group}" if study.group else ""
        strata = counted(present.strata, "stratum", "strata")
        frame = " in ".join(filter(None, [units, study.strata and f"{strata} of {study.strata}"]))
        weights = f"sampling weights {plan.weights}" if plan.weights else ""
        words.append(f"for a survey with {' and '.join(filter(None, [weights, frame]))}")
    elif plan.weights or study.trials:
        words.append(
            f"on {counted(total, 'trial')}" if study.trials else f"weighted to {total:,.0f} rows"
        )
    if study.group and not study.is_survey:
        groups = counted(
            analysis.present.units, "set" if analysis.spec.grouping == "matched" else "group"
        )
        words.append(f"{_GROUPINGS[analysis.spec.grouping]} {study.group} ({groups})")
    if study.offset:
        words.append(f"with the offset {study.offset}")
    return "".join(f", {each}" for each in words)


def errors_text(analysis: Inference) -> str | None:
    """The kind of interval, where the design decides it."""
    study, df = analysis.plan.study, analysis.model.df
    if not analysis.error_sampling:
        return None
    t = "" if df is None else f" t ({df.min():,.0f} df)"
    if study.is_survey:
        return f"Design-based{t}"
    if analysis.spec.se == "quasi":
        return f"Quasi-binomial{t}"
    return f"Clustered{t or ' Wald'}" if study.group else None


def _data(analysis: Inference) -> Json:
    plan, study = analysis.plan, analysis.plan.study
    present = analysis.present if study.has_units else None
    kind = "sampling" if study.is_survey else "frequency"
    return {
        "group": study.group,
        "grouping": analysis.spec.grouping if study.group else None,
        "strata": study.strata,
        "weights": plan.weights,
        "weight_kind": kind if plan.weights else None,
        "trials": study.trials,
        "offset": study.offset,
        "units": present and present.units,
        "df": present.df if present and study.is_survey else None,
    }


SECTIONS = [Section("design", DATA, _data, when=lambda a: a.plan.study.columns or a.plan.weights)]
