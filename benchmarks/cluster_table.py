"""The table and the clock of the cluster benchmarks."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.threads import in_parallel

COLUMNS, FILE_ROWS, WORKERS, ROUNDS = 20, 500_000, 2, 3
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


def timed(call: Callable[[], Any]) -> tuple[Floats, Any]:
    """Seconds on the clock, and of CPU in all our processes, which a busy machine changes less."""

    def now() -> Floats:
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return np.array([time.perf_counter(), sum(sum(p.cpu_times()[:2]) for p in family)])

    start = now()
    result = call()
    return now() - start, result
