"""Events out of trials are fitted as single trials. These sums restore the rows that they were."""

import math
from functools import partial

import numpy as np

from logit_engine.design.by_unit import added_by, table_rows
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, Sums
from logit_engine.fit.families import Family
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import chi2_p
from logit_engine.support.records import record

_LEAST_EXPECTED = 1  # of either class in a row, for Pearson's χ² to keep to its distribution


@record
class TrialTerms:
    """What R's figures have beside the deviance of the single trials, whatever the model."""

    rows: int
    saturated: float  # the deviance of a model that gives each row its own share
    combinations: float  # 2 Σ log C(trials, events), which the binomial likelihood has too

    @classmethod
    def of(cls, design: Design) -> "TrialTerms":
        return cls(*design.chunks.total(_terms))


@record
class Dispersion:
    pearson: float
    df: int
    is_sparse: bool  # most rows expect under one event, or under one other

    @classmethod
    def of(cls, fit: Fit) -> "Dispersion":
        likelihood = fit.likelihood
        work = partial(_pearson, likelihood.family, likelihood.layout.unpack(fit.parameters)[1])
        pearson, rows, sparse = likelihood.design.chunks.total(work)
        return cls(pearson, rows - round(fit.size), sparse > rows / 2)

    @property
    def ratio(self) -> float:
        """Of the rows' variance to a binomial's. NaN if the model has a term for each row."""
        return self.pearson / self.df if self.df > 0 else math.nan

    @property
    def p(self) -> float:
        return chi2_p(self.pearson, self.df)


@record
class TrialRows:
    """A chunk's rows as the table has them."""

    counts: Floats  # (others and events, rows)
    expected: Floats

    @classmethod
    def of(cls, family: Family, beta: Floats, chunk: Chunk) -> "TrialRows":
        counts, eta = _counts(chunk), chunk.linear(beta)[:, table_rows(chunk)[0]]
        return cls(counts, family.probabilities(eta, np.empty(0)) * counts.sum(axis=0))

    @property
    def pearson_residuals(self) -> Floats:
        variances = np.maximum(self.expected.prod(axis=0) / self.counts.sum(axis=0), 1e-300)
        return np.asarray((self.counts[1] - self.expected[1]) / np.sqrt(variances))

    @property
    def deviance_residuals(self) -> Floats:
        deviances = _deviances(self.counts, self.expected).clip(min=0)
        return np.asarray(np.sign(self.counts[1] - self.expected[1]) * np.sqrt(deviances))


def row_residuals(fit: Fit) -> dict[str, Floats]:
    likelihood = fit.likelihood
    work = partial(TrialRows.of, likelihood.family, likelihood.layout.unpack(fit.parameters)[1])
    parts = list(likelihood.design.chunks.each(work))
    return {
        "pearson": np.concatenate([part.pearson_residuals for part in parts]),
        "deviance": np.concatenate([part.deviance_residuals for part in parts]),
    }


def _counts(chunk: Chunk) -> Floats:
    starts, places = table_rows(chunk)
    return added_by(places, len(starts), chunk.weighted(np.array([1.0 - chunk.y, chunk.y])))


def _deviances(counts: Floats, expected: Floats) -> Floats:
    ratios = np.where(counts > 0, counts, 1) / np.maximum(expected, 1e-290)
    return np.asarray(2 * (counts * np.log(ratios)).sum(axis=0))


def _terms(chunk: Chunk) -> Sums:
    counts = _counts(chunk)
    trials, events = counts.sum(axis=0), counts[1].round()
    ways = _log_factorials(trials.round()) - _log_factorials(events)
    ways -= _log_factorials(trials.round() - events)
    return len(trials), -float(_deviances(counts, trials).sum()), 2 * ways


def _log_factorials(values: Floats) -> float:
    distinct, times = np.unique(values, return_counts=True)
    return float(np.dot([math.lgamma(value + 1) for value in distinct.tolist()], times))


def _pearson(family: Family, beta: Floats, chunk: Chunk) -> Sums:
    rows = TrialRows.of(family, beta, chunk)
    residuals, sparse = rows.pearson_residuals, rows.expected.min(axis=0) < _LEAST_EXPECTED
    return float(residuals @ residuals), len(residuals), int(sparse.sum())
