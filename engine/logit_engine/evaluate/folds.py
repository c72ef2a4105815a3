"""Cross-validation of the whole pipeline. Each fold learns everything anew."""

from dataclasses import dataclass

import numpy as np

from logit_engine.pipeline import Pipeline
from logit_engine.rows.split import folds
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import step

FIGURES = ("auc", "accuracy", "sensitivity", "specificity", "log_loss", "brier", "threshold")


@dataclass(frozen=True)
class Fold:
    rows: int
    variables: tuple[str, ...]
    figures: dict[str, float | None]


@dataclass(frozen=True)
class CrossValidation:
    folds: list[Fold]

    def spread(self, figure: str) -> dict[str, float] | None:
        values = np.array([v for fold in self.folds if (v := fold.figures[figure]) is not None])
        if len(values) < 2:
            return None
        summary = values.mean(), values.std(ddof=1), values.min(), values.max()
        return dict(zip(("mean", "sd", "min", "max"), map(float, summary), strict=True))


def cross_validate(whole: Pipeline, count: int) -> CrossValidation:
    if count > (usable := len(whole.rows.train) + len(whole.rows.test)) // 2:
        raise Refusal(f"{usable:,} rows are too few for {count} folds. Lower --cv.")
    fold_of = folds(whole.table, whole.plan, count)
    # An adopted step was chosen with the held-out rows in view, so each fold searches for itself.
    spec = whole.spec.but(
        target=whole.plan.target, adopt=None if whole.spec.select else whole.spec.adopt
    )
    results = []
    for number in range(count):
        with step("Cross-validating", number, count):
            try:
                results.append(_judged(Pipeline(whole.table, spec, fold_of == number)))
            except Refusal as refusal:
                raise Refusal(f"In fold {number + 1} of {count}: {refusal}") from None
    return CrossValidation(results)


def _judged(fold: Pipeline) -> Fold:
    variables = tuple(block.name for block in fold.fitted.blocks)
    if not len(fold.test_rows):
        return Fold(0, variables, dict.fromkeys(FIGURES))
    scores, threshold = fold.scores, fold.threshold
    confusion = scores.confusion(threshold)
    event = confusion.of_class()
    rates = (None, None) if threshold is None else (event.recall, event.specificity)
    values = scores.auc, confusion.accuracy, *rates, scores.log_loss, scores.brier, threshold
    return Fold(len(scores.y), variables, dict(zip(FIGURES, values, strict=True)))
