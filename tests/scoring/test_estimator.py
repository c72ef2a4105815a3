import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from logit_engine import LogitClassifier, load_model
from tests.scoring.models import fitted, patients

ROWS = patients().dropna()
X, NUMBERS = ROWS[["age", "dose", "town", "smoker"]], ROWS[["age", "dose"]].to_numpy()


@parametrize_with_checks([LogitClassifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("target", ["sick", "grade"])
def test_arrays_give_scikit_learns_unpenalised_fit(target):
    reference = LogisticRegression(C=np.inf, solver="newton-cg", tol=1e-10)
    ours, theirs = (
        estimator.fit(NUMBERS, ROWS[target], sample_weight=ROWS["count"])
        for estimator in (LogitClassifier(), reference)
    )
    assert ours.predict_proba(NUMBERS) == pytest.approx(theirs.predict_proba(NUMBERS), abs=1e-6)
    for name in ("coef_", "intercept_"):
        expected = getattr(theirs, name)
        base = expected[0] if target == "grade" else 0
        assert getattr(ours, name) == pytest.approx(expected - base, abs=1e-5)


def test_a_frame_gives_the_fit_of_analyze():
    model = LogitClassifier().fit(X.astype({"town": "category"}), ROWS.sick)
    expected = fitted().coefficients
    assert list(model.feature_names_in_) == list(X)
    assert list(model.terms_) == list(expected.term[1:])
    assert [*model.intercept_, *model.coef_[0]] == pytest.approx(list(expected.estimate))
    pd.testing.assert_frame_equal(model.analysis_.coefficients, expected)


def test_an_ordered_target_gives_its_order_and_columns_follow_classes():
    y = ROWS.grade.astype(pd.CategoricalDtype(["low", "mid", "high"], ordered=True))
    model = LogitClassifier(family="ordinal").fit(X, y)
    expected = fitted("ordinal").predictor.predict(X)
    columns = [f"probability[{name}]" for name in model.classes_]
    assert model.predict_proba(X) == pytest.approx(expected[columns].to_numpy())
    assert list(model.predict(X)) == list(expected.prediction)


def test_no_array_column_is_taken_for_an_identifier_or_a_date():
    count = np.arange(len(ROWS))
    columns = np.column_stack([count, np.ones(len(ROWS)), 20200101 + count % 28, ROWS.age])
    model = LogitClassifier().fit(columns, ROWS.sick)
    assert list(model.coef_[0] != 0) == [True, False, True, True]
    odds = np.exp(columns @ model.coef_[0] + model.intercept_)
    assert model.predict_proba(columns)[:, 1] == pytest.approx(odds / (1 + odds), abs=1e-6)


@pytest.mark.parametrize(
    "labels", [("NA", "EU"), ("a", "A"), ("yes", "Yes "), ("", "x"), (1.0, 2.0), (True, False)]
)
def test_labels_are_kept_as_given(labels):
    y = np.where(ROWS.sick == "yes", *labels)
    guesses = LogitClassifier().fit(X, y).predict(X)
    assert guesses.dtype == y.dtype
    assert list(guesses == labels[0]) == list(fitted().predictor.predict(X).prediction == "yes")


def test_columns_may_have_the_names_of_the_target_and_the_weights():
    rows = pd.DataFrame(NUMBERS, columns=["y", "sample_weight"])
    model = LogitClassifier().fit(rows, list(ROWS.sick), sample_weight=ROWS["count"])
    assert list(model.terms_) == ["y", "sample_weight"] and model.coef_.all()


def test_in_a_pipeline_under_cross_validation():
    rows = patients()
    model = LogitClassifier(missing="impute", spline="age")
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame[list(X)]), model)
    assert cross_val_score(pipeline, rows, rows.sick, cv=3, scoring="roc_auc").min() > 0.65


def test_missing_values_and_unseen_levels_are_refused_by_name():
    with pytest.raises(ValueError, match=r"missing values.* in dose"):
        LogitClassifier().fit(patients()[list(X)], patients().sick)
    with pytest.raises(ValueError, match="town = 'Rome'"):
        LogitClassifier().fit(X, ROWS.sick).predict(X.assign(town="Rome"))


def test_an_unseen_level_can_be_scored_as_the_commonest():
    model = LogitClassifier(unseen="commonest").fit(X, ROWS.sick)
    unseen, commonest = (X.assign(town=town) for town in ("Rome", X.town.mode()[0]))
    assert np.array_equal(model.predict_proba(unseen), model.predict_proba(commonest))


def test_a_pickle_and_a_saved_model_predict_without_the_rows(tmp_path):
    model = LogitClassifier().fit(X, ROWS.sick)
    copy = pickle.loads(pickle.dumps(model))
    assert not hasattr(copy, "analysis_") and hasattr(model, "analysis_")
    copy.predictor_.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json").predict(X).probability
    assert list(loaded) == list(copy.predict_proba(X)[:, 1]) == list(model.predict_proba(X)[:, 1])


@parametrize_with_checks([LogitClassifier(bin="all", categories="woe")])
def test_scikit_learns_checks_of_two_classes_pass_with_bins(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("target", "options"),
    [("sick", {}), ("sick", {"link": "probit"}), ("grade", {}), ("grade", {"family": "ordinal"})],
)
def test_logs_and_decisions_agree_with_probabilities(target, options):
    order = {"order": "low,mid,high"} if "family" in options else {}
    model = LogitClassifier(**options, **order).fit(NUMBERS, ROWS[target])
    logs, decisions = model.predict_log_proba(NUMBERS), model.decision_function(NUMBERS)
    assert np.exp(logs) == pytest.approx(model.predict_proba(NUMBERS), abs=1e-10)
    guesses = decisions.argmax(axis=1) if target == "grade" else (decisions > 0).astype(int)
    assert list(model.classes_[guesses]) == list(model.predict(NUMBERS))
    if not order:
        linear = NUMBERS @ model.coef_.T + model.intercept_
        assert decisions == pytest.approx(linear.squeeze())
    assert np.isfinite(model.predict_log_proba(NUMBERS * 1e4)).all()


def test_log_probabilities_keep_their_digits_in_both_tails():
    model = LogitClassifier().fit(NUMBERS, ROWS.sick)
    far = np.outer([-1e5, -1e3, 1e3, 1e5], [1, 0])
    z = model.decision_function(far)
    assert np.abs(z).min() > 20 and np.abs(z).max() > 1000
    expected = -np.logaddexp(0, np.column_stack([z, -z]))
    np.testing.assert_allclose(model.predict_log_proba(far), expected, rtol=1e-12, atol=1e-300)


def test_binned_columns_may_have_gaps():
    gappy = X.assign(age=X.age.mask(X.index % 7 == 0))
    model = LogitClassifier(woe="age").fit(gappy, ROWS.sick)
    assert model.predictor_.model.recipe.variables["age"].levels[-1] == "(missing)"
    assert np.isfinite(model.decision_function(gappy)).all()
    with pytest.raises(ValueError, match=r"missing values .* in dose"):
        model.predict(gappy.assign(dose=gappy.age))


def test_the_elastic_net_takes_its_mix_and_the_one_standard_error_rule():
    options = {"penalty": "elastic", "mix": 0.3, "strength": "1se"}
    model, expected = LogitClassifier(**options).fit(X, ROWS.sick), fitted().revise(**options)
    assert model.analysis_.fit.strength == pytest.approx(expected.fit.strength)
    assert model.coef_[0] == pytest.approx(expected.model.estimates[1:])
