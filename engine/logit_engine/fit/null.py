"""The model with no variables. With an offset it has to be fitted like any other."""

from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import Objective, minimise
from logit_engine.support.arrays import Floats


def null_fit(likelihood: Likelihood) -> tuple[Floats, float]:
    """Its parameters among those of the whole model, and its loss."""
    parameters = likelihood.null_parameters()
    if likelihood.design.mean_offset is None or not likelihood.has_independent_rows:
        return parameters, likelihood.null_loss
    bare, is_own = likelihood.only(likelihood.design.terms[:1]), likelihood.terms == 0
    solution = minimise(Objective(bare), parameters[is_own])
    parameters[is_own] = solution.parameters
    return parameters, solution.point.loss
