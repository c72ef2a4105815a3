"""The weak prior that keeps a grouped fit finite when the classes are separated."""

from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.penalties import Ridge, penalty_scales
from logit_engine.support.arrays import Floats

PRIOR_SPREAD = 2.5


def weak_prior(likelihood: Likelihood, held: Floats | None = None) -> Ridge:
    """A normal prior on the log odds ratio between a term's two values, or across two SDs of it.

    By its standard deviation a rare level, the usual cause of separation, would hardly be held.
    """
    design = likelihood.design
    ends = np.array(list(design.chunks.each(_ends)))
    lows, highs = ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)
    (between,) = design.chunks.total(partial(_between, lows, highs))
    gaps = np.ones(design.width)  # a level's dummy is 0 or 1
    gaps[: len(lows)] = np.where(between, np.nan, highs - lows)
    gaps = gaps[design.slots[likelihood.family.own_terms]]
    scales = np.where(np.isnan(gaps), 2 * penalty_scales(likelihood), gaps)
    strength = 1 / (PRIOR_SPREAD**2 * design.total_weight)
    return Ridge(likelihood, held, scales=scales, strength=strength)


def _ends(chunk: Chunk) -> tuple[Floats, Floats]:
    return chunk.numbers.min(axis=1), chunk.numbers.max(axis=1)


def _between(lows: Floats, highs: Floats, chunk: Chunk) -> Sums:
    return (((lows < chunk.numbers.T) & (highs > chunk.numbers.T)).sum(axis=0),)
