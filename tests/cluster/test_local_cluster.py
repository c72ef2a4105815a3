"""`--cluster local` is closed to other machines, and ends with its command."""

import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.cluster.waiting import eventually

PAUSED_FIT = """
import sys
from logit_engine.analysis import analyze_on_cluster
from logit_engine.spec.options import Spec

with analyze_on_cluster(sys.argv[1], Spec(use=("age",)), "local") as analysis:
    print(analysis.fit.method, flush=True)
    sys.stdin.readline()
"""


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("ending", [None, signal.SIGKILL], ids=["finished", "killed"])
def test_it_listens_on_loopback_and_ends_with_the_command(
    survey_files, tmp_path, monkeypatch, ending
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    words = [sys.executable, "-c", PAUSED_FIT, survey_files[0]]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, text=True, **pipes) as command:
        assert command.stdout.readline() == "mle\n"
        own = psutil.Process(command.pid)
        family = [own, *own.children(recursive=True)]
        sockets = [each for process in family for each in process.net_connections()]
        assert len(family) > 2
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        assert 8787 not in {each.laddr.port for each in sockets}
        if ending:
            command.send_signal(ending)
        _, errors = command.communicate("\n")
    assert eventually(lambda: not any(map(is_alive, family)))
    if not ending:
        assert (command.returncode, errors) == (0, "")
        assert not list(tmp_path.iterdir())
