"""Tests, marginal effects and diagnostics."""

from dataclasses import asdict, replace
from functools import partial

import numpy as np

from logit_engine.explain.diagnostics import Inflation
from logit_engine.explain.effects import MarginalEffect
from logit_engine.explain.tests import Test
from logit_engine.fit.grouped.spread import row_by_row
from logit_engine.fit.trials import row_residuals
from logit_engine.inference import Inference
from logit_engine.prepare.variables import Category, Variable
from logit_engine.results.model.comparisons import test_record, wald_note
from logit_engine.results.model.overview import p_header
from logit_engine.results.model.ratios import forest, p_cell, term_label
from logit_engine.results.numbers import figure, fixed, p_clause, span
from logit_engine.results.parts import (
    BARS,
    Bar,
    Cell,
    Chart,
    Col,
    Columns,
    Listing,
    Series,
    tabulated,
)
from logit_engine.results.section import EFFECTS, MODEL, Json, Section
from logit_engine.rows.kept import file_rows
from logit_engine.scoring.cases import Estimates, across
from logit_engine.scoring.grouped import against_typical
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table.titles import Titles

_NEEDS_ERRORS = "This needs standard errors, which a penalised or stochastic fit does not have."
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
_SHARE_AN_INTERCEPT = (
    "Rows of a group share an intercept, so a single row has no residual or Cook's distance of "
    "its own. See Groups."
)

_GAPS = " A combination that no row has is left blank."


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
        note = _NEEDS_ERRORS
    items = [*tests, None][: len(rows)]
    return Listing(title, [*columns, BARS], rows, note, items)


def effects_listing(analysis: Inference) -> Listing:
    effects, many = analysis.effects, len(analysis.outcome.classes) > 2
    scale, place = forest([each.effect for each in effects], as_odds=False)
    columns: Columns[MarginalEffect] = [
        (
            Col("term", "text"),
            lambda e: term_label(analysis, e.term, e.outcome if many else None, e.unit),
        ),
        (Col("effect"), lambda e: figure(e.effect.value, 4)),
        (Col("95% interval", spare=2), lambda e: span(e.effect.low, e.effect.high, 4)),
        (Col(p_header(analysis)), lambda e: p_cell(e.effect.p)),
        (Col(scale, "graphic", 3), lambda e: place(e.effect)),
    ]
    note = f"The change in probability, averaged over the training rows. {wald_note(analysis)}"
    return tabulated("Average marginal effects", columns, effects, note)


def curve_chart(analysis: Inference, name: str, held: tuple[tuple[str, float], ...] = ()) -> Chart:
    """The predicted probability across one variable. The others are typical, or as `held`."""
    model, classes, titles = analysis.scoring_model, analysis.class_titles, analysis.titles
    spans = dict(analysis.spans)
    for other, value in held:
        spans[other] = replace(spans[other], typical=value)
    variable = analysis.exposures.get(name) or model.recipe.variables[name]
    shown = against_typical(model, spans) if model.is_conditional else model
    x, estimates = across(shown, spans, name, isinstance(variable, Category), analysis.relations)
    gaps = _GAPS * bool(np.isnan(estimates.probabilities).any())
    if model.is_conditional:
        chart = _ratio_chart(x, estimates, variable, titles)
        return replace(chart, note=chart.note + gaps)
    two = len(classes) == 2
    name, levels = _axis_titles(variable, titles, len(x))
    series = []
    for k in range(two, len(classes)):
        if levels:
            bars = zip(x, estimates.lows[k], estimates.highs[k], strict=True)
            series += [Series((at, at), (low, high), tone="faint") for at, low, high in bars if two]
        elif len(classes) <= 3:
            series += [
                Series(x, bound[k], kind="guide") for bound in (estimates.lows, estimates.highs)
            ]
        series.append(
            Series(
                x,
                estimates.probabilities[k],
                "" if two else classes[k],
                "points" if levels else "line",
            )
        )
    top = float(np.nanmax([estimates.highs[two:], estimates.probabilities[two:]], initial=0))
    heights = (
        0.0,
        next(limit for limit in (0.01, 0.05, 0.1, 0.2, 0.5, 1.0) if limit >= min(top, 1)),
    )
    label = f"P({classes[1]})" if two else "probability"
    note = "With the other variables at their median or commonest level, and a 95% band."
    note += " In a typical group." * (model.group_sd is not None) + gaps
    return Chart(f"Across {name}", name, label, series, (x[0], x[-1]), heights, levels, note=note)


def _axis_titles(variable: Variable, titles: Titles, most: int) -> tuple[str, tuple[str, ...]]:
    levels = variable.levels[:most] if isinstance(variable, Category) else ()
    return titles.variable(variable.name), titles.each(variable.name, levels)


