"""What a design costs beside a plain fit of the same rows: `python -m benchmarks.designs`."""

import statistics
import time

import numpy as np

from benchmarks.tables import invented
from logit_engine import analyze

ROWS, NUMBERS, GROUPS, ROUNDS = 100_000, 10, 2000, 21
DESIGNS = {
    "Plain": {"group": "none"},
    "Clustered, the group found": {},
    "Survey of 50 strata": {"group": "id", "strata": "stratum", "weights": "w"},
    "Sampling weights alone": {"group": "none", "weights": "w"},
}


def main() -> None:
    frame, random = invented(ROWS, NUMBERS), np.random.default_rng(0)
    predictors, groups = list(frame.columns.drop("y")), random.integers(0, GROUPS, ROWS)
    frame = frame.assign(id=groups, stratum=groups % 50, w=random.lognormal(size=ROWS))
    times: dict[str, list[float]] = {name: [] for name in DESIGNS}
    for _ in range(ROUNDS):
        for name, options in DESIGNS.items():
            start = time.perf_counter()
            _ = analyze(frame, target="y", use=predictors, **options).coefficients
            times[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(own) for name, own in times.items()}
    print(
        f"| {ROWS:,} rows × {NUMBERS}, {GROUPS:,} groups | Time | Of a plain fit |\n|---|---|---|"
    )
    for name, seconds in medians.items():
        print(f"| {name} | {seconds * 1000:.0f} ms | {seconds / medians['Plain']:.1f}× |")


if __name__ == "__main__":
    main()
