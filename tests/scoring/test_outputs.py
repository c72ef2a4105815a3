"""No command loses a file by writing another, or lets more users read rows than could before."""

import os
import subprocess
from pathlib import Path

import pytest

from benchmarks.terminal import program
from logit_engine import Refusal, analyze, load_model
from logit_engine.table.outputs import check_outputs, most_open
from logit_tui.cli.main import main
from tests.scoring.models import fitted, patients

CHOICES = ["--target", "sick", "--use", "age,dose,town"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    umask = os.umask(0o022)
    Path("parts/2024").mkdir(parents=True)
    for name in ("t.csv", "parts/a.csv", "parts/2024/b.csv", "afar.csv"):
        patients().to_csv(name, index=False)
    Path("parts/c.csv").symlink_to("../afar.csv")
    Path("soft.csv").symlink_to("t.csv")
    Path("hard.csv").hardlink_to("t.csv")
    Path("ahead.csv").symlink_to("o.csv")
    fitted().predictor.save("m.json")
    yield tmp_path
    os.umask(umask)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def mode(name):
    return Path(name).stat().st_mode & 0o777


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("fit ~/t.csv --report t.csv", "is an input"),
        ("fit t.csv --save ~/t.csv", "is an input"),
        ("fit t.csv --report parts/../t.csv", "is an input"),
        ("fit t.csv --report soft.csv", "is an input"),
        ("fit soft.csv --report hard.csv", "is an input"),
        ("fit parts --cluster local --report parts/a.csv", "is an input"),
        ("fit parts --cluster local --report afar.csv", "is an input"),
        ("fit ~/parts/**/*.csv --cluster local --save parts/2024/b.csv", "is an input"),
        ("fit parts --cluster local --report parts/2024/new.csv", "among the parts"),
        ("fit parts --cluster local --report parts/new.csv", "among the parts"),
        ("fit parts/* --cluster local --save parts/new.json", "among the parts"),
        ("fit parts/2* --cluster local --report parts/2024/new.csv", "among the parts"),
        ("fit t.csv --save o.csv --report o.csv", "two outputs"),
        ("fit t.csv --save ahead.csv --report ~/o.csv", "two outputs"),
        ("fit t.csv --report s.R --report s-rows.csv", "two outputs"),
        ("fit t.csv --report s.R --report s.r", "two outputs"),
        ("fit t.csv --report o.md --save parts", "is a folder"),
        ("fit t.csv --report o.md --save no/m.json", "no folder"),
        (f"fit t.csv --save {'long' * 99}", "could not be written"),
        ("predict ~/m.json t.csv -o m.json", "is an input"),
        ("predict m.json ~/t.csv -o hard.csv", "is an input"),
        ("predict m.json parts/**/*.csv --cluster local -o parts/scored", "among the parts"),
    ],
    ids=lambda text: text[:60],
)
def test_it_is_refused_before_any_work(command, words, capsys, monkeypatch):
    monkeypatch.setattr("logit_tui.cli.fit._analysing", pytest.fail)
    before = contents()
    assert main(command.split()) == 2
    assert words in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("parts", "parts/model.json"),
        ("parts", "parts/_coefficients.csv"),
        ("parts", "parts.csv"),
        ("parts/*.csv", "parts/2024/new.csv"),
        ("parts/*.parquet", "parts/new.csv"),
        ("t.csv", os.devnull),
    ],
)
def test_what_would_never_be_read_may_lie_beside_the_parts(source, output):
    for _ in range(2):
        check_outputs([Path(output)], [source])
        Path(output).write_text("written")


@pytest.mark.parametrize(
    "command",
    ["fit - --report t.csv < t.csv", "predict m.json t.csv >> t.csv", "fit t.csv --save o >> o"],
)
def test_redirections_count(command):
    Path("o").write_text("old")
    before = contents()
    done = subprocess.run(["sh", "-c", f'"$0" {command}', *program()], capture_output=True)
    assert (done.returncode, contents()) == (2, before)