def _ratio_chart(x: Floats, found: Estimates, variable: Variable, titles: Titles) -> Chart:
    name, levels = _axis_titles(variable, titles, len(x))
    shares = np.clip([found.probabilities[1], found.lows[1], found.highs[1]], 1e-6, 1 - 1e-6)
    middle, lows, highs = np.log10(shares / (1 - shares))
    if levels:
        bars = zip(x, lows, highs, strict=True)
        series = [Series((at, at), (low, high), tone="faint") for at, low, high in bars]
    else:
        series = [Series(x, bound, kind="guide") for bound in (lows, highs)]
    series.append(Series(x, middle, kind="points" if levels else "line"))
    ends = np.nan_to_num([middle, lows, highs])
    heights = float(np.floor(ends.min())), max(float(np.ceil(ends.max())), 1)
    note = f"Within a set, against the {'commonest level' if levels else 'median'}, and a 95% band."
    return Chart(
        f"Across {name}", name, "odds ratio", series, (x[0], x[-1]), heights, levels,
        y_powers=True, note=note,
    )  # fmt: skip


def inflation_listing(analysis: Inference) -> Listing:
    def wider(each: Inflation) -> Cell:
        high = each.per_dimension**2 >= 5
        return fixed(each.per_dimension, 2) + (" !" if high else "  "), "warn" if high else ""

    found = analysis.diagnostics.inflation
    columns: Columns[Inflation] = [
        (Col("variable", "text"), lambda each: analysis.titles.variable(each.variable)),
        (Col("df"), lambda each: str(each.df)),
        (Col("GVIF"), lambda each: figure(each.gvif, 2)),
        (Col("SE ×  "), wider),
        (BARS, lambda each: Bar((each.per_dimension - 1) / 4)),
    ]
    note = (
        "SE × is how much collinearity widens a variable's intervals; ! marks a VIF of 5 or more."
    )
    note = _NEEDS_ERRORS if analysis.fit.covariance is None else note
    return replace(
        tabulated("Collinearity", columns, found, note), items=[e.variable for e in found]
    )


def residual_chart(analysis: Inference) -> Chart:
    if (binned := analysis.diagnostics.residuals) is None:
        raise Refusal(_SHARE_AN_INTERCEPT)
    series = [
        Series(binned.predicted, sign * binned.bounds, "95%" if sign > 0 else "", "guide")
        for sign in (1, -1)
    ]
    series.append(Series(binned.predicted, binned.residuals, kind="points", tone="accent"))
    outside = int((np.abs(binned.residuals) > binned.bounds).sum())
    note = f"Outside the band: {outside} of {len(binned.bounds)} bins. About 1 in 20 is usual."
    return Chart(
        "Binned residuals",
        f"predicted P({analysis.class_titles[-1]})",
        "residual",
        series,
        note=note,
    )


def influence_listing(analysis: Inference, most: int | None = None) -> Listing:
    columns = [Col("row"), Col("class", "text"), Col("P(class)"), Col("Cook's D"), BARS]
    if (found := analysis.diagnostics.influence) is None:
        why = "Each imputation has other values in its rows, so none are singled out."
        if not analysis.pooled:
            why = _NEEDS_ERRORS if _has_single_rows(analysis) else _SHARE_AN_INTERCEPT
        return Listing("Influential rows", columns, [], why)
    classes, largest = analysis.class_titles, found.distances[0] or 1
    in_file = file_rows(analysis.schema, found.rows[:most])
    details = zip(in_file, found.y, found.own_probability, found.distances, strict=False)
    rows: list[list[Cell]] = [
        [f"{row + 1:,}", classes[y], fixed(own), figure(distance, 4), Bar(distance / largest)]
        for row, y, own, distance in details
    ]
    note = "The training rows that move the estimates most. A Cook's distance near 1 is large."
    return Listing("Influential rows", columns, rows, note, found.rows[:most].tolist())


def _has_single_rows(analysis: Inference) -> bool:
    return analysis.likelihood.has_independent_rows


def _tests_data(analysis: Inference) -> Json:
    tests = {name: test_record(test) for name, test in analysis.tests.items()}
    data: Json = {"tests": tests, "model_test": test_record(analysis.model_test)}
    if isinstance(brant := analysis.proportional_odds, dict):
        each = {name: test_record(test) for name, test in brant.items()}
        data["proportional_odds"] = {"all": each.pop(None), "variables": each}
    return data


def _diagnostics_data(analysis: Inference) -> Json:
    found = asdict(analysis.diagnostics)
    if worst := analysis.diagnostics.influence:
        numbers = file_rows(analysis.schema, worst.rows) + 1
        found["influence"] = {"rows": numbers, "cooks_distance": worst.distances}
    if (
        analysis.outcome.trials
        and analysis.source.has_all_rows
        and (fit := row_by_row(analysis.fit))
    ):
        found["row_residuals"] = row_residuals(fit)
    return found


SECTIONS = [
    Section("effects", EFFECTS, lambda a: a.effects, effects_listing, view="Effects"),
    Section("", MODEL, _tests_data, tests_listing, view="Tests", when=lambda a: a.spec.tests),
    Section("diagnostics", MODEL, _diagnostics_data, inflation_listing, view="VIF"),
    Section("diagnostics", MODEL, chart=residual_chart, view="Residuals", when=_has_single_rows),
    # A report is passed on, and rows are people.
    Section("diagnostics", MODEL, table=partial(influence_listing, most=10), reported="never"),
]
