"""A model's answers before they become probabilities, which round to 0 or 1 in the tails."""

import numpy as np

from logit_engine.fit.model import Model
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.variables import Inputs
from logit_engine.support.arrays import Floats


def linear_predictors(model: Model, inputs: Inputs, count: int) -> tuple[Floats, Floats]:
    """(equations, rows), and the cutpoints that they are set against."""
    encoder, rows = Encoder(model.recipe, count), np.arange(count)
    cuts, beta = model.layout(encoder).unpack(model.parameters)
    parts = (encoder.chunk(inputs, rows[part]).linear(beta) for part in encoder.slices(count))
    return np.hstack([np.empty((len(beta), 0)), *parts]), cuts


def log_probabilities(model: Model, inputs: Inputs, count: int) -> Floats:
    """(classes, rows). Each is minus the loss that the row would have in that class."""
    family, (eta, cuts) = model.family, linear_predictors(model, inputs, count)
    classes = (np.full(count, own, np.int32) for own in range(family.class_count))
    logs = -np.array([family.derivatives(eta, cuts, y).loss for y in classes])
    # Near 1, a probability keeps its digits only in what the others lack.
    likeliest, others = (logs.argmax(axis=0), np.arange(count)), np.exp(logs)
    others[likeliest] = 0
    logs[likeliest] = np.log1p(-others.sum(axis=0))
    return logs
