import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine import Refusal, analyze
from logit_engine.evaluate import smooth
from logit_engine.evaluate.roc import Roc
from logit_engine.results import contents
from logit_engine.rows.split import folds
from logit_engine.stages import resampler
from tests.designs.studies import poll, trays, visits
from tests.engine.tables import close, made_up
from tests.validation.patients import PATIENTS, R, patients

LATE = R["late"]


def test_the_curves_of_test_rows_are_rs():
    found = patients(test_where="late == 1", show="calibration,decision").to_dict()
    own = found["calibration"]["1"]
    for name in ("predicted", "observed", "high"):
        close(own["curve"][name][::25], LATE[name])
    close([own["curve"]["mean_error"], own["slope"]], [LATE["mean_error"], LATE["slope"]], 1e-5)
    for name in ("slope_ci", "intercept_ci", "observed_to_expected"):
        close(own[name], LATE[name])
    assert sum(own["spread"]["sizes"]) == 180
    assert {"groups", "intercept", "chi2", "df", "p"} <= own.keys()
    for name in ("ks", "gini", "brier", "auc_ci"):
        close(found["evaluation"][name], LATE[name], 1e-5)
    decision = [found["decision"][at] for at in (9, 34, 69)]
    close([each["net_benefit"] for each in decision], LATE["net_benefit"])
    share = PATIENTS.y[180:].mean()
    close(decision[0]["treat_all"], share - (1 - share) / 9)


def test_the_band_allows_for_groups():
    (found,) = patients(test_where="late == 1", group="ward").calibrations
    close(found.curve.high[::25], LATE["high_by_ward"])
    close([found.intercept_ci[1], found.slope_ci[1]], LATE["highs_by_ward"])


def test_pooling_many_scores_leaves_the_curve(monkeypatch):
    roc = analyze(made_up(rows=20_000), test_size=0).scores.roc
    pooled = smooth.smooth(roc)
    monkeypatch.setattr(smooth, "_MOST_SCORES", np.inf)
    close(pooled.high, smooth.smooth(roc).high, 1e-3)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1e-20, 0.3, 0.3 + 1e-15, 1]) | st.floats(0, 1),
            st.booleans(),
            st.sampled_from([0.1, 1, 200]),
        ),
        min_size=1,
        max_size=40,
    )
)
def test_any_scores_are_ranked_exactly_and_give_a_sound_curve_or_none(rows):
    risks, y, weights = (np.array(each, float) for each in zip(*rows, strict=True))
    roc = Roc.of(risks, y == 1, weights)
    assert roc.scores.tolist() == sorted(set(risks))
    close(roc.events, [weights[(risks == risk) & (y == 1)].sum() for risk in roc.scores])
    close(smooth.histogram(roc).sizes.sum(), weights.sum())
    if curve := smooth.smooth(roc):
        assert ((curve.low <= curve.observed) & (curve.observed <= curve.high)).all()


def test_with_folds_the_curves_are_of_the_held_out_predictions():
    analysis = patients(cv=3, show="calibration")
    fold_of, expected = folds(analysis.table.columns["y"].levels, 3, 42), np.empty(len(PATIENTS))
    for fold in range(3):
        model = patients(PATIENTS[fold_of != fold]).predictor
        expected[fold_of == fold] = model.predict(PATIENTS[fold_of == fold]).probability
    scores = analysis.curve_scores
    close(scores.probabilities[1], expected[scores.rows])
    assert sorted(scores.rows) == list(range(len(PATIENTS)))
    assert analysis.to_dict()["calibration"]["1"]["rows"] == "held out"
    assert analysis.to_dict()["evaluation"] == patients().to_dict()["evaluation"]
    told = [c.title.split()[0] for _, c in contents.charts(analysis) if "held-out" in c.note]
    assert told == ["ROC", "Calibration", "Decision"]
    assert analysis.revise(threshold="youden").curve_scores is scores


@pytest.mark.parametrize("make", [patients, visits, poll, lambda: visits(weights="times")])
def test_folds_of_many_rows_are_refitted_to_the_same_predictions(make, monkeypatch):
    expected = make().revise(cv=3, threshold="youden")
    figures = [list(fold.figures.values()) for fold in expected.cross_validation.folds]
    monkeypatch.setattr(resampler, "_MANY_ROWS", 0)
    found = make().revise(cv=3, threshold="youden")
    assert all(fold.model.covariance is None for fold in found._folds)
    close([list(fold.figures.values()) for fold in found.cross_validation.folds], figures)
    close(found.curve_scores.probabilities, expected.curve_scores.probabilities)


def test_chosen_test_rows_keep_their_curves():
    assert len(patients(cv=3, test_where="late == 1").curve_scores.y) == 180


@pytest.mark.parametrize(
    "make", [visits, poll, trays, lambda: trays(se="robust"), lambda: visits(target="grade")]
)
def test_held_out_curves_keep_the_design(make):
    analysis = make().revise(cv=3)
    scores = analysis.curve_scores
    close(scores.row_weights.sum(), analysis.design.total_weight)
    assert scores.has_units == analysis.scores.has_units and scores.noun == analysis.scores.noun
    assert all(np.isfinite(each.curve.low).all() for each in analysis.calibrations)


def test_a_class_that_a_fold_never_met_has_no_chance():
    frame = PATIENTS.assign(grade=PATIENTS.grade.mask(PATIENTS.index == 0, -1))
    scores = patients(frame, target="grade", family="multinomial", cv=3).curve_scores
    assert (scores.y == frame.grade[scores.rows] + 1).all() and scores.probabilities[0].min() == 0


def test_a_decision_curve_needs_two_classes():
    with pytest.raises(Refusal, match="--show decision"):
        patients(target="grade", show="decision").to_dict()
