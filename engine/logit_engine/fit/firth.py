"""Firth's penalty, as an objective for the Newton loop."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from logit_engine.design import kernels
from logit_engine.design.bordered import Bordered, Symmetric
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, Sums
from logit_engine.design.factor import Factor
from logit_engine.fit.families import Family
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.links import Link
from logit_engine.fit.newton import Objective
from logit_engine.support.arrays import Floats

_MANY_ROWS = 5000
_NUDGE = 1e-6
_FLATTEST = 1e-3  # of a level's information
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
        information: Any = point.hessian
        link = likelihood.family.link
        own = _own_variances(design, information) if with_hessian else None
        work = partial(
            _leverage_sums, link, beta, likelihood.row_variances(factor), with_hessian, own
        )
        pull, *grams = design.chunks.total(work)
        gradient, hessian = point.gradient - pull[design.slots] / 2, None
        if with_hessian:
            hessian = information + design.of_terms(grams[0])
        if own is not None:
            hessian = _with_levels_exact(information, hessian, design.of_terms(grams[1]), gradient)
        value = point.loss - factor.log_determinant() / 2
        return replace(point, value=value, gradient=gradient, hessian=hessian)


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
    link: Link,
    beta: Floats,
    variances: Callable[[Chunk], Floats],
    with_hessian: bool,
    own: Floats | None,
    chunk: Chunk,
) -> Sums:
    eta = chunk.linear(beta)[0]
    information, bend = link.information(eta)
    weights = chunk.weighted(information)
    leverage = weights * variances(chunk)
    pull = chunk.transposed_times((leverage * bend)[None])[0]
    if not with_hessian:
        return (pull,)
    if own is None:
        # The penalty acts much like half an event and half a non-event per unit of leverage.
        return pull, chunk.gram(np.abs(leverage) * information)
    curvature = -weights * own.take(chunk.codes[-1]) * bend**2 / 2
    if link.name == "logit":
        curvature += np.abs(leverage) * information
    else:
        curvature += np.abs(leverage) * (bend - link.information(eta + _NUDGE)[1]) / (2 * _NUDGE)
        curvature += chunk.weighted(link.tail(eta * (2 * chunk.y - 1))[2]) - weights
    slopes = np.zeros((chunk.width, chunk.narrow))  # only the levels' rows are read
    kernels.cross_tabulate(slopes, chunk.codes, chunk.numbers, weights * bend)
    return pull, chunk.gram(curvature), slopes


def _own_variances(design: Design, information: Symmetric) -> Floats | None:
    """By slot, what each of many levels would have if the other terms were known."""
    if not isinstance(information, Bordered):
        return None
    own = np.zeros(design.width)
    own[design.slots[information.levels]] = 1 / information.blocks[0]
    return own


def _with_levels_exact(information: Any, rough: Any, slopes: Any, gradient: Floats) -> Symmetric:
    """Adds the last part of the curvature of minus half the log of each level's information.

    A level of a few unlike rows may be nearly flat there, or bend down. With thousands of levels
    some are, and a rough Hessian then takes hundreds of steps. No level steps by more than a half.
    """
    (levels,), sizes = information.levels, information.blocks[0, 0]
    exact = _plus_rows(rough, 0.5 / sizes**2, slopes)
    bends = exact.blocks[0, 0]
    least = np.clip(2 * np.abs(gradient[levels]), _FLATTEST * sizes, sizes)
    exact = _plus_rows(exact, (least - bends).clip(min=0) / sizes**2, information)
    return exact if Factor.of(exact).kept.all() else information


def _plus_rows(matrix: Bordered, weights: Floats, source: Bordered) -> Bordered:
    """With a square of each level's row of `source`, by weights that are not negative."""
    own, some = source.blocks[0, 0], np.flatnonzero(weights)
    levels, columns, roots = matrix.levels[0, some], matrix.columns.copy(), np.sqrt(weights[some])
    rows = source.columns[levels] * roots[:, None]
    columns[matrix.border] += rows.T @ rows
    columns[levels] += rows * (roots * own[some])[:, None]
    return replace(matrix, columns=columns, blocks=matrix.blocks + weights * own**2)
