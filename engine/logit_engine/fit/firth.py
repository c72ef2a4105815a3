"""Firth's penalty, as an objective for the Newton loop."""

from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums
from logit_engine.design.factor import Factor
from logit_engine.fit.families import Family
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.links import Link
from logit_engine.fit.newton import Objective
from logit_engine.support.arrays import Floats

_MANY_ROWS = 5000
_SURE_MARGIN = {"logit": 30, "probit": 7.9}  # where a row's curvature is below 1e-13


class Firth(Objective):
    """The likelihood times Jeffreys's prior, for two classes."""

    may_diverge = False
    exact_hessian = False

    def at(self, parameters: Floats, with_hessian: bool) -> Point:
        likelihood = _without_sure_rows(self.likelihood, parameters)
        design, point = likelihood.design, likelihood.at(parameters, "expected")
        factor = None if point.hessian is None else Factor.of(point.hessian)
        if point.hessian is None or factor is None or not factor.kept.all():
            return replace(point, value=np.inf)
        beta = likelihood.layout.unpack(parameters)[1]
        inverse = likelihood.for_rows(factor.covariance())[0, 0]
        work = partial(_leverage_sums, likelihood.family.link, beta, inverse, with_hessian)
        pull, *extra = design.chunks.total(work)
        return replace(
            point,
            value=point.loss - factor.log_determinant() / 2,
            gradient=point.gradient - pull[design.slots] / 2,
            hessian=point.hessian + design.of_terms(extra[0]) if with_hessian else None,
        )


def _without_sure_rows(likelihood: Likelihood, parameters: Floats) -> Likelihood:
    """Under separation most rows are predicted beyond doubt, and add nothing to any sum."""
    design = likelihood.design
    if design.row_count < _MANY_ROWS:
        return likelihood
    unsure = partial(_unsure_rows, likelihood.family, *likelihood.layout.unpack(parameters))
    return replace(likelihood, design=replace(design, chunks=design.chunks.changed(unsure)))


def _unsure_rows(family: Family, cuts: Floats, beta: Floats, chunk: Chunk) -> Chunk:
    margins = family.margins(chunk.linear(beta), cuts, chunk.y)
    unsure = np.flatnonzero(margins < _SURE_MARGIN[family.link.name])
    return chunk.take(unsure) if 0 < len(unsure) < 0.7 * len(chunk) else chunk


def _leverage_sums(
    link: Link, beta: Floats, inverse: Floats, with_hessian: bool, chunk: Chunk
) -> Sums:
    information, bend = link.information(chunk.linear(beta)[0])
    leverage = chunk.weighted(information) * chunk.quadratic(inverse)
    pull = chunk.transposed_times((leverage * bend)[None])[0]
    # The penalty acts much like half an event and half a non-event per unit of leverage.
    return (pull, chunk.gram(np.abs(leverage) * information)) if with_hessian else (pull,)
