"""How training went: the loss of each epoch, and the path of a penalty."""

import math

import numpy as np

from logit_engine.fitter import Training
from logit_engine.inference import Inference
from logit_engine.results.coefficients import term_label
from logit_engine.results.numbers import count, fixed
from logit_engine.results.overview import short_method
from logit_engine.results.parts import Cell, Chart, Listing, Mark, Series, Stroke, facts
from logit_engine.results.section import ROUTE, Section
from logit_engine.support.arrays import Floats
from logit_engine.support.wording import counted

_MOST_IN_CHART = 40
_LONG_RUN = 30
_LEAST_GAP = 1e-7
_ABOUT = {
    "mle": "Each Newton step uses all rows and the curvature, so a few are enough.",
    "firth": "Firth's penalty keeps estimates finite where the classes are separated.",
    "prior": "A weak prior keeps estimates finite where the classes are separated.",
    "ridge": "A ridge pulls every coefficient towards zero, and keeps them all.",
    "lasso": "A lasso pulls coefficients towards zero, and sets the weakest to it.",
    "sgd": "Each row nudges the weights. The steps shrink, and the weights are averaged.",
    "single-layer": "Each row takes (p − y)·x from the weights. Fixed steps never settle.",
}


def loss_chart(training: Training, optimum: float | None, shown: int | None = None) -> Chart:
    """`shown` cuts the curves short, on the axes of the whole run."""
    train, test = np.array(training.fit.loss), np.array(training.test_loss)
    steps, limits, powers = _steps(len(train))
    kind: Stroke = "line" if len(train) > 1 else "points"
    series = [Series(steps[:shown], train[:shown], "train", kind)]
    if len(test):
        series.append(Series(steps[:shown], test[:shown], "test", kind))
    if optimum is not None:
        series.append(Series(limits, (optimum, optimum), "optimum", "guide"))
    # A wild first epoch would flatten all the rest.
    wild = len(train) // 50 if train[0] > 5 * np.median(train) else 0
    values = np.concatenate([train[wild:], test[wild:], [] if optimum is None else [optimum]])
    margin = 0.08 * float(np.ptp(values)) or 0.01
    heights = max(float(values.min()) - margin, 0), float(values.max()) + margin
    step = "epoch" if training.fit.method in ("sgd", "single-layer") else "iteration"
    return Chart(
        f"Loss by {step}",
        f"{step}, log scale" if powers else step,
        "log loss",
        series,
        limits,
        heights,
        x_whole=True,
        x_powers=powers,
        note=_reading(training, optimum),
    )


def gap_chart(training: Training, optimum: float, shown: int | None = None) -> Chart:
    """On a log scale, progress stays in sight long after the loss itself looks flat."""
    gaps = np.log10(np.maximum(np.abs(np.array(training.fit.loss) - optimum), _LEAST_GAP))
    steps, limits, powers = _steps(len(gaps))
    low = math.floor(gaps.min())
    return Chart(
        "Distance from the optimum",
        "epoch, log scale" if powers else "epoch",
        "training loss less the optimum",
        [Series(steps[:shown], gaps[:shown], kind="line" if len(gaps) > 1 else "points")],
        limits,
        (low, max(math.ceil(gaps.max()), low + 1)),
        x_whole=True,
        x_powers=powers,
        y_powers=True,
        note=_reading(training, optimum),
    )


def _steps(count: int) -> tuple[Floats, tuple[float, float], bool]:
    """Places, limits, and whether they are powers: a long run does most in its first epochs."""
    steps = np.arange(1.0, count + 1)
    if count < _LONG_RUN:
        return steps, (0, max(count, 2)), False
    return np.log10(steps), (0, math.log10(count)), True


def _reading(training: Training, optimum: float | None) -> str:
    train, test = training.fit.loss, training.test_loss
    if optimum is None:
        steps = counted(len(train), "iteration")
        return f"Newton's method took {steps}. Press t to watch SGD learn."
    gap = train[-1] / max(optimum, 1e-9) - 1
    text = "The training loss has reached the optimum."
    if abs(gap) >= 0.001:
        text = f"The training loss is {train[-1] - optimum:+.4f} from the optimum."
    if test and test[-1] > 1.05 * min(test) + 0.01 and training.fit.method == "sgd":
        best = int(np.argmin(test)) + 1
        text += f" The test loss was lowest at epoch {best}: after that the model overfits."
    return text


def training_facts(training: Training, optimum: float | None, shown: int | None = None) -> Listing:
    train, test = training.fit.loss[:shown], training.test_loss[:shown]
    pairs: list[tuple[str, Cell]] = [
        ("Method", short_method(training.fit.method)),
        ("Iteration" if optimum is None else "Epoch", count(len(train))),
        ("Train loss", fixed(train[-1], 4)),
        ("Test loss", fixed(test[-1] if test else None, 4)),
    ]
    if optimum is not None:
        pairs.append(("Optimum", fixed(optimum, 4)))
    if training.fit.strength is not None:
        pairs[1] = ("λ", f"{training.fit.strength:.3g}")
        pairs.append(("Effective terms", fixed(training.fit.size, 1)))
    return facts("Run", pairs, _ABOUT[training.fit.method])


def path_chart(analysis: Inference) -> Chart:
    path, model = analysis.path, analysis.fitted
    x, slopes = np.log10(path.strengths), np.flatnonzero(model.parameter_terms > 0)
    largest = slopes[np.argsort(-np.abs(path.standardised[:, slopes]).mean(axis=0))][
        :_MOST_IN_CHART
    ]
    series = [Series(x, path.standardised[:, at], tone="faint") for at in largest[4:]]
    series += [
        Series(x, path.standardised[:, at], term_label(*model.names[at][::-1]))
        for at in largest[:4]
    ]
    note = "Coefficients shrink towards zero as λ grows. The dotted line is the λ in use."
    return _against_strength(analysis, "Coefficient path", "per SD", series, note)


def strength_chart(analysis: Inference) -> Chart | None:
    path = analysis.path
    if path.cv_deviance is None or path.cv_error is None:
        return None
    x, mean = np.log10(path.strengths), path.cv_deviance
    series = [
        Series(x, mean + sign * path.cv_error, "± 1 SE" if sign > 0 else "", "guide")
        for sign in (-1, 1)
    ]
    note = "Ten folds of the training rows. The λ with the least held-out deviance is used."
    return _against_strength(
        analysis, "Choosing λ", "deviance per row", [*series, Series(x, mean)], note
    )


def _against_strength(
    analysis: Inference, title: str, y_label: str, series: list[Series], note: str
) -> Chart:
    x, chosen = np.log10(analysis.path.strengths), math.log10(analysis.fit.strength or 1)
    limits = min(x.min(), chosen), max(x.max(), chosen)
    return Chart(
        title, "λ", y_label, series, limits, x_powers=True, note=note, marks=[Mark(chosen)]
    )


def _has_path(analysis: Inference) -> bool:
    # On a cluster, the path would cost fifty more fits of all the rows.
    return analysis.spec.penalty in ("ridge", "lasso") and analysis.source.has_all_rows


def _run_chart(analysis: Inference) -> Chart:
    return loss_chart(analysis.training, analysis.optimum.loss[-1])


SECTIONS = [
    Section("", ROUTE, chart=path_chart, when=_has_path),
    Section("", ROUTE, chart=strength_chart, when=_has_path),
    Section("", ROUTE, chart=_run_chart, when=lambda a: a.spec.solver != "newton"),
]
