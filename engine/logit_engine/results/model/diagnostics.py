"""Collinearity, residuals and the influential rows."""

from dataclasses import asdict, replace
from functools import partial

import numpy as np

from logit_engine.explain.diagnostics import Inflation
from logit_engine.fit.grouped.spread import row_by_row
from logit_engine.fit.trials import row_residuals
from logit_engine.inference import Inference
from logit_engine.results.model.tests import NEEDS_ERRORS
from logit_engine.results.numbers import figure, fixed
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
from logit_engine.results.section import MODEL, Json, Section
from logit_engine.rows.kept import file_rows
from logit_engine.support.notices import Refusal

_SHARE_AN_INTERCEPT = (
    "Rows of a group share an intercept, so a single row has no residual or Cook's distance of "
    "its own. See Groups."
)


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
    note = NEEDS_ERRORS if analysis.fit.covariance is None else note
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
            why = NEEDS_ERRORS if _has_single_rows(analysis) else _SHARE_AN_INTERCEPT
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
    Section("diagnostics", MODEL, _diagnostics_data, inflation_listing, view="VIF"),
    Section("diagnostics", MODEL, chart=residual_chart, view="Residuals", when=_has_single_rows),
    # A report is passed on, and rows are people.
    Section("diagnostics", MODEL, table=partial(influence_listing, most=10), reported="never"),
]
