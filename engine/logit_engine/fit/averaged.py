"""Stochastic gradient descent that needs no tuning.

It steps on whitened numbers at a falling rate, and answers with an average of recent weights.
Now and then it whitens anew, by the rows that the model is still unsure of: heavy tails and sharp
boundaries would otherwise make the steps far too short.
"""

from __future__ import annotations  # or naming np.random would import it

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.factor import Factor
from logit_engine.fit import sgd_loops
from logit_engine.fit.families import Family
from logit_engine.fit.head_start import HeadStart
from logit_engine.fit.likelihood import Likelihood
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

Epoch = tuple[Floats, float]  # the parameters after it, and its mean training loss
Unrest = Callable[[Chunk], tuple[Floats, Floats]]

_USUAL_CURVATURE = 0.2  # of a row's loss, which the rates are chosen for
_STRONG_PULL = 3  # times the mean row's
_SHORTEST_ROUND = 8  # epochs between whitenings
_NUMBERS_AN_EPOCH = 12  # whitening costs about an epoch for every so many numbers
_MEMORY = 1e-3  # the share of the last second moments that is kept, so that none vanishes


@record
class _Rows:
    """Shuffled and whitened, one row of the table in each row."""

    numbers: Floats
    codes: Ints
    y: Ints
    weights: Floats  # at most 1
    lengths: Floats  # how far a step of 1 moves the row's own linear predictor


def averaged_sgd(
    likelihood: Likelihood, start: Floats, rate: float | None, generator: np.random.Generator
) -> Iterator[Epoch]:
    design, family, layout = likelihood.design, likelihood.family, likelihood.layout
    count, mean_weight = design.numeric_count, design.total_weight / design.row_count
    used = np.zeros(design.width)
    used[design.slots] = 1
    gram, epoch = np.zeros((count, count)), 0
    parameters, head_start = start, HeadStart(design.row_count * len(start))
    while True:
        before = parameters
        cuts, beta = layout.unpack(parameters)
        unrest = partial(_unrest, family, cuts, beta)
        sums = design.chunks.total(partial(_second_moments, unrest))
        moments, shares = (total / design.total_weight for total in sums)
        gram = moments * used[:count] * used[:count, None] + _MEMORY * gram
        whitener = (factor := Factor.of(gram)).root
        boosts = used * 0.25 / np.maximum(shares, 0.05 * gram[0, 0])
        mix = partial(
            _shuffled, unrest, factor, boosts, mean_weight, int(generator.integers(2**63))
        )
        rows = _Rows(*map(np.concatenate, zip(*design.chunks.each(mix), strict=True)))
        size = used[:count].sum() + float(boosts[count:] @ shares[count:])
        # Long tables are visited in short runs of the shuffled rows, to stay in cache.
        run = int(np.clip(len(rows.y) // 2048, 1, 64))
        starts = np.arange(0, len(rows.y), run)
        whitened = np.hstack([beta[:, :count] @ gram @ whitener.T, beta[:, count:]])
        state = np.concatenate([cuts, whitened.ravel()])
        for _ in range(max(_SHORTEST_ROUND, epoch // 4, count // _NUMBERS_AN_EPOCH)):
            mean = head_start.of(sgd_loops.sgd_epoch)(
                state, len(cuts), sgd_loops.KINDS[family.name], family.link.name == "probit",
                rows.numbers, rows.codes, rows.y, rows.weights, rows.lengths,
                boosts, generator.permutation(starts), run,
                rate or 2 / size, epoch * len(rows.y), size * (20 + 2 * len(rows.y) ** 0.5),
            )  # fmt: skip
            latest = mean[len(cuts) :].reshape(beta.shape)
            latest[:, :count] = latest[:, :count] @ whitener
            share = 4 / (epoch + 4)
            cuts, beta = cuts + share * (mean[: len(cuts)] - cuts), beta + share * (latest - beta)
            parameters = layout.pack(beta, cuts - beta[0, 0])
            epoch += 1
            yield parameters, float(likelihood.losses([parameters])[0]) / design.total_weight
        parameters = _carried_on(likelihood, parameters, parameters - before)


def _carried_on(likelihood: Likelihood, parameters: Floats, moved: Floats) -> Floats:
    """Momentum between rounds: further along the last round's way, if that lowers the loss."""
    tries = (parameters + times * moved for times in (0, 1, 3))
    ahead: list[Floats] = [each for each in tries if likelihood.admits(each)]
    return ahead[int(likelihood.losses(ahead).argmin())]


def _unrest(family: Family, cuts: Floats, beta: Floats, chunk: Chunk) -> tuple[Floats, Floats]:
    """The slope and the curvature of each row's loss, in the equation where they are greatest."""
    rows = family.derivatives(chunk.linear(beta), cuts, chunk.y)
    bends = [rows.curvature(a, a) for a in range(len(cuts), len(cuts) + len(beta))]
    return np.abs(rows.slopes[len(cuts) :]).max(axis=0), np.array(bends).max(axis=0)


def _second_moments(unrest: Unrest, chunk: Chunk) -> tuple[Floats, Floats]:
    """Of the numbers, and the levels' shares. Rows that are surely right count for nothing."""
    slopes, bends = unrest(chunk)
    weights = chunk.weighted((bends + np.minimum(slopes, 1) ** 2) / (2 * _USUAL_CURVATURE))
    rooted = chunk.numbers * np.sqrt(weights.clip(min=0))  # for a symmetric product, at half cost
    return rooted @ rooted.T, chunk.transposed_times(weights[None])[0]


def _shuffled(
    unrest: Unrest, factor: Factor, boosts: Floats, mean_weight: float, seed: int, chunk: Chunk
) -> tuple[Floats, Ints, Ints, Floats, Floats]:
    """A heavy row, a rare event or an outlier is visited several times, in place of a long step."""
    numbers = factor.whiten(chunk.numbers).T
    lengths = np.einsum("ik,ik->i", numbers, numbers) + boosts[chunk.codes].sum(axis=0)
    weights = chunk.counts / mean_weight
    pulls = weights * lengths * unrest(chunk)[0]
    visits = np.ceil(np.maximum(weights, pulls / (_STRONG_PULL * pulls.mean() + 1e-300)))
    order = np.repeat(np.arange(len(chunk)), visits.astype(int))
    np.random.default_rng([seed, len(chunk)]).shuffle(order)
    shares = weights[order] / visits[order]
    return (
        np.ascontiguousarray(numbers)[order],
        chunk.codes.T[order],
        chunk.y[order],
        shares,
        lengths[order],
    )
