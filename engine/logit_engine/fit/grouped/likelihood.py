"""What the two grouped likelihoods share."""

from dataclasses import field, replace
from functools import cached_property
from typing import Self

import numpy as np

from logit_engine.design.bordered import Bordered
from logit_engine.fit.grouped.batches import Batch, Groups
from logit_engine.fit.likelihood import Likelihood
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record


@record
class GroupedLikelihood(Likelihood):
    """It stands in for the plain one, so searches, tests and profiles need no code of their own."""

    groups: Groups = field(kw_only=True)

    has_independent_rows = False

    @cached_property
    def batches(self) -> list[Batch]:
        return self.groups.batches(self.design, [np.arange(len(self.groups))])

    @property
    def ungrouped(self) -> Likelihood:
        return Likelihood(self.design, self.family)

    def only(self, terms: Ints) -> Self:
        design = self.design.only(terms).compact()
        fewer = replace(self, design=design)
        if design.chunks is self.design.chunks:
            vars(fewer)["batches"] = self.batches
        return fewer

    def losses(self, history: list[Floats]) -> Floats:
        """Not the inherited sums, which are of independent rows."""
        return np.array([self.at(parameters).loss for parameters in history])

    def _of_terms(self, gram: Floats, rest: Floats) -> Floats:
        """The parameters' part of a sum of `Chunk.gram`, plus that of a whole matrix."""
        own, slots = self.family.own_terms, self.design.slots
        part, whole = self.design.of_terms(gram), rest.take(slots, 0).take(slots, 1)
        if isinstance(part, Bordered):
            (levels,) = part.levels
            whole[:, part.border] += part.columns
            whole[np.ix_(part.border, levels)] += part.columns[levels].T
            whole[levels, levels] += part.blocks[0, 0]
        else:
            whole += part
        return whole[own, own]
