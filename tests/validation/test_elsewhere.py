"""A saved model on new rows must be judged as `fit` judges it on chosen test rows."""

import json
import shlex
from pathlib import Path

import docx
import numpy as np
import pytest

from logit_engine import Refusal, validate
from logit_tui import write_report
from logit_tui.cli.main import main
from tests.designs.studies import POLL, TRAYS, VISITS, poll, trays, visits
from tests.engine.tables import close
from tests.grouped.studies import SETS, by_set
from tests.validation.patients import PATIENTS, patients

EARLY, LATE = PATIENTS[PATIENTS.late == 0], PATIENTS[PATIENTS.late == 1]


def numbers_in(data):
    if isinstance(data, dict):
        data = list(data.values())
    if isinstance(data, list):
        return [number for each in data for number in numbers_in(each)]
    return [] if isinstance(data, str) else [np.nan if data is None else data]


@pytest.mark.parametrize(
    ("make", "frame", "test", "options"),
    [
        (patients, PATIENTS, "late == 1", {"threshold": "youden", "spline": "age"}),
        (patients, PATIENTS, "late == 1", {"target": "grade", "family": "ordinal"}),
        (patients, PATIENTS, "late == 1", {"derive": "ill=grade > 1", "target": "ill"}),
        (patients, PATIENTS, "late == 1", {"group": "ward", "offset": "noise", "use": "age"}),
        (visits, VISITS, "x > 0", {"weights": "times", "group": "none"}),
        (trays, TRAYS, "dose > 2", {}),
        (trays, TRAYS, "dose > 2", {"se": "robust"}),
    ],
)
def test_it_is_the_evaluation_of_test_rows(make, frame, test, options, tmp_path):
    analysis = make(test_where=test, **options)
    analysis.predictor.save(tmp_path / "model.json")
    found = validate(tmp_path / "model.json", frame.query(test)).to_dict()
    names = ["calibration", *["decision"] * (len(analysis.outcome.classes) == 2)]
    expected = analysis.revise(show=names).to_dict()
    for name in ("evaluation", *names):
        close(numbers_in(found[name]), numbers_in(expected[name]))


def test_a_survey_keeps_its_design():
    analysis = poll(test_size=0)
    found = validate(analysis.predictor, POLL)
    close(found.scores.auc_interval, analysis.scores.auc_interval)
    close(found.calibrations[0].curve.high, analysis.calibrations[0].curve.high)
    bare = validate(analysis.predictor, POLL.drop(columns=["w", "psu", "stratum"]))
    assert "psu, stratum and w" in bare.notices[0].text and not bare.scores.has_units


def test_a_scorecard_has_its_bands():
    analysis = patients(test_where="late == 1", bin="all", categories="woe")
    new = LATE.assign(y=LATE.y.astype(float))
    assert validate(analysis.predictor, new).score_counts.bands == analysis.score_counts.bands


def test_rows_that_cannot_be_judged_are_counted():
    rows = LATE.assign(y=LATE.y.mask(LATE.index < 200), age=LATE.age.mask(LATE.index >= 355))
    found = validate(patients(EARLY).predictor, rows, threshold=0.3).to_dict()
    assert found["rows"] == {"read": 180, "scored": 175, "judged": 155}
    assert "20 scored rows" in found["notices"][0] and found["evaluation"]["threshold"] == 0.3


def test_rows_of_one_class_have_what_needs_no_other():
    found = validate(patients(EARLY).predictor, LATE[LATE.y == 0])
    assert found.to_dict()["evaluation"]["auc"] is None and found.scores.brier > 0
    assert len(found.charts()) == 3 and found.listings()


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (LATE.drop(columns="y"), {}, "lacks y"),
        (LATE.assign(y=LATE.y.map({0: "well", 1: "ill"})), {}, r"known class \(0 or 1\)"),
        (LATE.assign(arm="z"), {}, "can be scored"),
        (LATE, {"select": "forward"}, "takes no select"),
    ],
)
def test_what_cannot_be_judged_says_why(rows, options, words):
    with pytest.raises(Refusal, match=words):
        validate(patients(EARLY).predictor, rows, **options)


def test_matched_sets_are_refused():
    with pytest.raises(Refusal, match="fit --test"):
        validate(by_set().predictor, SETS)


def test_python_writes_the_report_but_not_over_the_model(tmp_path):
    patients(EARLY).predictor.save(tmp_path / "model.json")
    found = validate(tmp_path / "model.json", LATE)
    write_report(found, tmp_path / "late.md")
    assert "## Equation" in (tmp_path / "late.md").read_text()
    with pytest.raises(Refusal):
        write_report(found, tmp_path / "model.json")


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients(EARLY, threshold=0.4).predictor.save("model.json")
    LATE.to_csv("late.csv", index=False)
    return ["predict", "model.json", "late.csv"]


def test_predict_prints_it_and_writes_every_report(command, capsys):
    assert main([*command, "--json", "-o", "scored.csv"]) == 0
    assert json.loads(capsys.readouterr().out) == validate("model.json", "late.csv").to_dict()
    assert len(Path("scored.csv").read_text().splitlines()) == 181
    reports = [f"--report=late.{ending}" for ending in ("html", "md", "docx", "json")]
    assert main([*command, *reports, "--threshold", "0.5"]) == 0
    printed, page = capsys.readouterr().out, Path("late.md").read_text()
    for title in ("On 180 test rows: AUC 0.704", "Calibration", "Net benefit", "Drift"):
        assert title in printed and title in page
    assert Path("late.html").read_text().count("<svg") == 3 and docx.Document("late.docx").tables
    assert main(shlex.split(page.split("```sh\n")[1].splitlines()[0])[1:]) == 0
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    "more",
    [
        "--report late.R",
        "--report model.json",
        "--report out.md -o out.md",
        "--json -o -",
        "--evaluate --cluster local",
    ],
)
def test_predict_refuses_before_it_writes(command, more):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main([*command, *more.split()]) == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
