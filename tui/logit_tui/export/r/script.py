"""The R script: which of R's functions repeats the fit, and what to tell its reader."""

import textwrap
from collections.abc import Iterator

from logit_engine.analysis import Analysis
from logit_engine.expressions.writing import written
from logit_engine.prepare.variables import Category
from logit_engine.results.model.overview import METHODS, model_text, outcome_text
from logit_engine.support.notices import Fix, Refusal
from logit_tui.drawing.text import printable
from logit_tui.export.command import command_for
from logit_tui.export.r.checksum import checksum_remark
from logit_tui.export.r.frame import Frame
from logit_tui.export.r.syntax import literal, vector
from logit_tui.export.rendering import render

_WIDTH = 96
_BATCH = 500


def script_and_rows(analysis: Analysis, source: str, rows_name: str) -> tuple[str, bytes]:
    frame = Frame(analysis)
    fits = [(analysis, frame)] + [
        (twin, Frame(twin, frame)) for twin in filter(None, [analysis.twin])
    ]
    rows = frame.csv()
    script = render(
        "script.R.jinja",
        {"literal": literal, "vector": vector, "comment": printable},
        title=f"{outcome_text(analysis.outcome, analysis.titles)}. {model_text(analysis)}.",
        command=command_for(analysis.spec, source, analysis.source.has_changed),
        remarks=[
            *textwrap.wrap(" ".join(_remarks(analysis, frame)), _WIDTH),
            *map(printable, _shaping(analysis)),
            checksum_remark(rows),
        ],
        rows_name=rows_name,
        frame=frame,
        # The byte order mark that text beyond ASCII brings would stick to the first name.
        beyond_ascii=not _is_ascii(frame, rows_name),
        renamed=any(field.name != field.header for field in frame.fields),
        parts=[own.part for _, own in fits],
        fits=[(run, own, _batches(run, own) or _formula(own), _function(run)) for run, own in fits],
    )
    return script, rows


def _function(analysis: Analysis) -> str:
    family, fit = analysis.outcome.family, analysis.fit.unshrunk
    if analysis.spec.models_groups:
        return "clogit" if analysis.is_matched else "glmmTMB"
    if fit.strength is None:
        if len(analysis.outcome.classes) == 2:
            return "glm"
        return "polr" if family == "ordinal" else "multinom"
    if family == "ordinal":
        raise Refusal(
            f"R's polr and glmnet cannot fit an ordinal model by {METHODS[fit.method]}. "
            "Export the coefficients as .csv, or use --penalty none.",
            Fix("fit with no penalty", {"penalty": "none", "strength": None}),
        )
    return "glmnet"


def _is_ascii(frame: Frame, rows_name: str) -> bool:
    texts = (text for field in frame.fields for text in (field.header, *field.levels))
    return rows_name.isascii() and all(printable(text).isascii() for text in texts)


def _formula(frame: Frame) -> str:
    first, *rest = frame.terms or ["1"]
    lines = [f"formula <- {frame.outcome} ~ {first}"]
    for term in rest:
        if len(lines[-1]) + len(term) < _WIDTH - 3:
            lines[-1] += f" + {term}"
        else:
            lines[-1:] = [f"{lines[-1]} +", f"  {term}"]
    return "\n".join(lines)


def _batches(analysis: Analysis, frame: Frame) -> str:
    """R crosses a formula's terms with its variables, and runs out of stack at many thousands."""
    if len(frame.terms) <= _BATCH or not analysis.spec.is_shrunk or analysis.recipe.interactions:
        return ""
    lines = (frame.terms[start : start + 6] for start in range(0, len(frame.terms), 6))
    terms = ",\n".join("  " + ", ".join(map(literal, line)) for line in lines)
    return (
        f"terms <- c(\n{terms}\n)\n"
        f"formulas <- lapply(unname(split(terms, seq_along(terms) %/% {_BATCH})), reformulate)"
    )


def _shaping(analysis: Analysis) -> Iterator[str]:
    shaping = analysis.shaping.leading_to(analysis.plan.columns)
    yield from (
        f"Derived: {step.name} = {written(step.expression)}" for step in shaping.derivations
    )
    for name, variable in analysis.fitted.recipe.variables.items():
        if isinstance(variable, Category) and variable.evidence:
            pairs = zip(variable.levels, variable.evidence, strict=True)
            yield f"Evidence of {name}: " + "; ".join(f"{n} {value:.4f}" for n, value in pairs)
    yield from (f"Rows kept: {written(test)}" for test in shaping.filters)
    yield from (f"Test rows: {written(test)}" for test in [shaping.test] if test)


def _remarks(analysis: Analysis, frame: Frame) -> Iterator[str]:
    spec, fit = analysis.spec, analysis.fit.unshrunk
    remarks = {
        "Missing values have been filled in.": spec.missing == "impute",
        "The drawn rows are our imputations. In the others a gap has the median or the commonest "
        "level, as it has in any row that is scored.": analysis.imputations,
        "R shrinks all imputations at once, where we average their weak ridges.": (
            analysis.imputations and fit.separated and fit.method == "ridge"
        ),
        "Groups and strata are given by their numbers.": analysis.plan.study.labels,
        "Sampling weights are scaled to a mean of 1.": frame.strata and frame.weights,
        "Each row of trials is written as two: its events, and the others.": frame.row,
        "Our errors are never below those of Firth's fit itself, so R's may be smaller.": (
            fit.method == "firth" and analysis.error_sampling and spec.se != "quasi"
        ),
        "The classes are separated. R's fit lacks our weak prior, so some of its estimates run "
        "away.": fit.method == "prior",
        "The factor that shrinks the slopes is our bootstrap's. R's rms::validate gives one like "
        "it, from other draws.": spec.shrink,
        "Repeated rows have been left out.": spec.distinct,
        "The test rows are those of a second file or table.": spec.test,
        "Levels have been merged.": spec.merge or spec.lump,
        "The bins are ours, learned from the outcome or given, with gaps in a bin of their own.": (
            any(role.binned for role in analysis.plan.predictors)
        ),
        "A weight of evidence is log(a level's share of the non-events / its share of the "
        "events), in the training rows.": any(role.woe for role in analysis.plan.predictors),
        f"After {analysis.optimistic_after}, R's p-values are optimistic too.": (
            analysis.plan.learns_from_outcome
        ),
        "Label-encoded categories are codes from 0.": spec.categories == "label" or spec.label,
        f"Numbers have been scaled ({spec.scale}) on the training rows.": spec.scale != "none",
        f"The predictors are components, by {spec.extract}.": spec.extract,
        "The formula is the result of the search for variables.": analysis.spec.is_selected,
        "Terms that a formula cannot single out, as where others are aliased, have columns of "
        "their own.": frame.written_out,
        f"R gives the optimum, which {METHODS[fit.method]} only approaches.": spec.is_stochastic,
        "The classes are separated, so there is no maximum, and R stops at other large values.": (
            fit.separated and fit.method == "mle"
        ),
    }
    return (remark for remark, applies in remarks.items() if applies)
