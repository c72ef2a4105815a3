"""Cross-validation of the whole pipeline. Each fold learns everything anew."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol

import numpy as np

from logit_engine.evaluate.concordance import Concordance
from logit_engine.evaluate.roc import Roc
from logit_engine.evaluate.scores import Scores, joined_scores
from logit_engine.fit.model import Model
from logit_engine.rows.sides import fold_splits, fold_units
from logit_engine.rows.subset import Rows, Split
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.progress import step
from logit_engine.support.records import record

FIGURES = ("auc", "accuracy", "sensitivity", "specificity", "log_loss", "brier", "threshold")


@record
class Fold:
    rows: int
    variables: tuple[str, ...]
    figures: dict[str, float | None]


@record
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


@record
class FoldFit:
    """All of a fold that does not depend on the threshold."""

    model: Model
    train: Rows
    judged: Scores | Concordance

    @cached_property
    def _own_roc(self) -> Roc:
        recipe, rows = self.model.recipe, self.train
        risks = self.model.probabilities(recipe.read(rows.table), rows.positions)[1]
        return Roc.of(risks, recipe.outcome.classes_of(rows) == 1, rows.counts)

    def at(self, rule: float | str) -> Fold:
        variables, found = tuple(block.name for block in self.model.blocks), self.judged
        figures: dict[str, float | None]
        if isinstance(found, Concordance):
            size, figures = found.rows, {"concordance": found.share, "set_log_loss": found.log_loss}
        else:
            size, figures = len(found.y), self._figures(found, rule)
        is_test = found.part == "test"
        return Fold(size * is_test, variables, figures if is_test else dict.fromkeys(figures))

    def _figures(self, scores: Scores, rule: float | str) -> dict[str, float | None]:
        threshold = None
        if scores.class_count == 2:
            threshold = self._own_roc.threshold(rule) if isinstance(rule, str) else rule
        confusion = scores.confusion(threshold)
        event = confusion.of_class()
        rates = (None, None) if threshold is None else (event.recall, event.specificity)
        values = scores.auc, confusion.accuracy, *rates, scores.log_loss, scores.brier, threshold
        return dict(zip(FIGURES, values, strict=True))


def fit_folds(
    rows: Rows, target: str, count: int, seed: int, learn: Callable[[Split], Judged]
) -> list[FoldFit]:
    units, are_groups = fold_units(rows), rows.groups is not None
    if count > (units if are_groups else units // 2):
        noun = "groups" if are_groups else "rows"
        raise Refusal(
            f"{units:,} {noun} are too few for {count} folds. Lower --cv.",
            Fix.choose("cv", "choose the number of folds"),
        )
    fits = []
    for number, split in enumerate(fold_splits(rows, target, count, seed)):
        with step("Cross-validating", number, count):
            try:
                run = learn(split)
                judged = run.concordance if run.fitted.is_conditional else run.scores
            except Refusal as refusal:
                text = f"In fold {number + 1} of {count}: {refusal}"
                raise Refusal(text, *refusal.fixes) from None
        fits.append(FoldFit(run.fitted, split.train, judged))
    return fits


def held_out_scores(fits: Sequence[FoldFit], classes: Sequence[str]) -> Scores | None:
    """Each row's probabilities by the model that did not see it, if there are any."""
    pieces = []
    for fit in fits:
        if isinstance(scores := fit.judged, Scores) and scores.part == "test":
            # A fold's model gives no chance to a class that it never met.
            own = fit.model.recipe.outcome.classes
            if len(own) == len(classes) == 2:
                own = tuple(classes)
            if not {*own} <= {*classes}:
                return None
            places = np.array([classes.index(name) for name in own])
            probabilities = np.zeros((len(classes), len(scores.y)))
            probabilities[places] = scores.probabilities
            pieces.append(replace(scores, probabilities=probabilities, y=places[scores.y]))
    return replace(joined_scores(pieces), noun=pieces[0].noun, folds=len(fits)) if pieces else None
