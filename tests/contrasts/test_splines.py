"""A spline's odds ratios and tests, against rms."""

import numpy as np
import pytest

from logit_engine.results import contents
from logit_engine.results.effects.spline_charts import spline_chart
from logit_engine.results.effects.splines import splines_listing
from logit_engine.results.parts import text_of
from logit_engine.support.rounding import ratio_ticks
from tests.contrasts.trial import TRIAL, R, is_as_in_r, trial
from tests.engine.tables import close, with_gaps

CHOSEN = {"against": "age=45", "at": "age=30,70"}


@pytest.mark.parametrize(
    ("name", "terms", "options", "place"),
    [
        ("plain", "ns(age, 4) + dose", {}, 0),
        ("plain", "ns(age, 4) + dose", {"scale": "standard"}, 0),
        ("crossed", "ns(age, 4) * arm + dose", {}, 1),
        ("crossed", "arm * ns(age, 4) + dose", {}, 1),
        ("ordinal", "ns(age, 4) + dose", {"outcome": "grade", "family": "ordinal"}, 0),
    ],
)
def test_as_rms_gives_them(name, terms, options, place):
    curve, expected = trial(terms, **CHOSEN, **options).splines[place], R["spline"][name]
    close(curve.knots, R["spline"]["knots"])
    estimates = [point.estimate for point in curve.points if point.value in (30, 70)]
    is_as_in_r(estimates, {key: expected[key] for key in ("value", "se")}, 1e-5)
    close([curve.overall.chi2, curve.overall.df], expected["overall"], 1e-5)
    close([curve.nonlinearity.chi2, curve.nonlinearity.df], expected["nonlinear"], 1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"group": "clinic", "strata": "stratum", "weights": "w"},
        {"group": "clinic"},
        {"missing": "multiple", "imputations": 5},
        {"outcome": "grade", "group": "clinic"},
    ],
)
def test_the_overall_test_is_the_designs_own(options):
    analysis = trial("ns(age, 3) + dose", with_gaps(TRIAL, "dose"), **options)
    curve, test = analysis.splines[0], analysis.tests["age"]
    close([curve.overall.chi2, curve.overall.p], [test.chi2, test.p])
    assert curve.nonlinearity.df == test.df * 2 // 3


def test_a_spline_of_one_term_is_a_line_with_nothing_to_test():
    (curve,), line = trial("ns(age, 1)").splines, trial("age").coefficient_rows[1]
    assert curve.nonlinearity is None
    close(
        [point.estimate.value for point in curve.points],
        [(point.value - TRIAL.age.median()) * line.estimate for point in curve.points],
    )


def test_another_reference_moves_the_curve_and_refits_nothing():
    analysis = trial("ns(age, 3) + dose")
    fit, moved = analysis.fit, analysis.revise(against="age=30")
    before, after = (
        {row["value"]: row["estimate"] for row in each.to_dict()["splines"][0]["table"]}
        for each in (analysis, moved)
    )
    close([after[30], after[70]], [0, before[70] - before[30]])
    assert moved.fit is fit


def test_the_chart_has_its_band_knots_and_reference():
    analysis = trial("ns(age, 3) + ns(dose, 2)", against="age=90")
    chart = spline_chart(analysis, 0)
    _, line, knots = chart.series
    assert (line.x[-1], line.y[-1], line.band[0][-1], chart.marks[0].x) == (90, 0, 0, 90)
    assert np.all(line.band[0][:-1] < line.y[:-1])
    assert set(knots.x) == set(analysis.splines[0].knots[1:])
    assert "beyond the data" in chart.note
    titles = [chart.title for _, chart in contents.charts(analysis)]
    assert {"The curve of age", "The curve of dose"} <= set(titles)


def test_a_penalised_curve_has_no_band_and_no_test():
    analysis = trial("ns(age, 3)", penalty="ridge", strength=0.01)
    assert spline_chart(analysis, 0).series[1].band is None
    assert analysis.splines[0].nonlinearity is None


def test_a_curve_takes_in_what_follows_from_its_number():
    analysis = trial("ns(age, 2) + I(age^3)", **CHOSEN)
    (curve,), rows = analysis.splines, TRIAL[:2].assign(age=[45, 70])
    chances = analysis.predictor.predict(rows).probability
    (found,) = (point.estimate.value for point in curve.points if point.value == 70)
    close(found, np.diff(np.log(chances / (1 - chances)))[0])
    assert curve.nonlinearity is None
    assert [each.variable for each in trial("age + ns(log(age), 2)").splines] == ["log(age)"]


def test_dates_are_typed_and_shown_as_dates():
    days = np.datetime64("2020-01-01") + (10 * TRIAL.age).astype("timedelta64[D]")
    options = {"numeric": "day", "against": "day=2021-03-01"}
    listing = splines_listing(trial("ns(day, 3)", TRIAL.assign(day=days), **options))
    assert ["2021-03-01", "reference"] in [list(map(text_of, row[:2])) for row in listing.rows]


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [(0.9, 1.25, "0.9 1 1.1 1.2"), (0.4, 6, "0.5 1 2 5"), (1e-3, 200, "0.001 0.01 0.1 1 10 100")],
)
def test_a_ratios_axis_has_round_ticks(low, high, labels):
    assert " ".join(label for _, label in ratio_ticks(*np.log10([low, high]), 5)) == labels
