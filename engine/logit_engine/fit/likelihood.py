"""The loss of a family on a Design, with its derivatives, as sums over chunks."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Literal

import numpy as np

from logit_engine.design.bordered import Bordered, Symmetric
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, Sums
from logit_engine.design.factor import Factor
from logit_engine.design.products import Covariance
from logit_engine.fit.families import Family, Information
from logit_engine.fit.fused import fused_margins, fused_sums, pays_for
from logit_engine.fit.parameters import Parameters
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

# "outer" is the sum of the rows' squared gradients: the meat of a sandwich.
Matrix = Information | Literal["outer"]
_WIDE, _TILE = 400, 1024


@record
class Point:
    parameters: Floats
    value: float  # with the penalty
    loss: float  # minus the log likelihood
    gradient: Floats
    hessian: Symmetric | None


@record
class Likelihood:
    design: Design
    family: Family

    has_independent_rows = True
    hidden_parameters = 0  # that are fitted inside `at`

    @cached_property
    def terms(self) -> Ints:
        return self.family.parameter_terms(self.design.terms)

    @cached_property
    def layout(self) -> Parameters:
        return Parameters(self.family, self.design.slots, self.design.width)

    @property
    def is_plain_logit(self) -> bool:
        return self.family.is_logit and self.has_independent_rows

    def only(self, terms: Ints) -> "Likelihood":
        return Likelihood(self.design.only(terms).compact(), self.family)

    def null_parameters(self, added: float = 0) -> Floats:
        """`added` is a weight that each class gains."""
        parameters = np.zeros(len(self.terms))
        weights = np.maximum(self.design.class_weights + added, 1e-9 * self.design.total_weight)
        shift = (self.design.mean_offset or 0) * (1 if self.family.cut_count else -1)
        parameters[self.terms == 0] = self.family.null_parameters(weights) + shift
        return parameters

    @cached_property
    def null_loss(self) -> float:
        weights = self.design.class_weights[self.design.class_weights > 0]
        return -float(weights @ np.log(weights / weights.sum()))

    def admits(self, parameters: Floats) -> bool:
        cuts = parameters[: self.family.cut_count]
        return bool(np.isfinite(parameters).all() and (cuts[1:] > cuts[:-1]).all())

    def at(self, parameters: Floats, matrix: Matrix | None = None) -> Point:
        cuts, beta = self.layout.unpack(parameters)
        if not self.admits(parameters):
            return Point(parameters, np.inf, np.inf, np.zeros_like(parameters), None)
        work = partial(_chunk_sums, self.family, cuts, beta, matrix)
        if self.family.is_logit and matrix != "outer" and pays_for(self.design):
            work = partial(fused_sums, beta, bool(matrix))
        loss, by_cut, by_slot, *second = self.design.chunks.total(work)
        hessian = self._assemble(*second) if matrix else None
        return Point(parameters, loss, loss, self.layout.pack(by_slot, by_cut), hessian)

    def matrix(self, parameters: Floats, kind: Matrix) -> Symmetric:
        hessian = self.at(parameters, kind).hessian
        assert hessian is not None
        return hessian

    def losses(self, history: list[Floats]) -> Floats:
        """The loss at each of several parameter vectors."""
        work = partial(_chunk_losses, self.family, [self.layout.unpack(each) for each in history])
        return np.asarray(self.design.chunks.total(work)[0])

    def at_each(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The loss and the gradient at each row, which share one pass. The rows are independent."""
        cuts, betas = (
            np.array(own) for own in zip(*map(self.layout.unpack, parameters), strict=True)
        )
        losses, by_cut, by_slot = self.design.chunks.total(
            partial(_sums_at_each, self.family, cuts, betas)
        )
        return losses, np.array(list(map(self.layout.pack, by_slot, by_cut)))

    def row_variances(self, factor: Factor) -> Callable[[Chunk], Floats]:
        """Of each row's linear predictor in a model of two classes, given the Hessian's factor."""
        if len(self.terms) > _WIDE and self.design.width == self.design.numeric_count:
            return partial(_whitened_squares, factor, self.design.slots)
        return partial(Chunk.quadratic, matrix=self.for_rows(factor.covariance())[0, 0])

    def margin_range(self, direction: Floats) -> tuple[float, float]:
        """The least and the greatest change that a step makes to any row's margin."""
        cuts, beta = self.layout.unpack(direction)
        work = partial(_chunk_margins, self.family, cuts, beta)
        if self.family.is_logit and pays_for(self.design):
            work = partial(fused_margins, beta)
        lows, highs = zip(*self.design.chunks.each(work), strict=True)
        return min(lows), max(highs)

    @cached_property
    def sides(self) -> tuple[Ints, Ints]:
        """The parameters that are in the border, and the many levels' for each equation."""
        is_level = ~self.design.in_border[np.searchsorted(self.design.terms, self.terms)]
        levels = np.flatnonzero(is_level).reshape(self.family.equations, -1)
        return np.flatnonzero(~is_level), levels

    def for_rows(self, covariance: Covariance) -> Floats:
        """Between each two equations, its symmetric part laid out for `Chunk.quadratic`."""
        design, count, first = self.design, self.family.equations, self.family.cut_count
        slots = design.slots[self.family.own_terms]
        in_border = slots < design.narrow
        laid = np.zeros((count, count, design.width, design.narrow + bool(design.many_levels)))
        if not in_border.all():
            near = Bordered.within(covariance, *self.sides)
            covariance, laid[:, :, slots[~in_border], -1] = near.columns, near.blocks
        cells = covariance[first:, first:].reshape(count, len(slots), count, -1).swapaxes(1, 2)
        laid[:, :, slots[:, None], slots[in_border]] = cells
        if design.many_levels:
            laid[:, :, : design.narrow, -1] = laid[..., :-1].diagonal(axis1=2, axis2=3)
        return laid if count == 1 else (laid + laid.swapaxes(0, 1)) / 2

    def _assemble(self, grams: Floats, crossed: Floats, among_cuts: Floats) -> Symmetric:
        design, own, cuts = self.design, self.family.own_terms, self.family.cut_count
        if len(self.terms) == len(design.terms) and not cuts:
            return design.of_terms(grams[0])
        (border, levels), count = self.sides, self.family.equations
        columns, blocks = np.empty((len(self.terms), len(border))), np.empty((count, *levels.shape))
        rows, sides = (np.split(np.arange(cuts, size), count) for size in columns.shape)
        for gram, (a, b) in zip(grams, _pairs(count), strict=True):
            part = design.of_terms(gram)
            if isinstance(part, Bordered):
                blocks[a, b] = blocks[b, a] = part.blocks[0, 0]
                part = part.columns
            columns[np.ix_(rows[a], sides[b])] = columns[np.ix_(rows[b], sides[a])] = part[own, own]
        if cuts:
            columns[:, :cuts] = np.vstack([among_cuts, crossed[:, design.slots[own]].T])
            columns[:cuts] = columns[border, :cuts].T
        return Bordered(border, columns, levels, blocks) if levels.size else columns


