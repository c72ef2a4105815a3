"""Findings about multiple imputation: what was drawn, and how much rests on the draws."""

from collections.abc import Iterator

import numpy as np

from logit_engine.findings.phrases import fitted_row
from logit_engine.impute.draws import drawn_values
from logit_engine.impute.fits import PooledFit
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed

_MUCH = 0.5  # of a term's information
_COUNTS = (20, 50, 100, 200)


def imputed_values(run: Pipeline) -> Iterator[Notice]:
    if not run.imputations:
        yield Notice(f"No {fitted_row(run)} has a gap, so nothing is imputed or pooled.")
        return
    found, count = drawn_values(run.imputations), len(run.imputations)
    clauses = (f"{each.variable} in {counted(each.missing, fitted_row(run))}" for each in found)
    yield Notice(
        f"Imputed {count} times: {listed(clauses, 5)}. This holds if the outcome and the other "
        "variables account for which values are missing. A row that is scored gets the median or "
        "the commonest level."
    )
    if isinstance(run.fit, PooledFit) and run.fit.pooled:
        yield from _uncertain(run, np.nan_to_num(run.fit.pooled.missing_information), count)


def _uncertain(run: Pipeline, fractions: Floats, count: int) -> Iterator[Notice]:
    model = run.fitted
    worst = int(np.argmax(fractions * (model.parameter_terms > 0)))
    if not model.parameter_terms[worst]:
        return
    fraction, term = float(fractions[worst]), model.names[worst][1]
    # Von Hippel's rule, for standard errors that another seed moves by about 5%.
    needed = 1 + (fraction / 0.05) ** 2 / 2
    more = next(each for each in _COUNTS if each >= min(needed, _COUNTS[-1]))
    is_unsteady = count < needed / 2.5
    if fraction > _MUCH or is_unsteady:
        yield Notice(
            f"Gaps cost {fraction:.0%} of the information on {term}, so its estimate leans on "
            "the imputations." + f" With only {count}, another seed would move it." * is_unsteady,
            Severity.CAUTION,
            (Fix(f"use {more} imputations", {"imputations": more}),) * is_unsteady,
        )
