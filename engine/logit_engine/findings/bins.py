"""Findings about bins and weights of evidence."""

from collections.abc import Iterator

import numpy as np

from logit_engine.findings.phrases import fitted_row
from logit_engine.findings.pooling import RARE
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.variables import Bins, Category
from logit_engine.spec.fixes import leave_out
from logit_engine.spec.syntax import cuts_text
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed


def about_bins(run: Pipeline) -> Iterator[Notice]:
    if not run.plan.learns_from_outcome:
        return
    categories = [v for v in run.base_recipe.variables.values() if isinstance(v, Category)]
    yield from _wrong_signs(run)
    yield from _shaky(run)
    yield from _empty(run, categories)
    yield from _set_by_hand(run, categories)
    if names := [each.name for each in categories if each.binned and len(each.levels) == 1]:
        yield Notice(
            f"Left out with a single bin: {listed(names, 12)}. No bins of at least "
            f"{100 * run.spec.bin_size:.3g}% of the rows differ enough in their rates."
        )
    if run.fit.covariance is not None:
        what = "bins were" if any(each.binned for each in categories) else "evidence was"
        yield Notice(
            f"The {what} learned from the outcome on these rows, so p-values and intervals are "
            "optimistic."
        )


def _set_by_hand(run: Pipeline, categories: list[Category]) -> Iterator[Notice]:
    given = dict((*run.choices.cuts, *run.choices.merge))
    if run.twin and (names := [own.name for own in categories if own.binned and own.name in given]):
        yield Notice(
            f"The twin keeps the bins that were set by hand for {listed(names)}. If they were "
            "chosen by the rates of all rows, its test rows had a say, and its figures flatter."
        )


def _wrong_signs(run: Pipeline) -> Iterator[Notice]:
    """More evidence is a rarer event, so a coefficient should be below 0."""
    model = run.fitted
    if model.recipe.extraction:
        return
    crossed = {name for names in model.recipe.interactions for name in names}
    slopes = dict(zip(model.parameter_terms.tolist(), model.estimates.tolist(), strict=True))
    names = [
        block.name
        for block in model.blocks
        if crossed.isdisjoint(block.parts)
        and isinstance(variable := model.recipe.variables[block.name], Category)
        and variable.evidence
        and slopes[block.start] > 0
    ]
    if names:
        has = "has a coefficient" if len(names) == 1 else "have coefficients"
        yield Notice(
            f"{listed(names)} {has} of the wrong sign: beside the other variables, a bin with "
            "more events counts as safer, and would get more points.",
            Severity.CAUTION,
            (leave_out(names),),
        )


def _shaky(run: Pipeline) -> Iterator[Notice]:
    unpooled, gaps = [], []
    for name, variable in run.fitted.recipe.variables.items():
        if isinstance(variable, Category) and (variable.binned or variable.evidence):
            sizes = class_counts(variable, run.outcome.category, run.summary).sum(axis=1)
            rare = np.flatnonzero(sizes < RARE) if sizes.sum() >= 10 * RARE else ()
            if not variable.binned and len(rare):
                unpooled.append(name)
            elif variable.blank_level in rare:
                gaps.append(name)
    few = f"under {counted(RARE, fitted_row(run))}"
    if unpooled and not run.plan.study.is_survey:
        yield Notice(
            f"Some levels of {listed(unpooled)} have {few}, so their evidence is mostly chance.",
            Severity.CAUTION,
            (Fix(f"bin {listed(unpooled, 4)}", {"bin": tuple(unpooled)}),),
        )
    if gaps and not run.plan.study.is_survey:
        yield Notice(
            f"The bin of missing values has {few} in {listed(gaps)}, so its effect is mostly "
            "chance.",
            Severity.CAUTION,
        )


def _empty(run: Pipeline, categories: list[Category]) -> Iterator[Notice]:
    given = dict(run.choices.cuts)
    idle = {
        each.name: tuple(cut for cut in given.get(each.name, ()) if cut not in each.cuts)
        for each in categories
        if isinstance(each, Bins)
    }
    if clauses := [f"{name} at {cuts_text(cuts)}" for name, cuts in idle.items() if cuts]:
        yield Notice(
            f"Not cut, since a bin would have no {fitted_row(run)}: {listed(clauses)}.",
            Severity.CAUTION,
            (Fix.choose("cuts"),),
        )
