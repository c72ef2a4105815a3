"""Scores subsets of the variables by AIC or BIC, on one Design, fitting none of them twice."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.design import LocalChunks
from logit_engine.design.factor import Factor
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.nearby import Optimum
from logit_engine.fit.newton import hessian_dearness
from logit_engine.fit.penalties import penalty_scales
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.select.anchor import Anchor, Subset
from logit_engine.select.charge import Charge
from logit_engine.select.entrants import Entrants
from logit_engine.select.solver import Solver
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_CELLS_FOR_THREADS = (400_000, 25_000_000)


@record
class Trial:
    deviance: float
    size: int
    criterion: float
    parameters: Floats


class Judge:
    def __init__(
        self,
        whole: Likelihood,
        recipe: Recipe,
        aliasing: Aliasing,
        criterion: str,
        charge: Charge | None = None,
    ) -> None:
        self._whole, self._recipe, self._aliasing = whole, recipe, aliasing
        self.blocks: tuple[Block, ...] = recipe.blocks
        self._criterion, self._charge = criterion, charge or Charge(whole.design.total_weight)
        self.cost = self._charge.cost(criterion)
        self.trials: dict[Subset, Trial] = {}
        self._anchor: Anchor | None = None
        self._solver = Solver(whole)

    def likelihood(self, subset: Subset) -> Likelihood:
        terms = self._recipe.terms_of([self.blocks[position] for position in subset])
        if self._anchor and subset < self._anchor.subset and not self._aliasing.found:
            return self._anchor.likelihood.only(terms)  # which may have fewer columns to copy
        return self._whole.only(self._aliasing.independent(terms))

    def stand_at(self, subset: Subset) -> Trial:
        """The subsets that are tried next will be close to this one."""
        trial, likelihood = self.trial(subset), self.likelihood(subset)
        place = likelihood, trial.parameters, trial.deviance / 2
        if self._anchor and (near := self._anchor.stepped_back(*place, subset)):
            self._anchor = near
            return trial
        self._anchor = None
        factor = Factor.of(likelihood.matrix(trial.parameters, "observed"))
        covariance = factor.covariance()
        # The runaway coefficients of a separated model would be a bad start for any other.
        spreads = penalty_scales(likelihood)
        sound = factor.kept.all() and (covariance.diagonal() * spreads**2).max(initial=0) < 100
        if sound:
            self._anchor = Anchor(*place, covariance, subset, factor, likelihood.terms)
        return trial

    def trial(self, subset: Subset) -> Trial:
        if subset not in self.trials:
            solution = self._solver.solve(likelihood := self.likelihood(subset), self._anchor)
            deviance, size = 2 * solution.point.loss, len(solution.parameters)
            charged = self._charge.size(likelihood, solution.parameters)
            criterion = self._charge.score(self._criterion, deviance, charged)
            self.trials[subset] = Trial(deviance, size, criterion, solution.parameters)
        return self.trials[subset]

    def try_side_by_side(self, subsets: Iterable[Subset]) -> None:
        """A fit to each thread, where they are long enough to gain and short enough to wait for."""
        design, (least, most) = self._whole.design, _CELLS_FOR_THREADS
        is_plain = self._whole.has_independent_rows and isinstance(design.chunks, LocalChunks)
        if is_plain and least < design.row_count * design.numeric_count < most:
            for _ in in_parallel(self.trial, list(dict.fromkeys(subsets))):
                report("Fitting")

    def try_together(self, subsets: Iterable[Subset]) -> None:
        """Where the model is wide, tries at once the first that lack just one of its parameters."""
        anchor = self._anchor
        if anchor is None or self._aliasing.found or self._charge.sampling:
            return
        likelihood, terms = anchor.likelihood, anchor.likelihood.terms
        if not likelihood.has_independent_rows or hessian_dearness(likelihood) == 1:
            return
        lone: dict[Subset, Mask] = {}
        for subset in islice(subsets, anchor.at_once):
            if subset < anchor.subset and subset not in self.trials:
                gone = self._recipe.terms_of([self.blocks[at] for at in anchor.subset - subset])
                if (lost := np.isin(terms, gone[1:])).sum() == 1:
                    lone[subset] = lost
        if not lone:
            return
        contrasts = np.array(list(lone.values()), float)
        held = anchor.holding(contrasts, -contrasts @ anchor.parameters)
        for (subset, lost), loss, own in zip(
            lone.items(), held.losses, held.parameters, strict=True
        ):
            if not math.isnan(loss):
                criterion = self._charge.score(self._criterion, 2 * loss, len(own) - 1)
                self.trials[subset] = Trial(2 * loss, len(own) - 1, criterion, own[~lost])

    def least_changes(self, positions: Sequence[int]) -> Floats:
        """Safe floors for the change in the criterion when the present model loses each block."""
        anchor = self._anchor
        if anchor is None or self._aliasing.found or self._charge.sampling or not positions:
            return np.full(len(positions), -np.inf)
        owners = self._recipe.block_of[anchor.likelihood.terms]
        return anchor.least_changes(owners, np.array(positions), self.cost)

    def least_with(self, inside: Sequence[int], outside: Sequence[int]) -> Floats:
        """The like as it gains each block of `outside`: for each of `inside`, and last for none."""
        floors, anchor = np.full((len(inside) + 1, len(outside)), -np.inf), self._anchor
        if anchor is None or self._aliasing.found or self._charge.sampling:
            return floors
        (rows, leaving), (columns, entering) = map(self._lone_terms, (inside, outside))
        if not Entrants.suit(anchor, self._whole.design, len(columns)):
            return floors
        entrants = Entrants(self._fresh(anchor), self._whole.design, entering)
        floors[-1, columns] = entrants.least_changes() + self.cost
        if len(rows):
            places = anchor.likelihood.terms.searchsorted(leaving)
            floors[np.ix_(rows, columns)] = entrants.least_exchanges(places)
        # Rounding must not reorder moves that tie, of which R takes the first.
        return np.where(np.isnan(floors), -np.inf, np.floor(floors * 1024) / 1024)

    def _lone_terms(self, positions: Sequence[int]) -> tuple[Ints, Ints]:
        """Which of those blocks have just one term, and their terms."""
        blocks = [self.blocks[position] for position in positions]
        lone = [at for at, block in enumerate(blocks) if len(block.names) == 1]
        return np.array(lone, int), np.array([blocks[at].start for at in lone], int)

    @staticmethod
    def _fresh(anchor: Anchor) -> Optimum:
        """With the covariance of its own optimum."""
        if len(anchor.factored) == len(anchor.parameters):
            return anchor
        hessian = anchor.likelihood.matrix(anchor.parameters, "observed")
        covariance = Factor.of(hessian).covariance()
        return Optimum(anchor.likelihood, anchor.parameters, anchor.loss, covariance)

    def needs(self, subset: Subset) -> Subset:
        """The subset with the main effects of its interactions."""
        return subset.union(*(below for at, below in self._below.items() if at in subset))

    @cached_property
    def _below(self) -> dict[int, list[int]]:
        """For each interaction, the blocks that it contains."""
        every = list(enumerate(self.blocks))
        crossed = ((at, block) for at, block in every if len(block.parts) > 1)
        return {at: [p for p, other in every if block.contains(other)] for at, block in crossed}

    def names(self, subset: Subset) -> tuple[str, ...]:
        return tuple(self.blocks[position].name for position in sorted(subset))
