"""The gradient of each unit's loss, and what its spread makes of a model's size."""

from functools import partial

import numpy as np

from logit_engine.design.by_unit import added_by, terms_added_by
from logit_engine.design.chunk import Chunk
from logit_engine.design.factor import Factor
from logit_engine.design.sampling import Sampling, Spread
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.parameters import Parameters
from logit_engine.support.arrays import Floats, Ints


def unit_scores(
    layout: Parameters, parameters: Floats, chunk: Chunk, places: Ints, count: int
) -> Floats:
    """(parameters, units)."""
    family, (cuts, beta) = layout.family, layout.unpack(parameters)
    slopes = chunk.weighted(family.derivatives(chunk.linear(beta), cuts, chunk.y).slopes)
    slots = layout.slots[family.own_terms]
    by_term = (terms_added_by(places, count, chunk, own)[slots] for own in slopes[len(cuts) :])
    return np.concatenate([added_by(places, count, slopes[: len(cuts)]), *by_term])


def score_spread(likelihood: Likelihood, parameters: Floats, sampling: Sampling) -> Spread:
    totals = partial(unit_scores, likelihood.layout, parameters)
    return sampling.spread(likelihood.design.chunks, totals, len(parameters))


def effective_size(likelihood: Likelihood, parameters: Floats, sampling: Sampling) -> float:
    """The parameters, each counted by its design effect. It is what an AIC should charge for.

    This is Pan's QIC for clusters. For a survey it is Lumley and Scott's AIC, which in R leaves
    out the intercepts.
    """
    information = likelihood.matrix(parameters, "expected")
    meat = score_spread(likelihood, parameters, sampling).covariance
    size = float((Factor.of(information).inverse() * meat).sum())
    if sampling.is_survey:
        own = np.ix_(likelihood.terms == 0, likelihood.terms == 0)
        size -= float((Factor.of(information[own]).inverse() * meat[own]).sum())
    return size
