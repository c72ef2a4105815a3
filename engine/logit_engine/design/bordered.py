"""A symmetric matrix with a diagonal block, which is what a category with many levels makes.

No row has two of its levels, so sums over rows are zero between them. With several equations each
level has a small block instead of one number. All other terms are the border.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from logit_engine.design.products import Covariance, Products, Sparse, identity, sparse
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record

# Given some cells with their rows and columns, all of which broadcast, the cells' new values.
Change = Callable[[Floats, Ints, Ints], Floats]


@record
class Bordered:
    border: Ints  # rising
    columns: Floats  # the border's, whole: (size, border)
    levels: Ints  # (equations, levels)
    blocks: Floats  # (equations, equations, levels)

    @classmethod
    def within(cls, matrix: Covariance, border: Ints, levels: Ints) -> "Bordered":
        """Its cells in these places: all that a quadratic form in one row of the design reads."""
        places = levels[:, None], levels
        blocks = matrix.entries(*places) if isinstance(matrix, Products) else matrix[places]
        return cls(border, matrix[border].T, levels, blocks)

    def __len__(self) -> int:
        return len(self.columns)

    def __add__(self, other: "Bordered") -> "Bordered":
        return replace(
            self, columns=self.columns + other.columns, blocks=self.blocks + other.blocks
        )

    def diagonal(self) -> Floats:
        diagonal = np.empty(len(self))
        diagonal[self.border] = self.columns[self.border].diagonal()
        diagonal[self.levels] = self.blocks.diagonal().T
        return diagonal

    def spread(self, blocks: Floats) -> Sparse:
        """A matrix of this size with nothing but such blocks."""
        return sparse(blocks, self.levels[:, None], self.levels, (len(self), len(self)))

    def products(self) -> Products:
        every = identity(len(self))
        picks, beside = every[:, self.border], self.columns.copy()
        beside[self.border] = 0
        pairs = (self.columns, picks), (picks, beside), (self.spread(self.blocks), every)
        return Products(pairs, self.border, self.levels)

    def __getitem__(self, chosen: Any) -> Floats:
        return self.products()[chosen]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Floats:
        return self[:]


Symmetric: TypeAlias = Floats | Bordered


def changed(matrix: Symmetric, change: Change) -> Symmetric:
    """The change must leave zeros between different levels."""
    every = np.arange(len(matrix))
    if not isinstance(matrix, Bordered):
        return change(matrix, every[:, None], every)
    columns = change(matrix.columns, every[:, None], matrix.border)
    blocks = change(matrix.blocks, matrix.levels[:, None], matrix.levels)
    return replace(matrix, columns=columns, blocks=blocks)


def without(matrix: Symmetric, gone: Mask) -> Symmetric:
    """With zeros in those rows and columns, which a `Factor` passes over."""
    return changed(matrix, lambda cells, row, column: cells * ~(gone[row] | gone[column]))


def part_of(matrix: Symmetric, chosen: Mask) -> Symmetric:
    """The chosen rows and columns. A level is chosen in all equations or in none."""
    if not isinstance(matrix, Bordered):
        return matrix if chosen.all() else matrix[np.ix_(chosen, chosen)]
    in_border, in_levels = chosen[matrix.border], chosen[matrix.levels[0]]
    columns, places = matrix.columns[np.ix_(chosen, in_border)], np.cumsum(chosen) - 1
    if not in_levels.any():
        return columns
    border, levels = places[matrix.border[in_border]], places[matrix.levels[:, in_levels]]
    return Bordered(border, columns, levels, matrix.blocks[..., in_levels])
