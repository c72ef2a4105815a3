"""A model derives its own columns wherever it is used, and the options survive being written."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from logit_engine import LogitClassifier, Refusal, Spec, analyze, load_model
from logit_engine.spec.options import arguments
from logit_tui.cli.main import main
from tests.engine.tables import SAMPLES, close, column, made_up
from tests.export.reports import markdown_report

FRAME = made_up(rows=300)
FRAME = FRAME.assign(
    day=(np.datetime64("2020-01-01") + 3 * FRAME.index.to_numpy()).astype(str),
    name=[f"person {number}" for number in FRAME.index],
    dose=np.where(FRAME.index % 9, FRAME.index % 7 + 1, 99),
)
OPTIONS = {
    "na_in": "dose=99",
    "derive": [
        "b=log(b)",
        "band=cut(a, -1, 1)",
        "south=g == 'south' or missing(name)",
        "late=day - '2020-06-01'",
        "event=y == 1",
        "unused=noise^2",
    ],
    "where": "noise < 3",
    "target": "event",
    "use": "b,band,south,late,dose,h",
    "lump": "h=1",
    "test_size": 0,
}


@pytest.fixture
def saved(tmp_path):
    analyze(FRAME, **OPTIONS).predictor.save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_a_saved_model_scores_every_raw_row_as_the_fit_did(saved):
    analysis, predictor = analyze(FRAME, **OPTIONS), load_model(saved)
    scored = predictor.predict(FRAME.drop(columns=["noise", "y"]))
    assert scored.probability.notna().tolist() == (FRAME.dose != 99).tolist()
    close(scored.probability[FRAME.noise < 3].dropna(), analysis.scores.probabilities[1])
    for row in (1, 2, 3):
        close(predictor.predict(FRAME[row : row + 1]).probability, scored.probability[row])
    assert "person" not in saved.read_text()


def test_the_notes_tell_what_became_of_a_raw_cell(saved):
    rows = FRAME[1:7].astype(str).reset_index(drop=True)
    rows.loc[0, "b"], rows.loc[1, "a"], rows.loc[2, "g"] = "0", "high", "centre"
    rows.loc[3, "h"], rows.loc[4, "dose"], rows.loc[5, "g"] = "z", "99", "SOUTH"
    scored = load_model(saved).predict(rows)
    assert scored.note.tolist() == [
        "b is missing; log(b) has no finite value",
        "band is missing; a is 'high', which is read as missing",
        "g has the unseen level 'centre'",
        "h has the unseen level 'z', which counts as (other)",
        "dose is missing",
        "",
    ]
    assert scored.probability.notna().tolist() == [False, False, True, True, False, True]


def test_a_marker_and_an_empty_cell_get_the_same_note(saved):
    notes = load_model(saved).predict(FRAME[1:3].assign(dose=[99, None])).note
    assert notes.tolist() == ["dose is missing"] * 2


def test_a_file_without_a_raw_column_is_refused(saved):
    with pytest.raises(Refusal, match="lacks the column day"):
        load_model(saved).predict(FRAME.drop(columns="day").assign(late=1))


@pytest.mark.parametrize("text", ["__import__('os').getpid()", "absent + 1", "(" * 999, ""])
def test_an_edited_expression_is_checked_like_a_typed_one(saved, text):
    document = json.loads(saved.read_text())
    document["shaping"]["derived"][0]["expression"] = text
    saved.write_text(json.dumps(document))
    with pytest.raises(Refusal, match="damaged"):
        load_model(saved)


def test_the_estimator_derives_and_lumps():
    options = {"derive": {"b": "log(b)", "a2": "a^2"}, "lump": {"g": 2}}
    X = FRAME[["a", "b", "g"]]
    model = clone(LogitClassifier(**options)).fit(X, FRAME.y)
    analysis = analyze(FRAME, target="y", use="a,b,g,a2", test_size=0, **options)
    close(model.coef_[0], column(analysis)[1:])
    close(model.predict_proba(X)[:, 1], analysis.scores.probabilities[1])
    assert np.isfinite(model.predict_proba(X[:1].assign(g="new"))).all()
    with pytest.raises(Refusal, match="columns of X"):
        LogitClassifier(derive="leak=y*2").fit(X, FRAME.y)


@pytest.mark.parametrize(
    ("typed", "pair"),
    [
        ("old = age>=65", ("old", "age>=65")),
        ("same=a=b", ("same", "a=b")),
        ("`a=b`=1", ("a=b", "1")),
        ('"say ""x"">"=g=="x"', ('say "x">', 'g=="x"')),
    ],
)
def test_a_derivation_is_parted_at_its_first_sign(typed, pair):
    spec = Spec(derive=typed)
    assert spec.derive == (pair,) == Spec(derive=arguments(spec.changes())[1]).derive


@pytest.mark.parametrize("typed", ["log(x)", "age >= 65", "a == b", "=1", "x="])
def test_a_derivation_needs_a_name_and_an_expression(typed):
    with pytest.raises(Refusal, match="--derive"):
        Spec(derive=typed)


def test_splines_are_named_alone_or_with_their_terms():
    frame = FRAME.rename(columns={"noise": "dose=5", "b": "b, later"})
    analysis = analyze(frame, target="y", spline=["A=2", "dose=5"])
    assert analysis.choices.splines == {"a": 2, "dose=5": 3}
    assert analysis.revise(spline="a,b, later=4").choices.splines == {"a": 3, "b, later": 4}
    assert analysis.revise(spline={"dose=5": 4}).choices.splines == {"dose=5": 4}


@pytest.mark.parametrize("again", ["a=5", "A=5"])
def test_a_spline_that_is_named_again_takes_the_later_terms(again):
    analysis = analyze(FRAME, target="y", spline=["a", "b", again])
    assert analysis.choices.splines == {"a": 5, "b": 3}


def test_the_report_has_the_flow_the_formula_and_a_command_that_repeats_it(tmp_path, capsys):
    FRAME[:200].to_csv(train := tmp_path / "train.csv", index=False)
    FRAME[200:].to_csv(test := tmp_path / "test.csv", index=False)
    options = {**OPTIONS, "test_size": None, "test": test, "distinct": True, "spline": "b=2"}
    analysis = analyze(train, **options)
    report = markdown_report(analysis, str(train))
    assert "the same as an earlier row" in report and "ns(b, 2)" in report
    command = next(line for line in report.splitlines() if "logit-tui fit" in line)
    words = shlex.split(command)[1:]
    assert not main([*words, "--json"])
    assert json.loads(capsys.readouterr().out) == analysis.to_dict()
    assert main([*words, "--report", str(test)]) == 2
    assert len(pd.read_csv(test)) == 100


def test_a_plain_fit_loads_no_parser():
    code = (
        "import sys, logit_engine;"
        f"logit_engine.analyze({str(SAMPLES / 'weather.csv')!r}).to_dict();"
        "sys.exit(any(name.endswith(('lark', '.grammar')) for name in sys.modules))"
    )
    assert not subprocess.run([sys.executable, "-c", code]).returncode
