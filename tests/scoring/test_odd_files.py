"""A file to score is read as training was, and every row of it keeps its place."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import analyze, load_model
from logit_engine.scoring.new_rows import score_file
from logit_engine.spec.options import Spec
from tests.scoring.models import fitted, patients, probabilities

HEADER = "age,dose,town,smoker\n"
ROWS = [f"{40 + k},5,Seoul,yes\n" for k in range(6)]


@pytest.mark.parametrize("place", [0, 3, 6])
@pytest.mark.parametrize("odd", [",,,\n", "unknown,,,\n", "years,mg,,\n", "Total,30,,\n", HEADER])
def test_every_row_keeps_its_place(score, odd, place):
    usual, _ = score(HEADER + "".join(ROWS))
    scored, _ = score("".join([HEADER, *ROWS[:place], odd, *ROWS[place:]]))
    assert list(scored.probability.drop(place)) == list(usual.probability)
    assert scored.probability[place] == ""
    assert scored.note[place].startswith("age is")


def test_a_blank_line_is_no_row(score):
    scored, _ = score(f'{HEADER}40,5,"Se\noul",yes\n\n,,,\n \n{ROWS[1]}\n')
    assert list(scored.age) == ["40", "", "41"]


def test_an_empty_row_of_a_sheet_keeps_its_place(tmp_path):
    rows = patients().iloc[[0, 1, 2]].reindex([0, -1, 2])
    rows.to_excel(tmp_path / "new.xlsx", index=False)
    scored = fitted().predictor.predict(tmp_path / "new.xlsx")
    assert list(scored.probability.isna()) == [False, True, False]


def test_the_header_is_the_row_with_the_names(score):
    rows = "".join(row.replace("\n", ",1\n") for row in ROWS)
    scored, _ = score(f"age,dose,town,smoker,\nold,high,here,maybe,x\n{rows}")
    assert list(scored.age[:2]) == ["old", "40"]


def test_a_decimal_comma_without_quotes_shifts_no_column(score):
    scored, summary = score(HEADER + "40,5,5,Seoul,yes\n")
    assert list(scored.probability) == [""]
    assert "Too many fields on line 2" in summary
    assert "not a number" not in summary


def test_other_ways_to_say_yes_and_no(score):
    answers = ["yes", "no", "Y", "N", "TRUE", "false", "1", "0"]
    scored, _ = score(HEADER + "".join(f"40,5,Seoul,{answer}\n" for answer in answers))
    assert list(scored.note) == [""] * 8
    assert list(scored.probability) == list(scored.probability[:2]) * 4


def test_one_and_two_are_not_yes_and_no(score):
    scored, _ = score(HEADER + "40,5,Seoul,1\n40,5,Seoul,2\n")
    assert list(scored.probability) == ["", ""]


@pytest.mark.parametrize(
    ("dose", "words"),
    [
        ("5,125", "read as 5.125, but the file does not prove it. Set --decimal"),
        ("5 g", 'unit "g"'),
    ],
)
def test_a_doubtful_reading_is_told(score, dose, words):
    _, summary = score(f"age;dose;town;smoker\n40;{dose};Seoul;yes\n")
    assert words in summary


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("price", 20_200_101 + np.arange(120) ** 2),
        ("visit", pd.date_range("2020-01-01", periods=120).strftime("%Y%m%d").astype(int)),
        ("date", 44_000 + np.arange(120)),
    ],
)
def test_a_few_rows_are_dates_or_numbers_as_in_training(name, values, count):
    frame = patients().assign(**{name: values})
    analysis = analyze(frame, target="sick", use=name, numeric=name, test_size=0)
    scored = probabilities(analysis.predictor.predict(frame[:count]))
    np.testing.assert_allclose(scored[:, 0], analysis.scores.probabilities[1, :count])


DAYS = pd.date_range("2020-01-01", periods=120)


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize(
    ("values", "known"),
    [
        (DAYS.strftime("%d/%m/%Y"), "date, day first"),
        (DAYS.strftime("%m/%d/%Y"), "date"),
        ([f"{k}:30:00" for k in range(120)], "duration"),
        (["true", "false", "false"] * 40, "zero or one"),
    ],
)
def test_a_saved_model_knows_how_each_column_was_read(tmp_path, values, known, count):
    frame = patients().assign(x=values)
    analysis = analyze(frame, target="sick", use="x", numeric="x", test_size=0)
    analysis.predictor.save(tmp_path / "model.json")
    predictor = load_model(tmp_path / "model.json")
    assert predictor.columns == {"x": known, "sick": "category"}
    scored = score_file(predictor, frame[1 : count + 1], Spec())
    expected = analysis.scores.probabilities[1, 1 : count + 1]
    np.testing.assert_allclose(scored.added["probability"].to_pylist(), expected)
    assert known == "date" or "month first" not in " ".join(scored.summary)


@pytest.mark.parametrize("age", ["2024-01-31", "true", pd.Timestamp("2024-01-31"), True])
def test_a_date_or_a_truth_is_no_age(age):
    scored = fitted().predictor.predict(patients()[:2].assign(age=age))
    assert scored.probability.isna().all()
    assert "not a number" in scored.note.iloc[0]


def test_empty_rows_in_a_run_keep_their_places(tmp_path):
    patients().reindex([0, -1, -2, -3, 2]).to_excel(tmp_path / "new.xlsx", index=False)
    assert len(fitted().predictor.predict(tmp_path / "new.xlsx")) == 5
