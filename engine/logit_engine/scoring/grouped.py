"""What a model of groups can say of new rows, beside a probability or in its place."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from logit_engine.fit.families import Binomial
from logit_engine.fit.links import Link
from logit_engine.fit.model import Model
from logit_engine.scoring.cases import encoded, typical_case
from logit_engine.scoring.predictor import Span
from logit_engine.support.arrays import Floats

_REACH = 7  # standard deviations


def against_typical(model: Model, spans: Mapping[str, Span]) -> Model:
    """For matched sets: the model of which is the case, in a set of one row and the typical one.

    Its odds are the row's odds ratio against the typical row.
    """
    encoder, chunk = encoded(model, [typical_case(spans)], model.ties)
    typical = chunk.transposed_times(np.ones((1, 1)))[0, encoder.slots[model.terms[1:]]]
    widening = np.vstack([-typical, np.eye(len(typical))])
    parameters = widening @ model.parameters
    parameters[0] -= 0 if chunk.offsets is None else chunk.offsets[0]
    covariance = None if model.covariance is None else widening @ model.covariance @ widening.T
    family = Binomial(2, model.family.link)
    return replace(model, family=family, parameters=parameters, covariance=covariance)


def averaged_over_groups(link: Link, group_sd: float, probabilities: Floats) -> Floats:
    """The event's probability over all groups, from both classes' in the typical group."""
    rarer = link.quantile(probabilities.min(axis=0).clip(min=1e-300))
    eta = np.where(probabilities[1] > probabilities[0], -rarer, rarer)
    # The trapezoid rule is exact to eight digits once its steps are well below both scales.
    nodes = np.linspace(-_REACH, _REACH, 1 + int(2 * _REACH * max(2 * group_sd, 2)))
    weights = np.exp(-(nodes**2) / 2)
    total = sum(w * link.cdf(eta + group_sd * z) for z, w in zip(nodes, weights, strict=True))
    return np.asarray(total / weights.sum())