def _pairs(count: int) -> list[tuple[int, int]]:
    return [(a, b) for a in range(count) for b in range(a + 1)]


def _chunk_sums(
    family: Family, cuts: Floats, beta: Floats, matrix: Matrix | None, chunk: Chunk
) -> Sums:
    information: Information = "expected" if matrix == "expected" else "observed"
    rows = family.derivatives(chunk.linear(beta), cuts, chunk.y, information)
    slopes, first = chunk.weighted(rows.slopes), len(cuts)
    loss = float(chunk.weighted(rows.loss).sum())
    sums = loss, slopes[:first].sum(axis=1), chunk.transposed_times(slopes[first:])
    if matrix is None:
        return sums

    def curvature(a: int, b: int) -> Floats:
        values = rows.slopes[a] * rows.slopes[b] if matrix == "outer" else rows.curvature(a, b)
        return np.zeros(len(chunk)) if values is None else chunk.weighted(values)

    pairs = _pairs(family.equations)
    grams = np.zeros((len(pairs), chunk.width, chunk.narrow))
    for gram, (a, b) in zip(grams, pairs, strict=True):
        chunk.gram(curvature(first + a, first + b), gram)
    crossed: Floats = np.zeros((first, chunk.width))
    among_cuts = np.zeros((first, first))
    if first:
        crossed = chunk.transposed_times(np.array([curvature(first, b) for b in range(first)]))
        for a, b in _pairs(first):
            among_cuts[a, b] = among_cuts[b, a] = curvature(a, b).sum()
    return *sums, grams, crossed, among_cuts


def _sums_at_each(family: Family, cuts: Floats, betas: Floats, chunk: Chunk) -> Sums:
    first, losses, by_cut = cuts.shape[1], np.empty(len(cuts)), np.empty_like(cuts)
    etas = chunk.linear(betas.reshape(-1, chunk.width)).reshape(*betas.shape[:2], -1)
    for at, eta in enumerate(etas):
        rows = family.derivatives(eta, cuts[at], chunk.y)
        slopes, losses[at] = chunk.weighted(rows.slopes), chunk.weighted(rows.loss).sum()
        by_cut[at], eta[:] = slopes[:first].sum(axis=1), slopes[first:]
    return losses, by_cut, chunk.transposed_times(etas.reshape(-1, len(chunk))).reshape(betas.shape)


def _whitened_squares(factor: Factor, slots: Ints, chunk: Chunk) -> Floats:
    """A triangular factor costs half of a product with the covariance."""
    tiles = (chunk.numbers[slots, at : at + _TILE] for at in range(0, len(chunk), _TILE))
    return np.concatenate([np.einsum("ki,ki->i", own, own) for own in map(factor.whiten, tiles)])


def _chunk_losses(family: Family, history: list[tuple[Floats, Floats]], chunk: Chunk) -> Sums:
    rows = (family.derivatives(chunk.linear(beta), cuts, chunk.y) for cuts, beta in history)
    return (np.array([chunk.weighted(each.loss).sum() for each in rows]),)


def _chunk_margins(family: Family, cuts: Floats, beta: Floats, chunk: Chunk) -> tuple[float, float]:
    margins = family.margins(chunk.times(beta), cuts, chunk.y)
    return float(margins.min(initial=0)), float(margins.max(initial=0))
