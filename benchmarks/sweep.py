"""Every feature on shapes of many kinds, through Python, the command line or the explorer."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.features import FEATURES, Feature, Subject
from benchmarks.tables import invented
from benchmarks.terminal import Terminal, program
from logit_engine import Refusal
from logit_engine.results.contents import views
from logit_engine.results.section import EVALUATION
from logit_engine.spec.options import arguments
from logit_engine.support.progress import Cancelled, watching

REFUSED = "–"
_BUSY = re.compile("esc stops|Working…")
SHAPES = {
    "200 rows": lambda: invented(200, 6, (4,)),
    "50k rows": lambda: invented(50_000, 10, (5, 20)),
    "500k rows": lambda: invented(500_000, 10, (5, 20)),
    "5M rows": lambda: invented(5_000_000, 10, (5, 20)),
    "2,000 columns": lambda: invented(10_000, 2000),
    "rare event": lambda: invented(500_000, 10, (5,), rate=0.0005),
    "ten classes": lambda: invented(50_000, 10, (5, 20), classes=10),
    "3,000 levels": lambda: invented(100_000, 10, (5, 3000)),
}


def in_python(feature: Feature, subject: Subject, limit: float) -> str:
    """Libraries are loaded, and the plain model is already fitted where the feature needs it."""
    try:
        ready = feature.prepare(subject)
    except Refusal:
        return REFUSED
    start = time.perf_counter()

    def give_up_in_time(_):
        if time.perf_counter() - start > limit:
            raise Cancelled

    try:
        with watching(give_up_in_time):
            feature.work(ready, subject)
    except Cancelled:
        return f"over {limit:g}"
    except Refusal:
        return REFUSED
    return _text(time.perf_counter() - start)


def as_command(feature: Feature, subject: Subject, limit: float) -> str:
    """The whole of `fit`: imports, reading Parquet, the twin, the notices and the summary."""
    if feature.options is None:
        return ""
    words = [*program(), "fit", subject.parquet, *arguments(feature.options)]
    words += ["--report", subject.folder / feature.report] if feature.report else []
    start = time.perf_counter()
    try:
        ended = subprocess.run(words, capture_output=True, timeout=limit)
    except subprocess.TimeoutExpired:
        return f"over {limit:g}"
    assert b"Traceback" not in ended.stderr, ended.stderr.decode()
    return REFUSED if ended.returncode else _text(time.perf_counter() - start)


def in_explorer(feature: Feature, subject: Subject, limit: float) -> str:
    """From the start of the program until the view has come to rest."""
    if feature.options is None or not feature.view:
        return ""
    words = [*program(), subject.parquet, *arguments(feature.options)]
    with (
        tempfile.TemporaryDirectory() as state,
        Terminal(list(map(str, words)), XDG_STATE_HOME=state) as terminal,
    ):
        terminal.wait_for("1 Data")
        terminal.send(_keys_to(feature.view))
        while True:
            seconds = terminal.wait_until(lambda: True)
            if not terminal.settle(0.5, 0.5)[1] and not _BUSY.search(terminal.text):
                return _text(seconds)
            if time.perf_counter() - terminal.started > limit + 0.5:
                return f"over {limit:g}"


def _keys_to(view: str) -> str:
    if view == "Table 1":
        return "1V"
    return f"{5 if view in ('ROC', *views(EVALUATION)) else 4}/{view}\r"


def _text(seconds: float) -> str:
    return f"{seconds:.2g}" if seconds < 10 else f"{seconds:.0f}"


INTERFACES = {"python": in_python, "command": as_command, "explorer": in_explorer}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("shapes", nargs="*", help="only those whose names begin so")
    parser.add_argument("--through", choices=INTERFACES, default="python")
    parser.add_argument("--features", nargs="*", default=[""], help="only those that begin so")
    parser.add_argument("--limit", type=float, default=10, help="seconds for one figure")
    options = parser.parse_args()
    measure = partial(INTERFACES[options.through], limit=options.limit)
    shapes = [name for name in SHAPES if name.startswith(tuple(options.shapes or [""]))]
    features = {n: f for n, f in FEATURES.items() if n.startswith(tuple(options.features))}
    table: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        if options.through == "python":
            # Loads every library and kernel, which would otherwise be charged to the first shape.
            small = Subject(invented(75_000, 3, (3,)), Path(folder))
            for feature in features.values():
                measure(feature, small)
        for shape in shapes:
            subject = Subject(SHAPES[shape](), Path(folder))
            for name, feature in features.items():
                table.setdefault(name, []).append(measure(feature, subject))
                print(f"{shape}: {name}: {table[name][-1]}", file=sys.stderr, flush=True)
    print(f"| Seconds | {' | '.join(shapes)} |\n{'|---' * (len(shapes) + 1)}|")
    for name, cells in table.items():
        if any(cells):
            print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
