"""Points, scores, reasons and bands."""

import json

import numpy as np
import pandas as pd
import pytest

from logit_engine import Refusal, analyze, load_model
from logit_tui.cli.main import main
from logit_tui.samples import sample_path

FILE = sample_path("credit")
LOANS = pd.read_csv(FILE)
LATE = LOANS.month >= "2025-10-01"
CARD = analyze(FILE, bin="all", categories="woe", test_where='month >= "2025-10-01"')


def points_of_rows(analysis):
    """Looked up in the printed card, as a clerk would."""
    data = analysis.revise(show="scorecard").to_dict()
    table = pd.DataFrame(data["scorecard"]["points"])
    found = {}
    for name, own in table.groupby("variable", sort=False):
        bins, points = data["bins"][name], dict(zip(own.bin, own.points, strict=True))
        names = [each["bin"] for each in bins["bins"]]
        if bins["cuts"] is None:
            labels = LOANS[name].map({s: b["bin"] for b in bins["bins"] for s in b["levels"]})
        else:
            places = np.searchsorted(bins["cuts"], LOANS[name], side="right")
            labels = pd.Series(np.array(names)[places]).mask(LOANS[name].isna(), "(missing)")
        found[name] = labels.map(points)
    return data["scorecard"]["base"], pd.DataFrame(found)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"categories": "dummy", "points": "500:2:100"},
        {"categories": "label", "scale": "standard", "show": "scorecard"},
        {"scale": "minmax", "penalty": "lasso", "strength": 0.02},
    ],
)
def test_a_score_is_the_sum_of_its_points_and_follows_the_odds(options):
    analysis = CARD.revise(**options)
    scored, (base, points) = analysis.predictor.predict(FILE), points_of_rows(analysis)
    assert list(scored.score) == list(base + points.sum(axis=1))
    at, odds, doubling = analysis.spec.points or (600, 50, 20)
    exact = at + doubling * np.log2((1 - scored.probability) / scored.probability / odds)
    assert np.abs(scored.score - exact).max() <= (points.shape[1] + 1) / 2


def test_reasons_are_the_largest_shortfalls():
    scored, points = CARD.predictor.predict(FILE), points_of_rows(CARD)[1]
    lacking = points.max() - points
    for row in range(0, len(LOANS), 7):
        worst = lacking.iloc[row].sort_values(ascending=False, kind="stable")
        named = scored.filter(like="reason").iloc[row].dropna()
        assert [text.split(":")[0] for text in named] == list(worst[worst > 0].index[:3])


def test_bands_count_the_test_rows_by_their_scores():
    scores, bands = CARD.predictor.predict(FILE).score[LATE], CARD.bands
    assert bands.rows.sum() == LATE.sum()
    for band in bands.itertuples():
        own = LOANS.default[LATE][scores.between(band.low, band.high)]
        assert (band.rows, band.events) == (len(own), own.sum())
        assert band.rate_above == pytest.approx(LOANS.default[LATE][scores >= band.low].mean())
    bad, good = (scores[LOANS.default[LATE] == y].to_numpy(int) for y in (1, 0))
    ks = max(abs((bad <= s).mean() - (good <= s).mean()) for s in set(scores))
    assert CARD.score_counts.roc.ks == pytest.approx(ks)
    assert CARD.score_counts.roc.gini == pytest.approx(np.sign(good[:, None] - bad).mean())


def test_a_twin_is_banded_by_its_own_points():
    analysis = CARD.revise(test_where=None)
    assert analysis.bands.equals(analysis.revise(test_size=0.3).bands)
    assert analysis.scorecard != analysis.twin.scorecard


def test_the_saved_model_keeps_its_points_and_refuses_edited_ones(tmp_path, capfd):
    CARD.predictor.save(path := tmp_path / "card.json")
    pd.testing.assert_frame_equal(load_model(path).predict(FILE), CARD.predictor.predict(FILE))
    main(["predict", str(path), str(FILE), "--points", "500:20:40", "-o", str(tmp_path / "o.csv")])
    expected = CARD.revise(points="500:20:40").predictor.predict(FILE)
    assert list(pd.read_csv(tmp_path / "o.csv").score) == list(expected.score)
    saved = path.read_text()
    for spoil in (
        lambda m: m["scorecard"]["points"]["age"].append(3),
        lambda m: m["scorecard"].update(base=0),
        lambda m: m["recipe"]["variables"]["age"]["cuts"].reverse(),
        lambda m: m["recipe"]["variables"]["age"]["evidence"].pop(),
        lambda m: m["recipe"]["variables"]["age"].update(missing_level=-1),
    ):
        spoil(model := json.loads(saved))
        path.write_text(json.dumps(model))
        with pytest.raises(Refusal, match="damaged"):
            load_model(path)


def test_a_row_that_is_not_scored_has_no_points_and_other_models_have_no_columns():
    analysis = analyze(FILE, use="housing,purpose", show="scorecard")
    scored = analysis.predictor.predict(
        pd.DataFrame({"housing": ["rent", "tent"], "purpose": "car"})
    )
    assert scored.filter(regex="score|reason_1").isna().to_numpy().tolist() == [[0, 0], [1, 1]]
    assert list(analysis.revise(show=None).predictor.predict(FILE)) == [
        "probability",
        "prediction",
        "note",
    ]
    with pytest.raises(Refusal, match="no bins for age"):
        analyze(FILE, use="age").predictor.with_points("600:50:20")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "no bins for age"),
        ({"spline": "age", "link": "probit", "interact": "housing:channel"}, "probit link"),
        ({"bin": "all", "extract": "pca", "offset": "late_payments"}, "an offset and is of comp"),
    ],
)
def test_the_fix_of_a_refusal_makes_a_scorecard(options, words):
    analysis = analyze(FILE, show="scorecard", **options)
    with pytest.raises(Refusal, match=words) as refused:
        analysis.check()
    assert analysis.revise(analysis.spec.mended(refused.value.fixes[0].edit)).to_dict()["scorecard"]


@pytest.mark.parametrize("points", ["600", "600:0:20", "600:50:-1", "a:b:c", 5])
def test_a_scale_that_is_none_is_refused(points):
    with pytest.raises(Refusal, match="such as 600:50:20"):
        analyze(FILE, points=points)
