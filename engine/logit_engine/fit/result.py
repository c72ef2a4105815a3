"""What any solver hands back."""

from functools import cached_property

import numpy as np

from logit_engine.design.products import Covariance
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.null import null_fit
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record


@record
class PenaltyPath:
    strengths: Floats  # falling
    scales: Floats  # each parameter's standard deviation, or zero if it is not penalised
    parameters: list[Floats]  # at each strength
    cv_deviance: Floats | None = None  # the mean for a held-out row
    cv_error: Floats | None = None

    @property
    def standardised(self) -> Floats:
        """(strengths, parameters)."""
        return np.array(self.parameters) * self.scales


@record
class Fit:
    """Parameters are for the centred terms of the Design."""

    method: str
    likelihood: Likelihood
    parameters: Floats
    deviance: float
    loss: list[float]  # the mean training loss of each iteration or epoch
    history: list[Floats]  # the parameters after each
    covariance: Covariance | None = None  # only where standard errors mean something
    separated: bool = False
    strength: float | None = None
    path: PenaltyPath | None = None  # if the strength was chosen by cross-validation
    degrees_of_freedom: float | None = None  # if not the number of parameters
    converged: bool = True  # false if Newton's method gave up short of the optimum
    group_sd: float | None = None  # of a random intercept
    start: Floats | None = None  # a stochastic solver's parameters before its first epoch
    is_measured: bool = True  # `loss` is that of `history`, on all the training rows

    @property
    def unshrunk(self) -> "Fit":
        """As it was before --shrink."""
        return self

    @property
    def size(self) -> float:
        return len(self.parameters) if self.degrees_of_freedom is None else self.degrees_of_freedom

    @cached_property
    def null_deviance(self) -> float:
        return 2 * null_fit(self.likelihood)[1]

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.size

    @property
    def bic(self) -> float:
        return self.deviance + float(np.log(self.likelihood.design.total_weight)) * self.size