@pytest.mark.parametrize(
    "command", ["fit t.csv --report", "fit t.csv --save", "predict m.json t.csv -o"]
)
def test_a_read_only_file_stays(command, capsys):
    Path("afar.csv").chmod(0o444)
    before = contents()
    assert main([*command.split(), "afar.csv"]) == 2
    assert "afar.csv is read-only" in capsys.readouterr().err
    assert contents() == before


def test_an_export_can_be_repeated_until_its_rows_are_edited(capsys):
    for seed in "12":
        words = ["--seed", seed, "--report", "s.R", "--save", "m.json", "--report", "s.R"]
        assert main(["fit", "t.csv", *CHOICES, *words]) == 0
        assert capsys.readouterr().err.endswith("Wrote m.json, s.R and s-rows.csv.\n")
    with Path("s-rows.csv").open("a") as rows:
        rows.write("one,more,row\n")
    before = contents()
    assert main(["fit", "t.csv", *CHOICES, "--report", "o.md", "--report", "s.R"]) == 2
    assert "s-rows.csv would be replaced too" in capsys.readouterr().err
    assert contents() == before


def test_what_was_written_is_told_though_a_later_file_is_refused(capsys):
    words = "--target grade --use age,dose --family ordinal --penalty ridge --strength 1"
    assert main(["fit", "t.csv", *words.split(), "--report", "o.csv", "--report", "s.R"]) == 2
    assert capsys.readouterr().err.startswith("Wrote o.csv.\nlogit-tui: R's polr")


@pytest.mark.parametrize(("source", "rows"), [(0o600, 0o600), (0o440, 0o640), (0o666, 0o644)])
def test_rows_are_no_more_open_than_their_source(source, rows, capsys):
    Path("t.csv").chmod(source)
    Path("old.csv").touch()
    Path("m.json").chmod(0o600)
    assert main(["fit", "t.csv", *CHOICES, "--report", "s.R", "--save", "plain.json"]) == 0
    for name in ("new.csv", "old.csv"):
        assert main(["predict", "m.json", "soft.csv", "-o", name]) == 0
        assert capsys.readouterr().err.endswith(f"Wrote {name}.\n")
    assert [mode(name) for name in ("s-rows.csv", "new.csv", "old.csv")] == [rows] * 3
    assert mode("s.R") == mode("plain.json") == 0o644


def test_a_model_with_landmarks_is_no_more_open_than_their_source():
    Path("t.csv").chmod(0o600)
    analyze("t.csv", target="sick", use="age,dose", extract="isomap").predictor.save("file.json")
    fitted("isomap").predictor.save("frame.json")
    load_model("~/file.json").save("~/copy.json")
    assert [mode(name) for name in ("file.json", "frame.json", "copy.json")] == [0o600] * 3


def test_a_closed_folder_guards_rows_that_leave_it():
    Path("parts").chmod(0o700)
    assert most_open(Path("o.csv"), ["parts/2024/b.csv"]) == 0o700
    assert most_open(Path("parts/o.csv"), ["parts/2024/b.csv"]) == 0o777
    assert most_open(Path("o.csv"), ["t.csv", "parts/a.csv"]) == 0o700


def test_another_group_gets_no_rights_of_the_sources_group(monkeypatch):
    Path("t.csv").chmod(0o640)
    monkeypatch.setattr(os, "getegid", lambda: Path("t.csv").stat().st_gid + 1)
    monkeypatch.setattr("sys.platform", "linux")
    assert most_open(Path("o.csv"), ["t.csv"]) == 0o700


def test_python_does_not_save_over_a_read_only_file():
    Path("m.json").chmod(0o444)
    with pytest.raises(Refusal, match="read-only"):
        fitted().predictor.save("m.json")


@pytest.mark.parametrize("name", ["t.csv", "hard.csv", "soft.csv"])
def test_python_does_not_save_over_the_input_from_any_folder(name, folder, monkeypatch):
    predictor = analyze("t.csv", target="sick", use="age").predictor
    monkeypatch.chdir("parts")
    with pytest.raises(Refusal, match="is an input"):
        predictor.save(folder / name)
