"""A random intercept and matched sets, on 100,000 invented rows with 10 numbers."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.fits import ours
from benchmarks.race import Race, Result, timed
from benchmarks.tables import invented

_ROWS = 100_000
_CLOGIT = """
library(survival); d <- read.csv(commandArgs(TRUE))
f <- reformulate(c(grep("^x", names(d), value = TRUE), "strata(group)"), "y")
seconds <- system.time(m <- clogit(f, d))[["elapsed"]]
cat(format(c(-2 * m$loglik[2], seconds), digits = 15))
"""


def _grouped(groups: int) -> pd.DataFrame:
    frame, generator = invented(_ROWS, 10).drop(columns="y"), np.random.default_rng(1)
    labels = generator.integers(groups, size=_ROWS)
    score = frame @ np.linspace(-0.4, 0.4, 10) + generator.normal(-0.5, 1, groups)[labels]
    return frame.assign(group=labels, y=(score + generator.logistic(size=_ROWS) > 0).astype(int))


def _one_case_in_five() -> pd.DataFrame:
    frame = _grouped(1).assign(group=np.arange(_ROWS) // 5)
    score = frame.x0 - frame.x5 + np.random.default_rng(2).gumbel(size=_ROWS)
    return frame.assign(y=(score == score.groupby(frame.group).transform("max")).astype(int))


def races(folder: Path) -> dict[str, Callable[[], Race]]:
    def random() -> Race:
        from gpboost import GPModel

        frame = _grouped(2000)

        def peer(with_errors: bool):
            numbers = np.column_stack([np.ones(_ROWS), frame.drop(columns=["group", "y"])])
            model = GPModel(group_data=frame.group.to_numpy(), likelihood="bernoulli_logit")
            model.fit(frame.y.to_numpy(), numbers).get_coef(std_err=with_errors)
            return 2 * model.get_current_neg_log_likelihood()

        return Race(
            "Random intercept: 100,000 × 10, 2,000 groups",
            2,
            ours(frame, group="group", grouping="random"),
            {"GPBoost, no errors": timed(lambda: peer(False), float)},
            tolerance=1e-5,
            unranked={"GPBoost, with errors": timed(lambda: peer(True), float)},
        )

    def against_clogit(sets: str, frame: pd.DataFrame) -> Race:
        frame.to_csv(path := folder / "sets.csv", index=False)

        def peer() -> Result:
            command = ["Rscript", "-e", _CLOGIT, str(path)]
            return Result(*map(float, subprocess.check_output(command).split()))

        mine = ours(frame, group="group", grouping="matched")
        return Race(f"Matched sets: 100,000 × 10, {sets}", 2, mine, {"R clogit": peer})

    def matched() -> Race:
        return against_clogit("one case in five", _one_case_in_five())

    def strata() -> Race:
        return against_clogit("2,000 sets with many cases", _grouped(2000))

    return {race.__name__: race for race in (random, matched, strata)}
