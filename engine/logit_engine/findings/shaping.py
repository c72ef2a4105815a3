"""Findings about filters, derived columns and the markers of single columns."""

from collections.abc import Iterator

from logit_engine.expressions.tree import Call, Expression
from logit_engine.expressions.writing import written
from logit_engine.rows.markers import idle_markers
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed

_CAUSES = {
    **dict.fromkeys(("log", "log10", "log2"), "a logarithm needs a value above 0"),
    "log1p": "it needs a value above -1",
    "sqrt": "a root needs a value of 0 or more",
    "/": "it divides by 0",
}


def shaping(run: Pipeline) -> Iterator[Notice]:
    own, tallies = run.shaped.shaping, run.shaped.tallies
    used = {step.name for step in own.leading_to(run.plan.columns).derivations}
    for (owner, part), count in (+tallies.undefined).items():
        if not isinstance(owner, str) or owner in used:
            yield _undefined(owner, part, count)
    for test, count in (+tallies.unknown).items():
        fate = "left out" if test in own.filters else "used for training"
        yield Notice(
            f"{written(test)} is missing in {counted(count, 'row')}, and such rows are {fate}."
        )
    if run.choices.use:
        idle = [
            step.name for step in own.derivations if step.name not in (*used, *run.choices.drop)
        ]
        if unused := [name for name in dict.fromkeys(idle) if name not in run.choices.use]:
            yield Notice(
                f"The columns in use do not include the derived {listed(unused)}.",
                fixes=(Fix(f"use {listed(unused, 3)}", {"use": tuple(unused)}),),
            )
    for name, markers in own.markers if run.source.has_all_rows else ():
        if absent := idle_markers(run.file.columns[name], markers):
            yield Notice(
                f"{name} is nowhere {listed(absent, last='or')}, which --na-in reads as missing.",
                Severity.CAUTION,
                (Fix.choose("na_in", "change the markers"),),
            )


def _undefined(owner: str | Expression, part: Expression, count: int) -> Notice:
    cause = _CAUSES.get(part.function if isinstance(part, Call) else "", "it has no finite value")
    whole, text = owner if isinstance(owner, str) else written(owner), written(part)
    place = "" if whole in (text, f"I({text})") else f"In {whole}, "
    return Notice(
        f"{place}{text} is missing in {counted(count, 'row')}: {cause}.", Severity.CAUTION
    )
