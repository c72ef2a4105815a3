"""A run, epoch by epoch, with both losses measured on the same weights."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from logit_engine.design.attended import attended
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, Sums
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats
from logit_engine.support.progress import is_watched, report, step
from logit_engine.support.records import record

_MOST_CELLS_TO_COUNT = 500_000  # within a frame


@record(eq=False)
class Training:
    """Its lists begin at `first`: with the starting weights, where those are known."""

    fit: Fit
    test: Likelihood | None
    trail: list[Floats]  # the parameters
    train_loss: list[float]
    test_loss: list[float]  # empty without test rows

    @classmethod
    def of(cls, fit: Fit, test: Likelihood | None, before: "Training | None" = None) -> "Training":
        """`before` is the same run at an earlier epoch, whose losses are not measured again."""
        trail = fit.history if fit.start is None else [fit.start, *fit.history]
        train_loss, test_loss = (before.train_loss, before.test_loss) if before else ([], [])
        new = trail[len(train_loss) :]
        if fit.is_measured:
            starts = trail[: len(trail) - len(fit.loss)]
            train_loss = (
                train_loss[: len(starts)] or mean_losses(fit.likelihood, starts)
            ) + fit.loss
        else:
            train_loss = train_loss + mean_losses(fit.likelihood, new)
        return cls(fit, test, trail, train_loss, test_loss + mean_losses(test, new))

    @property
    def first(self) -> int:
        return 1 if self.fit.start is None else 0

    @cached_property
    def kept(self) -> int:
        """Where the model is in the lists: before their end, if the run stopped early."""
        found = (at for at, each in enumerate(self.trail) if each is self.fit.parameters)
        return next(found, len(self.trail) - 1)

    def hits(self, at: int) -> tuple[float, float] | None:
        """The test rows whose likeliest class is their own, and of how many.

        With two classes only the events count. None where there are no such rows, or too many.
        """
        test = self.test
        if not test or test.design.row_count * len(test.terms) > _MOST_CELLS_TO_COUNT:
            return None
        cuts, beta = test.layout.unpack(self.trail[at])

        def counts(chunk: Chunk) -> Sums:
            chances = test.family.probabilities(chunk.linear(beta), cuts)
            counted = chunk.weighted(np.where(len(chances) > 2, 1.0, chunk.y))
            return counted @ (chances.argmax(axis=0) == chunk.y), counted.sum()

        right, whole = test.design.chunks.total(counts)
        return (float(right), float(whole)) if whole else None


def mean_losses(likelihood: Likelihood | None, trail: list[Floats]) -> list[float]:
    if not (likelihood and trail):
        return []
    return list((likelihood.losses(trail) / likelihood.design.total_weight).tolist())


def followed(
    run: Iterator[Fit], design: Design, epochs: int | None, test: Callable[[], Likelihood | None]
) -> Fit:
    """The last Fit of a run. A watcher is given the Training so far."""
    report("Training")
    fit, training = attended("Training", design, lambda: next(run)), None
    while True:
        if is_watched():
            training = Training.of(fit, test(), training)
        with step("Training", len(fit.loss), epochs, training):
            if (latest := attended("Training", design, lambda: next(run, None))) is None:
                return fit
        fit = latest
