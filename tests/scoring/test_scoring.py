import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from logit_engine import Refusal, Spec, analyze
from logit_engine.scoring.new_rows import score_file
from logit_engine.scoring.totals import Totals
from tests.scoring.models import PLAIN, fitted, patients, probabilities

HEADER = "age,dose,town,smoker\n"


@pytest.mark.parametrize("name", ["binomial", "multinomial", "ordinal", "terms", "pca"])
def test_training_rows_score_as_they_did_in_the_fit(name):
    scores = fitted(name).scores
    scored = probabilities(fitted(name).predictor.predict(patients()))[scores.rows]
    np.testing.assert_allclose(scored.T, scores.probabilities[-scored.shape[1] :], atol=1e-10)


def test_a_frame_keeps_its_index():
    rows = patients().iloc[[5, 3, 3]]
    scored = fitted("ordinal").predictor.predict(rows)
    classes = [f"probability[{name}]" for name in ("low", "mid", "high")]
    assert list(scored) == [*classes, "prediction", "note"]
    assert list(scored.index) == [5, 3, 3]
    assert scored.prediction.isna().tolist() == [False, True, True]
    assert list(scored.note) == ["", "dose is missing", "dose is missing"]


def test_columns_are_matched_as_people_type_them_and_come_back_as_they_came(score):
    usual, _ = score(HEADER + "50,5,Seoul,yes\n")
    other, _ = score("Smoker,id,TOWN,Dose,AGE\nYES,007,seoul,5.00,50\n")
    assert list(other)[:5] == ["Smoker", "id", "TOWN", "Dose", "AGE"]
    assert list(other.iloc[0]) == ["YES", "007", "seoul", "5.00", "50", *usual.iloc[0, 4:]]


def test_missing_columns_are_named(score):
    with pytest.raises(Refusal, match=r"lacks the columns dose and smoker.*rename smokers"):
        score("age,town,smokers\n50,Seoul,yes\n")


def test_one_column_never_stands_for_two():
    rows = patients().rename(columns={"dose": "AGE"})
    predictor = analyze(rows, target="sick", use="age,AGE").predictor
    with pytest.raises(Refusal, match="lacks the column AGE"):
        predictor.predict(rows[["age"]])


def test_each_row_keeps_its_place_and_says_why(score):
    rows, summary = score(
        HEADER + "50,5,Seoul,yes\n50,5,Paris,yes\n,5,Seoul,NA\nold,5,Seoul,no\n"
        "500,5,Seoul,no\n85,5,Seoul,no\n1e300,5,Seoul,no\n"
    )
    assert [note.partition(" (")[0] for note in rows.note] == [
        "",
        "town has the unseen level 'Paris'",
        "age is missing; smoker is missing",
        "age is 'old', not a number",
        "age is far outside the training range",
        "",
        "age is too large to compute with",
    ]
    assert list(np.flatnonzero(rows.probability)) == list(np.flatnonzero(rows.prediction))
    assert list(np.flatnonzero(rows.probability)) == [0, 4, 5]
    for words in ("3 of 7 rows", "town in 1 row ('Paris')", "age in 1 row ('old')", "far outside"):
        assert words in summary


def test_true_is_a_word_where_a_measurement_is_expected(score):
    rows, _ = score(HEADER + "TRUE,5,Seoul,yes\n")
    assert list(rows.note) == ["age is 'TRUE', not a number"]


def test_a_file_with_no_row_to_score(score):
    rows, summary = score("age,dose,town,smoker,sick\n50,5,Paris,yes,no\n")
    assert list(rows.probability) == [""]
    assert "Scored 0 of 1 row" in summary


def test_an_imputing_model_scores_gaps_and_names_words(score):
    rows, summary = score(HEADER + "50,,Seoul,no\n50,lots,Seoul,no\n", fitted("terms").predictor)
    assert rows.probability[0] == rows.probability[1] != ""
    assert list(rows.note) == ["", "dose is 'lots', not a number, so its median was used"]
    assert "filled in: dose in 1 row" in summary


def test_markers_carry_over_and_the_layout_does_not(score, tmp_path):
    path = tmp_path / "training.csv"
    path.write_text("A title\n" + patients().to_csv(index=False, sep=";", na_rep="-99"), "cp949")
    layout = {"encoding": "cp949", "delimiter": ";", "header": 2}
    predictor = analyze(path, na="-99", **layout, **PLAIN).predictor
    text = HEADER + "50,-99,대구,no\n50,5,대구,no\n"
    assert list(score(text, predictor)[0].note) == ["dose is missing", ""]
    assert "far outside" in score(text, predictor, na="?")[0].note[0]


def test_columns_that_clash_are_kept_under_another_name(score):
    rows, summary = score("age,dose,town,smoker,note,note_original\n50,5,Seoul,no,mine,older\n")
    assert list(rows.iloc[0][["note_original_original", "note_original", "note"]]) == [
        "mine",
        "older",
        "",
    ]
    assert "note is now note_original_original" in summary


def test_formulas_in_the_file_are_written_as_text(score):
    rows, _ = score("age,dose,town,smoker,=x\n50,-0.5,Seoul,no,=1+1\n")
    assert (rows["'=x"][0], rows.dose[0]) == ("'=1+1", "-0.5")


def test_a_row_with_too_many_fields_is_told_of(score):
    rows, summary = score(HEADER + "50,5,Seoul,no\n" * 9 + "50,5,5,Seoul,no\n")
    assert (rows.smoker[9], rows.probability[9]) == ("Seoul,no", "")
    assert "Too many fields on line 11" in summary


@pytest.mark.parametrize("name", ["binomial", "weights"])
def test_the_auc_honours_weights(name):
    rows, predictor = patients(seed=2).dropna(), fitted(name).predictor
    weights = rows["count"] if name == "weights" else None
    auc = roc_auc_score(rows.sick, predictor.predict(rows).probability, sample_weight=weights)
    assert f"AUC {auc:.3f} on the {len(rows)}" in score_file(predictor, rows, Spec()).summary[-1]


def test_one_class_gives_no_auc():
    summary = score_file(fitted().predictor, patients().assign(sick="no"), Spec()).summary
    assert "only one class of sick" in summary[-1]


@pytest.mark.parametrize("name", ["weights", "multinomial"])
def test_the_totals_of_parts_add_up_to_those_of_the_whole(name):
    rows, predictor = patients(seed=3), fitted(name).predictor
    rows.loc[[4, 70, 71], "town"] = ["Rome", "Oslo", "Oslo"]
    parts = (score_file(predictor, part, Spec()).totals for part in (rows[:50], rows[50:]))
    assert sum(parts, Totals()).sentences(predictor) == score_file(predictor, rows, Spec()).summary
