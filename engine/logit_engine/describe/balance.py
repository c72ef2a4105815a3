"""Standardised differences. With several groups each is the mean over all pairs of them."""

from itertools import combinations

import numpy as np

from logit_engine.support.arrays import Floats


@np.errstate(all="ignore")
def of_means(means: Floats, deviations: Floats) -> Floats:
    """Both are (columns, groups)."""
    one, other = np.triu_indices(means.shape[1], 1)
    gaps = np.abs(means[:, one] - means[:, other])
    pooled = np.sqrt((deviations[:, one] ** 2 + deviations[:, other] ** 2) / 2)
    return np.asarray(np.where(gaps == 0, 0, gaps / pooled).sum(axis=1) / len(one))


def of_shares(shares: Floats) -> float:
    """Yang and Dalton's, from (levels, groups). With two levels it is the usual one."""
    if shares.shape[1] < 2 or np.isnan(shares).any():
        return np.nan
    return float(np.mean([_distance(*pair) for pair in combinations(shares.T, 2)]))


def _distance(one: Floats, other: Floats) -> float:
    """Mahalanobis's, under the mean of the two multinomial covariances.

    That is diag(m) − mm' − dd'/4, for the mean shares m and their difference d. The first part has
    the inverse diag(1/m), and Sherman and Morrison's formula allows for the second.
    """
    occurs = one + other > 0
    plain = 2 * float(((one - other)[occurs] ** 2 / (one + other)[occurs]).sum())
    return (plain / (1 - plain / 4)) ** 0.5 if plain < 4 - 1e-9 else np.inf
