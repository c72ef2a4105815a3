"""Whole commands, from the start of the process to its end, with their peak memory."""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.race import Contestant, Race, Result, timed
from benchmarks.terminal import program
from logit_engine import analyze

FIT_SCRIPT = """
import sys, pandas as pd, statsmodels.api as sm
rows = pd.read_csv(sys.argv[1], engine="pyarrow").drop(columns=sys.argv[2].split(",")).dropna()
y = rows.pop("RainTomorrow") == "Yes"
x = sm.add_constant(pd.get_dummies(rows, drop_first=True, dtype=float))
fit = sm.Logit(y, x, check_rank=False).fit(disp=False)
print(fit.summary(), "\\nDeviance", -2 * fit.llf)
"""
R_SCRIPT = """
a <- commandArgs(TRUE)
d <- data.table::fread(a[1], drop = strsplit(a[2], ",")[[1]], stringsAsFactors = TRUE)
m <- glm(RainTomorrow ~ ., binomial, droplevels(na.omit(d))); print(summary(m))
cat("Deviance", format(deviance(m), digits = 15))
"""
TRAIN_SCRIPT = """
import sys, joblib, pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
rows = pd.read_csv(sys.argv[1]).drop(columns=["Date", "RISK_MM"]).dropna(subset="RainTomorrow")
y = rows.pop("RainTomorrow")
numbers = SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")
levels = OneHotEncoder(drop="first"), make_column_selector(dtype_exclude="number")
steps = make_column_transformer(numbers, levels), LogisticRegression(solver="newton-cholesky")
joblib.dump(make_pipeline(*steps).fit(rows, y), sys.argv[2])
"""
SCORE_SCRIPT = """
import sys, joblib, pandas as pd
rows = pd.read_csv(sys.argv[2], engine="pyarrow")
rows["probability"] = joblib.load(sys.argv[1]).predict_proba(rows)[:, 1]
rows["prediction"] = rows.probability > 0.5
rows.to_csv(sys.argv[3], index=False)
"""
# A small go-between, since a child's peak memory starts from that of its parent.
MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, check=True, encoding="utf-8")
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([done.stdout, seconds, usage.ru_maxrss]))
"""


def command(*words: object) -> Contestant:
    def run() -> Result:
        printed = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, words)])
        output, seconds, kilobytes = json.loads(printed)
        found = re.search(r"Deviance +([\d,.]+)$", output, re.MULTILINE)
        return Result(found and float(found[1].replace(",", "")), seconds, kilobytes / 1024)

    return run


def _fitting(work: str, goal: float, path: Path, dropped: str, with_r: bool = False) -> Race:
    fit = [*program(), "fit", path]
    fit += ["--drop", dropped]
    unranked = {"logit-tui with no twin": command(*fit, "--test-size", 0)}
    if with_r:
        unranked["R with data.table"] = command(
            "Rscript", "-e", R_SCRIPT.replace("\n", ";").strip(";"), path, dropped
        )
    script = {
        "pandas + statsmodels script": command(sys.executable, "-c", FIT_SCRIPT, path, dropped)
    }
    # The summary prints the deviance to two decimals.
    return Race(work, goal, command(*fit), script, 1e-4, unranked)


def _without_winds(path: Path) -> str:
    """Their rare levels leave no maximum, and so no deviance that two programs could agree on."""
    return ",".join(name for name in pd.read_csv(path, nrows=0) if name.endswith(("Date", "Dir")))


def races(
    australia: Path, canberra: Path, tenfold: Callable[[], Path], folder: Path
) -> dict[str, Callable[[], Race]]:
    def predict() -> Race:
        model, pickled, out = folder / "model.json", folder / "model.joblib", folder / "scored.csv"
        command(
            *program(),
            "fit",
            australia,
            "--drop",
            "RISK_MM",
            "--missing",
            "impute",
            "--save",
            model,
        )()
        command(sys.executable, "-c", TRAIN_SCRIPT, australia, pickled)()
        script = {
            "pandas + scikit-learn script": command(
                sys.executable, "-c", SCORE_SCRIPT, pickled, australia, out
            )
        }
        return Race(
            "Whole `predict` command, Australian CSV",
            2,
            command(*program(), "predict", model, australia, "-o", out),
            script,
        )

    def reading() -> Race:
        ours = timed(lambda: analyze(australia).table, lambda _: None)
        bare = timed(lambda: pd.read_csv(australia, engine="pyarrow"), lambda _: None)
        return Race(
            "Read and type the Australian CSV", 0.5, ours, {"bare pandas.read_csv, pyarrow": bare}
        )

    return {
        "reading": reading,
        "small-command": lambda: _fitting(
            "Whole `fit` command, Canberra file", 4, canberra, _without_winds(canberra)
        ),
        "command": lambda: _fitting(
            "Whole `fit` command, Australian CSV", 4, australia, "Date,RISK_MM", True
        ),
        "large-command": lambda: _fitting(
            "The same, ten times the rows", 4, tenfold(), "Date,RISK_MM"
        ),
        "predict": predict,
    }
