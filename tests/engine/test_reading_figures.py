"""Rates with their intervals, a threshold that catches nothing, and yes-or-no columns."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from logit_engine import analyze
from logit_engine.explain.odds import Effect
from logit_engine.results.effects.across import curve_chart
from logit_engine.results.effects.odds import odds_listing
from logit_engine.results.model.ratios import ratio_text
from logit_engine.results.model.sentences import read_odds
from logit_engine.results.parts import text_of


@pytest.fixture(scope="module")
def frame():
    chance, rows = np.random.default_rng(1), 3000
    x, smoke = chance.normal(size=rows), (chance.random(rows) < 0.3).astype(int)
    y = (chance.logistic(size=rows) < x + smoke - 4).astype(int)
    return pd.DataFrame({"x": x, "smoke": smoke, "dose": chance.integers(0, 3, rows) / 2, "y": y})


@pytest.mark.parametrize("threshold", [0.05, 0.5])
def test_rates_have_wilsons_intervals(frame, threshold):
    found = analyze(frame, target="y", threshold=threshold).to_dict()["evaluation"]
    (tn, fp), (fn, tp) = found["confusion"]
    for name, (part, rest) in {
        "sensitivity": (tp, fn),
        "specificity": (tn, fp),
        "npv": (tn, fn),
    }.items():
        assert found[name] == pytest.approx(part / (part + rest))
        wilson = binomtest(part, part + rest).proportion_ci(method="wilson")
        assert found[f"{name}_ci"] == pytest.approx(list(wilson), abs=1e-12)
    assert found["ppv"] == found["precision"]


def test_rows_that_belong_together_give_no_intervals(frame):
    grouped = analyze(frame.assign(home=frame.index // 3), target="y", group="home")
    assert grouped.to_dict()["evaluation"]["specificity_ci"] is None


def test_a_threshold_that_catches_nothing_has_a_fix_and_spares_the_other_notices(frame):
    analysis = analyze(frame, target="y")
    (notice,) = (each for each in analysis.notices if each not in analysis.findings)
    assert notice.text.startswith("The threshold of 0.5 catches 0 of")
    mended = analysis.revise(analysis.spec.mended(notice.fixes[0].edit))
    assert mended.findings is analysis.findings
    assert mended.notices == analysis.findings
    assert mended.to_dict()["evaluation"]["sensitivity"] > 0.5


@pytest.mark.parametrize("missing", ["drop", "impute", "multiple"])
def test_a_zero_or_one_column_is_an_exposure(frame, missing):
    gappy = frame.assign(smoke=frame.smoke.where(frame.index % 50 > 0))
    analysis = analyze(gappy, target="y", missing=missing)
    assert list(analysis.exposures) == ["smoke"]
    row = next(row for row in analysis.odds if row.term == "smoke")
    assert read_odds(analysis, row).startswith("smoke being 1 and not 0 multiplies")
    assert list(curve_chart(analysis, "smoke").series[-1].x) == [0, 1]
    assert row.rows + row.unexposed[0] == pytest.approx(analysis.row_counts.fitted)
    if missing != "multiple":
        by_smoke = gappy.y.groupby(gappy.smoke.fillna(0) if missing == "impute" else gappy.smoke)
        cells = {text_of(r[0]): text_of(r[1]) for r in odds_listing(analysis).rows}
        wanted = [f"{by_smoke.sum()[k]}/{by_smoke.size()[k]:,}" for k in (0, 1)]
        assert [cells["smoke: 0"], cells["smoke: 1"]] == wanted


def test_an_interval_is_never_rounded_onto_one():
    effect = Effect(*np.log([0.9847, 0.9714, 0.9981]), 0.03)
    assert ratio_text(effect, True) == "0.985 (0.971 to 0.998)"
