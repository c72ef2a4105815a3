"""Fits a grouped likelihood: its maximum or, where it has none, that under a weak prior."""

from dataclasses import replace
from functools import partial

from logit_engine.design.attended import attended
from logit_engine.design.factor import Factor
from logit_engine.fit.exact import fit_exactly, fit_of, maximise
from logit_engine.fit.grouped.likelihood import GroupedLikelihood
from logit_engine.fit.grouped.random_intercept import RandomIntercept
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import minimise
from logit_engine.fit.prior import weak_prior
from logit_engine.fit.result import Fit


def fit_grouped(likelihood: GroupedLikelihood, penalty: str) -> Fit:
    """`penalty` is auto or none."""
    return attended("Fitting", likelihood.design, partial(_fit, likelihood, penalty), True)


def _fit(likelihood: GroupedLikelihood, penalty: str) -> Fit:
    # What separates the rows does so in every group, and is found far sooner without them.
    separated = (
        isinstance(likelihood, RandomIntercept)
        and maximise(Likelihood(likelihood.design, likelihood.family)).diverged
    )
    if penalty == "none" or not separated:
        fit = fit_exactly(likelihood, "none", separated)
        separated = fit.separated
    if penalty == "auto" and separated:
        solution = minimise(weak_prior(likelihood), likelihood.null_parameters())
        assert solution.hessian is not None
        covariance = Factor.of(solution.hessian).inverse()
        fit = fit_of("prior", likelihood, solution, covariance=covariance, separated=True)
    if isinstance(likelihood, RandomIntercept):
        fit = replace(fit, group_sd=likelihood.spread_at(fit.parameters))
    return replace(fit, degrees_of_freedom=len(fit.parameters) + likelihood.hidden_parameters)
