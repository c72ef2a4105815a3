"""The mean probabilities at each of many levels, without a pass over the rows for each.

To give every row one level is to shift the intercept of the model without that category. With one
equation the means are a smooth function of that shift, which some dozens of passes pin down.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.polynomial import chebyshev

from logit_engine.design.bordered import Bordered
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums, add_up
from logit_engine.explain.settings import Comparison
from logit_engine.explain.standardised import TASK, Means, told_classes
from logit_engine.fit.model import Model
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.ties import Ties
from logit_engine.rows.source import Division
from logit_engine.rows.subset import Split
from logit_engine.support.arrays import Floats
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_NODES_PER_UNIT = 6  # of the range of the shifts, for thirteen digits


@record
class ManyLevels:
    model: Model
    block: Block

    @classmethod
    def of(cls, model: Model, ties: Ties) -> "ManyLevels | None":
        """If the model has such a category, and nothing else moves with it."""
        block = Encoder.with_many_levels(model.recipe)
        if block is None or len(block.parts) > 1 or ties.following(block.parts).followers:
            return None
        is_crossed = any(block.name in parts for parts in model.recipe.interactions)
        return None if is_crossed else cls(model, block)

    def means(self, comparisons: Sequence[Comparison], division: Division) -> Means:
        """Each level against the reference. A gradient has the border, then the level's own."""
        model, family = self.model, self.model.family
        is_level = np.isin(model.parameter_terms, self.block.terms)
        border = np.flatnonzero(~is_level)
        levels = np.flatnonzero(is_level).reshape(family.equations, -1)
        place = {model.names[at][1]: order for order, at in enumerate(levels[0].tolist())}
        places = np.array([place.get(each.setting.name, -1) for each in comparisons])
        levels = levels[:, places]
        recipe, terms = model.recipe.narrowed(np.setdiff1d(model.terms, self.block.terms))
        rest = Model(recipe, family, terms, model.parameters[border], None)
        # What a level's coefficients do to the intercepts, or to the cutpoints.
        moves = np.eye(len(border))[rest.parameter_terms == 0]
        moves = -moves.sum(axis=0, keepdims=True) if family.cut_count else moves
        shifts = np.vstack([np.zeros(family.equations), model.parameters[levels].T])
        found = _at_shifts(rest, moves, shifts, division)
        found = np.concatenate([np.repeat(found[:1], len(places), axis=0), found[1:]])
        values, slopes = found[..., 0].clip(0, 1), found[..., 1:]
        references, settings = np.arange(len(found)).reshape(2, -1)
        gradients = spreads = np.empty((*values.shape, 0))
        if model.covariance is not None:
            near = Bordered.within(model.covariance, border, np.tile(levels, 2))
            own, crossed = slopes @ moves.T, near.columns[near.levels]
            own[references] = 0
            by_border = slopes @ near.columns[border] + np.einsum("sca,asp->scp", own, crossed)
            by_own = np.einsum("scp,asp->sca", slopes, crossed)
            by_own += np.einsum("scb,abs->sca", own, near.blocks)
            gradients, spreads = np.dstack([slopes, own]), np.dstack([by_border, by_own])
        return Means(values, np.tile(places >= 0, 2), gradients, spreads, references, settings)


def _at_shifts(model: Model, moves: Floats, shifts: Floats, division: Division) -> Floats:
    """(shifts, classes, the mean probability and its gradient)."""
    middle, half = (shifts.max() + shifts.min()) / 2, np.ptp(shifts) / 2 + 0.1
    count = 20 + int(2 * half * _NODES_PER_UNIT)
    is_smooth = len(moves) == 1 and count < len(shifts)
    nodes = chebyshev.chebpts1(count) if is_smooth else shifts
    work = partial(_sums, model, moves, middle + half * nodes[:, None] if is_smooth else shifts)
    weight, sums = add_up(filter(None, division.each(TASK, work)))
    if is_smooth:
        series = chebyshev.chebfit(nodes, sums.reshape(count, -1), count - 1)
        sums = np.dot(chebyshev.chebvander((shifts[:, 0] - middle) / half, count - 1), series)
    return np.asarray(sums.reshape(len(shifts), len(told_classes(model)), -1) / weight)


def _sums(model: Model, moves: Floats, shifts: Floats, split: Split) -> Sums:
    if not len(rows := split.train):
        return ()
    encoder, sums = Encoder(model.recipe, len(rows)), []
    chunks: list[Chunk] = encoder.chunks(rows)
    for done, shift in enumerate(shifts):
        report(TASK, done, len(shifts))
        shifted = replace(model, parameters=model.parameters + shift @ moves)
        own = np.column_stack(add_up(in_parallel(partial(shifted.sensitivity, encoder), chunks)))
        sums.append(own[-len(told_classes(model)) :])
    return rows.total, np.array(sums)
