import csv
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from logit_engine import Refusal, analyze
from logit_engine.results.judging.evaluation import auc_text
from logit_tui.export.files import KINDS, files_for, write_export
from tests.engine.tables import SAMPLES, made_up, on_all_rows
from tests.export.odd import odd_file


def test_the_coefficient_table_has_full_precision(tmp_path):
    analysis = analyze(SAMPLES / "penguins.csv")
    write_export(analysis, tmp_path / "out.csv", "penguins.csv")
    found = pd.read_csv(tmp_path / "out.csv", dtype=str).astype(analysis.coefficients.dtypes)
    pd.testing.assert_frame_equal(found, analysis.coefficients, check_exact=True)


@pytest.mark.parametrize("name", ["out.csv", "out.R"])
def test_no_cell_is_a_formula_and_negative_numbers_stay_numbers(name, tmp_path):
    source = odd_file(tmp_path)
    write_export(analyze(source), tmp_path / name, source)
    with files_for(tmp_path / name)[-1].open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    signed = [float(cell) for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert "'=SUM(A1)" in cells
    assert max(signed) < 0


@pytest.mark.parametrize(("source", "output"), [("in.csv", "in.csv"), ("in-rows.csv", "in.R")])
def test_the_input_is_never_replaced(source, output, tmp_path):
    made_up().to_csv(path := tmp_path / source, index=False)
    before = path.read_bytes()
    with pytest.raises(Refusal, match="is an input"):
        write_export(analyze(path), tmp_path / output, str(path))
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_the_old_script_stays_if_its_rows_cannot_be_written(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    (script := tmp_path / "model.R").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(Refusal, match=r"rows\.csv could not be written"):
        write_export(on_all_rows(made_up()), script, "in.csv")
    assert (script.read_text(), len(list(tmp_path.iterdir()))) == ("old", 1)


@pytest.mark.parametrize("ending", KINDS)
def test_it_writes_the_files_that_it_names_whatever_the_case(ending, tmp_path):
    path = tmp_path / f"out{ending.swapcase()}"
    write_export(on_all_rows(made_up(), use="a"), path, "in.csv")
    assert set(tmp_path.iterdir()) == set(files_for(path))


@pytest.mark.parametrize("ending", KINDS)
def test_no_export_can_command_a_terminal(ending, tmp_path):
    controls = "\x1b\x07\x7f\x9b\u202e"
    frame = made_up().rename(columns={"a": f"a{controls}[2J", "y": f"y{controls}y"})
    frame["g"] += f"{controls}[0m"
    if ending == ".sql":  # which has no way to spell them in a name
        with pytest.raises(Refusal, match="control character"):
            write_export(on_all_rows(frame, target=frame.columns[-1]), tmp_path / "o.sql", "")
        frame = frame.rename(columns={f"a{controls}[2J": "a"})
    write_export(on_all_rows(frame, target=frame.columns[-1]), tmp_path / f"o{ending}", controls)
    for path in tmp_path.iterdir():
        text = path if ending != ".docx" else zipfile.Path(path, "word/document.xml")
        assert not set(controls) & set(text.read_text("utf-8"))


def test_rows_that_are_not_the_scripts_own_are_replaced_only_if_confirmed(tmp_path):
    (rows := tmp_path / "study-rows.csv").write_text("mine")
    with pytest.raises(Refusal, match=r"study-rows\.csv would be replaced too"):
        write_export(on_all_rows(made_up()), tmp_path / "study.R", "in.csv")
    assert (rows.read_text(), list(tmp_path.iterdir())) == ("mine", [rows])
    write_export(on_all_rows(made_up()), tmp_path / "study.R", "in.csv", confirmed=True)
    assert rows.read_text() != "mine"


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(Refusal, match="must end in"):
        write_export(on_all_rows(made_up()), tmp_path / "out.pdf", "in.csv")


@pytest.mark.parametrize(
    ("module", "heavy"), [("files", "jinja2 matplotlib"), ("command", "numpy")]
)
def test_importing_stays_light(module, heavy):
    code = f"import sys, logit_tui.export.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(heavy.split()) & set(loaded)


def test_a_cluster_gives_the_same_report_but_no_rows_for_r(tmp_path):
    pytest.importorskip("distributed")
    from logit_engine.analysis import analyze_on_cluster

    source = str(SAMPLES / "weather.csv")
    local = analyze(source, test_size=0)
    with analyze_on_cluster(source, local.spec, "local") as analysis:
        write_export(analysis, tmp_path / "out.html", source)
        with pytest.raises(Refusal, match="Leave out --cluster"):
            write_export(analysis, tmp_path / "out.R", source)
    assert f"ROC · {auc_text(local.scores)}" in (tmp_path / "out.html").read_text("utf-8")
