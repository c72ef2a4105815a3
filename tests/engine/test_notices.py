import numpy as np
import pytest

from logit_engine import analyze
from tests.engine.tables import INPUTS, SAMPLES, made_up, said, with_gaps

FRAME = made_up(rows=600)
_ROWS = analyze(FRAME).rows
FIRST_TEST, FIRST_TRAINING = _ROWS.test[:3], _ROWS.train[:1]


def with_value(name, rows, value):
    frame = FRAME.copy()
    frame.loc[rows, name] = value
    return frame


def training_rows(y, count):
    return _ROWS.train[FRAME.y[_ROWS.train] == y][:count]


FINDINGS = {
    "gives the answer away": (FRAME.assign(b=FRAME.y * 100 + FRAME.a), {}),
    "Missing values cost": (with_gaps(FRAME, "b"), {}),
    "always 1 where g is isle": (with_value("g", training_rows(1, 7), "isle"), {}),
    "always 1 where noise is above 0": (FRAME.assign(noise=FRAME.y * (FRAME.index % 9 == 0)), {}),
    "together split": (FRAME.assign(y=FRAME.a > FRAME.noise), {}),
    "has rare levels": (with_value("g", [*training_rows(0, 2), *training_rows(1, 1)], "isle"), {}),
    "g is isle there": (with_value("g", FIRST_TEST, "isle"), {}),
    "y is 2 there": (with_value("y", FIRST_TEST, 2), {}),
    "the rare 2 (1 row)": (with_value("y", FIRST_TRAINING, 2), {}),
    "Few events": (FRAME[:150], {"use": "a,noise,g,h"}),
    "should be a category": (FRAME.assign(noise=FRAME.index % 3 + 1), {}),
    "Label encoding": (FRAME, {"categories": "label"}),
    "Newton's method reaches": (FRAME, {"solver": "sgd", "epochs": 1, "learning_rate": 1e-4}),
    "worse than guessing": (
        FRAME.assign(y=FRAME.a + FRAME.noise > 1),
        {"solver": "single-layer", "drop": "noise"},
    ),
    "all of one class": (FRAME.assign(y=np.isin(FRAME.index, _ROWS.train[:60])), {}),
}


@pytest.mark.parametrize("words", FINDINGS)
def test_each_fix_mends_its_finding(words):
    frame, options = FINDINGS[words]
    analysis = analyze(frame, target="y", **options)
    (notice,) = said(analysis, words)
    assert notice.fixes
    for fix in notice.fixes:
        assert not said(analysis.revise(analysis.spec.mended(fix.edit)), words), fix.label


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("optimistic", {"select": "forward"}),
        ("no test rows", {"test_size": 0}),
        ("not whole numbers", {"weights": "noise"}),
        ("keeps each weighted row whole", {"weights": "noise", "test_size": 0.3}),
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
