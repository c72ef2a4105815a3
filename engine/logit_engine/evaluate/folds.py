"""Cross-validation of the whole pipeline. Each fold learns everything anew."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from logit_engine.evaluate.concordance import Concordance
from logit_engine.evaluate.scores import Scores
from logit_engine.fit.model import Model
from logit_engine.rows.sides import fold_splits, fold_units
from logit_engine.rows.subset import Rows, Split
from logit_engine.support.notices import Fix, Refusal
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
        values = np.array([v for fold in self.folds if (v := fold.figures.get(figure)) is not None])
        if len(values) < 2:
            return None
        summary = values.mean(), values.std(ddof=1), values.min(), values.max()
        return dict(zip(("mean", "sd", "min", "max"), map(float, summary), strict=True))


class Judged(Protocol):
    """A whole pipeline, learned from one side of a split."""

    @property
    def fitted(self) -> Model: ...

    @property
    def scores(self) -> Scores: ...

    @property
    def concordance(self) -> Concordance: ...

    @property
    def threshold(self) -> float | None: ...


def cross_validate(
    rows: Rows, target: str, count: int, seed: int, learn: Callable[[Split], Judged]
) -> CrossValidation:
    units, are_groups = fold_units(rows), rows.groups is not None
    if count > (units if are_groups else units // 2):
        noun = "groups" if are_groups else "rows"
        raise Refusal(
            f"{units:,} {noun} are too few for {count} folds. Lower --cv.",
            Fix.choose("cv", "choose the number of folds"),
        )
    results = []
    for number, split in enumerate(fold_splits(rows, target, count, seed)):
        with step("Cross-validating", number, count):
            try:
                results.append(_fold(learn(split)))
            except Refusal as refusal:
                text = f"In fold {number + 1} of {count}: {refusal}"
                raise Refusal(text, *refusal.fixes) from None
    return CrossValidation(results)


def _fold(run: Judged) -> Fold:
    variables = tuple(block.name for block in run.fitted.blocks)
    if run.fitted.is_conditional:
        found = run.concordance
        figures = {"concordance": found.share, "set_log_loss": found.log_loss}
        is_test = found.part == "test"
        return Fold(found.rows * is_test, variables, figures if is_test else dict.fromkeys(figures))
    scores = run.scores
    if scores.part != "test":
        return Fold(0, variables, dict.fromkeys(FIGURES))
    threshold = run.threshold
    confusion = scores.confusion(threshold)
    event = confusion.of_class()
    rates = (None, None) if threshold is None else (event.recall, event.specificity)
    values = scores.auc, confusion.accuracy, *rates, scores.log_loss, scores.brier, threshold
    return Fold(len(scores.y), variables, dict(zip(FIGURES, values, strict=True)))
