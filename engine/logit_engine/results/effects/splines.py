"""Each spline's odds ratios as a table."""

from collections.abc import Sequence

from logit_engine.explain.settings import Comparison, Setting
from logit_engine.explain.splines import Point, SplineCurve
from logit_engine.inference import Inference
from logit_engine.results.effects.spline_charts import about_curve, curve_name, report_charts
from logit_engine.results.model.comparisons import (
    cell_name,
    estimate_record,
    number_text,
    ratio_cell,
    ratio_heading,
    read_ratio,
    test_record,
)
from logit_engine.results.model.overview import fitted_rows, has_odds, inference_note
from logit_engine.results.model.ratios import effects_title, forest, p_cell
from logit_engine.results.parts import (
    Cell,
    Col,
    Columns,
    Listing,
    heading,
    level,
    tabulated,
)
from logit_engine.results.section import EFFECTS, Json, Section
from logit_engine.support.records import record


@record
class SplineRow:
    curve: SplineCurve
    place: int  # of the curve, among all
    point: Point | None  # None in the curve's heading

    @property
    def variable(self) -> str:
        return self.curve.variable

    @property
    def is_reference(self) -> bool:
        return self.point is not None and self.point.value == self.curve.reference.value


def splines_listing(analysis: Inference) -> Listing:
    curves, title = analysis.splines, f"{effects_title(analysis)} along the splines"
    if not curves:
        return Listing(title, [], [], "The model has no spline. Add one with --spline.")
    rows = [
        SplineRow(curve, place, point)
        for place, curve in enumerate(curves)
        for point in (None, *(each for each in curve.points if each.is_listed))
    ]
    known = [row.point.estimate for row in rows if row.point and row.point.estimate]
    scale, place = forest(known, has_odds(analysis))

    def label(row: SplineRow) -> Cell:
        if row.point is None:
            return heading(curve_name(analysis, row.curve))
        return level(number_text(analysis, row.variable, row.point.value))

    def ratio(row: SplineRow) -> Cell:
        if row.is_reference:
            return "reference", "muted"
        return ratio_cell(analysis, row.point.estimate) if row.point else ""

    def test(row: SplineRow) -> Cell:
        own = row.curve.nonlinearity
        return "" if row.point else p_cell(own.p if own else None)

    def plotted(row: SplineRow) -> Cell:
        own = row.point and row.point.estimate
        return place(own) if own and not row.is_reference else ""

    columns: Columns[SplineRow] = [
        (Col("value", "text"), label),
        (Col(ratio_heading(analysis)), ratio),
    ]
    if analysis.model.covariance is not None:
        columns += [(Col("non-linear p", spare=1, whole="p for non-linearity"), test)]
    columns += [(Col(scale, "graphic", 2), plotted)]
    notes = [
        *dict.fromkeys(about_curve(analysis, curve) for curve in curves),
        inference_note(analysis),
    ]
    return tabulated(f"{title} · {fitted_rows(analysis)}", columns, rows, " ".join(notes))


def read_spline(analysis: Inference, row: SplineRow) -> str:
    curve = row.curve
    if row.point is None or row.is_reference:
        return about_curve(analysis, curve)
    setting = Setting(curve.variable, row.point.value)
    comparison = Comparison(setting.name, curve.reference, setting)
    return read_ratio(
        analysis, comparison, curve.outcome, curve.at + curve.held, row.point.estimate
    )


def _data(analysis: Inference) -> list[Json]:
    def records(points: Sequence[Point]) -> list[Json]:
        return [{"value": p.value, **estimate_record(analysis, p.estimate)} for p in points]

    return [
        {
            "variable": curve.variable,
            "outcome": curve.outcome,
            "at": cell_name(curve.at),
            "held": cell_name(curve.held),
            "reference": curve.reference.value,
            "knots": curve.knots,
            "overall": test_record(curve.overall),
            "nonlinearity": test_record(curve.nonlinearity),
            "table": records([point for point in curve.points if point.is_listed]),
            "curve": records(curve.points),
        }
        for curve in analysis.splines
    ]


SECTIONS = [
    Section(
        "splines",
        EFFECTS,
        _data,
        splines_listing,
        view="Splines",
        when=lambda analysis: analysis.splines,
        charts=report_charts,
    )
]
