"""Sure floors for the deviance of a logit model that is not fitted.

Any probabilities that balance a model's terms bound its loss from below. Those used here are a
neighbouring model's, each shifted by a move times the row's curvature.
"""

from typing import NamedTuple

import numpy as np

from logit_engine.support.arrays import Floats

_SLACK = 5e-4  # in standard errors, for the tolerance of the neighbour's own optimum


class Sizes(NamedTuple):
    """Of several moves, or ceilings on those. The sums are weighted by the rows' curvatures."""

    squares: Floats
    cubes: Floats
    largest: Floats

    @classmethod
    def of(cls, moves: Floats, weights: Floats) -> "Sizes":
        """`moves` has a row for each, and is overwritten."""
        largest = np.abs(moves, out=moves).max(axis=1)
        moves /= largest[:, None]  # or cubes might leave the range of single precision
        powers, weights = np.square(moves), weights.astype(moves.dtype)
        squares, largest = powers @ weights, largest.astype(float)
        powers *= moves
        return cls(squares * largest**2, powers @ weights * largest**3, largest)

    def cost(self, scales: Floats | float) -> Floats:
        """The most that each move, times its scale, takes from the floor."""
        room = np.maximum(1 - scales * self.largest, 1e-12)
        squares = scales**2 * self.squares
        return np.asarray(squares + scales**3 * self.cubes / (3 * room) + _SLACK * squares**0.5)


def least_rises(estimates: Floats, sizes: Sizes) -> Floats:
    """Of the deviance without each term, whose move unbalances only that term, and by 1."""
    scales = np.minimum(np.abs(estimates) / sizes.squares, 0.7 / sizes.largest)
    return np.asarray(2 * scales * np.abs(estimates) - sizes.cost(scales))
