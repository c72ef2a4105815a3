"""The ten folds that choose a strength: their rows, when to stop, and which strength to take."""

from dataclasses import field
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.dealing import held_weights
from logit_engine.design.design import Design
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record

_FOLDS = 10
_PATIENCE = 5  # strengths past the best, before a rise counts
_CLEAR_RISE = 1.02
_FLAT = 2e-5


def held_out_rows(design: Design, seed: int) -> list[Floats]:
    """For each chunk, the weight of each row in each fold."""
    if design.class_weights.min() < 3:
        raise _too_few("A class has fewer than 3 training rows, too few")
    classes = len(design.class_weights)
    held, by_class = zip(*design.chunks.each(partial(_dealt, seed, classes)), strict=True)
    sizes = np.sum(by_class, axis=0)
    if ((sizes > 0).sum(axis=0) < 2).any():
        raise _too_few("The groups or respondents that have one of the classes are too few")
    is_used = sizes.any(axis=1)
    return [each if is_used.all() else each[is_used] for each in held]


def _dealt(seed: int, classes: int, chunk: Chunk) -> tuple[Floats, Floats]:
    held = held_weights(seed, _FOLDS, np.arange(_FOLDS), chunk)
    return held, np.array([np.bincount(chunk.y, own, classes) for own in held])


def _too_few(cause: str) -> Refusal:
    text = f"{cause} to choose the strength by cross-validation. Give --strength."
    return Refusal(text, Fix.choose("strength"))


@record
class Curve:
    """The held-out deviance of a row, strength by strength."""

    shares: Floats  # of the rows' weight, in each fold
    by_fold: list[Floats] = field(default_factory=list)

    @property
    def mean(self) -> Floats:
        return np.array(self.by_fold) @ self.shares

    @property
    def error(self) -> Floats:
        """As cv.glmnet's."""
        spread = np.square(np.array(self.by_fold) - self.mean[:, None]) @ self.shares
        return np.asarray(np.sqrt(spread / (len(self.shares) - 1)))

    @property
    def last_fall(self) -> float:
        return float(self.mean[-2] - self.mean[-1]) if len(self.by_fold) > 1 else 0

    @property
    def has_ended(self) -> bool:
        """Whether it has clearly risen from its least, or has fallen and then come to rest."""
        mean = self.mean
        best = int(mean.argmin())
        limit = min(_CLEAR_RISE * mean[best], mean[best] + self.error[best])
        if len(mean) - best > _PATIENCE and mean[-1] > max(limit, (1 + 100 * _FLAT) * mean[best]):
            return True
        return bool(mean[-1] < 0.99 * mean[0] and np.ptp(mean[-_PATIENCE:]) < _FLAT * mean[-1])

    def chosen(self, is_cautious: bool) -> int:
        """The least, or else the first that is within one standard error of it."""
        mean = self.mean
        best = int(mean.argmin())
        return int(np.argmax(mean <= mean[best] + self.error[best])) if is_cautious else best
