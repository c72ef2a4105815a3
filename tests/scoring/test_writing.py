import errno
import os
import resource
import stat
import subprocess
import sys

import pytest

from logit_engine import Refusal
from logit_engine.support.writing import check_output, write_text
from tests.scoring.models import fitted, patients

WRITE_AND_WAIT = """
import pathlib, sys
from logit_engine.support.writing import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(b"new" * 100_000)
    print("writing", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old.txt").write_text("old")
    return path


def test_a_kill_during_a_write_leaves_the_old_file_whole(old):
    command = [sys.executable, "-c", WRITE_AND_WAIT, old]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline() == b"writing\n"
        writer.kill()
        assert writer.wait() == -9
    assert old.read_text() == "old"


def test_a_full_disk_leaves_the_old_model_whole(old, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="No space left"):
        fitted().predictor.save(old)
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


def test_predict_that_runs_out_of_room_midway_leaves_the_old_output_whole(old):
    fitted().predictor.save(old.parent / "model.json")
    patients().to_csv(old.parent / "rows.csv", index=False)
    script = (
        f"import resource, sys; resource.setrlimit({resource.RLIMIT_FSIZE}, (1000, 1000)); "
        "from logit_tui.cli.main import main; sys.exit(main())"
    )
    command = [sys.executable, "-B", "-c", script, "predict", "model.json", "rows.csv", "-o", old]
    done = subprocess.run(command, cwd=old.parent, capture_output=True, text=True)
    assert done.returncode == 2 and "could not be written" in done.stderr
    assert old.read_text() == "old" and not list(old.parent.glob(".*"))


def test_a_link_and_the_permissions_survive(old):
    old.chmod(0o640)
    (link := old.with_name("link.txt")).symlink_to(old)
    write_text(link, "new")
    assert link.is_symlink()
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new", 0o640)


def test_a_private_file_is_the_owners_alone(old):
    write_text(old, "new", private=True)
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


@pytest.mark.parametrize(("name", "words"), [(".", "is a folder"), ("no/out", "no folder")])
def test_an_impossible_output_is_refused(name, words, tmp_path):
    with pytest.raises(Refusal, match=words):
        check_output(tmp_path / name)
