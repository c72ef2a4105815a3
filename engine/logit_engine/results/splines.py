"""Each spline as a curve of odds ratios, and as a table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from logit_engine.explain.settings import Comparison, Setting
from logit_engine.explain.splines import Point, SplineCurve
from logit_engine.inference import Inference
from logit_engine.results.coefficients import forest, p_cell, qualified
from logit_engine.results.comparisons import (
    cell_name,
    cell_text,
    estimate_record,
    number_text,
    ratio_cell,
    ratio_heading,
    read_ratio,
    test_record,
    value_text,
)
from logit_engine.results.numbers import p_clause
from logit_engine.results.overview import fitted_rows, has_odds, inference_note
from logit_engine.results.parts import (
    Cell,
    Chart,
    Col,
    Columns,
    Listing,
    Mark,
    Series,
    heading,
    level,
    tabulated,
)
from logit_engine.results.section import EFFECTS, Json, Section
from logit_engine.support.arrays import Floats
from logit_engine.support.wording import listed

_TOGETHER = 4  # curves on one chart of a report
_MOST_CHARTS = 24
_FARTHEST = 12  # powers of ten


@dataclass(frozen=True)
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


def _name(analysis: Inference, curve: SplineCurve) -> str:
    at = f" at {cell_text(analysis, curve.at)}" * bool(curve.at)
    return qualified(analysis, analysis.titles.variable(curve.variable) + at, curve.outcome)


def _about(analysis: Inference, curve: SplineCurve) -> str:
    """Its reference, knots and tests."""
    shown, note = partial(number_text, analysis, curve.variable), curve.reference.note
    reference = shown(curve.reference.value) + f" ({note})" * bool(note)
    text = f"{analysis.titles.variable(curve.variable)} is set against {reference}"
    if not curve.knots[0] <= curve.reference.value <= curve.knots[-1]:
        text += ", which is beyond the data"
    text += f", with {cell_text(analysis, curve.held)}" * bool(curve.held)
    text += f". Its knots are at {listed(map(shown, curve.knots), 8)}."
    tests = [
        f"{name} {p_clause(test.p)}"
        for name, test in (("any effect", curve.overall), ("non-linearity", curve.nonlinearity))
        if test
    ]
    scope = " of all its curves" * bool(curve.at or curve.outcome)
    return text + f" Wald tests{scope}: {', '.join(tests)}." * bool(tests)


def splines_listing(analysis: Inference) -> Listing:
    curves, title = analysis.splines, "Odds ratios" if has_odds(analysis) else "Probit effects"
    title += " along the splines"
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
            return heading(_name(analysis, row.curve))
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
    notes = [*dict.fromkeys(_about(analysis, curve) for curve in curves), inference_note(analysis)]
    return tabulated(f"{title} · {fitted_rows(analysis)}", columns, rows, " ".join(notes))


def read_spline(analysis: Inference, row: SplineRow) -> str:
    curve = row.curve
    if row.point is None or row.is_reference:
        return _about(analysis, curve)
    setting = Setting(curve.variable, row.point.value)
    comparison = Comparison(setting.name, curve.reference, setting)
    return read_ratio(
        analysis, comparison, curve.outcome, curve.at + curve.held, row.point.estimate
    )


def _heights(analysis: Inference, points: Sequence[Point]) -> Floats:
    """(estimate, low and high; points). Odds ratios are powers of ten. NaN where there is none."""
    ends = np.full((3, len(points)), np.nan)
    for at, point in enumerate(points):
        if own := point.estimate:
            # At the reference there is neither an effect nor any doubt.
            ends[:, at] = np.array([own.value, own.low, own.high], float) if own.value else 0
    return np.asarray(ends / (math.log(10) if has_odds(analysis) else 1))


def mark_of(analysis: Inference, row: SplineRow) -> list[Mark]:
    """Where a row of the table is on its curve."""
    return (
        [Mark(row.point.value, float(_heights(analysis, [row.point])[0, 0]))] if row.point else []
    )


def _chart(analysis: Inference, curves: Sequence[SplineCurve], title: str) -> Chart:
    """Of one variable's curves."""
    first, odds = curves[0], has_odds(analysis)
    x = np.array([point.value for point in first.points])
    heights = np.array([_heights(analysis, curve.points) for curve in curves])
    series = [Series((x[0], x[-1]), (0, 0), kind="guide")]
    for curve, (middle, low, high) in zip(curves, heights, strict=True):
        band = (low, high) if np.isfinite([low, high]).all() and low.any() else None
        label = cell_text(analysis, curve.at) * (len(curves) > 1)
        series.append(Series(x, middle, label, tone="" if label else "accent", band=band))
    at_knots = np.isin(x, first.knots)
    knots = np.tile(x[at_knots], len(curves)), heights[:, 0, at_knots].ravel()
    if len(knots[0]):
        series.append(Series(*knots, "knots", "points", "muted", sign="+"))
    name, reference = analysis.titles.variable(first.variable), first.reference.value
    return Chart(
        title,
        name,
        f"{'odds ratio' if odds else 'probit'} against {value_text(analysis, first.reference)}",
        series,
        (x[0], x[-1]),
        _limits(heights),
        y_powers=odds,
        note=_about(analysis, first) + " The band is a 95% interval." * bool(series[1].band),
        marks=[Mark(reference, tone="faint")],
    )


def _limits(heights: Floats) -> tuple[float, float]:
    """All of the curves and most of their bands, which flare where rows are few."""
    known = np.nan_to_num(heights).clip(-_FARTHEST, _FARTHEST)
    low, high = min(known[:, 0].min(), 0), max(known[:, 0].max(), 0)
    room = max((high - low) / 3, float(np.median(known[:, 2] - known[:, 1])) / 1.5) or 0.1
    below, above = max(known.min(), low - room), min(known.max(), high + room)
    return float(min(below, low - room / 20)), float(max(above, high + room / 20))


def spline_chart(analysis: Inference, place: int) -> Chart:
    curve = analysis.splines[place]
    test = f" · non-linear {p_clause(curve.nonlinearity.p)}" if curve.nonlinearity else ""
    return _chart(analysis, [curve], _name(analysis, curve) + test)


def _charts(analysis: Inference) -> list[Chart]:
    """The curves of one interaction share a chart, a few at a time."""
    groups: dict[object, list[SplineCurve]] = {}
    for curve in analysis.splines:
        key = curve.variable, curve.outcome, tuple(each.variable for each in curve.at)
        groups.setdefault(key, []).append(curve)
    charts = []
    for curves in groups.values():
        for start in range(0, len(curves), _TOGETHER):
            first, *others = curves[start : start + _TOGETHER]
            name = qualified(analysis, analysis.titles.variable(first.variable), first.outcome)
            title = f"The curve of {name if others else _name(analysis, first)}"
            charts.append(_chart(analysis, [first, *others], title))
    return charts[:_MOST_CHARTS]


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
        charts=_charts,
    )
]
