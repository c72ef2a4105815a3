"""Scores subsets of the variables by AIC or BIC, on one Design, fitting none of them twice."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.factor import Factor
from logit_engine.design.joint import solve_among
from logit_engine.fit.exact import maximise
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.nearby import Optimum
from logit_engine.fit.newton import (
    CLOSE,
    NewtonStepper,
    Objective,
    Solution,
    hessian_dearness,
    minimise,
)
from logit_engine.fit.penalties import penalty_scales
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.select.anchor import Anchor, Subset
from logit_engine.select.charge import Charge
from logit_engine.select.entrants import Entrants
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record

_FEW_CHANGES = 20  # of parameters, from the anchor's
_BLURRED = 1e-6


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
        self._bowl: Point | None = None  # of all the terms, at some anchor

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
            solution = self._solve(likelihood := self.likelihood(subset))
            deviance, size = 2 * solution.point.loss, len(solution.parameters)
            charged = self._charge.size(likelihood, solution.parameters)
            criterion = self._charge.score(self._criterion, deviance, charged)
            self.trials[subset] = Trial(deviance, size, criterion, solution.parameters)
        return self.trials[subset]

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

    def _solve(self, likelihood: Likelihood) -> Solution:
        if self._anchor and (begun := self._from_anchor(self._anchor, likelihood)):
            solution = minimise(Objective(likelihood), *begun, CLOSE)
            if solution.stepper.complete:
                return solution
        return maximise(likelihood, CLOSE)

    def _from_anchor(
        self, anchor: Anchor, likelihood: Likelihood
    ) -> tuple[Floats, NewtonStepper | None] | None:
        """A start, and something to steer by. None if the model is too far away."""
        kept = np.isin(anchor.likelihood.terms, likelihood.design.terms)
        shared = np.isin(likelihood.terms, anchor.likelihood.design.terms)
        is_part = shared.all() and kept[anchor.likelihood.sides[1]].all()
        is_plain = likelihood.has_independent_rows and not self._whole.design.many_levels
        is_dear = is_plain and hessian_dearness(likelihood) > 1
        if is_dear and (~kept).sum() + (~shared).sum() > _FEW_CHANGES:
            return self._from_bowl(anchor, likelihood)
        # The optimum of the anchor's quadratic model, with the lost coefficients at zero.
        pull = np.zeros(len(kept))
        pull[~kept] = solve_among(anchor.covariance, ~kept, anchor.parameters)
        if not pull @ anchor.parameters <= 0.05 * likelihood.null_loss:
            return None
        start = np.zeros(len(shared))
        start[shared] = (anchor.parameters - anchor.covariance @ pull)[kept]
        if not likelihood.admits(start):
            return None
        left = np.isin(anchor.factored, likelihood.design.terms)
        return start, NewtonStepper(anchor.factor.only(left)) if is_part else None

    def _from_bowl(
        self, anchor: Anchor, likelihood: Likelihood
    ) -> tuple[Floats, NewtonStepper] | None:
        """One Hessian of all the terms has a part for any subset."""
        if self._bowl is None:
            place = np.zeros(len(self._whole.terms))
            place[np.isin(self._whole.terms, anchor.likelihood.terms)] = anchor.parameters
            self._bowl = self._whole.at(place, "observed")
        hessian = np.asarray(self._bowl.hessian)
        chosen = np.isin(self._whole.terms, likelihood.terms)
        factor = Factor.of(hessian[np.ix_(chosen, chosen)], _BLURRED)
        start = factor.solve((hessian @ self._bowl.parameters - self._bowl.gradient)[chosen])
        is_sound = factor.kept.all() and likelihood.admits(start)
        return (start, NewtonStepper(factor, 1, True)) if is_sound else None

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
