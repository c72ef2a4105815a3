"""The conditional likelihood of matched sets, in which each set's intercept cancels."""

from functools import cached_property

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.design import Design, Sums, add_up
from logit_engine.fit.families import Conditional
from logit_engine.fit.grouped.batches import Batch, Groups
from logit_engine.fit.grouped.conditional import any_numbers, one_of_a_kind
from logit_engine.fit.grouped.likelihood import GroupedLikelihood
from logit_engine.fit.likelihood import Matrix, Point
from logit_engine.fit.links import LINKS
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_ROUNDING = 1e-12  # the share of a sum of squares that may be left when it cancels


@record
class MatchedSets(GroupedLikelihood):
    """Counts must be whole: a row stands for that many members of its set."""

    @classmethod
    def of(cls, design: Design) -> "MatchedSets":
        return cls(design, Conditional(2, LINKS["logit"]), groups=Groups.of(design))

    @cached_property
    def batches(self) -> list[Batch]:
        """Of the sets with both classes. Those of like size need as many roots, and go together."""
        rarer = self.groups.rarer
        several = np.flatnonzero(rarer > 1)
        sizes = self.groups.class_weights.max(axis=0)[several]
        several = several[np.argsort(sizes, kind="stable")]
        batches = self.groups.batches(self.design, [np.flatnonzero(rarer == 1), several])
        return list(in_parallel(Batch.near_zero, batches))

    @cached_property
    def null_loss(self) -> float:
        return self.at(self.null_parameters()).loss

    def at(self, parameters: Floats, matrix: Matrix | None = None) -> Point:
        assert matrix != "outer"
        if not self.admits(parameters):
            return super().at(parameters)
        beta = self.layout.unpack(parameters)[1]

        def sums(batch: Batch) -> Sums:
            work = one_of_a_kind if batch.class_weights[:, 0].min() == 1 else any_numbers
            return work(batch, batch.chunk.linear(beta)[0], bool(matrix))

        loss, gradient, *second = add_up(in_parallel(sums, self.batches))
        hessian = self._within(*second) if matrix else None
        return Point(parameters, loss, loss, gradient[self.design.slots[1:]], hessian)

    def margin_range(self, direction: Floats) -> tuple[float, float]:
        """A margin here is a case's predictor less that of a control in its set."""
        beta = self.layout.unpack(direction)[1]

        def extremes(batch: Batch) -> tuple[float, float]:
            margins = batch.chunk.times(beta)[0] * batch.signs
            classes = batch.chunk.y == 0, batch.chunk.y == 1
            least, most = (
                np.max(sum(batch.largest(np.where(own, side, -np.inf)) for own in classes))
                for side in (-margins, margins)
            )
            return min(-float(least), 0), max(float(most), 0)

        lows, highs = zip(*in_parallel(extremes, self.batches), strict=True)
        return min(lows), max(highs)

    def gram(self) -> Floats:
        """XᵀX of the terms about their sets' means."""
        return self._within(*add_up(in_parallel(_squares_within, self.batches)))

    def _within(self, gram: Floats, rest: Floats) -> Floats:
        """With exact zeros for a term that the sets' intercepts account for."""
        matrix = self._of_terms(gram, rest)
        varies = matrix.diagonal() > _ROUNDING * np.abs(self.design.of_terms(gram).diagonal()[1:])
        return np.asarray(matrix * varies * varies[:, None])


def _squares_within(batch: Batch) -> Sums:
    ones = np.ones(len(batch.chunk))
    within = batch.relative_to_heaviest(ones)
    totals = within.slot_totals(ones)
    return within.chunk.gram(batch.chunk.weighted(ones)), -(totals / totals[0]) @ totals.T


class AliasingWithinSets(Aliasing):
    """Only differences within a set count, so what the sets were matched on adds nothing."""

    def __init__(self, whole: MatchedSets) -> None:
        self._terms = whole.design.terms
        self._gram = np.eye(len(self._terms))
        self._gram[1:, 1:] = whole.gram()
        self._barely_independent = np.zeros(len(self._terms), bool)
