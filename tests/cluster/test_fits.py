"""A fit on two workers equals the fit in memory."""

import numpy as np
import pytest

from logit_engine.analysis import Analysis, analyze_on_cluster
from logit_engine.distributed import division, job, summary
from logit_engine.spec.options import Spec
from logit_engine.support.progress import watching
from tests.cluster.tables import PREDICTORS, assert_same, both_ways, people, write_parts

GRADE = {"target": "grade", "test_size": 0}


@pytest.mark.parametrize(
    "options",
    [
        {"test_size": 0, "show": "calibration,diagnostics"},
        GRADE,
        {**GRADE, "family": "ordinal"},
        {"threshold": "youden", "scale": "standard", "interact": ["age:city"], "se": "robust"},
        {"missing": "impute", "spline": "income", "scale": "minmax", "link": "probit"},
        {"missing": "impute", "weights": "count", "categories": "label", "spline": "age"},
        {"penalty": "lasso", "strength": 0.01},
        {"penalty": "elastic", "mix": 0.3, "strength": 0.01},
    ],
    ids=["binomial", "multinomial", "ordinal", "split", "imputed", "weighted", "lasso", "elastic"],
)
def test_every_figure_is_that_of_the_fit_in_memory(address, survey_files, monkeypatch, options):
    monkeypatch.setattr(summary, "SAMPLE_ROWS", 600)
    assert_same(*both_ways(*survey_files, address, use=PREDICTORS, **options))


def test_selection_and_tests(address, survey_files):
    options = {"use": "age,city,noise", "select": "backward", "criterion": "bic", "tests": True}
    found, expected = both_ways(*survey_files, address, show="odds", **options)
    assert found["variables"] == ["age", "city"]
    assert_same(found, expected, 1e-6)


def test_risks_effects_and_contrasts(address, survey_files):
    options = {"use": "age,city,income", "interact": ["age:city"], "spline": "income"}
    found, expected = both_ways(*survey_files, address, show="risks,effects", **options)
    assert all(found[key] for key in ("risks", "effects", "within", "splines"))
    assert_same(found, expected, 1e-6)


def test_bins_and_their_scorecard(address, survey_files):
    options = {"bin": "all", "categories": "woe", "cuts": "age=33.3,50", "show": "scorecard"}
    found, expected = both_ways(*survey_files, address, use=PREDICTORS, **options)
    assert found["bins"]["income"]["cuts"] and found["scorecard"]["bands"]
    assert_same(found, expected)


def test_the_test_of_proportional_odds(address, survey_files):
    options = {**GRADE, "use": "age", "family": "ordinal", "tests": True}
    found, expected = both_ways(*survey_files, address, **options)
    assert_same(found["proportional_odds"], expected["proportional_odds"], 1e-6)


def test_aliasing_lost_rows_and_unseen_levels_are_told_as_in_memory(address, tmp_path):
    frame = people(900).drop(columns="grade")
    frame.insert(1, "months", frame.age * 12)
    frame.loc[:4, "bought"] = None
    frame.loc[Analysis(frame, Spec()).twin.rows.test.positions[-1], "city"] = "Jeju"
    found, expected = both_ways(write_parts(frame, tmp_path / "parts", 3), frame, address)
    assert_same(found, expected)
    assert found["notices"] == expected["notices"]
    assert found["rows"]["unscored"] == 1
    assert any("aliased: months" in notice for notice in found["notices"])


def test_a_level_that_separates_is_named(address, tmp_path):
    frame = people(900)[["age", "city", "bought"]]
    frame.loc[890:, ["city", "bought"]] = "Jeju", "Yes"
    parts = write_parts(frame, tmp_path / "parts", 2)
    found, expected = both_ways(parts, frame, address, test_size=0)
    assert found["method"] == "firth"
    assert found["notices"] == expected["notices"]
    assert_same(found, expected, 1e-6)


def test_a_number_that_separates_has_the_whole_tables_boundary(address, tmp_path, monkeypatch):
    monkeypatch.setattr(summary, "SAMPLE_ROWS", 100)
    frame = people(400)[["noise"]].assign(bought=lambda rows: rows.noise > 0.2)
    parts = write_parts(frame, tmp_path / "parts", 2)
    found, _ = both_ways(parts, frame, address, test_size=0, penalty="none")
    boundary = frame.noise[~frame.bought].max()
    assert any(f"noise is above {boundary:.12g}" in notice for notice in found["notices"])
    assert any(notice.startswith("In a sample of 100 rows") for notice in found["notices"])


def test_a_warm_start_from_a_sample_ends_at_the_same_fit(address, tmp_path):
    frame = people(60_000).drop(columns="grade")
    parts = write_parts(frame, tmp_path / "parts", 2)
    assert_same(*both_ways(parts, frame, address, test_size=0))


@pytest.mark.parametrize("options", [{"threshold": 0.4}, {"target": "grade"}])
def test_bins_move_only_the_curves(address, survey_files, monkeypatch, options):
    monkeypatch.setattr(division.SpreadDivision, "most_scores", 100)
    found, expected = both_ways(*survey_files, address, use=PREDICTORS, **options)
    for figure in ("confusion", "accuracy", "log_loss", "brier"):
        assert_same(found["evaluation"][figure], expected["evaluation"][figure])
    assert found["evaluation"]["auc"] == pytest.approx(expected["evaluation"]["auc"], abs=1e-4)
    assert any("binned" in notice for notice in found["notices"])


@pytest.mark.parametrize("stratify", [False, True])
def test_a_split_within_parts_is_seeded(address, survey_files, monkeypatch, stratify):
    monkeypatch.setattr(job, "MOST_ROWS_SHUFFLED", 100)

    def test_rows(seed):
        spec = Spec(use=("age",), stratify=stratify, seed=seed)
        with analyze_on_cluster(survey_files[0], spec, address) as analysis:
            assert any("within each part" in notice.text for notice in analysis.notices)
            assert analysis.row_counts.train + analysis.row_counts.test == 6000
            return analysis.scores.rows

    first = test_rows(1)
    assert abs(len(first) - 1800) <= 6
    assert np.array_equal(first, test_rows(1))
    assert not np.array_equal(first, test_rows(2))


def test_passes_are_reported_and_the_model_outlives_the_cluster(address, survey_files):
    parts, whole = survey_files
    spec, events = Spec(use=("age", "income", "city")), []
    with watching(events.append), analyze_on_cluster(parts, spec, address) as analysis:
        predictor = analysis.predictor
    assert ("Pass 3: training rows", 3, 3) in [(e.task, e.done, e.total) for e in events]
    expected = Analysis(whole, spec).predictor
    assert predictor.spans == expected.spans
    found, wanted = (each.predict(whole).probability for each in (predictor, expected))
    np.testing.assert_allclose(found, wanted, atol=1e-9)
