"""Stochastic gradient descent that needs no tuning.

It steps on whitened numbers at a falling rate, and answers with an average of recent weights.
Now and then it whitens anew, by the rows that the model is still unsure of: heavy tails and sharp
boundaries would otherwise make the steps far too short.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from logit_engine.arrays import Floats, Ints
from logit_engine.design.chunk import Chunk
from logit_engine.design.factor import Factor
from logit_engine.fit import sgd_loops
from logit_engine.fit.families import Family
from logit_engine.fit.likelihood import Likelihood

Epoch = tuple[Floats, float]  # the parameters after it, and its mean training loss

_USUAL_CURVATURE = 0.2  # of a row's loss, which the rates are chosen for
_SHORTEST_ROUND = 8  # epochs between whitenings
_MEMORY = 1e-3  # the share of the last second moments that is kept, so that none vanishes


@dataclass(frozen=True)
class _Rows:
    """Shuffled and whitened, one row of the table in each row."""

    numbers: Floats
    codes: Ints
    y: Ints
    weights: Floats  # at most 1
    lengths: Floats  # how far a step of 1 moves the row's own linear predictor


def averaged_sgd(
    likelihood: Likelihood, rate: float | None, generator: np.random.Generator
) -> Iterator[Epoch]:
    design, family, layout = likelihood.design, likelihood.family, likelihood.layout
    count, mean_weight = design.numeric_count, design.total_weight / design.row_count
    used = np.zeros(design.width)
    used[design.slots] = 1
    gram, epoch = np.zeros((count, count)), 0
    parameters = likelihood.null_parameters()
    while True:
        before = parameters
        cuts, beta = layout.unpack(parameters)
        sums = design.chunks.total(partial(_second_moments, family, cuts, beta))
        moments, shares = (total / design.total_weight for total in sums)
        gram = moments * used[:count] * used[:count, None] + _MEMORY * gram
        whitener = Factor.of(gram).root
        boosts = used * 0.25 / np.maximum(shares, 0.05 * gram[0, 0])
        mix = partial(_shuffled, whitener, boosts, mean_weight, int(generator.integers(2**63)))
        rows = _Rows(*map(np.concatenate, zip(*design.chunks.each(mix), strict=True)))
        size = used[:count].sum() + float(boosts[count:] @ shares[count:])
        # Long tables are visited in short runs of the shuffled rows, to stay in cache.
        run = int(np.clip(len(rows.y) // 2048, 1, 64))
        starts = np.arange(0, len(rows.y), run)
        whitened = np.hstack([beta[:, :count] @ gram @ whitener.T, beta[:, count:]])
        state = np.concatenate([cuts, whitened.ravel()])
        for _ in range(max(_SHORTEST_ROUND, epoch // 4)):
            mean = sgd_loops.sgd_epoch(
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
    ahead = [parameters + times * moved for times in (0, 1, 3)]
    ahead = list(filter(likelihood.admits, ahead))
    return ahead[int(likelihood.losses(ahead).argmin())]


def _second_moments(
    family: Family, cuts: Floats, beta: Floats, chunk: Chunk
) -> tuple[Floats, Floats]:
    """Of the numbers, and the levels' shares, with each row weighted by its loss's curvature."""
    rows = family.derivatives(chunk.times(beta), cuts, chunk.y)
    bends = [rows.curvature(a, a) for a in range(len(cuts), len(cuts) + len(beta))]
    weights = chunk.weighted(np.max(np.array(bends), axis=0) / _USUAL_CURVATURE)
    return chunk.numbers * weights @ chunk.numbers.T, chunk.transposed_times(weights[None])[0]


def _shuffled(
    whitener: Floats, boosts: Floats, mean_weight: float, seed: int, chunk: Chunk
) -> tuple[Floats, Ints, Ints, Floats, Floats]:
    """A heavy row is visited several times, in place of one long step."""
    weights = chunk.weighted(np.ones(len(chunk))) / mean_weight
    visits = np.ceil(weights).astype(int)
    order = np.repeat(np.arange(len(chunk)), visits)
    np.random.default_rng([seed, len(chunk)]).shuffle(order)
    mixed = chunk.take(order)
    numbers = mixed.numbers.T @ whitener.T
    lengths = np.einsum("ik,ik->i", numbers, numbers) + boosts[mixed.codes].sum(axis=0)
    return numbers, np.ascontiguousarray(mixed.codes.T), mixed.y, weights[order] / visits[order], lengths
