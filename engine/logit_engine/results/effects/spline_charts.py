"""A spline's curve of odds ratios, with its band and its knots."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from logit_engine.explain.splines import Point, SplineCurve
from logit_engine.inference import Inference
from logit_engine.results.model.comparisons import (
    cell_text,
    number_text,
    value_text,
)
from logit_engine.results.model.overview import has_odds
from logit_engine.results.model.ratios import qualified
from logit_engine.results.numbers import p_clause
from logit_engine.results.parts import (
    Chart,
    Mark,
    Series,
)
from logit_engine.support.arrays import Floats
from logit_engine.support.wording import listed

_TOGETHER = 4  # curves on one chart of a report
_MOST_CHARTS = 24
_FARTHEST = 12  # powers of ten


def curve_name(analysis: Inference, curve: SplineCurve) -> str:
    at = f" at {cell_text(analysis, curve.at)}" * bool(curve.at)
    return qualified(analysis, analysis.titles.variable(curve.variable) + at, curve.outcome)


def about_curve(analysis: Inference, curve: SplineCurve) -> str:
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


def _heights(analysis: Inference, points: Sequence[Point]) -> Floats:
    """(estimate, low and high; points). Odds ratios are powers of ten. NaN where there is none."""
    ends = np.full((3, len(points)), np.nan)
    for at, point in enumerate(points):
        if own := point.estimate:
            # At the reference there is neither an effect nor any doubt.
            ends[:, at] = np.array([own.value, own.low, own.high], float) if own.value else 0
    return np.asarray(ends / (math.log(10) if has_odds(analysis) else 1))


def mark_at(analysis: Inference, point: Point) -> Mark:
    return Mark(point.value, float(_heights(analysis, [point])[0, 0]))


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
        note=about_curve(analysis, first) + " The band is a 95% interval." * bool(series[1].band),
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
    return _chart(analysis, [curve], curve_name(analysis, curve) + test)


def report_charts(analysis: Inference) -> list[Chart]:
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
            title = f"The curve of {name if others else curve_name(analysis, first)}"
            charts.append(_chart(analysis, [first, *others], title))
    return charts[:_MOST_CHARTS]
