"""A lasso whose λ ten folds choose, beside cv.glmnet and adelie. Also, its ridge and elastic net.

Everyone chooses a λ on folds of their own, with the table in memory. Once the clock has stopped,
a peer's deviance at our λ is checked against ours. adelie pins old versions of our packages, so it
runs only if ADELIE_PYTHON names the Python of an environment that has it.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.fits import ours
from benchmarks.race import Contestant, Race, Result, timed
from benchmarks.tables import few_that_matter
from logit_engine import analyze

# Each is given the files of the columns and the outcome, the rows, α and our λ.
_GLMNET = """
suppressMessages(library(glmnet)); given <- commandArgs(TRUE); n <- as.integer(given[3])
x <- matrix(readBin(given[1], "double", file.size(given[1]) / 8), n)
y <- readBin(given[2], "double", n); alpha <- as.numeric(given[4]); set.seed(1)
seconds <- system.time(coef(cv.glmnet(x, y, family = "binomial", alpha = alpha)))[["elapsed"]]
m <- glmnet(x, y, "binomial", alpha = alpha, lambda = as.numeric(given[5]) * 1.3^(12:0))
cat(format(c(tail(deviance(m), 1), seconds), digits = 15))
"""
_ADELIE = """
import os, sys, time, adelie, numpy as np
_, columns, outcome, rows, alpha, strength = sys.argv
x, y = np.fromfile(columns).reshape(-1, int(rows)).T, np.fromfile(outcome)
x, glm = np.asfortranarray((x - x.mean(0)) / x.std(0)), adelie.glm.binomial(y)
options = {"alpha": float(alpha), "progress_bar": False}
def timed(threads):
    start = time.perf_counter()
    adelie.cv_grpnet(x, glm, n_folds=10, seed=1, min_ratio=1e-2 if len(x) < len(x.T) else 1e-4,
                     n_threads=threads, **options).fit(x, glm, n_threads=threads, **options)
    return time.perf_counter() - start
seconds = min(map(timed, {1, len(os.sched_getaffinity(0))}))
path = float(strength) * 1.3 ** np.arange(12, -1, -1)
m = adelie.grpnet(x, glm, lmda_path=path, early_exit=False, **options)
eta = x @ m.betas[-1].toarray().ravel() + m.intercepts[-1]
print(2 * np.logaddexp(0, eta * (1 - 2 * y)).sum(), seconds)
"""
_SHAPES = {
    "lasso-wide": (500, 4000, 2, "lasso"),
    "lasso-wider": (300, 15_000, 2, "lasso"),
    "lasso-square": (5000, 1000, 5, "lasso"),
    "lasso-tall": (100_000, 30, 5, "lasso"),
    "elastic-wide": (500, 4000, 2, "elastic"),
    "ridge-wide": (500, 4000, 2, "ridge"),
}


def _program(*words: object) -> Contestant:
    def run() -> Result:
        printed = subprocess.run(list(map(str, words)), capture_output=True, check=True, text=True)
        return Result(*map(float, printed.stdout.split()[-2:]))

    return run


def _command(frame: pd.DataFrame, path: Path, *options: str) -> Contestant:
    if not path.exists():
        frame.to_csv(path, index=False)
    words = [Path(sys.executable).with_name("logit-tui"), "fit", path, "--target", "y", *options]
    return timed(lambda: subprocess.run(words, capture_output=True, check=True), lambda _: None)


def races(folder: Path) -> dict[str, Callable[[], Race]]:
    def race(rows: int, columns: int, goal: float, penalty: str) -> Race:
        frame, stem = few_that_matter(rows, columns), folder / f"{rows}x{columns}"
        files = stem.with_suffix(".x"), stem.with_suffix(".y")
        frame.drop(columns="y").to_numpy().T.tofile(files[0])
        frame.y.to_numpy(float).tofile(files[1])
        analysis = analyze(frame, target="y", penalty=penalty, test_size=0)
        given = *files, rows, analysis.spec.lasso_share, analysis.fit.strength
        peers = {"R cv.glmnet": _program("Rscript", "-e", _GLMNET, *given)}
        if python := os.environ.get("ADELIE_PYTHON"):
            peers["adelie"] = _program(python, "-c", _ADELIE, *given)
        command = partial(_command, frame, stem.with_suffix(".csv"), "--penalty", penalty)
        return Race(
            f"{penalty.capitalize()}, λ by ten folds: {rows:,} × {columns:,}",
            goal,
            ours(frame, penalty=penalty),
            peers,
            tolerance=2e-3,  # the peers stop sooner
            unranked={
                "our whole command, no twin": command("--test-size", "0"),
                "our whole command": command(),
            },
            rounds=3,
        )

    return {name: partial(race, *shape) for name, shape in _SHAPES.items()}
