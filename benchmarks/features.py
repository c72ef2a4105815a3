"""What the sweep times, and how each interface asks for it."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

import pandas as pd

from logit_engine import Analysis, analyze
from logit_tui.export.files import write_export
from logit_tui.views.browsing import profile_of


@dataclass
class Subject:
    frame: pd.DataFrame
    folder: Path

    def fitted(self) -> Analysis:
        analysis = analyze(self.frame)
        _ = analysis.scores
        return analysis

    @cached_property
    def shared(self) -> Analysis:
        return self.fitted()

    @cached_property
    def parquet(self) -> Path:
        self.frame.to_parquet(path := self.folder / "t.parquet")
        return path

    @cached_property
    def csv(self) -> Path:
        self.frame.round(4).to_csv(path := self.folder / "t.csv", index=False)
        return path

    @cached_property
    def sqlite(self) -> Path:
        with closing(sqlite3.connect(path := self.folder / "t.sqlite")) as database:
            # SQLite holds 2,000 columns at most.
            self.frame.iloc[:, -2000:].to_sql("t", database, index=False, if_exists="replace")
        return path


@dataclass(frozen=True)
class Feature:
    prepare: Callable[[Subject], Analysis]  # before the clock starts
    work: Callable[[Analysis, Subject], object]
    options: dict[str, Any] | None = None  # with none, it is timed in Python alone
    view: str = ""
    report: str = ""


def _anew(stage: str, view: str, **options: Any) -> Feature:
    return Feature(
        lambda s: analyze(s.frame, **options), lambda a, _: attrgetter(stage)(a), options, view
    )


def _revised(stage: str, view: str, **options: Any) -> Feature:
    return Feature(
        attrgetter("shared"), lambda a, _: attrgetter(stage)(a.apart(**options)), options, view
    )


def _read(kind: str) -> Feature:
    return Feature(lambda s: analyze(getattr(s, kind)), lambda a, _: a.table)


def _written(name: str) -> Feature:
    return Feature(
        Subject.fitted, lambda a, s: write_export(a, s.folder / name, "t.csv"), {}, report=name
    )


_SCORECARD = {"bin": "all", "categories": "woe", "show": "scorecard"}
FEATURES = {
    "read CSV": _read("csv"),
    "read Parquet": _read("parquet"),
    "read SQLite": _read("sqlite"),
    "column profile": Feature(attrgetter("shared"), lambda a, _: profile_of(a, "x0", False, 12)),
    "split": Feature(
        lambda s: analyze(s.frame, test_size=0.3, seed=time.time_ns() % 2**31), lambda a, _: a.rows
    ),
    "filter and derive": _anew("table", "Coefficients", where="x0 > -1", derive="z=x1*x2"),
    "fit": _anew("coefficients", "Coefficients"),
    "twin and calibration": _anew("calibrations", "Calibration", show="calibration"),
    "notices": Feature(Subject.fitted, lambda a, _: a.notices),
    "Firth": _revised("fit", "Coefficients", penalty="firth"),
    "SGD": _revised("fit", "Coefficients", solver="sgd"),
    "clustered errors": _anew("coefficients", "Coefficients", derive="g=round(x0*100)", group="g"),
    "random intercept": _anew(
        "coefficients", "Coefficients", derive="g=round(x0*100)", group="g", grouping="random"
    ),
    "20 imputations": _anew(
        "coefficients", "Coefficients", derive="x1=ifelse(x0 > 1, NA, x1)", missing="multiple"
    ),
    "variable tests": _revised("tests", "Tests", tests=True),
    "profile intervals": _revised("coefficient_rows", "Coefficients", ci="profile"),
    "crude odds ratios": _revised("odds", "Odds", show="odds"),
    "Table 1": _revised("baseline", "Table 1", show="baseline"),
    "within": _revised("within", "Within", interact="x0:x1"),
    "spline curve": _revised("splines", "Splines", spline="x0"),
    "risks": _revised("risks", "Risks", show="risks"),
    "marginal effects": _revised("effects", "Effects", show="effects"),
    "diagnostics": _revised("diagnostics", "Influence", show="diagnostics"),
    "lasso by 10 folds": _revised("fit", "Coefficients", penalty="lasso"),
    "elastic net by 10 folds": _revised("fit", "Coefficients", penalty="elastic"),
    "ridge by 10 folds": _revised("fit", "Coefficients", penalty="ridge"),
    "`--cv 5`": _revised("cross_validation", "Folds", cv=5),
    "`--bootstrap 200`": _revised("bootstrap", "Bootstrap", bootstrap=200),
    "drift": _revised("drift", "Drift", test_where="x0 > 0.5"),
    "benchmark": _revised("benchmark", "Benchmark", show="benchmark"),
    "scorecard": _revised("bands", "Scorecard", **_SCORECARD),
    "backward selection": _revised("fit", "Coefficients", select="backward"),
    "genetic selection": _revised("fit", "Coefficients", select="genetic"),
    "PCA": _revised("scores", "ROC", extract="pca"),
    "Isomap": _revised("scores", "ROC", extract="isomap"),
    "autoencoder": _revised("scores", "ROC", extract="autoencoder"),
    "predict": Feature(attrgetter("shared"), lambda a, s: a.predictor.predict(s.frame)),
    "HTML report": _written("r.html"),
    "Word report": _written("r.docx"),
    "SQL": _written("r.sql"),
}
