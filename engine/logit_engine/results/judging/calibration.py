"""The calibration curve, over the spread of the risks."""

from dataclasses import replace

import numpy as np

from logit_engine.evaluate.calibration import Calibration, Interval
from logit_engine.evaluate.evaluated import Evaluated
from logit_engine.evaluate.scores import Scores
from logit_engine.evaluate.smooth import Histogram
from logit_engine.results.judging.curves import by_class, of_rows
from logit_engine.results.judging.evaluation import judged_rows
from logit_engine.results.numbers import fixed, p_value
from logit_engine.results.parts import Cell, Chart, Col, Columns, Listing, Series, tabulated
from logit_engine.results.section import EVALUATION, Section
from logit_engine.support.rounding import round_step

_TALLEST_SPIKE = 0.14  # of the chart's height


def calibration_chart(judged: Evaluated) -> Chart:
    scores, found = judged.curve_scores, by_class(judged.class_titles, judged.calibrations)
    limits = 0.0, max(map(_reach, found.values()))
    series = [Series(limits, limits, kind="guide", tone="faint")]
    note = "True risks lie on the diagonal."
    if len(found) > 1:
        series += [replace(_curve(each), label=name, band=None) for name, each in found.items()]
        note += " Each class is set against the rest."
    else:
        (own,) = found.values()
        series += [_spikes(own.spread, limits[1]), replace(_curve(own), tone="accent")]
        if len(scores.roc.scores) <= len(own.groups.sizes):  # the model gives only these few risks
            series += [Series(own.groups.predicted, own.groups.observed, "", "points", "accent")]
        note += " The band is 95%, and spikes show where the rows are."
    axes = "predicted probability", "observed"
    return Chart("Calibration", *axes, series, limits, limits, note=note + of_rows(scores))


def _reach(found: Calibration) -> float:
    """A rare event's curve would lie in one corner of the unit square."""
    top = max(found.spread.edges[-1], found.curve.observed.max() if found.curve else 0, 1e-4)
    return min(round_step(float(top), 1), 1.0)


def _curve(found: Calibration) -> Series:
    if curve := found.curve:
        return Series(curve.predicted, curve.observed, band=(curve.low, curve.high))
    return Series(found.groups.predicted, found.groups.observed, kind="points")


def _spikes(spread: Histogram, reach: float) -> Series:
    """One line, that runs along the axis and up and down each spike."""
    middles = (spread.edges[1:] + spread.edges[:-1]) / 2
    heights = spread.sizes / spread.sizes.max() * _TALLEST_SPIKE * reach
    return Series(np.repeat(middles, 3), np.outer(heights, (0, 1, 0)).ravel(), tone="muted")


def calibration_listing(judged: Evaluated) -> Listing:
    scores, found = judged.curve_scores, by_class(judged.class_titles, judged.calibrations)
    ranges = " The ranges are 95% intervals." * (len(found) == 1)
    notes = [f"The ideal slope is 1, and the ideal intercept 0.{ranges}"]
    if scores.part == "train":
        notes = ["A model's own rows cannot tell its calibration slope."]
    notes += ["The mean error is the rows' distance from the diagonal."]
    if scores.has_units:
        notes += ["The Hosmer–Lemeshow test is left out, since it needs independent rows."]
    elif len(found) > 1:
        notes += ["The p is Hosmer–Lemeshow's."]
    title, note = f"Calibration · {judged_rows(scores)}", " ".join(notes)
    if len(found) == 1:
        columns = [Col("", "label"), Col(""), Col("")]
        return Listing(title, columns, _figures(judged.calibrations[0], scores), note, tight=True)
    by_figure: Columns[str] = [
        (Col("class", "text"), str),
        (Col("slope"), lambda name: fixed(found[name].slope, 2)),
        (Col("intercept", spare=1), lambda name: fixed(found[name].intercept, 2)),
        (Col("error", whole="mean error"), lambda name: _mean_error(found[name])),
        (Col("p"), lambda name: p_value(found[name].p)),
    ]
    return replace(tabulated(title, by_figure, list(found), note), tight=True)


def _mean_error(found: Calibration) -> str:
    return fixed(found.curve.mean_error if found.curve else None)


def _figures(found: Calibration, scores: Scores) -> list[list[Cell]]:
    def within(interval: Interval | None) -> str:
        return " to ".join(fixed(end, 2) for end in interval or ())

    rows = [
        ("Slope", fixed(found.slope), within(found.slope_ci)),
        ("Intercept", fixed(found.intercept), within(found.intercept_ci)),
        ("Observed/expected", fixed(found.observed_to_expected), ""),
        ("Mean error (ICI)", _mean_error(found), ""),
        ("Brier score", fixed(scores.brier), ""),
        ("Log loss", fixed(scores.log_loss), ""),
    ]
    if not scores.has_units:
        rows += [("Hosmer–Lemeshow p", p_value(found.p), f"χ²({found.df}) {fixed(found.chi2, 1)}")]
    return [[(label, "muted"), value, (more, "muted")] for label, value, more in rows]


SECTIONS = [
    Section(
        "calibration",
        EVALUATION,
        lambda judged: by_class(judged.outcome.classes, judged.calibrations),
        calibration_listing,
        calibration_chart,
        view="Calibration",
        reported="always",
    )
]
