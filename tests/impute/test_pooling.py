"""Rubin's rules and the pooled tests, on mice's own fits, against its recorded answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from logit_engine.impute.pooling import Pooled, pooled_chi2
from tests.impute.patients import R


def pooled(df):
    return Pooled.of(
        zip(*map(np.array, (R["estimates"], R["covariances"])), strict=True), float(df)
    )


@pytest.mark.parametrize("df", ["394", "20", "inf"])
def test_estimates_are_pooled_as_by_mice(df):
    ours, theirs = pooled(df), R["pooled"][df]
    assert_allclose(ours.estimates, theirs["estimate"], 1e-9)
    assert_allclose(ours.covariance.diagonal() ** 0.5, theirs["se"], 1e-9)
    assert_allclose(ours.df, theirs["df"], 1e-7)
    assert_allclose(ours.missing_information, theirs["fmi"], 1e-7)


@pytest.mark.parametrize("df", ["394", "20", "inf"])
def test_a_variable_is_tested_as_by_d1(df):
    test = pooled(df).turned(np.eye(6)[3:5]).test()
    assert_allclose([test.statistic, test.df, test.denominator_df], R["ward"][df][:3], 1e-7)


def test_chi_squares_are_pooled_as_by_d2():
    test, theirs = pooled_chi2(R["ward_ratios"], 2), R["ward_d2"]
    assert_allclose([test.statistic, test.denominator_df], [theirs["F"], theirs["v"]], 1e-8)


@pytest.mark.parametrize("df", [1, 4, 300, np.inf])
@pytest.mark.parametrize("spread", [0, 1, 1e6])
@pytest.mark.parametrize("count", [2, 20])
def test_degrees_of_freedom_are_sound_at_the_extremes(df, spread, count):
    draws = 1 + spread * np.random.default_rng(0).normal(size=(count, 2))
    found = Pooled(draws, np.eye(2), df)
    assert ((found.df > 0) & (found.df <= df)).all()
    assert ((found.missing_information >= 0) & (found.missing_information <= 1)).all()
    assert 0 < found.test().denominator_df <= df
