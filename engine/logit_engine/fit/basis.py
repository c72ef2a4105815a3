"""The same model on uncorrelated numbers, for terms such as year, year² and year³.

Sums of squares lose twice the digits that the terms share. In this basis they lose none.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from logit_engine.design.bordered import Symmetric
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums
from logit_engine.design.factor import Factor
from logit_engine.design.products import Covariance, Products
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import NewtonStepper, Solution
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

# The share of a term's sum of squares that must be its own for the plain sums to be exact enough.
_LEAST_OWN_SHARE = 1e-6
_SHIFT = 1e-13  # keeps a singular matrix's factor finite


@record
class Basis:
    likelihood: Likelihood
    matrix: Floats | None = None  # from its parameters to the model's; None if they are the same

    @classmethod
    def of(cls, likelihood: Likelihood) -> "Basis":
        design, layout = likelihood.design, likelihood.layout
        slots = design.slots[design.slots < design.numeric_count]
        if (known := design.known_squares) and not is_blurred(known[1], known[0]):
            return cls(likelihood)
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
        border, every = likelihood.sides[0], np.arange(len(likelihood.terms))
        matrix = np.array([outward((every == at) * 1.0)[border] for at in border]).T
        return cls(replace(likelihood, design=design), matrix)

    def inward(self, parameters: Floats) -> Floats:
        return self._applied(np.linalg.solve, parameters)

    def outward(self, values: Floats) -> Floats:
        """Applies to the first axis."""
        return self._applied(np.matmul, values)

    def covariance(self, inner: Covariance) -> Covariance:
        if not isinstance(inner, Products):
            return self.outward(self.outward(inner).T)
        # Its sparse parts have only levels.
        moved = [self.outward(p) if isinstance(p, np.ndarray) else p for p in chain(*inner.pairs)]
        return inner.of(*zip(moved[::2], moved[1::2], strict=True))

    def contrasts(self, rows: Floats) -> Floats:
        """Rows that weigh the model's parameters, as rows that weigh those of the basis."""
        return self._applied(lambda matrix, own: matrix.T @ own, rows.T).T

    def _applied(self, operation: Callable[[Floats, Floats], Floats], values: Floats) -> Floats:
        if self.matrix is None:
            return values
        # The parameters of many levels are the same in any basis, and the matrix has none of them.
        result, border = values.copy(), self.likelihood.sides[0]
        result[border] = operation(self.matrix, values[border])
        return result

    def solution(self, inner: Solution) -> Solution:
        """With the model's own parameters. The gradient and the Hessian are not carried over."""
        if self.matrix is None:
            return inner
        return replace(
            inner,
            point=replace(inner.point, parameters=self.outward(inner.parameters), hessian=None),
            stepper=NewtonStepper(inner.factor.with_root(self.outward(inner.factor.root.T).T)),
            hessian=None,
            history=[(self.outward(parameters), loss) for parameters, loss in inner.history],
        )


def is_blurred(factor: Factor, matrix: Symmetric) -> bool:
    """Whether rounding has eaten into the matrix's inverse."""
    inflations = factor.variances() * matrix.diagonal()
    return not (factor.kept.all() and inflations.max(initial=0) < 1 / _LEAST_OWN_SHARE)


def _numeric_gram(slots: Ints, chunk: Chunk) -> Sums:
    numbers = chunk.numbers[slots]
    return (chunk.weighted(numbers) @ numbers.T,)


def _mixed(slots: Ints, root: Floats, chunk: Chunk) -> Chunk:
    numbers = chunk.numbers.copy()
    numbers[slots] = root @ numbers[slots]
    return replace(chunk, block=numbers)
