"""The few terms that move when one variable does, so that the others need not be written again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_engine.explain.settings import Setting
from logit_engine.expressions.tree import columns_in
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.ties import Ties
from logit_engine.prepare.variables import Spline, Variable
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record


@record
class Reach:
    recipe: Recipe  # of those terms
    terms: Ints  # where they are in the whole Recipe, the intercept first
    ties: Ties  # of its variables
    variables: dict[str, Variable]  # its own, and those that they follow from

    @property
    def free(self) -> list[str]:
        return [name for name in self.variables if name not in self.ties.followers]

    def rows(self, cases: Sequence[Sequence[Setting]]) -> Floats:
        """(cases, terms without the intercept). All set the free variables, in one order."""
        inputs = {name: np.full(len(cases), np.nan) for name in self.ties.followers}
        for own in zip(*cases, strict=True):
            inputs[own[0].variable] = np.array([each.value for each in own])
        tied = self.ties.applied(self.variables, inputs)
        return self.recipe.matrix(tied, np.arange(len(cases))).T


def highest_interactions(blocks: Sequence[Block]) -> list[Block]:
    """Those that lie within no other."""
    crossed = [block for block in blocks if len(block.parts) > 1]
    return [block for block in crossed if not any(other.contains(block) for other in crossed)]


class Reaches:
    def __init__(self, recipe: Recipe, ties: Ties) -> None:
        self._recipe, self.ties = recipe, ties
        self._blocks = {block.parts: block for block in recipe.blocks}
        self._moved: defaultdict[str, list[Block]] = defaultdict(list)
        for block in () if recipe.extraction else recipe.blocks:
            for name in self.leaders(block.parts):
                self._moved[name].append(block)

    def leaders(self, names: Sequence[str]) -> list[str]:
        """Those variables, but with age in the place of age²."""
        followers = self.ties.followers
        each = (columns_in(followers[name]) if name in followers else [name] for name in names)
        return list(dict.fromkeys(name for own in each for name in own))

    def is_curved(self, name: str) -> bool:
        """Whether a step of a number may do more in one place than in another."""
        is_spline = isinstance(self._recipe.variables[name], Spline)
        return is_spline or bool(self.ties.following([name]).followers)

    def interactions(self, name: str) -> list[Block]:
        return highest_interactions(self._moved[name])

    def of(self, name: str) -> Reach:
        whole, moved = self._recipe, self._moved[name]
        if whole.extraction:
            recipe, terms = replace(whole, offset=None), np.arange(len(whole.term_names))
        else:
            own = {part: whole.variables[part] for block in moved for part in block.parts}
            crossed = tuple(block.parts for block in moved if len(block.parts) > 1)
            blocks = [self._blocks[parts] for parts in (*((part,) for part in own), *crossed)]
            terms = np.concatenate([[0], *(block.terms for block in blocks)])
            recipe = Recipe(whole.outcome, own, crossed, centres=whole.term_centres[terms])
        followers, names = self.ties.followers, list(recipe.variables)
        ties = Ties({each: followers[each] for each in names if each in followers})
        variables = {each: whole.variables[each] for each in (*names, *self.leaders(names))}
        return Reach(recipe, terms, ties, variables)
