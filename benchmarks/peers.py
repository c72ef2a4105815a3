"""The peers, each starting from the same DataFrame, at the settings that suit it best."""

import subprocess
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from polars_ds import logistic_reg
from scipy import sparse
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import log_loss

from benchmarks.race import Contestant, Result, timed

warnings.simplefilter("ignore")


def prepared(frame: pd.DataFrame, target: str, scale: bool):
    """Standardised numbers with medians filled in, categories with a level for missing, and y."""
    if frame[target].hasnans:
        frame = frame[frame[target].notna()]
    features = frame.drop(columns=[target, "Date"], errors="ignore")
    numbers = features.select_dtypes("number")
    if numbers.isna().any(axis=None):
        numbers = numbers.fillna(numbers.median())
    if scale:
        numbers = (numbers - numbers.mean()) / numbers.std()
    others = features.drop(columns=numbers.columns)
    categories = {
        name: (c.fillna("~") if c.hasnans else c).astype("category") for name, c in others.items()
    }
    return numbers, categories, pd.factorize(frame[target], sort=True)[0]


def matrix(frame: pd.DataFrame, target: str, scale: bool, dense: bool):
    numbers, categories, y = prepared(frame, target, scale)
    if not categories:
        return numbers.to_numpy(), y
    if dense:
        dummies = pd.get_dummies(pd.DataFrame(categories), drop_first=True)
        return np.hstack([numbers.to_numpy(), dummies.to_numpy()]), y
    rows = np.arange(len(y) + 1)
    blocks = [
        sparse.csr_array((np.ones(len(y)), c.cat.codes.astype(np.int32), rows))[:, 1:]
        for c in categories.values()
    ]
    return sparse.hstack([sparse.csr_array(numbers.to_numpy()), *blocks], format="csr"), y


def _deviance(fitted) -> float:
    model, features, y = fitted
    return 2 * log_loss(y, model.predict_proba(features), normalize=False)


def scikit_learn(
    frame, target, solvers, scale=True, layouts=("dense", "sparse")
) -> dict[str, Contestant]:
    """It gives no standard errors, and is not charged for any."""

    def contestant(solver, tolerance, layout):
        def work():
            features, y = matrix(frame, target, scale, layout == "dense")
            model = LogisticRegression(C=np.inf, solver=solver, tol=tolerance, max_iter=1000)
            return model.fit(features, y), features, y

        return timed(work, _deviance)

    return {
        f"scikit-learn {solver}, {layout}, tol {tolerance:g}": contestant(solver, tolerance, layout)
        for solver in solvers
        for layout in layouts
        for tolerance in (1e-4, 1e-5)
    }


def glum(frame, target, scale=True) -> dict[str, Contestant]:
    def work():
        numbers, categories, y = prepared(frame, target, scale)
        features = numbers.assign(**categories)
        model = GeneralizedLinearRegressor(family="binomial", alpha=0, drop_first=True)
        return model.fit(features, y), features, y

    return {"glum": timed(work, lambda f: 2 * log_loss(f[2], f[0].predict(f[1]), normalize=False))}


def rustystats(frame, target) -> dict[str, Contestant]:
    """It asks for an older NumPy than we use, so it races only if installed with --no-deps."""
    if not find_spec("rustystats"):
        return {}
    from rustystats import glm_dict

    def work():
        numbers, categories, y = prepared(frame, target, scale=False)
        terms = {name: {"type": "linear"} for name in numbers}
        terms |= {name: {"type": "categorical"} for name in categories}
        data = pl.from_pandas(numbers.assign(**categories, outcome=y.astype(float)))
        return glm_dict("outcome", terms, data, family="binomial").fit()

    return {"rustystats": timed(work, lambda fitted: fitted.deviance)}


def polars_ds(frame, target) -> dict[str, Contestant]:
    """For numbers alone. It starts from a polars frame, and gives no standard errors."""
    data, names = pl.from_pandas(frame), list(frame.columns.drop(target))

    def deviance(result) -> float:
        *slopes, intercept = result.item()
        eta = frame[names].to_numpy() @ slopes + intercept
        return 2 * float(np.logaddexp(0, eta * (1 - 2 * frame[target].to_numpy())).sum())

    def contestant(tolerance):
        fit = logistic_reg(*names, target=target, tol=tolerance)
        return timed(lambda: data.select(fit), deviance)

    return {f"polars-ds, tol {each:g}": contestant(each) for each in (1e-4, 1e-5)}


def statsmodels(frame, target, model=sm.Logit) -> dict[str, Contestant]:
    def work():
        features, y = matrix(frame, target, scale=False, dense=True)
        fitted = model(y, sm.add_constant(features, has_constant="add"), check_rank=False).fit(
            disp=False, tol=1e-4
        )
        return fitted, fitted.bse

    return {"statsmodels": timed(work, lambda result: -2 * result[0].llf)}


def sgd_classifier(frame, target, epochs) -> dict[str, Contestant]:
    def contestant(layout):
        def work():
            features, y = matrix(frame, target, scale=True, dense=layout == "dense")
            if layout == "sparse":
                features.indices, features.indptr = (
                    a.astype(np.int32) for a in (features.indices, features.indptr)
                )
            model = SGDClassifier(
                "log_loss",
                penalty=None,
                max_iter=epochs,
                tol=None,
                learning_rate="invscaling",
                eta0=0.5,
                random_state=0,
            )
            return model.fit(features, y), features, y

        return timed(work, _deviance)

    return {f"SGDClassifier, {layout}": contestant(layout) for layout in ("dense", "sparse")}


def textbook_loop(frame, target) -> dict[str, Contestant]:
    def work():
        rows = frame.drop(columns="Date", errors="ignore").dropna()
        coded = rows.apply(lambda c: c if c.dtype.kind in "if" else pd.factorize(c, sort=True)[0])
        y = coded.pop(target).to_numpy()
        features = ((coded - coded.min()) / (coded.max() - coded.min())).to_numpy()
        weights, bias, generator, losses = (
            np.ones(features.shape[1]),
            0.0,
            np.random.default_rng(0),
            [],
        )
        for _ in range(500):
            total = 0.0
            for row in generator.permutation(len(y)):
                p = 1 / (1 + np.exp(-(features[row] @ weights + bias)))
                weights -= (p - y[row]) * features[row]
                bias -= p - y[row]
                p = min(max(p, 1e-10), 1 - 1e-10)
                total -= np.log(p if y[row] else 1 - p)
            losses.append(total / len(y))
        return losses

    return {"a row-by-row NumPy loop": timed(work, lambda losses: float(np.mean(losses[250:])))}


def in_r(frame: pd.DataFrame, folder: Path, setup: str, fit: str) -> Contestant:
    """`fit` makes `m` from the data frame `d`. Starting R and reading the rows are not timed."""
    path = folder / f"r-{len(frame)}.csv"
    frame.drop(columns="Date", errors="ignore").to_csv(path, index=False)
    script = (
        f"d <- read.csv(commandArgs(TRUE), stringsAsFactors = TRUE); {setup};"
        f"s <- system.time({{{fit}}})[['elapsed']]; cat(format(-2 * logLik(m)[1], digits = 15), s)"
    )

    def run() -> Result:
        printed = subprocess.run(["Rscript", "-e", script, path], capture_output=True, check=True)
        return Result(*map(float, printed.stdout.split()))

    return run
