"""The terms of every row, of which a chain needs its own copy only where it draws."""

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.progress import report
from logit_engine.support.records import record

_TILE_CELLS, _SHORTEST_TILE = 30_000, 1024


@record
class Matrix:
    """(rows, terms), in two parts that lie side by side."""

    whole: Floats  # the terms that no gap bears on
    drawn: Floats

    def copy(self) -> "Matrix":
        return Matrix(self.whole, self.drawn.copy())

    def rows(self, at: Ints) -> Floats:
        return np.hstack([self.whole.take(at, 0), self.drawn.take(at, 0)])

    def write(self, rows: Ints, terms: Ints, values: Floats) -> None:
        self.drawn[rows[:, None], terms - self.whole.shape[1]] = values

    def times(self, beta: Floats) -> Floats:
        first = self.whole.shape[1]
        return np.asarray(self.whole @ beta[:first] + self.drawn @ beta[first:])

    def gram(self, weights: Floats) -> Floats:
        """By tiles that stay in the cache."""
        roots, width = np.sqrt(weights)[:, None], self.whole.shape[1] + self.drawn.shape[1]
        gram, size = np.zeros((width, width)), max(_TILE_CELLS // width, _SHORTEST_TILE)
        for start in range(0, len(weights), size):
            report("Imputing")
            part = slice(start, start + size)
            scaled = np.hstack([self.whole[part], self.drawn[part]])
            scaled *= roots[part]
            gram += np.dot(scaled.T, scaled)  # `@` keeps the GIL where the result is small
        return gram
