import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.terminal import program
from logit_engine import analyze
from logit_engine.spec.options import OPTIONS, arguments, flag
from logit_engine.table.parts.files import files_of
from logit_tui.cli.main import main
from logit_tui.drawing.palettes import THEMES
from logit_tui.samples import SAMPLES, sample_path
from tests.scoring.models import patients

ROOT = Path(__file__).parents[1]


def run(capsys, *words):
    return main([str(word) for word in words]), *capsys.readouterr()


@pytest.mark.parametrize("sample", SAMPLES)
def test_json_is_what_python_gives(capsys, sample):
    options = {"target": "low"} if sample == "clinic" else {}
    code, out, _ = run(capsys, "fit", "--sample", sample, "--json", *arguments(options))
    assert code == 0
    assert json.loads(out) == analyze(sample_path(sample), **options).to_dict()


def test_the_summary_has_results_and_standard_error_has_notices_with_their_options(capsys):
    extras = ("--show", "odds,effects,diagnostics,calibration", "--tests", "--cv", "3")
    _, out, err = run(capsys, "fit", "--sample", "clinic", "--target", "LOW", *extras)
    for heading in (
        "low = 1",
        "Odds ratios",
        "marginal",
        "Likelihood-ratio",
        "Collinearity",
        "Hosmer",
        "3 folds",
    ):
        assert heading in out
    assert "--drop weight_g" in err
    assert "gives the answer away" not in out


def test_repeated_options_add_up(capsys):
    _, out, _ = run(
        capsys, "fit", "--drop", "Temp", "--sample", "weather", "--drop=wind dir", "--json"
    )
    assert not {"Temp", "WindDir"} & set(json.loads(out)["variables"])


def test_a_value_may_begin_with_a_minus(capsys):
    _, out, _ = run(capsys, "fit", "--sample", "weather", "--na", "-5,-2.8", "--json")
    assert json.loads(out) == analyze(sample_path("weather"), na=["-5", "-2.8"]).to_dict()


def test_ascii_output_is_ascii(capsys):
    _, out, err = run(capsys, "fit", "--sample", "weather", "--select", "forward", "--ascii")
    assert (out + err).isascii()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["weather.csv"], "--sample weather"),
        (["fit"], "needs a file"),
        (["fit", "--sample", "rain"], "weather"),
        (["fit", "--sample", "weather", "--treshold", "f1"], "--threshold"),
        (["fit", "--sample", "weather", "--test-size", "30"], "share"),
        (["fit", "--sample", "penguins", "--penalty", "firth"], "two classes"),
        (["fit", "--sample", "weather", "--report", "out.pdf"], ".html"),
        (["fit", "--sample", "weather", "--save", sample_path("weather")], "input"),
        (["fit", "--sample", "weather", "--use", "Date", "--extract", "pca"], "nothing to extract"),
        (["--sample", "weather"], "needs a terminal"),
    ],
)
def test_refusals_exit_2_with_the_remedy(capsys, monkeypatch, tmp_path, words, said):
    monkeypatch.chdir(tmp_path)
    code, out, err = run(capsys, *words)
    assert (code, out) == (2, "")
    assert said in err


def test_a_tilde_that_is_nobodys_home_is_part_of_the_name(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("~$copy.csv").write_bytes(Path(sample_path("weather")).read_bytes())
    assert run(capsys, "fit", "~$copy.csv")[0] == 0
    assert [file.name for file in files_of("~$*.csv")] == ["~$copy.csv"]
    code, _, said = run(capsys, "fit", "~$gone/rows.csv")
    assert code == 2 and "There is no file ~$gone/rows.csv" in said


def test_standard_input():
    done = subprocess.run(
        [*program(), "fit", "-", "--json"],
        input=sample_path("hypertension").read_bytes(),
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["target"] == "고혈압여부"


def redirected(redirection, *words):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *program(), "fit", "--sample", "weather"]
    return subprocess.run([*command, *words], capture_output=True, text=True)


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- 2>&-"])
def test_results_come_though_messages_cannot(redirection):
    if "full" in redirection and not Path("/dev/full").exists():
        pytest.skip("no /dev/full")
    done = redirected(redirection, "--json")
    assert (done.returncode, json.loads(done.stdout)["target"]) == (0, "RainTomorrow")
    done = redirected(redirection, "--target", "nothing")
    assert (done.returncode, done.stdout) == (2, "")


def test_a_closed_standard_output_is_refused_unless_a_file_is_named(tmp_path):
    done = redirected(">&-")
    assert (done.returncode, done.stderr[:36]) == (2, "logit-tui: Standard output is closed")
    assert redirected(">&- 2>&-", "--save", tmp_path / "m.json").returncode == 0
    assert json.loads((tmp_path / "m.json").read_text("utf-8"))["method"] == "mle"


def test_json_and_models_escape_controls_and_scored_rows_do_so_only_on_a_terminal(tmp_path, capsys):
    level = "a\x1b[2J\x9b\u202e"
    patients(60).replace({"town": {"Seoul": level}}).to_csv(rows := tmp_path / "t.csv", index=False)
    model = tmp_path / "m.json"
    _, out, _ = run(capsys, "fit", rows, "--use", "town", "--json", "--save", model)
    for text in (out, model.read_text("utf-8")):
        assert "\\u009b\\u202e" in text and not set(level[1:]) & set(text) - set("[2J")
    assert level in run(capsys, "predict", model, rows)[1]
    screen, terminal = pty.openpty()
    with subprocess.Popen([*program(), "predict", model, rows], stdout=terminal):
        shown = b""
        while shown.count(b"\n") < 61:
            shown += os.read(screen, 2**16)
    os.close(screen), os.close(terminal)
    assert "a�[2J��" in shown.decode() and b"\x1b" not in shown


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        (
            "from logit_tui.cli.main import main; main(['fit', '--sample', 'weather'])",
            "pandas numba scipy textual msgspec numpy.ma numpy.random",
        ),
        (
            "import logit_tui.cli.main, logit_tui.cli.launch, logit_tui.explorer.app",
            "numpy pandas numba pyarrow",
        ),
    ],
)
def test_slow_libraries_load_only_when_needed(code, absent):
    check = f"{code}; import sys; assert not set({absent.split()}) & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True, capture_output=True)


def test_the_help_and_the_manual_cover_every_option(capsys):
    _, out, _ = run(capsys, "--help-all")
    manual = (ROOT / "docs" / "options.md").read_text(encoding="utf-8")
    assert [
        name for name in OPTIONS if flag(name) not in out or f"`{flag(name)}" not in manual
    ] == []
    assert all(theme in manual for theme in THEMES)
