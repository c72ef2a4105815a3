"""The confusion matrix and the figures beside it."""

from collections.abc import Sequence

from logit_engine.analysis import Analysis
from logit_engine.evaluate.confusion import Confusion
from logit_engine.evaluate.folds import CrossValidation
from logit_engine.evaluate.scores import Scores
from logit_engine.results.parts import Bar, Cell, Col, Listing
from logit_tui.drawing.text import shortened
from logit_tui.views.numbers import count, fixed, percent, span

_CV_FIGURES = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "threshold": "Threshold",
}


def judged_rows(scores: Scores) -> str:
    rows = count(scores.roc.hits[0] + scores.roc.false_alarms[0])
    return f"{rows} {'test' if scores.part == 'test' else 'training'} rows"


def auc_text(scores: Scores) -> str:
    if scores.class_count > 2:
        return f"mean AUC {fixed(scores.auc)}"
    interval = scores.roc.auc_interval
    return f"AUC {fixed(scores.auc)}" + (f" ({span(*interval)})" if interval else "")


def rule_text(rule: float | str) -> str:
    if not isinstance(rule, str):
        return "the default" if rule == 0.5 else "set by hand"
    names = {"youden": "Youden", "f1": "best F1"}
    return f"{names.get(rule) or 'cost ' + rule.removeprefix('cost:') + ':1'}, from train"


def confusion_listing(
    confusion: Confusion, classes: Sequence[str], focus: tuple[int, int] | None = None
) -> Listing:
    def cell(actual: int, guess: int) -> Cell:
        text = count(confusion.counts[actual, guess])
        if focus == (actual, guess):
            return f"[{text}]", "cursor"
        return text + (" " if focus is not None else ""), "strong" if actual == guess else ""

    # Room for the largest count keeps the columns still as the threshold moves.
    room = len(count(confusion.counts.sum(axis=1).max())) + 1
    names, heads = list(classes), [shortened(name, 9) for name in classes]
    # Where the names would not fit across, the classes are numbered.
    if len(classes) > 2 and sum(map(len, classes)) + max(map(len, classes)) > 30:
        heads = [str(number) for number in range(1, len(classes) + 1)]
        names = [f"{number} {name}" for number, name in zip(heads, classes, strict=True)]
    columns = [Col(head.rjust(room) + (" " if focus is not None else "")) for head in heads]
    rows = [[name, *(cell(a, g) for g in range(len(classes)))] for a, name in enumerate(names)]
    return Listing("Confusion · predicted →", [Col("actual ↓", "text"), *columns], rows, tight=True)


def metrics_listing(confusion: Confusion) -> Listing:
    event = confusion.of_class()
    figures = {
        "Sensitivity": event.recall,
        "Specificity": event.specificity,
        "Precision": event.precision,
        "F1": event.f1,
        "Accuracy": confusion.accuracy,
    }
    rows: list[list[Cell]] = [
        [(n, "muted"), fixed(v).rjust(5), Bar(v or 0, of_whole=True)] for n, v in figures.items()
    ]
    return Listing("At this threshold", [Col("", "text"), Col(""), Col("", "graphic", 1)], rows)


def class_listing(confusion: Confusion, classes: Sequence[str], scores: Scores) -> Listing:
    columns = [Col("class", "text"), Col("prec."), Col("recall"), Col("F1"), Col("rows")]
    rows: list[list[Cell]] = []
    for k, name in enumerate(classes):
        own = confusion.of_class(k)
        rows.append(
            [
                name,
                *(fixed(v, 2).rjust(4) for v in (own.precision, own.recall, own.f1)),
                count(own.support),
            ]
        )
        if len(classes) > 2:
            rows[-1].append(fixed(scores.rocs[k].auc, 2))
    extra = [Col("AUC", spare=2)] if len(classes) > 2 else []
    return Listing(
        f"By class · accuracy {fixed(confusion.accuracy)}", columns + extra, rows, tight=True
    )


def read_confusion(confusion: Confusion, analysis: Analysis) -> str:
    if analysis.threshold is None:
        return (
            f"The likeliest class is the right one in {percent(confusion.accuracy)} of these rows."
        )
    (cleared, alarms), (missed, caught) = confusion.counts
    return (
        f"This catches {count(caught)} of the {count(caught + missed)} events, "
        f"and wrongly flags {count(alarms)} of the other {count(alarms + cleared)}."
    )


def folds_listing(folds: CrossValidation) -> Listing:
    columns = [Col("", "text"), Col("mean"), Col("SD"), Col("min"), Col("max")]
    spreads = {label: folds.spread(name) for name, label in _CV_FIGURES.items()}
    rows = [[label, *map(fixed, spread.values())] for label, spread in spreads.items() if spread]
    note = (
        "Every fold repeats the whole pipeline on the other folds' rows, and is judged on its own."
    )
    return Listing(f"Cross-validation · {len(folds.folds)} folds", columns, rows, note, tight=True)
