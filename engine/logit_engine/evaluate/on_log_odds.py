"""Logistic regressions of the outcome on functions of its predicted log odds."""

from collections.abc import Callable
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, LocalChunks
from logit_engine.design.sampling import of_rows
from logit_engine.evaluate.design_errors import ByUnits, Score, unit_df
from logit_engine.fit.families import family_named
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.links import LINKS
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import Z_95, critical_value
from logit_engine.support.records import record

LOGIT = LINKS["logit"]


def log_odds_of(risks: Floats) -> Floats:
    return LOGIT.quantile(np.clip(risks, 1e-15, 1 - 1e-15))


def straight(log_odds: Floats) -> Floats:
    return np.array([np.ones(len(log_odds)), log_odds])


@record
class Regression:
    terms: Callable[[Floats], Floats]  # of log odds, the intercept first
    is_offset: bool = False  # the log odds themselves come in with a slope of 1

    def likelihood(self, log_odds: Floats, others: Floats, events: Floats) -> Likelihood:
        weights = np.concatenate([others, events])
        y, places = np.divmod(filled := np.flatnonzero(weights), len(events))
        terms = self.terms(own := log_odds[places])
        chunk = Chunk.of_numbers(terms, places, y, weights[filled], own if self.is_offset else None)
        design = Design.of_numbers(LocalChunks([chunk]), len(terms), 2)
        return Likelihood(design, family_named("binomial", 2))

    def margins(
        self, at: Floats, parameters: Floats, covariance: Floats, units: ByUnits | None, event: int
    ) -> Floats:
        """Half the 95% interval of each column of `at` times the parameters."""
        reach = Z_95
        if units:
            pulls = partial(of_rows, partial(self._pulls, parameters, units.score, event))
            spread = units.sampling.spread(units.chunks, pulls, len(parameters))
            covariance = covariance @ spread.covariance @ covariance
            reach = critical_value(unit_df(spread, units.sampling))
        return np.asarray(reach * np.sqrt((covariance @ at * at).sum(axis=0).clip(min=0)))

    def _pulls(self, parameters: Floats, score: Score, event: int, chunk: Chunk) -> Floats:
        terms = self.terms(log_odds := log_odds_of(score(chunk)[event]))
        fitted = LOGIT.cdf(parameters @ terms + log_odds * self.is_offset)
        return np.asarray(terms * ((chunk.y == event) - fitted))
