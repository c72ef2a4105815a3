"""A model's probabilities for a set of rows, beside what really happened."""

from collections.abc import Sequence
from dataclasses import field
from functools import cached_property

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.evaluate.confusion import Confusion
from logit_engine.evaluate.roc import Roc
from logit_engine.fit.families import Family
from logit_engine.fit.model import score_chunk
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record


@record
class Scores:
    part: str  # "train" or "test"
    probabilities: Floats  # (classes, rows)
    y: Ints
    weights: Floats | None
    rows: Ints
    by_twin: bool = field(default=False, kw_only=True)
    folds: int = field(default=0, kw_only=True)  # if each row was held out of one of so many fits
    noun: str = field(default="rows", kw_only=True)  # for what the weights add up to
    # Where rows are not independent, the AUC's interval is worked out from the study's units.
    has_units: bool = field(default=False, kw_only=True)
    interval_by_units: tuple[float, float] | None = field(default=None, kw_only=True)

    @property
    def class_count(self) -> int:
        return len(self.probabilities)

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @cached_property
    def rocs(self) -> list[Roc]:
        """The event's, or with more classes each one's against the rest."""
        classes = range(self.class_count)[self.class_count == 2 :]
        return [Roc.of(self.probabilities[k], self.y == k, self.weights) for k in classes]

    @property
    def roc(self) -> Roc:
        return self.rocs[-1]

    @property
    def auc(self) -> float | None:
        """With more than two classes, the plain mean over those that occur."""
        areas = [roc.auc for roc in self.rocs if roc.auc is not None]
        return sum(areas) / len(areas) if areas else None

    @property
    def auc_interval(self) -> tuple[float, float] | None:
        if self.class_count > 2:
            return None
        return self.interval_by_units if self.has_units else self.roc.auc_interval

    def confusion(self, threshold: float | None) -> Confusion:
        return self._by_likeliest_class if threshold is None else self.roc.at(threshold)

    @cached_property
    def _by_likeliest_class(self) -> Confusion:
        count = self.class_count
        cells = self.y * count + predicted(self.probabilities, None)
        counts = np.bincount(cells, self.weights, count * count).astype(float)
        return Confusion(counts.reshape(count, count))

    def in_cell(self, actual: int, guess: int, threshold: float | None) -> Ints:
        """Positions of the rows in one cell of the matrix, the most confident first."""
        found = np.flatnonzero(
            (self.y == actual) & (predicted(self.probabilities, threshold) == guess)
        )
        return found[np.argsort(-self.probabilities[guess, found], kind="stable")]

    @cached_property
    def log_loss(self) -> float:
        own = self.probabilities[self.y, np.arange(len(self.y))]
        return -float(np.average(np.log(np.maximum(own, 1e-300)), weights=self.weights))

    @cached_property
    def brier(self) -> float:
        """For two classes the event's squared error; for more, the sum over the classes."""
        errors = np.square(self.probabilities - (self.y == np.arange(self.class_count)[:, None]))
        return float(np.average(errors[self.class_count == 2 :].sum(axis=0), weights=self.weights))


def chunk_scores(part: str, family: Family, cuts: Floats, beta: Floats, chunk: Chunk) -> Scores:
    return Scores(part, score_chunk(family, cuts, beta, chunk), chunk.y, chunk.weights, chunk.rows)


def joined_scores(pieces: Sequence[Scores]) -> Scores:
    arrays = ((each.probabilities, each.y, each.rows) for each in pieces)
    probabilities, y, rows = (np.hstack(each) for each in zip(*arrays, strict=True))
    is_weighted = any(each.weights is not None for each in pieces)
    weights = np.hstack([each.row_weights for each in pieces]) if is_weighted else None
    return Scores(pieces[0].part, probabilities, y, weights, rows)


def predicted(probabilities: Floats, threshold: float | None) -> Ints:
    """The event where its probability is above the threshold; without one, the likeliest class."""
    if threshold is None:
        return np.asarray(probabilities.argmax(axis=0))
    return np.asarray(probabilities[1] > threshold, np.intp)
