"""Rubin's rules, as `mice::pool`, and tests of several estimates, as `mice::D1` and `mice::D2`."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add

import numpy as np

from logit_engine.design.factor import Factor
from logit_engine.design.products import Covariance, Products
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record

_LEAST_SHARE = 1e-4  # as in mice, which keeps the degrees of freedom finite


@record
class FTest:
    statistic: float
    df: int
    denominator_df: float


@record
class Pooled:
    draws: Floats  # (imputations, estimates)
    within: Floats  # the mean of their covariances
    complete_df: float  # that the estimates would have with nothing missing

    @classmethod
    def of(cls, fits: Iterable[tuple[Floats, Covariance]], complete_df: float) -> "Pooled":
        """From each imputation's estimates and their covariance."""
        draws, covariances = zip(*fits, strict=True)
        return cls(np.array(draws), _total(covariances) / len(draws), complete_df)

    @property
    def estimates(self) -> Floats:
        return np.asarray(self.draws.mean(axis=0))

    @property
    def between(self) -> Floats:
        """With the part that comes of the imputations being few."""
        count, gaps = len(self.draws), self.draws - self.estimates
        return np.asarray(gaps.T @ gaps * (1 + 1 / count) / (count - 1))

    @property
    def covariance(self) -> Floats:
        return self.within + self.between

    @property
    def _shares(self) -> Floats:
        """Of each variance, that is owed to missing values."""
        between = self.draws.var(axis=0, ddof=1) * (1 + 1 / len(self.draws))
        total = self.within.diagonal() + between
        return np.asarray(between / np.where(total > 0, total, np.inf))

    @property
    def df(self) -> Floats:
        """Barnard and Rubin's."""
        shares, complete = np.maximum(self._shares, _LEAST_SHARE), self.complete_df
        large_sample = (len(self.draws) - 1) / shares**2
        if complete == math.inf:
            return np.asarray(large_sample)
        observed = _adjusted(complete) * np.maximum(1 - shares, _LEAST_SHARE)
        return np.asarray(large_sample * observed / (large_sample + observed))

    @property
    def missing_information(self) -> Floats:
        return np.asarray(self._shares + (1 - self._shares) * 2 / (self.df + 3))

    def turned(self, contrasts: Floats) -> "Pooled":
        """For each row of `contrasts` times the estimates."""
        within = contrasts @ self.within @ contrasts.T
        return Pooled(self.draws @ contrasts.T, within, self.complete_df)

    def test(self) -> FTest:
        """D1, that all the estimates are zero, with Reiter's degrees of freedom."""
        count, size = self.draws.shape
        factor = Factor.of(np.nan_to_num(self.within), 1e-11)
        if not (size and factor.kept.all()):
            return FTest(math.nan, size, math.nan)
        increase = float((self.between * factor.inverse()).sum()) / size
        statistic = float(self.estimates @ factor.solve(self.estimates)) / size / (1 + increase)
        df = _reiter_df(increase, size, count, self.complete_df)
        return FTest(statistic, size, float(self.df.min()) if df is None else df)


def _total(covariances: Sequence[Covariance]) -> Floats:
    """Those of many levels are written out together, which costs little more than one."""
    whole = [each for each in covariances if not isinstance(each, Products)]
    pairs = [pair for each in covariances if isinstance(each, Products) for pair in each.pairs]
    sparse, thin = [], []
    for left, right in pairs:
        if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
            thin.append((left, right))
        else:
            sparse.append(left @ right.T)
    if thin:
        left, right = map(np.hstack, zip(*thin, strict=True))
        whole.append(left @ right.T)
    return np.asarray(reduce(add, sparse + whole))


def _adjusted(complete_df: float) -> float:
    return (complete_df + 1) / (complete_df + 3) * complete_df


def _reiter_df(increase: float, size: int, count: int, complete_df: float) -> float | None:
    """None where the imputations or the rows are too few for his expansion to hold."""
    spare = size * (count - 1)
    if spare <= 4:
        return None
    a = increase * spare / (spare - 2)
    if complete_df == math.inf:
        return 4 + (spare - 4) * (1 + 1 / a) ** 2 if a > 1e-100 else math.inf
    one, two = (_adjusted(complete_df) - times * (1 + a) for times in (2, 4))
    if two <= 0:
        return None
    terms = one / ((1 + a) ** 2 * two) + 8 * one / ((1 + a) * two**2) + 4 / ((1 + a) * two)
    terms += 4 / (two * one) + 16 * one / two**3 + 8 / two**2
    return 4 + 1 / (1 / two + a**2 * terms / (spare - 4))


def pooled_chi2(statistics: Sequence[float], df: int) -> FTest:
    """D2, from each imputation's χ² alone."""
    count, roots = len(statistics), np.sqrt(statistics)
    increase = (1 + 1 / count) * float(roots.var(ddof=1))
    mean = float(np.mean(statistics)) / df - (count + 1) / (count - 1) * increase
    below = df ** (-3 / count) * (count - 1) * (1 + 1 / max(increase, 1e-100)) ** 2
    return FTest(max(mean / (1 + increase), 0), df, below)
