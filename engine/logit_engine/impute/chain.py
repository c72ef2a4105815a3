"""One imputation: each incomplete column is drawn in turn, given the outcome and all others."""

from itertools import pairwise

import numpy as np

from logit_engine.fit.exact import WEAK_PRIOR_SPREAD
from logit_engine.impute.equations import Equation, Equations
from logit_engine.impute.gaps import Quantity
from logit_engine.impute.levels import LevelModel
from logit_engine.impute.matching import matched
from logit_engine.impute.subjects import is_gap
from logit_engine.prepare.variables import Category, Inputs
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.progress import report

ROUNDS = 5  # the first fills each column from those that are already whole
_RIDGE = 1e-9  # of the rows' weight; it outweighs rounding among collinear terms


class Chain:
    """The rows' random weights stay throughout, so its equations are one draw of them all."""

    def __init__(self, equations: Equations, generator: np.random.Generator) -> None:
        self._equations, self._generator = equations, generator
        self._weights = equations.subjects.resampled(generator)
        self._matrix = equations.matrix.copy()
        self._gram = self._matrix.gram(self._weights)
        self._stiffness = WEAK_PRIOR_SPREAD**-2 + _RIDGE * self._gram[0, 0]
        self._inputs: Inputs = dict(equations.inputs)
        self._unfilled = set(equations.chain)
        self._waiting = np.zeros(len(self._gram), int)  # for each term, its unfilled columns
        self._level_models: dict[Quantity, LevelModel] = {}
        for quantity, equation in equations.chain.items():
            self._waiting[equation.changed] += 1
            self._inputs |= {view.name: self._inputs[view.name].copy() for view in quantity.views}

    def run(self) -> Inputs:
        """Where each column's gaps include those of the one before, the first round is exact."""
        chain = list(self._equations.chain.values())
        goes_round = any(
            later.quantity.formula or later.known[earlier.quantity.gaps].any()
            for earlier, later in pairwise(chain)
        )
        for equation in chain * (ROUNDS if goes_round else 1):
            report("Imputing")
            self._visit(equation)
        return self._inputs

    def _visit(self, equation: Equation) -> None:
        quantity = equation.quantity
        rows = self._matrix.rows(quantity.gaps)
        undecided = self._derive(quantity) if quantity.formula else slice(None)
        if len(gaps := quantity.gaps[undecided]):
            donors = self._donors(equation, rows)[undecided]
            for values in (self._inputs[view.name] for view in quantity.views):
                values[gaps] = values[donors]
                if equation.leaders is not None:
                    values[gaps] = values[equation.leaders[undecided]]
        self._encode(equation, rows)
        if quantity in self._unfilled:
            self._unfilled.remove(quantity)
            self._waiting[equation.changed] -= 1
        for later in equation.followers:
            if later not in self._unfilled:
                self._derive(later)
                self._encode(self._equations.chain[later], self._matrix.rows(later.gaps))

    def _derive(self, quantity: Quantity) -> Mask:
        """Tells the gaps that the sources leave open, as a 0 does for its logarithm."""
        assert quantity.formula
        column = quantity.formula.column(self._inputs, quantity.gaps)
        found = [view.read(column) for view in quantity.views]
        undecided = is_gap(quantity.variable, found[0])
        for view, values in zip(quantity.views, found, strict=True):
            self._inputs[view.name][quantity.gaps[~undecided]] = values[~undecided]
        return undecided

    def _donors(self, equation: Equation, rows: Floats) -> Ints:
        """For each gap. `rows` are the gaps' in the matrix."""
        quantity, weights = equation.quantity, self._weights
        terms = equation.terms[self._waiting[equation.terms] == 0]
        own = rows.take(terms, 1)
        weighted = own.T * weights[quantity.gaps]
        gram = self._gram[terms[:, None], terms] - np.dot(weighted, own)  # of the donors
        if isinstance(quantity.variable, Category):
            ((donors, _),) = equation.pools
            if quantity not in self._level_models:
                levels = quantity.variable.codes(self._inputs[quantity.variable.name], donors)
                self._level_models[quantity] = LevelModel(levels, weights[donors], len(self._gram))
            model = self._level_models[quantity]
            model.fit(self._matrix.rows(donors).take(terms, 1), terms, gram, self._stiffness)
            return donors[model.drawn(rows, self._generator)]
        crossed = self._gram[terms] @ equation.response - weighted @ (rows @ equation.response)
        gram.flat[len(terms) + 1 :: len(terms) + 1] += self._stiffness
        beta = np.zeros(len(self._gram))
        beta[terms] = np.linalg.solve(gram, crossed)
        scores, found = self._matrix.times(beta), np.empty(len(rows), np.intp)
        for donors, places in equation.pools:
            offered, wanted = scores.take(donors), scores[quantity.gaps[places]]
            found[places] = donors[matched(offered, weights.take(donors), wanted, self._generator)]
        return found

    def _encode(self, equation: Equation, rows: Floats) -> None:
        """Brings the matrix and its Gram matrix up to date. `rows` are the gaps', as they were."""
        gaps, changed = equation.quantity.gaps, equation.changed
        after = self._equations.encoded(equation.blocks, self._inputs, gaps)
        weights = self._weights[gaps]
        crossed = self._gram[changed] - np.dot(rows[:, changed].T * weights, rows)
        rows[:, changed] = after.T
        self._matrix.write(gaps, changed, after.T)
        crossed += np.dot(after * weights, rows)
        self._gram[changed], self._gram[:, changed] = crossed, crossed.T
