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
