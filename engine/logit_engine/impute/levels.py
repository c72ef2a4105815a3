"""A category's gaps are drawn from a multinomial logistic regression."""

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, LocalChunks
from logit_engine.design.factor import Factor
from logit_engine.fit.families import family_named
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import NewtonStepper
from logit_engine.fit.onward import by_gradients
from logit_engine.fit.penalties import Ridge
from logit_engine.impute.matching import by_weight
from logit_engine.support.arrays import Floats, Ints

# The deviance left to gain, for each parameter. A draw from the posterior is off by about 1.
_TOLERANCE = 0.01


class _NullStepper(NewtonStepper):
    """Secant updates, from the Hessian that there would be if no term told anything."""

    def __init__(self, gram: Floats, shares: Floats, stiffness: float) -> None:
        among_levels = np.diag(shares[1:]) - np.outer(shares[1:], shares[1:])
        spreads, self._axes = np.linalg.eigh(among_levels)
        sizes, self._directions = np.linalg.eigh(gram)
        self._curvatures = np.outer(spreads, sizes).clip(0) + stiffness
        super().__init__(Factor(np.empty((0, 0)), np.empty(0, bool)))

    def _solve(self, vector: Floats) -> Floats:
        turned = self._axes.T @ vector.reshape(len(self._axes), -1) @ self._directions
        return np.ravel(self._axes @ (turned / self._curvatures) @ self._directions.T)


class LevelModel:
    """One column's, in one chain. Each fit starts where the last one ended."""

    def __init__(self, levels: Ints, weights: Floats, term_count: int) -> None:
        """`levels` and `weights` are the donors'."""
        self._y = np.unique(levels, return_inverse=True)[1].astype(np.int32)
        self._weights, self._sizes = weights, np.bincount(self._y, weights).astype(float)
        self._order = np.argsort(self._y, kind="stable")
        self._edges = np.append(0, np.cumsum(weights[self._order]))
        count = len(self._sizes)
        self._family = family_named("binomial" if count == 2 else "multinomial", count, "logit")
        self._beta = np.zeros((count - 1, term_count))
        self._beta[:, 0] = self._family.null_parameters(self._sizes)

    def fit(self, donors: Floats, terms: Ints, gram: Floats, stiffness: float) -> None:
        """`donors` is (rows, `terms`). A weak ridge holds a level that they predict perfectly."""
        if not len(self._beta):
            return
        chunk = Chunk.of_numbers(donors.T, self._order, self._y, self._weights)
        design = Design.of_numbers(LocalChunks([chunk]), len(terms), len(self._sizes))
        likelihood, total = Likelihood(design, self._family), self._sizes.sum()
        scales = (likelihood.terms > 0).astype(float)
        # A Hessian would cost the square of the levels times that of the terms.
        solution = by_gradients(
            Ridge(likelihood, scales=scales, strength=stiffness / total),
            self._beta[:, terms].ravel(),
            _NullStepper(gram * (total / gram[0, 0]), self._sizes / total, stiffness),
            _TOLERANCE * len(scales),
        )
        self._beta[:, terms] = solution.parameters.reshape(len(self._beta), -1)

    def drawn(self, rows: Floats, generator: np.random.Generator) -> Ints:
        """For each of (rows, all terms), one of the donors that have the level that is drawn."""
        chances = self._family.probabilities(self._beta @ rows.T, np.empty(0))
        levels = (chances[:-1].cumsum(axis=0) < generator.random(len(rows))).sum(axis=0)
        ends = np.append(0, np.cumsum(self._sizes))
        return self._order[by_weight(self._edges, ends[levels], ends[levels + 1], generator)]
