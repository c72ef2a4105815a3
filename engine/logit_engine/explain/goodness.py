"""How well a model fits its own rows, in the figures that R prints for the design."""

import math

from logit_engine.explain.tests import mcfadden, nagelkerke
from logit_engine.fit.grouped.spread import row_by_row
from logit_engine.fit.result import Fit
from logit_engine.fit.trials import Dispersion, TrialTerms
from logit_engine.select.charge import Charge
from logit_engine.support.records import record


@record
class Goodness:
    deviance: float
    null_deviance: float
    aic: float
    bic: float
    mcfadden: float
    nagelkerke: float
    dispersion: float | None  # of trials
    group_sd: float | None  # of a random intercept

    @classmethod
    def of(cls, fit: Fit, charge: Charge, trials: TrialTerms | None) -> "Goodness":
        size, saturated = fit.size, trials.saturated if trials else 0
        if not fit.likelihood.has_independent_rows:
            saturated = -charge.constant  # with no saturated model, R gives −2 log L
        if charge.sampling:
            is_shrunk = fit.strength is not None
            size = math.nan if is_shrunk else charge.size(fit.likelihood, fit.parameters)
        return cls(
            max(fit.deviance - saturated, 0),
            max(fit.null_deviance - saturated, 0),
            charge.score("aic", fit.deviance, size),
            charge.score("bic", fit.deviance, size),
            mcfadden(fit),
            nagelkerke(fit),
            Dispersion.of(rows).ratio if trials and (rows := row_by_row(fit)) else None,
            fit.group_sd,
        )
