import numpy as np
import pytest

from logit_engine import analyze
from tests.engine.tables import INPUTS, SAMPLES, made_up, said, with_gaps

FRAME = made_up(rows=600)
_ROWS = analyze(FRAME).twin.rows
FIRST_TEST, FIRST_TRAINING = _ROWS.test.positions[:3], _ROWS.train.positions[:1]


def with_value(name, rows, value):
    frame = FRAME.copy()
    frame.loc[rows, name] = value
    return frame


def training_rows(y, count):
    return _ROWS.train.positions[FRAME.y[_ROWS.train.positions] == y][:count]


FINDINGS = {
    "gives the answer away": (FRAME.assign(b=FRAME.y * 100 + FRAME.a), {}),
    "Missing values cost": (with_gaps(FRAME, "b"), {}),
    "always 1 where g is isle": (with_value("g", training_rows(1, 7), "isle"), {}),
    "always 1 where noise is above 0": (FRAME.assign(noise=FRAME.y * (FRAME.index % 9 == 0)), {}),
    "together split": (FRAME.assign(y=FRAME.a > FRAME.noise), {}),
    "has rare levels": (with_value("g", [*training_rows(0, 2), *training_rows(1, 1)], "isle"), {}),
    "g is isle there": (with_value("g", FIRST_TEST, "isle"), {"test_size": 0.3}),
    "y is 2 there": (with_value("y", FIRST_TEST, 2), {"test_size": 0.3}),
    "the rare 2 (1 row)": (with_value("y", FIRST_TRAINING, 2), {}),
    "the rare Yy (1 row)": (
        FRAME.assign(
            y=np.where(FRAME.index == FIRST_TRAINING[0], "Yy", np.array(["N", "Y"])[FRAME.y])
        ),
        {},
    ),
    "a is -999 or 9999 in 3 rows": (with_value("a", [4, 5, 6], [-999, 9999, -999]), {}),
    "different long whole number": (FRAME.assign(noise=4_155_550_000 + FRAME.index**2), {}),
    "the rarer class, though only just": (FRAME.assign(y=np.where(FRAME.y, "up", "down")), {}),
    "have an order (low < medium < high)": (
        FRAME.assign(y=np.resize(["low", "high", "medium"], len(FRAME))),
        {},
    ),
    "7 different numbers": (FRAME.assign(y=FRAME.index % 7), {}),
    "Few events": (FRAME[:120], {"use": "a,noise,g,h"}),
    "should be a category": (
        FRAME.assign(noise=np.where(FRAME.a > 0.5, 2, FRAME.index % 2 * 2 + 1)),
        {"drop": "a"},
    ),
    "Label encoding": (FRAME, {"categories": "label"}),
    "Newton's method reaches": (FRAME, {"solver": "sgd", "epochs": 1, "learning_rate": 1e-4}),
    "worse than guessing": (
        FRAME.assign(y=FRAME.a + FRAME.noise > 1),
        {"solver": "single-layer", "drop": "noise"},
    ),
    "all of one class": (FRAME.assign(y=np.isin(FRAME.index, _ROWS.train.positions[:60])), {}),
}


@pytest.mark.parametrize("words", FINDINGS)
def test_each_fix_mends_its_finding(words):
    frame, options = FINDINGS[words]
    analysis = analyze(frame, target="y", **options)
    (notice,) = said(analysis, words)
    assert notice.fixes
    for fix in (each for each in notice.fixes if not each.asks):
        assert not said(analysis.revise(analysis.spec.mended(fix.edit)), words), fix.label


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("optimistic", {"select": "forward"}),
        ("no test rows", {"test_size": 0}),
        ("taken as sampling weights", {"weights": "noise"}),
    ],
)
def test_caveats(words, options):
    assert said(analyze(FRAME, **options), words)


@pytest.mark.parametrize("source", [FRAME, SAMPLES / "survey.csv", INPUTS / "yes-no-target.csv"])
def test_a_clean_table_has_no_notices(source):
    assert analyze(source).notices == []


def test_the_worst_comes_first():
    notices = analyze(SAMPLES / "clinic.csv", target="low").notices
    assert notices[0].text.startswith("weight_g gives the answer away")
    assert sorted(notices, key=lambda notice: -notice.severity) == notices


def test_a_fix_that_other_choices_rule_out_is_not_offered():
    (notice,) = said(analyze(FRAME[:100], tests=True), "Few events")
    assert [fix.label for fix in notice.fixes] == ["select variables"]


def test_a_column_that_leaks_and_separates_gets_one_alarm():
    analysis = analyze(FRAME.assign(noise=FRAME.y * 100 + FRAME.a), target="y")
    (notice,) = said(analysis, "noise")
    assert notice.text.startswith("noise gives the answer away")
    assert "Separation: y is always 1 where noise is above" in notice.text
    assert [fix.label for fix in notice.fixes] == ["leave out noise"]


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ([*range(20, 80), -1], "-1"),
        ([1, 2, 9], "9"),
        ([*range(1, 30), 98, 99], "98 or 99"),
        (range(-3, 4), None),
        ([-1, 0, 1], None),
        (range(100), None),
        ([*range(20, 80), 99], None),
        ([1, 3, 9], None),
    ],
)
def test_only_an_outlying_code_is_taken_for_a_missing_value(values, code):
    analysis = analyze(FRAME.assign(noise=np.resize(values, len(FRAME))), target="y")
    found = [notice.text.split(" in ")[0] for notice in said(analysis, "code for a missing")]
    assert found == ([f"noise is {code}"] if code else [])


def test_a_code_is_made_missing_in_its_own_column_alone():
    frame = with_value("a", [3], 99).assign(noise=FRAME.index % 120)
    (notice,) = said(analyze(frame, target="y"), "a is 99 in 1 row")
    assert [fix.edit for fix in notice.fixes] == [{"na_in": (("a", ("99",)),)}]


def test_a_reference_level_that_goes_with_the_dropped_rows_is_named():
    first, second = sorted(set(FRAME.g))[:2]
    (notice,) = said(analyze(with_value("a", FRAME.g == first, np.nan)), f"has g = {first}")
    assert notice.text.endswith(f"The reference level of g is {second}.")


def test_words_in_a_column_forced_to_be_numbers_are_named():
    frame = FRAME.assign(noise=np.resize(["0", "1", "2", "3+"], len(FRAME)))
    analysis = analyze(frame, target="y", numeric="noise", missing="impute")
    assert said(analysis, 'so "3+"')
    assert not said(analysis, "read as a category")


def test_a_test_file_has_its_own_share_of_lost_rows(tmp_path):
    first, second = FRAME[:200].copy(), FRAME[:50].copy()
    first.loc[first.index[:20], "b"] = second.loc[second.index[:40], "a"] = None
    second.to_csv(path := tmp_path / "later.csv", index=False)
    (notice,) = (n for n in analyze(first, test=path).notices if "Missing values cost" in n.text)
    assert notice.text.startswith(
        "Missing values cost the training file 20 rows (10%): b lacks 20. "
        "Missing values cost the test file 40 rows (80%): a lacks 40."
    )
