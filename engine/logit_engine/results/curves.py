"""The evaluation charts, and where a threshold lies on each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logit_engine.evaluate.confusion import Confusion
from logit_engine.evaluate.roc import Roc
from logit_engine.inference import Inference
from logit_engine.results.evaluation import auc_text, folds_listing
from logit_engine.results.numbers import fixed, p_clause
from logit_engine.results.parts import Chart, Listing, Mark, Series
from logit_engine.results.section import EVALUATION, Json, Section, T
from logit_engine.support.arrays import Floats, Ints

UNIT = (0.0, 1.0)
CHANCE = Series(UNIT, UNIT, kind="guide", tone="faint")
_MOST_POINTS = 1500
_Points = Callable[[Floats, Floats], tuple[Floats, Floats]]  # of rising hits and false alarms
_square = partial(Chart, x_range=UNIT, y_range=UNIT)


@dataclass(frozen=True)
class Curve:
    name: str
    chart: Callable[[Inference], Chart]
    mark: Callable[[Confusion, float], Mark] | None = None


def _cuts(roc: Roc) -> Ints:
    """Positions in `roc.hits`, from nothing predicted to everything, no more than can be seen."""
    count = len(roc.scores)
    if count <= _MOST_POINTS:
        return np.arange(count, -1, -1)
    steps = np.linspace(0, 1, _MOST_POINTS // 2)
    picks = [np.searchsorted(-sums, -steps * sums[0]) for sums in (roc.hits, roc.false_alarms)]
    return np.unique(np.concatenate([*picks, [0, count]]))[::-1]


def _by_class(analysis: Inference, each: Sequence[T]) -> dict[str, T]:
    """The event's, or with more than two classes each one's."""
    return dict(zip(analysis.outcome.classes[-len(each) :], each, strict=True))


def _each_class(analysis: Inference, points: _Points) -> list[Series]:
    rocs = _by_class(analysis, analysis.scores.rocs)
    called = partial(analysis.titles.level, analysis.outcome.name)
    usable = {called(name): roc for name, roc in rocs.items() if roc.has_both_classes}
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


def roc_chart(analysis: Inference) -> Chart:
    scores = analysis.scores
    series = _each_class(analysis, _roc_points)
    interval = "the interval allows for the design" if scores.has_units else "DeLong's interval"
    note = f"The AUC is the chance that an event outscores a non-event ({interval})."
    if scores.class_count > 2:
        note = "Each class is set against the rest. An AUC of 0.5 is guessing, 1 is perfect."
    return roc_frame(f"ROC · {auc_text(scores)}", series, note)


def _marked_roc(analysis: Inference) -> Chart:
    chart, threshold = roc_chart(analysis), analysis.threshold
    if threshold is None:
        return chart
    mark = _roc_mark(analysis.scores.confusion(threshold), threshold)
    note = f"{chart.note} The dot is the threshold of {fixed(threshold)}."
    return replace(chart, marks=[mark], note=note)


def _flagged_share(hits: Floats, alarms: Floats) -> Floats:
    return (hits + alarms) / float(hits[-1] + alarms[-1])


def precision_chart(analysis: Inference) -> Chart:
    scores = analysis.scores
    series = _each_class(analysis, lambda hits, alarms: (hits / hits[-1], hits / (hits + alarms)))
    title = "Precision–recall"
    if scores.class_count == 2:
        base = scores.roc.precision[0]
        series.append(Series(UNIT, (base, base), "chance", "guide"))
        title += f" · average {fixed(scores.roc.average_precision)}"
    note = "The more that is caught, the less sure each catch."
    return _square(title, "recall", "precision", series, note=note)


def threshold_chart(analysis: Inference) -> Chart:
    thresholds = np.linspace(0, 1, 201)
    figures = [analysis.scores.roc.at(threshold).of_class() for threshold in thresholds]
    labels = {"recall": "sens.", "specificity": "spec.", "precision": "prec.", "f1": "F1"}
    series = [
        Series(thresholds, np.array([getattr(each, name) for each in figures], float), label)
        for name, label in labels.items()
    ]
    title = f"{analysis.class_titles[-1]} at each threshold"
    return _square(title, "threshold", "", series, note="Each figure as the threshold moves.")


def gains_chart(analysis: Inference) -> Chart:
    series = _each_class(
        analysis, lambda hits, alarms: (_flagged_share(hits, alarms), hits / hits[-1])
    )
    note = "The share of events found among the highest-scoring rows."
    return _square("Gains", "share of rows flagged", "share caught", [CHANCE, *series], note=note)


def lift_chart(analysis: Inference) -> Chart:
    def points(hits: Floats, alarms: Floats) -> tuple[Floats, Floats]:
        return _flagged_share(hits, alarms), hits / hits[-1] / _flagged_share(hits, alarms)

    series = [Series(UNIT, (1, 1), "chance", "guide"), *_each_class(analysis, points)]
    note = "How many times likelier the event is among flagged rows than among all."
    return Chart("Lift", "share of rows flagged", "lift", series, UNIT, note=note)


def calibration_chart(analysis: Inference) -> Chart:
    scores, found = analysis.scores, analysis.calibrations
    series, notes = [CHANCE], [f"Brier {fixed(scores.brier)}, log loss {fixed(scores.log_loss)}."]
    for name, each in _by_class(analysis, found).items():
        groups = each.groups
        series.append(Series(groups.predicted, groups.observed, name if len(found) > 1 else ""))
        if len(found) > 1:
            slope = "" if each.slope is None else f"slope {fixed(each.slope, 2)}, "
            notes.append(f"{name}: {slope}{'no test' if scores.has_units else p_clause(each.p)}.")
            continue
        series.append(Series(groups.predicted, groups.observed, kind="points", tone="accent"))
        line = f"Slope {fixed(each.slope, 2)} (ideal 1), intercept {fixed(each.intercept, 2)}"
        test = f"Hosmer–Lemeshow χ² {fixed(each.chi2, 1)} on {each.df} df, {p_clause(each.p)}."
        if scores.has_units:
            test = "The Hosmer–Lemeshow test is left out, since it needs independent rows."
        own = "A model's own rows cannot tell its calibration slope."
        notes = [own if scores.part == "train" else f"{line} (ideal 0).", *notes, test]
    return _square("Calibration", "predicted probability", "observed", series, note=" ".join(notes))


def folds_chart(analysis: Inference) -> Chart:
    folds = analysis.cross_validation
    key, name = ("concordance", "concordance") if analysis.is_matched else ("auc", "AUC")
    areas = np.array([fold.figures[key] for fold in folds.folds], float)
    numbers, spread = np.arange(1, len(areas) + 1), folds.spread(key)
    series = [Series(numbers, areas, kind="points", tone="accent")]
    limits, note = (0.5, len(areas) + 0.5), "The folds are too small to have both classes."
    if spread:
        series.append(Series(limits, (spread["mean"],) * 2, "mean", "guide"))
        note = (
            f"The {name} runs from {fixed(spread['min'])} to {fixed(spread['max'])}: "
            "that is how much one split is luck."
        )
    heights = (min(0.5, spread["min"] // 0.1 * 0.1 if spread else 0), 1.0)
    title = f"{name[0].upper()}{name[1:]} in each fold"
    return Chart(title, "fold", name, series, limits, heights, x_whole=True, note=note)


def _recall(confusion: Confusion) -> float:
    return confusion.of_class().recall or 0


def _flagged(confusion: Confusion) -> float:
    return float(confusion.counts[:, 1].sum() / confusion.counts.sum())


def _roc_mark(confusion: Confusion, _: float) -> Mark:
    return Mark(1 - (confusion.of_class().specificity or 0), _recall(confusion))


# Those on which a pane moves a mark with the threshold.
MARKED = (
    Curve("ROC", roc_chart, _roc_mark),
    Curve(
        "Precision",
        precision_chart,
        lambda c, _: Mark(_recall(c), c.of_class().precision or np.nan),
    ),
    Curve("Threshold", threshold_chart, lambda _, threshold: Mark(threshold)),
    Curve("Gains", gains_chart, lambda c, _: Mark(_flagged(c), _recall(c))),
    Curve("Lift", lift_chart, lambda c, _: Mark(_flagged(c))),
)


def _folds_data(analysis: Inference) -> Json:
    folds = analysis.cross_validation
    return {**{name: folds.spread(name) for name in folds.folds[0].figures}, "folds": folds.folds}


def _folds(analysis: Inference) -> Listing:
    return folds_listing(analysis.cross_validation)


SECTIONS = [
    Section("", EVALUATION, chart=_marked_roc),
    Section(
        "calibration",
        EVALUATION,
        lambda a: _by_class(a, a.calibrations),
        chart=calibration_chart,
        view="Calibration",
        reported="always",
    ),
    Section(
        "cv",
        EVALUATION,
        _folds_data,
        _folds,
        folds_chart,
        "Folds",
        lambda a: a.spec.cv,
        for_sets=True,
    ),
]
