"""The gradient of each unit's loss, and what its spread makes of a model's size."""

from functools import partial

import numpy as np

from logit_engine.design.bordered import part_of
from logit_engine.design.by_unit import added_by, terms_added_by
from logit_engine.design.chunk import Chunk
from logit_engine.design.factor import Factor
from logit_engine.design.products import Products, Sparse, sparse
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


def _sparse_scores(
    layout: Parameters, parameters: Floats, chunk: Chunk, places: Ints, count: int
) -> Sparse:
    """The same, where a unit has few of the many levels."""
    from scipy.sparse import csr_array, vstack

    family, (cuts, beta), every = layout.family, layout.unpack(parameters), np.arange(len(chunk))
    slopes = chunk.weighted(family.derivatives(chunk.linear(beta), cuts, chunk.y).slopes)
    dummies = sparse(np.ones(1), chunk.codes, every, (chunk.width, len(chunk)))
    terms = vstack([csr_array(chunk.numbers), dummies[len(chunk.numbers) :]], "csr")
    terms, shape = terms[layout.slots[family.own_terms]], (len(chunk), count)
    by_term = (terms @ sparse(own, every, places, shape) for own in slopes[len(cuts) :])
    return vstack([csr_array(added_by(places, count, slopes[: len(cuts)])), *by_term], "csr")


def score_spread(likelihood: Likelihood, parameters: Floats, sampling: Sampling) -> Spread:
    chunks, (border, levels) = likelihood.design.chunks, likelihood.sides
    totals = partial(_sparse_scores if levels.size else unit_scores, likelihood.layout, parameters)
    if not levels.size:
        return sampling.spread(chunks, totals, len(parameters))
    present = sampling.census(chunks).present
    return Spread(
        Products(sampling.sparse_spread(chunks, totals, present), border, levels), present
    )


def effective_size(likelihood: Likelihood, parameters: Floats, sampling: Sampling) -> float:
    """The parameters, each counted by its design effect. It is what an AIC should charge for.

    This is Pan's QIC for clusters. For a survey it is Lumley and Scott's AIC, which in R leaves
    out the intercepts.
    """
    information = likelihood.matrix(parameters, "expected")
    meat = score_spread(likelihood, parameters, sampling).covariance
    size = Factor.of(information).trace(meat)
    if sampling.is_survey:
        own = likelihood.terms == 0
        size -= Factor.of(part_of(information, own)).trace(meat[np.ix_(own, own)])
    return size
