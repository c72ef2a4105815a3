"""Any figure that weighs the estimates, with its error, whichever design gave them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.explain.coefficients import finite
from logit_engine.explain.odds import Effect
from logit_engine.explain.tests import Test
from logit_engine.explain.wald import wald_test
from logit_engine.fit.model import Model
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.distributions import critical_value, two_sided_p
from logit_engine.support.records import record

UNSEEN_MOVE = 1e-7  # along a blind direction, which is in units of a term's own spread


@record
class Estimate(Effect):
    se: float | None = None
    df: float = math.inf

    @classmethod
    def of(cls, value: float, se: float, df: float) -> "Estimate":
        """With a Wald interval and test, if it has an error."""
        value, se, df = float(value), float(se), float(df)
        if not se > 0:
            return cls(value, None, None, None)
        margin = critical_value(df) * se
        return cls(value, value - margin, value + margin, two_sided_p(value / se, df), se, df)


class Pooling(Protocol):
    """Of imputations, under which each contrast has degrees of freedom of its own."""

    def df_of(self, contrasts: Floats, among: Ints) -> Floats: ...

    def test_of(self, contrasts: Floats, among: Ints) -> Test: ...


@record
class Contraster:
    """A contrast is the difference between two made-up rows of the model matrix."""

    model: Model  # its Recipe also has the interactions that no row could estimate
    blind: Floats | None = None  # a direction among the terms, of which the rows say nothing
    pooling: Pooling | None = None
    profile: Callable[[Floats], Floats] | None = None  # for contrasts, the margins to either side

    @classmethod
    def of(
        cls,
        model: Model,
        recipe: Recipe,
        offered: Sequence[Block],
        terms: Ints,
        aliasing: Aliasing,
        is_shrunk: bool,
    ) -> "Contraster":
        """`offered` and the model's `terms` are those of `recipe`, which has every candidate."""
        crossed = [block for block in offered if len(block.parts) > 1]
        if not crossed:
            return cls(model)
        names = {name for block in crossed for name in block.parts}
        family = recipe.terms_of([block for block in offered if names.issuperset(block.parts)])
        wanted = np.flatnonzero(np.bincount(np.concatenate([terms, family])))
        wider, places = recipe.narrowed(wanted)
        # A penalty lets the other terms depend on each other, and outnumber the rows.
        judged = family if is_shrunk else wanted
        blind = None
        if len(found := aliasing.dependencies(judged)):
            # A move along any of them is one along a mixture that has no pattern.
            blind = np.zeros(len(wider.term_names))
            mixture = np.random.default_rng(0).uniform(1, 2, len(found))
            blind[places[np.searchsorted(wanted, judged)]] = mixture @ found
        return cls(replace(model, recipe=wider, terms=places[wanted.searchsorted(terms)]), blind)

    def under(self, other: Model) -> "Contraster":
        """With the estimates of one imputation."""
        model = replace(other, recipe=self.model.recipe, terms=self.model.terms)
        return Contraster(model, self.blind)

    @cached_property
    def places(self) -> Ints:
        """(equations, terms): where each coefficient is among the parameters, or −1."""
        family, own = self.model.family, self.model.terms[self.model.family.own_terms]
        places = np.full((family.equations, len(self.model.recipe.term_names)), -1)
        slopes = np.arange(family.cut_count, len(self.model.parameters))
        places[:, own] = slopes.reshape(family.equations, len(own))
        return places

    @property
    def equations(self) -> list[str | None]:
        """The class of each, in a multinomial model."""
        is_many = self.model.family.name == "multinomial"
        return list(self.model.recipe.outcome.classes[1:]) if is_many else [None]

    def estimates(self, moves: Floats, terms: Ints, equation: int) -> list[Estimate | None]:
        """What each row of `moves`, in `terms`, does to a linear predictor. None if unknowable."""
        is_known = self._is_known(moves, terms)
        contrasts, among = self._weighing(moves[is_known], terms, [equation])
        values, covariance = contrasts @ self.model.parameters[among], self.model.covariance
        errors, dfs = np.zeros(len(values)), np.full(len(values), self.model.least_df)
        if covariance is not None:
            errors = np.sqrt(
                np.abs((contrasts @ covariance[np.ix_(among, among)] * contrasts).sum(1))
            )
        if self.pooling:
            dfs = self.pooling.df_of(contrasts, among)
        found = list(map(Estimate.of, values, errors, dfs))
        if self.profile and covariance is not None:
            margins = self.profile(self._in_full(contrasts, among))
            found = [
                replace(each, low=finite(each.value - below), high=finite(each.value + above))
                for each, (below, above) in zip(found, margins, strict=True)
            ]
        remaining = iter(found)
        return [next(remaining) if known else None for known in is_known]

    def test(self, moves: Floats, terms: Ints) -> Test | None:
        """Wald's, that none of the `moves` changes any linear predictor."""
        covariance = self.model.covariance
        if covariance is None or not len(moves) or not self._is_known(moves, terms).all():
            return None
        contrasts, among = self._weighing(moves, terms, range(len(self.equations)))
        if self.pooling:
            test = self.pooling.test_of(contrasts, among)
        else:
            test = wald_test(self.model, self._in_full(contrasts, among))
        return None if math.isnan(test.chi2) else test

    def _in_full(self, contrasts: Floats, among: Ints) -> Floats:
        whole = np.zeros((len(contrasts), len(self.model.parameters)))
        whole[:, among] = contrasts
        return whole

    def _is_known(self, moves: Floats, terms: Ints) -> Mask:
        is_known = np.isfinite(moves).all(axis=1)
        if self.blind is not None:
            is_known &= np.abs(moves @ self.blind[terms]) < UNSEEN_MOVE
        return np.asarray(is_known)

    def _weighing(
        self, moves: Floats, terms: Ints, equations: Iterable[int]
    ) -> tuple[Floats, Ints]:
        """The moves in each equation, on only the parameters that they touch, and those."""
        touched = (self.places[0, terms] >= 0) & moves.any(axis=0)
        among = self.places[np.ix_(list(equations), terms[touched])]
        return np.kron(np.eye(len(among)), moves[:, touched]), among.ravel()
