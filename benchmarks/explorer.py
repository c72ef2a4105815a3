"""The explorer in a pseudo-terminal: how soon it starts, and how soon it answers a key."""

import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.race import Race, Result
from benchmarks.terminal import Terminal, program

PAGE_DOWN, RIGHT, LEFT, DOWN = "\x1b[6~", "\x1b[C", "\x1b[D", "\x1b[B"
BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("opening")
Bare().run()
"""


def _start(command: list[str], sign: str, **settings: str) -> Result:
    with Terminal(command, **settings) as terminal:
        return Result(None, terminal.wait_for(sign))


def _presses(terminal: Terminal, keys: list[str], quiet: float = 0.12) -> tuple[float, int]:
    """The median seconds from a key to the last byte of its answer, and the most bytes."""
    answers = [terminal.press(key, quiet) for key in keys]
    return statistics.median(seconds for seconds, _ in answers), max(size for _, size in answers)


def _page_down(command: list[str], sign: str) -> Result:
    with Terminal(command) as terminal:
        terminal.wait_for(sign)
        terminal.settle(3, 10)
        return Result(None, _presses(terminal, [PAGE_DOWN] * 15, 0.06)[0])


def races(australia: Path) -> dict[str, Callable[[], Race]]:
    ours, visidata = (
        [*program(), str(australia), "--drop", "RISK_MM"],
        [*program("vd"), "--motd-url=", "--nothing", str(australia)],
    )
    with australia.open() as file:
        rows = sum(1 for _ in file) - 1

    def first_frame() -> Race:
        bare = {"a bare Textual app": lambda: _start([sys.executable, "-c", BARE_APP], "opening")}
        return Race("Explorer: first frame", 0.67, lambda: _start(ours, "opening"), bare)

    def browse() -> Race:
        peer = {"VisiData": lambda: _start(visidata, f"{rows} rows")}
        return Race(
            f"Explorer: start until all {rows:,} rows can be browsed",
            2,
            lambda: _start(ours, f"of {rows:,}"),
            peer,
        )

    def page() -> Race:
        peer = {"VisiData": lambda: _page_down(visidata, f"{rows} rows")}
        return Race("Explorer: page down in that file", 2, lambda: _page_down(ours, "AUC"), peer)

    return {"first-frame": first_frame, "browse": browse, "page": page}


def answers(files: dict[str, list[str]]) -> Iterator[str]:
    yield (
        "| File | Cursor move | Threshold step | Most bytes a step | Change of pane "
        "| Cursor, while training | Pane, while training | 200 held steps | Idle CPU |"
    )
    yield "|---" * 9 + "|"
    for name, arguments in files.items():
        with Terminal([*program(), *arguments]) as terminal:
            terminal.wait_for("· ! ")
            for key in "2345678":
                terminal.press(key, 1)
            terminal.press("1", 1)
            cursor = _presses(terminal, [DOWN] * 30)[0]
            pane = _presses(terminal, list("23456781" * 3))[0]
            terminal.press("5", 1)
            step, size = _presses(terminal, [LEFT] * 30)
            held = terminal.press((RIGHT * 50 + LEFT * 50) * 2 + RIGHT, 0.5)[0]
            before = sum(psutil.Process(terminal.process.pid).cpu_times()[:2])
            assert terminal.settle(5)[1] == 0
            idle = (sum(psutil.Process(terminal.process.pid).cpu_times()[:2]) - before) / 5
            # A long run of SGD, or on a large file its first epochs, keeps the worker busy.
            terminal.send("t\x10epochs\r100000\r1")
            terminal.wait_for("esc stops")
            # The progress bar moves by itself, so these end at the first pause in the output.
            busy = [_first_answer(terminal, keys) for keys in ([DOWN] * 30, list("26" * 10))]
            figures = [f"{1000 * s:.1f} ms" for s in (cursor, step, pane, *busy, held)]
            figures.insert(2, f"{size:,}")
            yield f"| {name} | {' | '.join(figures)} | {idle:.1%} |"


def _first_answer(terminal: Terminal, keys: list[str]) -> float:
    """Progress alone rewrites one line, which is less than any key's answer."""
    seconds = []
    for key in keys:
        terminal.settle(0.03, 0.3)
        seconds.append(terminal.answer_time(key, least_bytes=600))
    return statistics.median(seconds)


def first_run() -> str:
    with tempfile.TemporaryDirectory() as empty:
        seconds = _start([*program(), "--sample", "weather"], "AUC", NUMBA_CACHE_DIR=empty).seconds
    return f"With nothing compiled, the weather sample's model shows after {seconds:.2f} s."
