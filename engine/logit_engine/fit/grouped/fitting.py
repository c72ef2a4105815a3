"""Fits a grouped likelihood: its maximum or, where it has none, that under a weak prior."""

from dataclasses import replace
from functools import partial

from logit_engine.design.attended import attended
from logit_engine.design.factor import Factor
from logit_engine.fit.exact import fit_exactly, fit_of, maximise
from logit_engine.fit.grouped.likelihood import GroupedLikelihood
from logit_engine.fit.grouped.random_intercept import RandomIntercept
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.newton import CLOSE, EXACT, NewtonStepper, Objective, Solution, minimise
from logit_engine.fit.onward import by_gradients, maximum_from
from logit_engine.fit.prior import weak_prior
from logit_engine.fit.result import Fit


def fit_grouped(likelihood: GroupedLikelihood, penalty: str) -> Fit:
    """`penalty` is auto or none."""
    return attended("Fitting", likelihood.design, partial(_fit, likelihood, penalty), True)


def _fit(likelihood: GroupedLikelihood, penalty: str) -> Fit:
    # What separates the rows does so in every group, and is found far sooner without them.
    rows, is_random = likelihood.ungrouped, isinstance(likelihood, RandomIntercept)
    is_wide = isinstance(likelihood, RandomIntercept) and likelihood.is_wide
    plain = maximise(rows) if is_random else None
    separated = bool(plain and plain.diverged)
    if penalty == "none" or not separated:
        found = None
        if plain and is_wide and not separated:
            start = _nearly_best(Objective(likelihood), plain).parameters
            found = maximum_from(likelihood, start, None)
        fit = found or fit_exactly(likelihood, "none", separated)
        separated = fit.separated
    if penalty == "auto" and separated:
        prior, start = weak_prior(likelihood), likelihood.null_parameters()
        if is_wide:
            rough = minimise(replace(prior, likelihood=rows), start, None, 1)
            start = _nearly_best(prior, rough).parameters
        solution = minimise(prior, start)
        assert solution.hessian is not None
        covariance = Factor.of(solution.hessian).inverse()
        fit = fit_of("prior", likelihood, solution, covariance=covariance, separated=True)
    if isinstance(likelihood, RandomIntercept):
        fit = replace(fit, group_sd=likelihood.spread_at(fit.parameters))
    return replace(fit, degrees_of_freedom=len(fit.parameters) + likelihood.hidden_parameters)


def least_loss(likelihood: Likelihood) -> float:
    """It has a floor even where the estimates have no limit."""
    if isinstance(likelihood, RandomIntercept) and likelihood.is_wide:
        plain = maximise(likelihood.ungrouped, CLOSE)
        return _nearly_best(Objective(likelihood), plain, CLOSE).loss
    return maximise(likelihood, CLOSE).point.loss


def _nearly_best(objective: Objective, ungrouped: Solution, tolerance: float = EXACT) -> Point:
    """From the fit without groups, whose Hessian is at hand and keeps many levels apart."""
    guess = NewtonStepper(ungrouped.factor)
    return by_gradients(objective, ungrouped.parameters, guess, tolerance).point
