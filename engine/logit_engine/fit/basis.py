"""The same model on uncorrelated numbers, for terms such as year, year² and year³.

Sums of squares lose twice the digits that the terms share. In this basis they lose none.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums
from logit_engine.design.factor import Factor
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import NewtonStepper, Solution
from logit_engine.support.arrays import Floats, Ints

# The share of a term's sum of squares that must be its own for the plain sums to be exact enough.
_LEAST_OWN_SHARE = 1e-6
_SHIFT = 1e-13  # keeps a singular matrix's factor finite


@dataclass(frozen=True)
class Basis:
    likelihood: Likelihood
    matrix: Floats | None = None  # from its parameters to the model's; None if they are the same

    @classmethod
    def of(cls, likelihood: Likelihood) -> "Basis":
        design, layout = likelihood.design, likelihood.layout
        slots = design.slots[design.slots < design.numeric_count]
        (gram,) = design.chunks.total(partial(_numeric_gram, slots))
        if not is_blurred(Factor.of(gram), gram):
            return cls(likelihood)
        root = np.tril(Factor.of(gram + _SHIFT * np.diag(gram.diagonal())).root)
        root /= root[0, 0]

        def outward(parameters: Floats) -> Floats:
            cuts, beta = layout.unpack(parameters)
            beta[:, slots] = beta[:, slots] @ root
            return layout.pack(beta, cuts - beta[0, 0])

        design = replace(design, chunks=design.chunks.changed(partial(_mixed, slots, root)))
        matrix = np.array([outward(each) for each in np.eye(len(likelihood.terms))]).T
        return cls(replace(likelihood, design=design), matrix)

    def inward(self, parameters: Floats) -> Floats:
        return parameters if self.matrix is None else np.linalg.solve(self.matrix, parameters)

    def outward(self, values: Floats) -> Floats:
        """Applies to the first axis."""
        return values if self.matrix is None else self.matrix @ values

    def covariance(self, inner: Floats) -> Floats:
        return self.outward(self.outward(inner).T)

    def contrasts(self, rows: Floats) -> Floats:
        """Rows that weigh the model's parameters, as rows that weigh those of the basis."""
        return rows if self.matrix is None else rows @ self.matrix

    def solution(self, inner: Solution) -> Solution:
        """With the model's own parameters. The gradient and the Hessian are not carried over."""
        if self.matrix is None:
            return inner
        assert isinstance(inner.stepper, NewtonStepper)
        factor = inner.stepper.factor
        return replace(
            inner,
            point=replace(inner.point, parameters=self.outward(inner.parameters), hessian=None),
            stepper=NewtonStepper(replace(factor, root=self.outward(factor.root.T).T)),
            hessian=None,
            history=[(self.outward(parameters), loss) for parameters, loss in inner.history],
        )


def is_blurred(factor: Factor, matrix: Floats) -> bool:
    """Whether rounding has eaten into the matrix's inverse."""
    inflations = np.square(factor.root).sum(axis=0) * matrix.diagonal()
    return not (factor.kept.all() and inflations.max(initial=0) < 1 / _LEAST_OWN_SHARE)


def _numeric_gram(slots: Ints, chunk: Chunk) -> Sums:
    numbers = chunk.numbers[slots]
    return (chunk.weighted(numbers) @ numbers.T,)


def _mixed(slots: Ints, root: Floats, chunk: Chunk) -> Chunk:
    numbers = chunk.numbers.copy()
    numbers[slots] = root @ numbers[slots]
    return replace(chunk, numbers=numbers)
