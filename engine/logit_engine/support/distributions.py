"""Tail probabilities for single figures. Importing SciPy would double the time of a small fit."""

import math
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)


def normal_p(z: float) -> float:
    """Two-sided."""
    return math.erfc(abs(z) / math.sqrt(2))


def chi2_p(statistic: float, df: int) -> float:
    if df < 1 or math.isnan(statistic):
        return math.nan
    if statistic <= 0:
        return 1.0
    if math.isinf(statistic):
        return 0.0
    # Each two degrees of freedom add one Poisson-like term to the tail.
    half = statistic / 2
    powers = (df % 2 / 2 + k for k in range(df // 2))
    tail = sum(math.exp(k * math.log(half) - half - math.lgamma(k + 1)) for k in powers)
    return min(1.0, tail + (normal_p(math.sqrt(statistic)) if df % 2 else 0))


def f_p(chi2: float, df: int, denominator_df: float) -> float:
    """Of the F test of chi2 / df, which with endless degrees of freedom below is the χ² test."""
    if denominator_df == math.inf or df < 1:
        return chi2_p(chi2, df)
    from scipy.special import fdtrc

    return float(fdtrc(df, denominator_df, chi2 / df))


def two_sided_p(statistic: float, df: float) -> float:
    """Of a t test, which with endless degrees of freedom is a z test."""
    if df == math.inf:
        return normal_p(statistic)
    from scipy.special import stdtr

    return float(2 * stdtr(df, -abs(statistic)))


def critical_value(df: float) -> float:
    """For a 95% interval."""
    if df == math.inf:
        return Z_95
    from scipy.special import stdtrit

    return float(stdtrit(df, 0.975))
