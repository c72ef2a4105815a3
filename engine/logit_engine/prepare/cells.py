"""The combinations of interacting levels that no training row has."""

from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.variables import Category
from logit_engine.rows.source import Division
from logit_engine.rows.subset import Split
from logit_engine.support.arrays import Mask

Cell: TypeAlias = dict[str, str]  # a level of each variable


def empty_cells(recipe: Recipe, blocks: Sequence[Block], division: Division) -> list[Cell]:
    """Without those that lie within an empty cell of fewer variables."""
    found: list[Cell] = []
    for block in (each for each in blocks if len(each.parts) > 1 and recipe.is_dummies(each)):
        parts = [v for name in block.parts if isinstance(v := recipe.variables[name], Category)]
        filled = np.any(list(division.each("finding empty cells", partial(_filled, parts))), axis=0)
        for places in np.argwhere(~filled):
            cell = {part.name: part.levels[at] for part, at in zip(parts, places, strict=True)}
            found += [cell] * (len(cell) == 2 or all(not o.items() <= cell.items() for o in found))
    return found


def _filled(parts: list[Category], split: Split) -> Mask:
    rows, filled = split.train, np.zeros([len(part.levels) for part in parts], bool)
    codes = (part.codes(part.read(rows.table.columns[part.name]), rows.positions) for part in parts)
    filled[tuple(codes)] = True
    return filled
