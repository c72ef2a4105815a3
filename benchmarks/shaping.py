"""Times filters and derived columns on an invented table: `python -m benchmarks.shaping`."""

import time

import numpy as np
import pandas as pd

from logit_engine import analyze
from logit_engine.expressions.grammar import parser

ROWS = 2_750_000
CHANGES = [
    {"where": "age >= 18 and town in ('t1', 't2') or change > 0"},
    {"where": "day >= '2015-01-01'"},
    {"derive": "new=weight/age^2"},
    {"derive": "new=log(weight)"},
    {"derive": "new=log(change)"},
    {"derive": "new=cut(age, 20, 30, 40, 50)"},
    {"derive": "new=ifelse(change > 0, 'up', 'down')"},
    {"derive": "new=round(weight, 1)"},
    {"derive": "new=year(day)"},
    {"derive": "new=weekday(day)"},
    {"distinct": True},
]


def table() -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": random.integers(15, 80, ROWS),
            "weight": random.lognormal(4, 0.2, ROWS),
            "change": np.where(random.random(ROWS) < 0.1, np.nan, random.normal(size=ROWS)),
            "town": pd.Categorical.from_codes(
                random.integers(0, 40, ROWS), [f"t{number}" for number in range(40)]
            ),
            "day": np.datetime64("2010-01-01") + random.integers(0, 4000, ROWS),
        }
    )


def main() -> None:
    start = time.process_time()
    parser()
    print(f"{1000 * (time.process_time() - start):5.0f} ms  loading the parser, once")
    frame = table()
    for change in CHANGES:
        times = []
        for _ in range(3):
            analysis = analyze(frame)
            # As after a first fit, which has converted each column once.
            for column in analysis.table.columns.values():
                _ = column.levels if column.name == "town" else column.numbers
            start = time.process_time()
            _ = analysis.revise(**change).table
            times.append(time.process_time() - start)
        print(f"{1000 * min(times):5.0f} ms  {change}")


if __name__ == "__main__":
    main()
