"""Fits from a DataFrame. Our time is that of `analyze(frame, …).coefficients`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.race import Contestant, Race, timed
from benchmarks.tables import invented
from logit_engine import analyze

TARGET = "RainTomorrow"


def ours(frame: pd.DataFrame, figure=lambda fit: fit.deviance, **options) -> Contestant:
    target = TARGET if TARGET in frame else "y"  # the peers are told it too

    def work():
        analysis = analyze(frame, target=target, test_size=0, **options)
        return analysis, analysis.coefficients

    return timed(work, lambda result: figure(result[0].fit))


def races(australia: Path, canberra: Path, folder: Path) -> dict[str, Callable[[], Race]]:
    whole = pd.read_csv(australia)
    rain = whole.drop(columns="RISK_MM")

    def graded() -> pd.DataFrame:
        rows = whole.dropna().drop(columns=TARGET).reset_index(drop=True)
        return rows.assign(y=np.searchsorted([0, 1, 10], rows.pop("RISK_MM"))).drop(
            columns="RISK_MM", errors="ignore"
        )

    def imputed() -> Race:
        rivals = (
            peers.scikit_learn(rain, TARGET, ["newton-cholesky", "lbfgs"])
            | peers.glum(rain, TARGET)
            | peers.statsmodels(rain, TARGET)
            | peers.rustystats(rain, TARGET)
        )
        return Race(
            "Fit with standard errors: Australian table, imputed",
            15,
            ours(rain, missing="impute"),
            rivals,
        )

    def numbers() -> Race:
        frame = invented(1_000_000, 50)
        rivals = peers.scikit_learn(
            frame, "y", ["lbfgs", "newton-cholesky"], False, ["dense"]
        ) | peers.glum(frame, "y", False)
        rivals |= peers.polars_ds(frame, "y")
        return Race("1M rows × 50 correlated numbers", 4, ours(frame), rivals)

    def categories() -> Race:
        frame = invented(1_000_000, 10, (10, 40, 100, 150, 200))
        rivals = peers.glum(frame, "y", False) | peers.scikit_learn(
            frame, "y", ["newton-cholesky", "lbfgs"], False, ["sparse"]
        )
        return Race("1M rows × 10 numbers and 500 levels", 20, ours(frame), rivals)

    def multinomial() -> Race:
        frame = graded()
        rivals = peers.scikit_learn(frame, "y", ["newton-cholesky", "lbfgs"]) | peers.statsmodels(
            frame, "y", peers.sm.MNLogit
        )
        return Race(f"Multinomial, {len(frame):,} Australian rows", 10, ours(frame), rivals)

    def ordinal() -> Race:
        frame = graded()
        clm = peers.in_r(
            frame, folder, "library(ordinal); d$y <- ordered(d$y)", "m <- clm(y ~ ., data = d)"
        )
        return Race(
            "Ordinal, the same rows", 50, ours(frame, family="ordinal"), {"R ordinal::clm": clm}
        )

    def selection() -> Race:
        frame = rain.dropna()[::8]
        step = peers.in_r(
            frame, folder, "invisible()", f"m <- step(glm({TARGET} ~ ., binomial, d), trace = 0)"
        )
        return Race(
            f"Backward selection, {len(frame):,} rows",
            50,
            ours(frame, select="backward"),
            {"R step": step},
        )

    def sgd() -> Race:
        contestant = ours(rain, missing="impute", solver="sgd", epochs=5)
        return Race(
            "Five epochs of SGD, Australian table",
            3,
            contestant,
            peers.sgd_classifier(rain, TARGET, 5),
            0.02,
        )

    def neuron() -> Race:
        frame = pd.read_csv(canberra)
        options = {"solver": "single-layer", "categories": "label", "scale": "minmax"}
        contestant = ours(frame, lambda fit: float(np.mean(fit.loss[250:])), **options)
        return Race(
            "`single-layer`, 500 epochs, Canberra file",
            100,
            contestant,
            peers.textbook_loop(frame, TARGET),
            0.03,
        )

    return {
        race.__name__: race
        for race in (imputed, numbers, categories, multinomial, ordinal, selection, sgd, neuron)
    }
