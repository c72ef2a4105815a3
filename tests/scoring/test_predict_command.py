import io
import subprocess
import sys

import pandas as pd
import pytest

from logit_tui.cli.main import main
from tests.scoring.models import fitted, patients


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fitted().predictor.save("model.json")
    patients().to_csv("rows.csv", index=False)
    return tmp_path


def predict(*more):
    return main(["predict", "model.json", "rows.csv", *more])


def test_only_a_file_is_marked_for_excel(folder, capsysbinary):
    assert predict() == predict("-o", "out.csv") == 0
    printed, told = capsysbinary.readouterr()
    assert printed.startswith(b"age,") and "대구".encode() in printed
    assert (folder / "out.csv").read_bytes() == b"\xef\xbb\xbf" + printed
    assert f"AUC {fitted().scores.auc:.3f}".encode() in told


@pytest.mark.parametrize("output", ["rows.csv", "model.json", "link.csv"])
def test_the_output_never_replaces_an_input(output, folder, capsys):
    (folder / "link.csv").symlink_to("rows.csv")
    before = (folder / output).read_bytes()
    assert predict("-o", output) == 2
    assert "is an input" in capsys.readouterr().err
    assert (folder / output).read_bytes() == before


@pytest.mark.parametrize("given", [None, 0.5, 0.9])
def test_the_saved_threshold_holds_unless_another_is_given(given, capsys):
    predictor = fitted("probit").predictor
    predictor.save("model.json")
    assert predict(*(["--threshold", str(given)] if given else [])) == 0
    rows = pd.read_csv(io.StringIO(capsys.readouterr().out)).dropna(subset="probability")
    above = rows.probability > (given or predictor.threshold)
    assert list(rows.prediction == "yes") == list(above)


@pytest.mark.parametrize(
    ("name", "threshold", "words"),
    [("binomial", "f1", "training rows"), ("ordinal", "0.3", "likeliest")],
)
def test_a_threshold_that_cannot_apply_is_refused(name, threshold, words, capsys):
    fitted(name).predictor.save("model.json")
    assert predict("--threshold", threshold) == 2
    assert words in capsys.readouterr().err


def test_a_level_cannot_command_the_terminal(capsys):
    patients().replace({"town": {"Seoul": "\x1b[2J"}}).to_csv("rows.csv", index=False)
    assert predict() == 0
    assert "'�[2J'" in capsys.readouterr().err


def test_no_slow_library_is_loaded():
    patients(30_000).replace({"town": {"Seoul": "=Rome"}}).to_csv("rows.csv", index=False)
    script = """
import sys
from logit_tui.cli.main import main
status = main(["predict", "model.json", "rows.csv", "-o", "out.csv"])
print(status, *sys.modules.keys() & {"pandas", "scipy", "numba", "sklearn"})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0\n"
