"""A file's rows, counted as the training rows were, so that their drift can be told."""

from collections.abc import Sequence

import numpy as np

from logit_engine.evaluate.population import Population, population_of
from logit_engine.prepare.variables import Inputs
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.remarks import Reason, Remarked
from logit_engine.support.arrays import Floats, Mask
from logit_engine.table.columns import Column

_NEW = Reason.UNSEEN, Reason.COMBINATION


def scored_population(
    predictor: Predictor,
    inputs: Inputs,
    columns: dict[str, Column],
    found: Sequence[Remarked],
    scored: Mask,
    probabilities: Floats,
) -> Population | None:
    """Rows that training would have dropped are left out. Those with new levels are drift."""
    if (like := predictor.population) is None:
        return None
    spec, counted, weights = predictor.spec, np.ones(len(scored), bool), None
    for remarked in found:
        if any(remark.reason not in _NEW for remark in remarked.remarks):
            counted[remarked.stopped_rows] = False
    for name in filter(columns.__contains__, filter(None, (spec.weights, spec.trials))):
        counted &= columns[name].numbers > 0
        weights = columns[name].numbers * (1 if weights is None else weights)
    rows, are_copies = np.flatnonzero(counted), spec.weight_kind != "sampling" and not spec.strata
    own = None if weights is None else weights[rows]
    known = probabilities[:, scored & counted]
    return population_of(predictor.model, like, inputs, rows, own, are_copies, scored[rows], known)
