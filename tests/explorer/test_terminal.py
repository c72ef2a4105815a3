"""The real program in a pseudo-terminal: signals, stray bytes, locales and a lost connection."""

import signal
import sys
import termios

import pytest

from benchmarks.terminal import Terminal, program

WEATHER = [*program(), "--sample", "weather"]
LEAVE_SCREEN, SHOW_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"


@pytest.mark.parametrize("way", ["q", "\x03", signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_the_terminal_is_restored_on_every_exit(way):
    with Terminal(WEATHER) as terminal:
        terminal.wait_for("AUC")
        terminal.send(way) if isinstance(way, str) else terminal.process.send_signal(way)
        assert terminal.wait_for_exit() == (0 if isinstance(way, str) else 128 + way)
        assert LEAVE_SCREEN in terminal.received[-400:]
        assert SHOW_CURSOR in terminal.received[-400:]
        assert termios.tcgetattr(terminal.fd)[3] & termios.ECHO


@pytest.mark.parametrize("loss", ["hang-up", "kill"])
def test_work_resumes_after_the_connection_is_lost(loss, tmp_path):
    with Terminal(WEATHER) as terminal:
        terminal.wait_for("AUC")
        terminal.send("5y")
        terminal.wait_for("Youden, from train")
        terminal.wait_until(lambda: list(tmp_path.glob("state/logit-tui/*/*.json")))
        terminal.hang_up() if loss == "hang-up" else terminal.process.kill()
        assert terminal.process.wait(60) != 0
    with Terminal(WEATHER) as terminal:
        terminal.wait_for("resume your earlier work")
        terminal.send("R5")
        terminal.wait_for("Youden, from train")


def test_a_byte_that_is_not_utf8_is_harmless_and_nothing_is_sent_while_idle():
    with Terminal(WEATHER) as terminal:
        terminal.wait_for("· ! 2")
        terminal.send(b"\xb0\xa1\xff5")
        terminal.wait_for("false positive rate")
        terminal.settle(1)
        assert terminal.settle(1)[1] == 0
        assert 0 < terminal.press("\x1b[C", 1)[1] <= 6000


def test_the_c_locale_turns_ascii_on_and_no_color_sends_no_colours():
    with Terminal(WEATHER, LANG="C", NO_COLOR="1") as terminal:
        terminal.send("5")
        terminal.wait_for("false positive rate")
        assert terminal.received.isascii()
        assert b"38;5;" not in terminal.received
        assert b"38;2;" not in terminal.received


def test_the_command_is_copied_through_the_terminal():
    with Terminal(WEATHER) as terminal:
        terminal.wait_for("AUC")
        terminal.send("ecommand\r")
        terminal.wait_for("logit-tui fit --sample weather")
        assert b"\x1b]52;c;bG9naXQtdHVpIGZpdCAtLXNhbXBsZSB3ZWF0aGVy" in terminal.received


def test_hangul_is_typed_in_the_encoding_of_the_terminal():
    with Terminal([*program(), "--sample", "hypertension"], PYTHONIOENCODING="euc-kr") as terminal:
        terminal.wait_for("AUC")
        terminal.send("/서울\r".encode("euc-kr"))
        terminal.wait_for("n finds the next")


def test_the_app_needs_nothing_that_only_unix_has():
    script = """
import asyncio, signal, sys
for name in ("SIGHUP", "SIGQUIT", "SIGTSTP", "SIGWINCH"):
    delattr(signal, name)
sys.modules.update(dict.fromkeys(["termios", "tty", "fcntl", "logit_tui.explorer.unix"]))
del asyncio.SelectorEventLoop.add_signal_handler
from textual.drivers.headless_driver import HeadlessDriver
from logit_engine.spec.options import Spec
from logit_tui.cli import launch
from logit_tui.explorer import app, commands
from logit_tui.samples import sample_path
async def use(pilot):
    while not pilot.app.settled:
        await asyncio.sleep(0.01)
    pilot.app.leave(len(pilot.app.explorer.bench.journal.runs) + 40)
run = app.LogitApp.run
app.LogitApp.get_driver_class = lambda _: HeadlessDriver
app.LogitApp.run = lambda self, **given: run(self, auto_pilot=use, **given)
launch.sys = type("Windows", (), {**vars(sys), "platform": "win32", "__doc__": ""})
launch.explore(str(sample_path("weather")), Spec(), False, None)
"""
    with Terminal([sys.executable, "-c", script]) as terminal:
        assert terminal.wait_for_exit() == 41, terminal.text
