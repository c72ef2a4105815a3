"""`--cluster local` is closed to all others, and ends with its command."""

import asyncio
import os
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
from distributed import Security, rpc

from logit_engine import analyze
from tests.cluster.waiting import eventually

PAUSED_FIT = """
import sys
from logit_engine.analysis import analyze_on_cluster
from logit_engine.spec.options import Spec

with analyze_on_cluster(sys.argv[1], Spec(use=("age",)), "local") as analysis:
    print(analysis.fit.method, flush=True)
    sys.stdin.readline()
"""
PAUSED_PREDICT = """
import sys
from logit_engine.support.progress import watching
from logit_tui.cli.main import main

def pause(progress):
    if progress.task.startswith("Pass") and progress.done:
        print("scoring", flush=True)
        sys.stdin.readline()

with watching(pause):
    main(["predict", *sys.argv[1:], "--cluster", "local"])
"""
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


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
    with subprocess.Popen(words, text=True, **PIPES) as command:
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


async def answers(address, security):
    arguments = security.get_connection_args("client")
    with suppress(OSError):
        async with rpc(address, connection_args=arguments, timeout=0.4) as peer:
            return bool(await asyncio.wait_for(peer.identity(), 2))
    return False


def test_these_questions_are_answered_with_the_key(address):
    assert eventually(lambda: asyncio.run(answers(address, Security())))


def test_no_port_answers_without_the_commands_key(survey_files):
    words = [sys.executable, "-c", PAUSED_FIT, survey_files[0]]
    with subprocess.Popen(words, text=True, **PIPES) as command:
        assert command.stdout.readline() == "mle\n"
        own = psutil.Process(command.pid)
        family = [own, *own.children(recursive=True)]
        sockets = [each for process in family for each in process.net_connections("all")]
        assert not [each for each in sockets if each.family == socket.AF_UNIX and each.laddr]
        ports = [each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN]
        # The scheduler's, and those of each worker and its nanny. None is for HTTP.
        assert len(ports) == 1 + 2 * sum("spawn_main" in " ".join(p.cmdline()) for p in family)
        for port in ports:
            assert not asyncio.run(answers(f"tcp://127.0.0.1:{port}", Security(False)))
            assert asyncio.run(turned_away_with_another_key(port))
        assert command.communicate("\n") == ("", "")
    assert command.returncode == 0


async def turned_away_with_another_key(port):
    """By the port, since this client trusts anyone."""
    context = Security.temporary().get_connection_args("client")["ssl_context"]
    context.verify_mode = ssl.CERT_NONE
    with suppress(OSError):
        reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=context)
        with closing(writer):
            return not await reader.read(1)  # Dask greets those whom it lets in.
    return True


@pytest.mark.parametrize(
    ("number", "send"),
    [(signal.SIGTERM, os.kill), (signal.SIGTERM, os.killpg), (signal.SIGHUP, os.killpg)],
    ids=["term", "term to all", "hang-up to all"],
)
def test_a_signal_leaves_no_rows_and_no_process(survey_files, tmp_path, monkeypatch, number, send):
    parts, whole = survey_files
    analyze(whole, use="age").predictor.save(model := tmp_path / "model.json")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    words = [sys.executable, "-c", PAUSED_PREDICT, model, parts, "-o", tmp_path / "scored"]
    with subprocess.Popen(words, text=True, start_new_session=True, **PIPES) as command:
        assert command.stdout.readline() == "scoring\n"
        family = psutil.Process(command.pid).children(recursive=True)
        assert list(tmp_path.glob(".scored*/part-*")) and list(tmp_path.glob("logit-tui-*"))
        send(command.pid, number)
        assert (command.wait(), command.stderr.read()) == (-number, "")
    assert eventually(lambda: not any(map(is_alive, family)))
    assert list(tmp_path.iterdir()) == [model]
