"""Fits a generated table on two Dask workers, and races dask-glm on a smaller one.

python -m benchmarks.cluster [--folder DIR] [--rows N] [--race-rows N]
"""

import argparse
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.cluster_race import race
from benchmarks.cluster_table import COLUMNS, ROUNDS, SPEC, WORKERS, generated, timed
from logit_engine.analysis import analyze_on_cluster
from logit_engine.distributed.local_cluster import local_cluster
from logit_engine.support.progress import Progress, watching

WORKER_MEMORY = 2 * 10**9


@dataclass
class Pass:
    title: str
    seconds: float
    sent: int  # over loopback, by every process of the machine


def loopback_bytes() -> int:
    counters = psutil.net_io_counters(pernic=True)
    return sum(each.bytes_sent for name, each in counters.items() if name.startswith("lo"))


@contextmanager
def timed_passes() -> Iterator[list[Pass]]:
    starts: dict[str, tuple[float, int]] = {}
    passes: list[Pass] = []

    def note(progress: Progress) -> None:
        if progress.task.startswith("Pass"):
            now = time.perf_counter(), loopback_bytes()
            began, sent = starts.setdefault(progress.task, now)
            if progress.done == progress.total:
                passes.append(Pass(progress.task, now[0] - began, now[1] - sent))

    with watching(note):
        yield passes


@contextmanager
def peak_memory() -> Iterator[list[int]]:
    """The most that any one child process held, looked at every 20 ms."""
    peak, done, children = [0], threading.Event(), psutil.Process().children(recursive=True)

    def watch() -> None:
        while not done.wait(0.02):
            with suppress(psutil.Error):
                peak[0] = max(peak[0], *(child.memory_info().rss for child in children))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def large_fit(folder: Path) -> None:
    with (
        local_cluster(WORKERS, WORKER_MEMORY) as address,
        peak_memory() as peak,
        analyze_on_cluster(str(folder), SPEC, address) as analysis,
    ):
        with timed_passes() as passes:
            (fitting, _), _ = timed(lambda: analysis.coefficient_rows)
            (judging, _), summary = timed(analysis.to_dict)
        with timed_passes() as probes:
            for matrix in (None, "observed") * ROUNDS:
                analysis.likelihood.at(analysis.fit.parameters, matrix)
    print(f"{summary['rows']['train']:,} rows × {COLUMNS} columns, {len(analysis.parts)} parts")
    for each in passes:
        print(f"  {each.title:<28}{each.seconds:7.2f} s{each.sent / 1e6:9.2f} MB")
    for title, own in (("a gradient pass", probes[::2]), ("a Hessian pass", probes[1::2])):
        seconds = statistics.median(each.seconds for each in own)
        sent = statistics.median(each.sent for each in own)
        print(f"  {title:<28}{seconds:7.2f} s{sent / 1e6:9.2f} MB")
    print(f"  files to coefficients and errors: {fitting:.1f} s; then evaluation: {judging:.1f} s")
    print(f"  {summary['notices'][-1]}")
    print(f"  peak memory of a worker: {peak[0] / 1e9:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the generated parts for the next run")
    parser.add_argument("--rows", type=int, default=50_000_000, help="0 skips the large fit")
    parser.add_argument("--race-rows", type=int, default=10_000_000, help="0 skips the race")
    options = parser.parse_args()
    with ExitStack() as stack:
        root = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.rows:
            large_fit(generated(root, options.rows))
        if options.race_rows:
            race(generated(root, options.race_rows))


if __name__ == "__main__":
    main()
