"""logit-tui against dask-glm, on the same workers and files and to the same deviance."""

import bisect
import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
import pyarrow.parquet as pq
from distributed import Client, wait

from benchmarks.cluster_table import COLUMNS, FILE_ROWS, ROUNDS, SPEC, WORKERS, timed
from logit_engine.analysis import analyze_on_cluster
from logit_engine.distributed.local_cluster import local_cluster
from logit_engine.support.arrays import Floats

RACE_MEMORY = 5 * 10**9
SAME_DEVIANCE = 0.01


def our_round(folder: Path, address: str) -> tuple[Floats, Floats, float]:
    """The times to load and to solve, and the deviance."""
    with analyze_on_cluster(str(folder), SPEC, address) as analysis:
        loading, _ = timed(lambda: analysis.design)
        solving, _ = timed(lambda: analysis.coefficient_rows)
        return loading, solving, analysis.fit.deviance


def quickest(rounds: Iterable[Any]) -> Any:
    return min(rounds, key=lambda times: times[0][0] + times[1][0])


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


def deviance_of(x: Any, y: Any, beta: Floats) -> float:
    eta = x.dot(beta)
    return 2 * float((da.logaddexp(0, eta) - y * eta).sum().compute())


def glm_as_it_comes(folder: Path) -> tuple[tuple[Floats, Floats], float]:
    from dask_glm.algorithms import newton

    loading, (x, y) = timed(partial(glm_arrays, folder, False))
    solving, beta = timed(partial(newton, x, y))
    return (loading, solving), deviance_of(x, y, beta)


def glm_race(folder: Path, solver: str, deviance: float) -> tuple[int, Floats, Floats] | None:
    """Told for free how few iterations reach our deviance, it is timed on just those."""
    from dask_glm import algorithms

    warnings.filterwarnings("ignore", "Dask configuration key")

    def solved(x: Any, y: Any, iterations: int) -> Floats:
        # Its Newton loop runs once more than it is told to.
        most = iterations - (solver == "newton")
        found: Floats = getattr(algorithms, solver)(x, y, max_iter=most, tol=0, normalize=False)
        return found

    def is_enough(x: Any, y: Any, iterations: int) -> bool:
        return deviance_of(x, y, solved(x, y, iterations)) < deviance + SAME_DEVIANCE

    def one_round(iterations: int) -> tuple[Floats, Floats]:
        loading, arrays = timed(load)
        return loading, timed(lambda: solved(*arrays, iterations))[0]

    load = partial(glm_arrays, folder, solver != "newton")
    tries = range(1, 8 if solver == "newton" else 32)
    place = bisect.bisect_left(tries, True, key=partial(is_enough, *load()))
    if place == len(tries):
        return None
    return tries[place], *quickest(one_round(tries[place]) for _ in range(ROUNDS))


def race(folder: Path) -> None:
    def show(name: str, loading: Floats, solving: Floats) -> None:
        clock, cpu = map("{:6.2f} +{:6.2f} ={:6.2f} s".format, loading, solving, loading + solving)
        print(f"  {name:<32}{clock}   CPU{cpu}", flush=True)

    print(f"{folder.name}: loading + solving, the best of {ROUNDS} rounds on a running cluster")
    with local_cluster(WORKERS, RACE_MEMORY) as address:
        loading, solving, deviance = quickest(our_round(folder, address) for _ in range(ROUNDS))
        show("logit-tui, with standard errors", loading, solving)
        with Client(address):
            times, reached = glm_as_it_comes(folder)
            show("dask-glm newton, defaults", *times)
            assert reached < deviance + SAME_DEVIANCE
            for solver in ("newton", "lbfgs"):
                if found := glm_race(folder, solver, deviance):
                    show(f"dask-glm {solver}, {found[0]} iterations", *found[1:])
                else:
                    print(f"  dask-glm {solver} did not reach the deviance")
    print(f"  deviance {deviance:,.2f}, matched to {SAME_DEVIANCE}")
