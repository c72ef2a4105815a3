"""How training went: the loss of each epoch, and the path of a penalty."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_engine.fit.training import Training
from logit_engine.inference import Inference
from logit_engine.results.fitting.trend import trend_of
from logit_engine.results.model.ratios import term_label
from logit_engine.results.parts import Chart, Mark, Series, Stroke
from logit_engine.results.section import ROUTE, Section
from logit_engine.spec.syntax import ONE_SE
from logit_engine.support.arrays import Floats

_MOST_IN_CHART = 40
_LEAST_GAP = 1e-7
_TREND = "8 epochs in 10 lie in a trend's band."


def least_loss(analysis: Inference) -> float:
    return analysis.optimum.deviance / 2 / analysis.likelihood.design.total_weight


def by_epoch(values: Sequence[float] | Floats, first: int, label: str, tone: str) -> Series:
    at, trend, band = trend_of(np.asarray(values))
    kind: Stroke = "line" if len(values) > 1 else "points"
    return Series(at + float(first), trend, label, kind, tone, band)


def gaps(losses: Sequence[float], optimum: float) -> Floats:
    """As powers of ten."""
    return np.asarray(np.log10(np.maximum(np.array(losses) - optimum, _LEAST_GAP)))


def loss_chart(
    training: Training, optimum: float | None, earlier: Sequence[Series] = (), planned: int = 0
) -> Chart:
    """With room for the `planned` epochs of a run that is not over."""
    losses = (training.train_loss, "train", "accent"), (training.test_loss, "test", "second")
    lines = [by_epoch(loss, training.first, name, tone) for loss, name, tone in losses if loss]
    step = "iteration" if training.first else "epoch"
    note = f"The loss of the rows that the model is fitted on, after each {step}."
    if training.test_loss:
        when = "" if any(line.band for line in lines) else f": those at the end of each {step}"
        note = f"Both losses are of the same weights{when}."
    chart = Chart(f"Loss by {step}", step, "log loss", [*earlier, *lines], note=note)
    return _framed(chart, optimum, planned)


def running_mean_chart(training: Training, optimum: float, planned: int = 0) -> Chart:
    lines = [
        by_epoch(training.train_loss, 0, "at its end", "accent"),
        by_epoch(training.fit.loss, 1, "running mean", "third"),
    ]
    note = "Textbooks plot the mean loss of rows as they are met, while the weights move."
    return _framed(
        Chart("Loss within each epoch", "epoch", "log loss", lines, note=note), optimum, planned
    )


def gap_chart(
    training: Training, optimum: float, earlier: Sequence[Series] = (), planned: int = 0
) -> Chart:
    lines = [*earlier, by_epoch(gaps(training.train_loss, optimum), 0, "train", "accent")]
    note = "On a log scale, progress stays in sight long after the loss looks flat."
    chart = Chart("Distance from the optimum", "epoch", "loss less the optimum", lines, note=note)
    heights = np.concatenate([_heights(line, 0) for line in lines])
    low = math.floor(heights.min())
    limits = low, max(math.ceil(heights.max()), low + 1)
    return replace(_framed(chart, None, planned), y_range=limits, y_powers=True)


def _heights(line: Series, skip: int) -> Floats:
    kept = line.x >= min(skip, line.x[-1])
    return np.concatenate([each[kept] for each in (line.y, *(line.band or ()))])


def _framed(chart: Chart, optimum: float | None, planned: int) -> Chart:
    series, own = list(chart.series), chart.series[-1]
    last = max(own.x[-1], planned, 2)
    if optimum is not None:
        series.append(Series((0, last), (optimum, optimum), "optimum", "guide", sign="-"))
    floor = [] if optimum is None else [optimum]
    whole, later = (
        np.concatenate([floor, *(_heights(line, skip) for line in chart.series)])
        for skip in (0, int(own.x[-1] // 50) + 1)
    )
    # A line comes in from above, where its start would flatten all the rest.
    low = float(whole.min())
    high = float(min(whole.max(), low + 1.3 * (later.max() - low) or np.inf))
    margin = 0.04 * (high - low) or 0.01
    heights = max(low - margin, 0), high + margin
    note = f"{chart.note} {_TREND}" if any(line.band for line in series) else chart.note
    return replace(
        chart, series=series, x_range=(0, last), y_range=heights, x_whole=True, note=note
    )


def on_log_scale(chart: Chart) -> Chart:
    """A chart by epoch, with more room for the first ones. It leaves out the start."""
    assert chart.x_range

    def stretched(line: Series) -> Series:
        if line.kind == "guide":
            return replace(line, x=np.log10(np.maximum(line.x, 1)))
        kept = line.x > 0
        band = line.band and (line.band[0][kept], line.band[1][kept])
        return replace(line, x=np.log10(line.x[kept]), y=line.y[kept], band=band)

    return replace(
        chart,
        series=list(map(stretched, chart.series)),
        x_label=f"{chart.x_label}, log scale",
        x_range=(0, math.log10(chart.x_range[1])),
        x_powers=True,
    )


def path_chart(analysis: Inference) -> Chart:
    path, model = analysis.path, analysis.fitted
    x, standardised = np.log10(path.strengths), path.standardised
    sizes = np.abs(standardised).mean(axis=0)
    largest = np.argsort(-sizes, kind="stable")[: min(_MOST_IN_CHART, np.count_nonzero(sizes))]
    series = [Series(x, standardised[:, at], tone="faint") for at in largest[4:]]
    series += [
        Series(x, standardised[:, at], term_label(analysis, *model.names[at][::-1]))
        for at in largest[:4]
    ]
    note = "Coefficients shrink towards zero as λ grows. The dotted line is the λ in use."
    if (moving := np.count_nonzero(sizes)) > len(largest):
        note += f" These are the {len(largest)} largest of {moving:,}."
    return _against_strength(analysis, "Coefficient path", "per SD", series, note)


def strength_chart(analysis: Inference) -> Chart | None:
    path = analysis.path
    if path.cv_deviance is None or path.cv_error is None:
        return None
    x, mean = np.log10(path.strengths), path.cv_deviance
    line = Series(x, mean, "mean ± 1 SE", band=(mean - path.cv_error, mean + path.cv_error))
    note = "The λ with the least held-out deviance in ten folds of the rows is used."
    if analysis.spec.strength == ONE_SE:
        note = "The largest λ within one standard error of the least held-out deviance is used."
    return _against_strength(analysis, "Choosing λ", "deviance per row", [line], note)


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
    return analysis.spec.is_shrunk and analysis.source.has_all_rows


def _run_chart(analysis: Inference) -> Chart:
    return loss_chart(analysis.training, least_loss(analysis))


SECTIONS = [
    Section("", ROUTE, chart=path_chart, when=_has_path),
    Section("", ROUTE, chart=strength_chart, when=_has_path),
    Section("", ROUTE, chart=_run_chart, when=lambda a: a.spec.is_stochastic),
]
