"""Fits a generated table on two Dask workers, and races dask-glm on a smaller one.

python -m benchmarks.cluster [--folder DIR] [--rows N] [--race-rows N]
"""

import argparse
import bisect
import statistics
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, wait

from logit_engine.arrays import Floats
from logit_engine.cluster.connection import local_cluster
from logit_engine.cluster.session import analyze_on_cluster
from logit_engine.progress import Progress, watching
from logit_engine.spec import Spec
from logit_engine.threads import in_parallel

COLUMNS, FILE_ROWS, WORKERS = 20, 500_000, 2
WORKER_MEMORY, RACE_MEMORY = 2 * 10**9, 5 * 10**9
SAME_DEVIANCE = 0.01
ROUNDS = 3
SPEC = Spec(target="y", test_size=0)


def write_part(folder: Path, number: int) -> None:
    """Neighbouring columns correlate at 0.6, and their scales run from 0.1 to 1,000."""
    path = folder / f"part-{number}.parquet"
    if path.exists():
        return
    random = np.random.default_rng(number)
    x = random.standard_normal((COLUMNS, FILE_ROWS))
    for k in range(1, COLUMNS):
        x[k] = 0.6 * x[k - 1] + 0.8 * x[k]
    y = random.logistic(size=FILE_ROWS) < 0.4 * np.cos(np.arange(COLUMNS)) @ x - 1
    scales = np.geomspace(0.1, 1000, COLUMNS)
    columns = {f"x{k + 1}": (x[k] + 2) * scales[k] for k in range(COLUMNS)}
    draft = path.with_name(f".{path.name}")
    pq.write_table(pa.table({**columns, "y": y.astype(np.int8)}), draft, use_dictionary=False)
    draft.replace(path)


def generated(root: Path, rows: int) -> Path:
    folder = root / f"rows-{rows}"
    folder.mkdir(parents=True, exist_ok=True)
    list(in_parallel(partial(write_part, folder), range(max(rows // FILE_ROWS, 1))))
    return folder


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


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def large_fit(folder: Path) -> None:
    with (
        local_cluster(WORKERS, WORKER_MEMORY) as address,
        peak_memory() as peak,
        analyze_on_cluster(str(folder), SPEC, address) as analysis,
    ):
        with timed_passes() as passes:
            fitting, _ = timed(lambda: analysis.coefficient_rows)
            judging, summary = timed(analysis.to_dict)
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
    print(f"  peak memory of a worker: {peak[0] / 1e9:.2f} GB")


def our_round(folder: Path, address: str) -> tuple[float, float, float]:
    """The seconds to load and to solve, and the deviance."""
    start = time.perf_counter()
    with analyze_on_cluster(str(folder), SPEC, address) as analysis:
        _ = analysis.design
        loading = time.perf_counter() - start
        return loading, timed(lambda: analysis.coefficient_rows)[0], analysis.fit.deviance


def read_block(path: Path) -> Floats:
    """The outcome, a column of ones, then the predictors."""
    *x, y = (column.to_numpy() for column in pq.read_table(path, use_threads=False).columns)
    return np.array([y, np.ones(len(y)), *x]).T


def glm_arrays(folder: Path, standardised: bool) -> tuple[Any, Any]:
    """Held in the workers' memory. dask-glm's own `normalize` would rescale in every pass."""
    blocks = [dask.delayed(read_block)(path) for path in sorted(folder.glob("*.parquet"))]
    table = da.concatenate([da.from_delayed(b, (FILE_ROWS, COLUMNS + 2), float) for b in blocks])
    x, y = dask.persist(table[:, 1:], table[:, 0])
    if standardised:
        mean, spread = dask.compute(x.mean(axis=0), x.std(axis=0))
        mean[0], spread[0] = 0, 1
        x = ((x - mean) / spread).persist()
    wait([x, y])
    return x, y


def glm_race(folder: Path, solver: str, deviance: float) -> tuple[int, float, float] | None:
    """Told for free how few iterations reach our deviance, it is timed on just those."""
    from dask_glm import algorithms

    warnings.filterwarnings("ignore", "Dask configuration key")

    def solved(x: Any, y: Any, iterations: int) -> Floats:
        # Its Newton loop runs once more than it is told to.
        most = iterations - (solver == "newton")
        found: Floats = getattr(algorithms, solver)(x, y, max_iter=most, tol=0, normalize=False)
        return found

    def is_enough(x: Any, y: Any, iterations: int) -> bool:
        eta = x.dot(solved(x, y, iterations))
        reached = 2 * (da.logaddexp(0, eta) - y * eta).sum().compute()
        return bool(reached < deviance + SAME_DEVIANCE)

    def one_round(iterations: int) -> tuple[float, float]:
        loading, arrays = timed(load)
        return loading, timed(lambda: solved(*arrays, iterations))[0]

    load = partial(glm_arrays, folder, solver != "newton")
    tries = range(1, 8 if solver == "newton" else 32)
    place = bisect.bisect_left(tries, True, key=partial(is_enough, *load()))
    if place == len(tries):
        return None
    return tries[place], *min((one_round(tries[place]) for _ in range(ROUNDS)), key=sum)


def race(folder: Path) -> None:
    def show(name: str, loading: float, solving: float) -> None:
        print(f"  {name:<34}{loading:6.2f} s +{solving:6.2f} s ={loading + solving:6.2f} s")

    print(f"{folder.name}: loading + solving, the best of {ROUNDS} rounds on a running cluster")
    with local_cluster(WORKERS, RACE_MEMORY) as address:
        loading, solving, deviance = min(
            (our_round(folder, address) for _ in range(ROUNDS)), key=lambda r: r[0] + r[1]
        )
        show("logit-tui, with standard errors", loading, solving)
        with Client(address):
            for solver in ("newton", "lbfgs"):
                if found := glm_race(folder, solver, deviance):
                    show(f"dask-glm {solver}, {found[0]} iterations", *found[1:])
                else:
                    print(f"  dask-glm {solver} did not reach the deviance")
    print(f"  deviance {deviance:,.2f}, matched to {SAME_DEVIANCE}")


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
