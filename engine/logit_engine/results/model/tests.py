"""The test of each variable, and of the whole model."""

import numpy as np

from logit_engine.explain.tests import Test
from logit_engine.inference import Inference
from logit_engine.results.model.comparisons import test_record
from logit_engine.results.model.overview import p_header
from logit_engine.results.model.ratios import p_cell
from logit_engine.results.numbers import fixed, p_clause
from logit_engine.results.parts import (
    BARS,
    Bar,
    Cell,
    Col,
    Listing,
)
from logit_engine.results.section import MODEL, Json, Section
from logit_engine.support.wording import listed

NEEDS_ERRORS = "This needs standard errors, which a penalised or stochastic fit does not have."
_RATIO_TESTS = (
    "Likelihood-ratio tests",
    "Each variable is taken out as a whole, and the loss of likelihood is tested.",
)
_WALD_TESTS = (
    "Wald tests",
    "The design has no likelihood to compare, so each variable's terms are tested together.",
)
_POOLED_TESTS = (
    "Pooled Wald tests",
    "Each variable's terms are tested together, over the imputations: χ²/df is an F (D1).",
)


def tests_listing(analysis: Inference) -> Listing:
    tests, brant = analysis.tests, analysis.proportional_odds
    called = analysis.titles.variable
    largest = max((test.chi2 for test in tests.values()), default=0) or 1
    columns = [Col("variable", "text"), Col("df"), Col("χ²"), Col(p_header(analysis))]
    title, note = _WALD_TESTS if analysis.tests_by_wald else _RATIO_TESTS
    if analysis.pooled:
        title, note = _POOLED_TESTS
    elif analysis.tests_by_wald:
        if (df := analysis.model.least_df) < np.inf:
            note += f" χ²/df is an F, with {df:,.0f} df below."
        if untested := [called(b.name) for b in analysis.model.blocks if b.name not in tests]:
            note += f" The units are too few to test {listed(untested)}."

    def row(name: str, test: Test, key: str | None) -> list[Cell]:
        cells: list[Cell] = [name, str(test.df), fixed(test.chi2, 2), p_cell(test.p)]
        parallel = [p_cell(brant[key].p)] if isinstance(brant, dict) else []
        return [*cells, *parallel, Bar(test.chi2 / largest) if key else ""]

    rows = [row(called(name), test, name) for name, test in tests.items()]
    if tests and analysis.model_test:
        rows.append(row("(whole model)", analysis.model_test, None))
    if isinstance(brant, dict):
        columns.append(Col("Brant p"))
        verdict = "rejects" if brant[None].p < 0.05 else "does not reject"
        note += f" Brant's test {verdict} proportional odds ({p_clause(brant[None].p)})."
    elif analysis.outcome.family == "ordinal":
        note += f" {brant}"
    if analysis.fit.covariance is None:
        note = NEEDS_ERRORS
    items = [*tests, None][: len(rows)]
    return Listing(title, [*columns, BARS], rows, note, items)


def _tests_data(analysis: Inference) -> Json:
    tests = {name: test_record(test) for name, test in analysis.tests.items()}
    data: Json = {"tests": tests, "model_test": test_record(analysis.model_test)}
    if isinstance(brant := analysis.proportional_odds, dict):
        each = {name: test_record(test) for name, test in brant.items()}
        data["proportional_odds"] = {"all": each.pop(None), "variables": each}
    return data


SECTIONS = [
    Section("", MODEL, _tests_data, tests_listing, view="Tests", when=lambda a: a.spec.tests)
]
