"""The rows that are described, each with its group."""

from functools import cached_property

import numpy as np

from logit_engine.design.sampling import Sampling
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record


@record
class Cohort:
    rows: Rows
    groups: Ints  # each row's column of the table, all 0 where there is only the overall one
    names: tuple[str, ...]  # of the groups
    sampling: Sampling | None  # where the rows are not independent

    @property
    def width(self) -> int:
        return max(len(self.names), 1)

    @property
    def is_survey(self) -> bool:
        return self.rows.strata is not None

    @cached_property
    def weights(self) -> Floats:
        return self.rows.weights

    @cached_property
    def subjects(self) -> Floats:
        """How many each row counts for. A sampling weight adds nobody to the sample."""
        return np.ones(len(self.rows)) if self.is_survey else self.weights

    @cached_property
    def members(self) -> list[Ints | slice]:
        """The rows behind each column of the table: all of them, then each group's."""
        return [slice(None), *(np.flatnonzero(self.groups == at) for at in range(len(self.names)))]

    def only(self, kept: Mask) -> "Cohort":
        if kept.all():
            return self
        return Cohort(self.rows[kept], self.groups[kept], self.names, self.sampling)

    def tally(self, codes: Ints, count: int, weights: Floats) -> Floats:
        """(codes, the table's columns)."""
        cells = np.bincount(codes * self.width + self.groups, weights, count * self.width)
        by_group = cells.reshape(count, self.width)
        return np.column_stack([by_group.sum(axis=1), by_group[:, : len(self.names)]])

    @cached_property
    def sizes(self) -> Floats:
        return np.asarray(self.tally(np.zeros_like(self.groups), 1, self.subjects)[0])
