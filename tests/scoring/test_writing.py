import errno
import os
import resource
import signal
import stat
import subprocess
import sys

import pytest

from logit_engine import Refusal
from logit_engine.support.writing import write_text
from tests.scoring.models import fitted, patients

WRITE_AND_WAIT = """
import pathlib, sys
from logit_engine.support.writing import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(b"new" * 100_000)
    print("writing", flush=True)
    sys.stdin.read()
"""
IN_A_THREAD = """
import pathlib, signal, sys, threading
from logit_engine.support.leftovers import exit_now
from logit_engine.support.writing import new_folder
def write():
    with new_folder(pathlib.Path(sys.argv[1] + "-parts")) as folder:
        (folder / "part.csv").write_text("rows")
        begun.set()
        threading.Event().wait()
begun = threading.Event()
threading.Thread(target=write).start()
begun.wait()
"""
ALSO_IN_A_THREAD = IN_A_THREAD + WRITE_AND_WAIT
ONLY_IN_A_THREAD = f"""{IN_A_THREAD}
for each in (signal.SIGTERM, signal.SIGHUP):
    signal.signal(each, lambda number, _: exit_now(-number))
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


def ended_while_writing(script, path, number):
    command = [sys.executable, "-c", script, path]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as writer:
        assert writer.stdout.readline() == b"writing\n"
        assert list(path.parent.glob(".*.part"))
        writer.send_signal(number)
        return writer.wait(), writer.stderr.read()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(
    "script", [WRITE_AND_WAIT, ALSO_IN_A_THREAD, ONLY_IN_A_THREAD], ids=["main", "both", "thread"]
)
def test_a_signal_leaves_no_draft_and_the_usual_status(old, script, number):
    assert ended_while_writing(script, old, number) == (-number, b"")
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


def test_under_nohup_a_hang_up_does_not_stop_the_writing(old):
    command = ["nohup", sys.executable, "-c", WRITE_AND_WAIT, old]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline() == b"writing\n"
        writer.send_signal(signal.SIGHUP)
    assert (writer.returncode, old.read_text()[:3]) == (0, "new")


def test_signals_are_left_as_they_were(old):
    before = signal.getsignal(signal.SIGTERM)
    write_text(old, "new")
    assert signal.getsignal(signal.SIGTERM) == before
