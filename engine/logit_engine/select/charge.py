"""What AIC and BIC add to a deviance, which depends on the study's design."""

import math

from logit_engine.design.sampling import Sampling
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.unit_scores import effective_size
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record


@record
class Charge:
    observations: float  # that are independent, for BIC
    constant: float = 0
    sampling: Sampling | None = None  # if a parameter counts by its design effect

    def cost(self, criterion: str) -> float:
        """Of each parameter."""
        return 2.0 if criterion == "aic" else math.log(self.observations)

    def size(self, likelihood: Likelihood, parameters: Floats) -> float:
        if self.sampling is None:
            return len(parameters) + likelihood.hidden_parameters
        return effective_size(likelihood, parameters, self.sampling)

    def score(self, criterion: str, deviance: float, size: float) -> float:
        return deviance + self.constant + self.cost(criterion) * size
