"""Fits by Newton's method: maximum likelihood, and what takes over when it has no maximum."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from logit_engine.design.attended import attended
from logit_engine.design.factor import Factor
from logit_engine.design.products import Covariance, Products
from logit_engine.fit.basis import Basis, is_blurred
from logit_engine.fit.firth import Firth
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import (
    CLOSE,
    EXACT,
    NewtonStepper,
    Objective,
    Solution,
    hessian_dearness,
    minimise,
)
from logit_engine.fit.penalties import Ridge, penalty_scales
from logit_engine.fit.prior import weak_prior
from logit_engine.fit.result import Fit
from logit_engine.fit.wide_firth import firth_near
from logit_engine.spec.fixes import RIDGE
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal

# The weak ridge is a normal prior with this spread on the standardised coefficients.
WEAK_PRIOR_SPREAD = 2.5


def maximise(likelihood: Likelihood, tolerance: float = EXACT) -> Solution:
    """Maximum likelihood. It is found again in a better basis if rounding has blurred it."""
    solution = _from_a_sample(likelihood, tolerance)
    if solution.hessian is not None and not is_blurred(solution.factor, solution.hessian):
        return solution
    if (basis := Basis.of(likelihood)).matrix is None:
        return solution
    return basis.solution(_from_a_sample(basis.likelihood, tolerance))


def _from_a_sample(likelihood: Likelihood, tolerance: float) -> Solution:
    """Started from a fit on a sample, where the rows are many."""
    sample = likelihood.design.sample
    if sample is None or sample.class_weights.min() <= 0:
        start = likelihood.null_parameters()
        return minimise(Objective(likelihood), start, _first_stepper(likelihood), tolerance)
    small = Likelihood(sample, likelihood.family)
    # A sample may be separated where the whole is not, so it is held by a faint ridge.
    scales = penalty_scales(small)
    if likelihood.family.equations > 1:
        # A level often lacks one of several classes in a sample, so it is held more firmly.
        scales[np.isin(small.terms, sample.terms[sample.slots >= sample.numeric_count])] = 1
    faint = Ridge(small, scales=scales, strength=1 / sample.row_count)
    # Its own optimum is far from the whole's, so there is no use in coming close.
    rough = minimise(faint, small.null_parameters(), _first_stepper(small), 0.3 * len(small.terms))
    if rough.hessian is None:
        rough = minimise(faint, rough.parameters, None, np.inf)
    share = sample.total_weight / likelihood.design.total_weight
    guess = NewtonStepper(rough.factor, 1 / share)
    return minimise(Objective(likelihood), rough.parameters, guess, tolerance)


def _first_stepper(likelihood: Likelihood) -> NewtonStepper | None:
    """With no effects the Hessian is a multiple of XᵀX, which the aliasing check has factored."""
    design, family = likelihood.design, likelihood.family
    is_plain = likelihood.has_independent_rows and design.mean_offset is None
    is_at_hand = design.known_squares or hessian_dearness(likelihood) > 1
    if not (is_plain and family.name == "binomial" and is_at_hand):
        return None
    factor, information = (
        design.squares[1],
        family.link.information(likelihood.null_parameters()[:1]),
    )
    return NewtonStepper(factor, float(information[0][0]), True) if factor.kept.all() else None


def fit_exactly(likelihood: Likelihood, penalty: str, known_separated: bool = False) -> Fit:
    """`penalty` is auto, none or firth."""
    return attended(
        "Fitting", likelihood.design, partial(_fit, likelihood, penalty, known_separated)
    )


def _fit(likelihood: Likelihood, penalty: str, known_separated: bool) -> Fit:
    if penalty == "firth":
        return _firth(likelihood, known_separated)
    if not known_separated:
        solution = maximise(likelihood)
        if not solution.diverged:
            return at_maximum(likelihood, solution)
    if penalty == "none":
        solution = replace(maximise(likelihood, CLOSE), converged=True)
        covariance = inverse_information(likelihood, solution.parameters)
        return fit_of("mle", likelihood, solution, covariance=covariance, separated=True)
    if likelihood.family.name == "binomial":
        return _firth(likelihood, separated=True)
    return _weak_ridge(likelihood)


def _weak_ridge(likelihood: Likelihood) -> Fit:
    strength = 1 / (WEAK_PRIOR_SPREAD**2 * likelihood.design.total_weight)
    ridge = Ridge(likelihood, scales=penalty_scales(likelihood), strength=strength)
    solution = minimise(ridge, likelihood.null_parameters())
    size = solution.factor.trace(likelihood.matrix(solution.parameters, "observed"))
    details = {"strength": strength, "degrees_of_freedom": size}
    return fit_of("ridge", likelihood, solution, separated=True, **details)


def objective_of(fit: Fit, held: Floats | None = None) -> Objective:
    """What a maximum-likelihood or Firth fit minimised, or one under the weak prior."""
    if fit.method == "prior":
        return weak_prior(fit.likelihood, held)
    return (Firth if fit.method == "firth" else Objective)(fit.likelihood, held)


def inverse_information(
    likelihood: Likelihood, parameters: Floats, basis: Basis | None = None
) -> Covariance:
    basis = basis or Basis.of(likelihood)
    factor = Factor.of(basis.likelihood.matrix(basis.inward(parameters), "expected"))
    covariance, kept = basis.covariance(factor.covariance()), factor.kept
    if kept.all():
        return covariance
    if isinstance(covariance, Products):
        return covariance.plus_diagonal(np.where(kept, 0, np.nan))
    return np.where(kept & kept[:, None], covariance, np.nan)


def in_good_basis(fit: Fit) -> tuple[Fit, Basis]:
    """The same maximum-likelihood or Firth fit, for inference that works on its Hessian."""
    # A prior is on the model's own terms.
    basis = Basis(fit.likelihood) if fit.method == "prior" else Basis.of(fit.likelihood)
    if basis.matrix is None:
        return fit, basis
    parameters = basis.inward(fit.parameters)
    covariance = inverse_information(basis.likelihood, parameters)
    inner = replace(fit, likelihood=basis.likelihood, parameters=parameters, covariance=covariance)
    return inner, basis


def at_maximum(likelihood: Likelihood, solution: Solution) -> Fit:
    # Under the logit link the observed information, which is at hand, is the expected one.
    if likelihood.family.link.name == "logit":
        covariance = solution.factor.covariance()
    else:
        covariance = inverse_information(likelihood, solution.parameters)
    return fit_of("mle", likelihood, solution, covariance=covariance)


def _firth(likelihood: Likelihood, separated: bool) -> Fit:
    # The objective can have several optima, so the first start is zero.
    basis = Basis.of(likelihood)
    objective, start = Firth(basis.likelihood), np.zeros(len(likelihood.terms))
    start[0] -= likelihood.design.mean_offset or 0
    # But where steps are dear, half of them are saved by starting from a maximum that exists.
    is_dear = not separated and hessian_dearness(likelihood) > 1
    if is_dear and not (plain := _from_a_sample(basis.likelihood, EXACT)).diverged:
        if near := firth_near(basis.likelihood, plain.parameters, plain.factor):
            near = basis.solution(near)
            return fit_of("firth", likelihood, near, covariance=near.factor.covariance())
        solution = minimise(objective, plain.parameters, NewtonStepper(plain.factor, 1, True))
    elif Factor.of(basis.likelihood.matrix(start, "expected")).kept.all():
        solution = _past_outliers(objective, minimise(objective, start))
    else:
        raise Refusal(
            "The columns are too nearly collinear for Firth's fit. Try --penalty ridge.",
            RIDGE,
        )
    solution = basis.solution(solution)
    covariance = inverse_information(likelihood, solution.parameters, basis)
    return fit_of("firth", likelihood, solution, covariance=covariance, separated=separated)


def _past_outliers(objective: Firth, solution: Solution) -> Solution:
    """An outlier makes an optimum near zero, which may be far worse than one near the MLE."""
    if solution.point.loss < 2 * len(solution.parameters):
        return solution
    likelihood = objective.likelihood
    if (levels := likelihood.sides[1]).size:
        # Pure levels would creep away for dozens of steps, and a level is never an outlier.
        pinned = np.isin(np.arange(len(likelihood.terms)), levels)
        trail = minimise(
            Objective(likelihood, None, pinned), solution.parameters, None, CLOSE
        ).history
    else:
        trail = _from_a_sample(likelihood, CLOSE).history
    start = next(parameters for parameters, loss in trail if loss < trail[-1][1] + 1)
    if objective.at(start, False).value < solution.point.value - 1e-6:
        return minimise(objective, start)
    return solution


def fit_of(method: str, likelihood: Likelihood, solution: Solution, **details: Any) -> Fit:
    history = [parameters for parameters, _ in solution.history]
    loss = [value / likelihood.design.total_weight for _, value in solution.history]
    deviance = 2 * solution.point.loss
    details["converged"] = solution.converged
    return Fit(method, likelihood, solution.parameters, deviance, loss, history, **details)
