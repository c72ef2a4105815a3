"""The likelihood near one point of a wide model, with its products in single precision.

Only what changes from that point is multiplied. It is small, and its rounding is smaller still.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import LocalChunks, Sums, add_up
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.single_precision import in_single, is_single_enough
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_MANY_NUMBERS = 100  # with fewer, the products are not what costs


@record
class Part:
    chunk: Chunk
    eta: Floats  # at the point
    slopes: Floats


@record
class Shifts:
    likelihood: Likelihood
    point: Point
    rows: list[Part]
    places: Ints  # of the parameters that are asked about. The others are zero

    @staticmethod
    def pay(likelihood: Likelihood) -> bool:
        design = likelihood.design
        return design.numeric_count >= _MANY_NUMBERS and isinstance(design.chunks, LocalChunks)

    @classmethod
    def of(cls, likelihood: Likelihood, parameters: Floats, variances: Floats) -> "Shifts":
        """They stay in double precision if the terms are too collinear."""
        design = likelihood.design
        squares = np.square(design.moments()).sum(axis=0) * design.total_weight / 4
        is_single = is_single_enough(
            squares[design.terms.searchsorted(likelihood.terms)], variances
        )
        cuts, beta = likelihood.layout.unpack(parameters)

        def at_point(chunk: Chunk) -> Part:
            slopes = likelihood.family.derivatives(eta := chunk.linear(beta), cuts, chunk.y).slopes
            own = in_single(chunk) if is_single else chunk
            return Part(own, eta, chunk.weighted(slopes[len(cuts) :]))

        rows = list(design.chunks.each(at_point))
        return cls(likelihood, likelihood.at(parameters), rows, np.arange(len(parameters)))

    def without(self, gone: Ints) -> "Shifts":
        return replace(self, places=np.delete(self.places, gone))

    def at_each(self, parameters: Floats) -> tuple[Floats, Floats]:
        """As a likelihood's."""
        cuts, moves = self._moves(parameters)
        losses, by_cut, by_slot = add_up(in_parallel(partial(self._sums, cuts, moves), self.rows))
        layout, gradient = self.likelihood.layout, self.point.gradient.copy()
        gradient[: cuts.shape[1]] = 0
        losses += parameters @ gradient[self.places] - self.point.parameters @ gradient
        gradients = np.array(list(map(layout.pack, by_slot, by_cut))) + gradient
        return losses, gradients[:, self.places]

    def predictors(self, parameters: Floats) -> Floats:
        """(equations, rows)."""
        (move,) = self._moves(parameters[None])[1]
        return np.hstack(list(in_parallel(lambda own: own.eta + own.chunk.times(move), self.rows)))

    def _moves(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The cutpoints, and how far the coefficients are from the point's, by slot."""
        moves = np.tile(-self.point.parameters, (len(parameters), 1))
        moves[:, self.places] += parameters
        kind = self.rows[0].chunk.numbers.dtype
        by_slot = np.array([self.likelihood.layout.unpack(each)[1] for each in moves], kind)
        return parameters[:, : self.likelihood.family.cut_count], by_slot

    def _sums(self, cuts: Floats, moves: Floats, own: Part) -> Sums:
        """The loss and the gradient, less the part that the point's own gradient gives exactly."""
        chunk, first = own.chunk, cuts.shape[1]
        losses, by_cut = np.empty(len(cuts)), np.empty_like(cuts)
        shifts = chunk.times(moves.reshape(-1, chunk.width)).reshape(*moves.shape[:2], -1)
        for at, shift in enumerate(shifts):
            exact = shift.astype(float)
            rows = self.likelihood.family.derivatives(own.eta + exact, cuts[at], chunk.y)
            slopes = chunk.weighted(rows.slopes)
            losses[at] = chunk.weighted(rows.loss).sum() - np.vdot(own.slopes, exact)
            by_cut[at], shift[:] = slopes[:first].sum(axis=1), slopes[first:] - own.slopes
        by_slot = chunk.transposed_times(shifts.reshape(-1, len(chunk)))
        return losses, by_cut, by_slot.reshape(moves.shape)
