"""On invented studies, 95% intervals hold the truth about 95% of the time."""

import numpy as np

from logit_engine.fit.grouped.fitting import fit_grouped
from logit_engine.fit.grouped.spread import GroupSpread
from tests.grouped.studies import drawn, matched_sets, random_intercept


def holds(fit, truth):
    return np.abs(fit.parameters - truth) < 1.96 * np.sqrt(fit.covariance.diagonal())


def assert_about_95(hits):
    shares = np.mean(hits, axis=0)
    assert (np.abs(shares - 0.95) < 0.04).all(), shares


def test_a_random_intercept():
    hits = []
    for seed in range(200):
        *arrays, effects = drawn(seed, 100, 16, spread=0.8)
        fit = fit_grouped(random_intercept(*arrays), "auto")
        spread = GroupSpread(fit)
        (low, high), found = spread.interval, spread.effects
        held = np.abs(found.effects - effects) < 1.96 * found.errors
        hits.append([*holds(fit, [-0.5, 0.7, -0.4]), low < 0.8 < high, held.mean()])
    assert_about_95(hits)


def test_matched_sets_whose_risk_goes_with_the_exposure():
    hits = []
    for seed in range(400):
        numbers, y, groups, _ = drawn(seed, 100, 2 + seed % 5, slopes=(0.7, 1.5))
        hits.append(holds(fit_grouped(matched_sets(numbers.sum(0)[None], y, groups), "auto"), 0.7))
    assert_about_95(hits)
