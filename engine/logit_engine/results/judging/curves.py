"""The evaluation charts, and where a threshold lies on each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.evaluate.evaluated import Evaluated
from logit_engine.evaluate.roc import Roc
from logit_engine.evaluate.scores import Scores
from logit_engine.results.judging.evaluation import auc_text, judged_rows
from logit_engine.results.numbers import fixed
from logit_engine.results.parts import Chart, Mark, Series
from logit_engine.results.section import EVALUATION, Section, T
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

UNIT = (0.0, 1.0)
CHANCE = Series(UNIT, UNIT, kind="guide", tone="faint")
_MOST_POINTS = 1500
_Points = Callable[[Floats, Floats], tuple[Floats, Floats]]  # of rising hits and false alarms
_square = partial(Chart, x_range=UNIT, y_range=UNIT)


@record
class Curve:
    """One on which a pane moves a mark with the threshold."""

    name: str
    chart: Callable[[Evaluated], Chart]
    mark: Callable[[Roc, float], Mark]


def of_rows(scores: Scores) -> str:
    """A sentence for a chart's note, since a figure is read apart from its tables."""
    folds = f"the held-out predictions of {scores.folds} folds"
    return f" It is drawn from {folds if scores.folds else judged_rows(scores)}."


def _cuts(roc: Roc) -> Ints:
    """Positions in `roc.hits`, from nothing predicted to everything, no more than can be seen."""
    count = len(roc.scores)
    if count <= _MOST_POINTS:
        return np.arange(count, -1, -1)
    steps = np.linspace(0, 1, _MOST_POINTS // 2)
    picks = [np.searchsorted(-sums, -steps * sums[0]) for sums in (roc.hits, roc.false_alarms)]
    return np.unique(np.concatenate([*picks, [0, count]]))[::-1]


def by_class(classes: Sequence[str], each: Sequence[T]) -> dict[str, T]:
    """The event's, or with more than two classes each one's."""
    return dict(zip(classes[-len(each) :], each, strict=True))


def _each_class(judged: Evaluated, points: _Points) -> list[Series]:
    rocs = by_class(judged.class_titles, judged.curve_scores.rocs)
    usable = {name: roc for name, roc in rocs.items() if roc.has_both_classes}
    return [_curve(roc, points, name if len(rocs) > 1 else "") for name, roc in usable.items()]


def _curve(roc: Roc, points: _Points, label: str) -> Series:
    cuts = _cuts(roc)
    with np.errstate(invalid="ignore"):
        return Series(*points(roc.hits[cuts], roc.false_alarms[cuts]), label)


def _roc_points(hits: Floats, alarms: Floats) -> tuple[Floats, Floats]:
    return alarms / (alarms[-1] or 1), hits / (hits[-1] or 1)


def roc_series(roc: Roc, label: str) -> Series:
    return _curve(roc, _roc_points, label)


def roc_frame(title: str, series: Sequence[Series], note: str = "") -> Chart:
    return _square(title, "false positive rate", "sensitivity", [CHANCE, *series], note=note)


def roc_chart(judged: Evaluated) -> Chart:
    scores = judged.curve_scores
    series = _each_class(judged, _roc_points)
    interval = "the interval allows for the design" if scores.has_units else "DeLong's interval"
    note = f"The AUC is the chance that an event outscores a non-event ({interval})."
    if scores.class_count > 2:
        note = "Each class is set against the rest. An AUC of 0.5 is guessing, 1 is perfect."
    return roc_frame(f"ROC · {auc_text(scores)}", series, note)


def _flagged_share(hits: Floats, alarms: Floats) -> Floats:
    return (hits + alarms) / float(hits[-1] + alarms[-1])


def precision_chart(judged: Evaluated) -> Chart:
    scores = judged.curve_scores
    series = _each_class(judged, lambda hits, alarms: (hits / hits[-1], hits / (hits + alarms)))
    title = "Precision–recall"
    if scores.class_count == 2:
        base = scores.roc.precision[0]
        series.append(Series(UNIT, (base, base), "chance", "guide"))
        title += f" · average {fixed(scores.roc.average_precision)}"
    note = "The more that is caught, the less sure each catch."
    return _square(title, "recall", "precision", series, note=note)


def threshold_chart(judged: Evaluated) -> Chart:
    thresholds = np.linspace(0, 1, 201)
    roc = judged.curve_scores.roc
    figures = [roc.at(threshold).of_class() for threshold in thresholds]
    labels = {"recall": "sens.", "specificity": "spec.", "precision": "prec.", "f1": "F1"}
    series = [
        Series(thresholds, np.array([getattr(each, name) for each in figures], float), label)
        for name, label in labels.items()
    ]
    rates = "Rates" if judged.curve_scores.class_count == 2 else judged.class_titles[-1]
    title = f"{rates} at each threshold"
    return _square(title, "threshold", "", series, note="Each figure as the threshold moves.")


def gains_chart(judged: Evaluated) -> Chart:
    series = _each_class(
        judged, lambda hits, alarms: (_flagged_share(hits, alarms), hits / hits[-1])
    )
    note = "The share of events found among the highest-scoring rows."
    return _square("Gains", "share of rows flagged", "share caught", [CHANCE, *series], note=note)


def lift_chart(judged: Evaluated) -> Chart:
    def points(hits: Floats, alarms: Floats) -> tuple[Floats, Floats]:
        return _flagged_share(hits, alarms), hits / hits[-1] / _flagged_share(hits, alarms)

    series = [Series(UNIT, (1, 1), "chance", "guide"), *_each_class(judged, points)]
    note = "How many times likelier the event is among flagged rows than among all."
    return Chart("Lift", "share of rows flagged", "lift", series, UNIT, note=note)


def _recall(roc: Roc, threshold: float) -> float:
    return roc.at(threshold).of_class().recall or 0


def _flagged(roc: Roc, threshold: float) -> float:
    counts = roc.at(threshold).counts
    return float(counts[:, 1].sum() / counts.sum())


def _roc_mark(roc: Roc, threshold: float) -> Mark:
    return Mark(1 - (roc.at(threshold).of_class().specificity or 0), _recall(roc, threshold))


def _precision_mark(roc: Roc, threshold: float) -> Mark:
    return Mark(_recall(roc, threshold), roc.at(threshold).of_class().precision or np.nan)


def marked(curve: Curve, judged: Evaluated) -> Chart:
    """For a page, where the threshold stands still."""
    chart, scores, threshold = curve.chart(judged), judged.curve_scores, judged.threshold
    if threshold is None:
        return replace(chart, note=chart.note + of_rows(scores))
    mark = curve.mark(scores.roc, threshold)
    shape = "dotted line" if mark.y is None else "dot"
    told = f"The {shape} is the threshold of {fixed(threshold)}."
    return replace(chart, marks=[mark], note=f"{chart.note} {told}{of_rows(scores)}")


ROC = Curve("ROC", roc_chart, _roc_mark)
MARKED = (
    ROC,
    Curve("Precision", precision_chart, _precision_mark),
    Curve("Threshold", threshold_chart, lambda _, threshold: Mark(threshold)),
    Curve("Gains", gains_chart, lambda *at: Mark(_flagged(*at), _recall(*at))),
    Curve("Lift", lift_chart, lambda *at: Mark(_flagged(*at))),
)
SECTIONS = [Section("", EVALUATION, chart=partial(marked, ROC))]
