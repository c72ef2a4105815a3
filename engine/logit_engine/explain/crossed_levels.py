"""Every row at one level of a category that is crossed with a number.

The terms of all other levels are then zero, and the level's own are just its partners'. So those
are written once, and no level costs more for there being many.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import prod

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.explain.settings import Setting
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.ties import Ties
from logit_engine.prepare.variables import Category, Inputs
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record


@record
class Move:
    """What one setting does to some rows."""

    terms: Ints  # those that may move
    change: Floats  # of the linear predictors
    transposed_times: Callable[[Floats], Floats]  # as a chunk's, for those terms once moved


@record
class CrossedLevels:
    recipe: Recipe
    category: Category
    partners: list[Block]  # what is left of each of its interactions without it
    terms: Ints  # (levels but the reference, the level's dummy and then its partners' terms)

    @classmethod
    def of(cls, recipe: Recipe, ties: Ties, name: str) -> "CrossedLevels | None":
        """If the variable is such a category, and nothing else moves with it."""
        category = recipe.variables[name]
        if recipe.extraction or not isinstance(category, Category) or category.label:
            return None
        if not any(name in parts for parts in recipe.interactions):
            return None
        blocks = [block for block in recipe.blocks if name in block.parts and block.names]
        if all(map(recipe.is_dummies, blocks)) or ties.following([name]).followers:
            return None
        partners, terms = [], []
        for block in blocks:
            # The first variable's terms change fastest.
            sizes = [len(recipe.variables[part].terms) for part in block.parts]
            at = block.parts.index(name)
            grid = block.terms.reshape(-1, sizes[at], prod(sizes[:at]))
            terms.append(grid.swapaxes(0, 1).reshape(sizes[at], -1))
            if others := block.parts[:at] + block.parts[at + 1 :]:
                partners.append(Block(":".join(others), others, ("",) * terms[-1].shape[1], 0))
        return cls(recipe, category, partners, np.hstack(terms))

    def moves(
        self,
        by_term: Floats,
        slots: Ints,
        settings: Sequence[Setting],
        inputs: Inputs,
        chunk: Chunk,
    ) -> Iterator[Move]:
        """`by_term` has each equation's coefficients, and `slots` their places in the chunk."""
        terms, rows = self.terms.ravel(), np.arange(len(chunk))
        shared = np.ones((self.terms.shape[1], len(rows)))
        self.recipe.write_all(self.partners, inputs, rows, shared[1:])
        beta, centres = np.zeros((len(by_term), chunk.width)), self.recipe.term_centres[terms]
        beta[:, slots[terms]] = by_term[:, terms]
        to_reference = -chunk.times(beta) - (by_term[:, terms] @ centres)[:, None]

        def transposed_times(level: int, values: Floats) -> Floats:
            sums = -np.outer(values.sum(axis=1), centres)
            if level:
                sums[:, (level - 1) * len(shared) : level * len(shared)] += values @ shared.T
            return sums

        for setting in settings:
            level = int(self.category.lookup[int(setting.value)])
            own = by_term[:, self.terms[level - 1]] @ shared if level else 0
            yield Move(terms, to_reference + own, partial(transposed_times, level))
