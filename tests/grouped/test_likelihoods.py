"""The two likelihoods against their definitions, and on data that strain them."""

from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, special, stats

from logit_engine.fit.exact import fit_exactly
from logit_engine.fit.grouped import batches
from logit_engine.fit.grouped.fitting import fit_grouped
from logit_engine.fit.grouped.spread import GroupSpread
from logit_engine.fit.likelihood import Likelihood
from tests.engine.tables import close
from tests.grouped.studies import drawn, matched_sets, random_intercept


def uneven(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(0, 12, 70)
    y = random.normal(size=12)[groups] * 2 + random.logistic(size=70) > 0
    return random.normal(size=(2, 70)), y, groups, random.normal(size=70)


def assert_derivatives(likelihood, parameters):
    point, nudges = likelihood.at(parameters, "observed"), 1e-4 * np.eye(len(parameters))
    pairs = [(likelihood.at(parameters + n), likelihood.at(parameters - n)) for n in nudges]
    close(point.gradient, [(above.loss - below.loss) / 2e-4 for above, below in pairs], 1e-4)
    slopes = [(above.gradient - below.gradient) / 2e-4 for above, below in pairs]
    close(point.hessian, slopes, 1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_the_conditional_loss_is_that_of_every_way_to_choose_the_cases(seed):
    numbers, y, groups, offsets = uneven(seed)
    beta = np.array([0.5, -1.5]) * (1 + seed**2)
    eta, expected = beta @ numbers + offsets, 0
    for group in set(groups):
        own, is_case = eta[groups == group], y[groups == group]
        ways = [sum(way) for way in combinations(own, is_case.sum())]
        expected += special.logsumexp(ways) - own[is_case].sum()
    likelihood = matched_sets(numbers, y, groups, offsets=offsets)
    close(likelihood.at(beta).loss, expected, 1e-12)
    assert_derivatives(likelihood, beta)


@pytest.mark.parametrize("counts", [[3, 1, 1, 3], [400, 90, 7, 2], [20_000, 31_000, 9_000, 15_000]])
def test_one_set_of_counts_gives_the_odds_ratio_of_fishers_test(counts):
    exposed, y = np.array([[1.0, 1, 0, 0]]), np.array([1, 0, 1, 0])
    likelihood = matched_sets(exposed, y, np.zeros(4, int), weights=np.array(counts, float))
    expected = stats.contingency.odds_ratio(np.reshape(counts, (2, 2))).statistic
    close(np.exp(fit_grouped(likelihood, "auto").parameters), [expected])


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_laplaces_loss_and_its_derivatives(link):
    numbers, y, groups, offsets = uneven(1)
    parameters, cdf = np.array([0.2, 0.3, -0.1]), stats.logistic if link == "logit" else stats.norm
    eta, expected = parameters[0] + parameters[1:] @ numbers + offsets, 0
    for group in set(groups):

        def loss(b, own=groups == group):
            return b**2 / 4 - cdf.logcdf((eta[own] + b) * (2 * y[own] - 1)).sum()

        mode = optimize.minimize_scalar(loss, tol=1e-12).x
        bend = (loss(mode + 1e-3) - 2 * loss(mode) + loss(mode - 1e-3)) / 1e-6
        expected += loss(mode) + np.log(2 * bend) / 2
    likelihood = random_intercept(numbers, y, groups, offsets=offsets, link=link)
    close(likelihood.holding(2.0).at(parameters).loss, expected)
    assert_derivatives(likelihood.holding(2.0), parameters)
    assert_derivatives(likelihood, parameters)


@pytest.mark.parametrize("make", [random_intercept, matched_sets])
def test_neither_the_order_of_rows_nor_the_size_of_batches_matters(make, monkeypatch):
    numbers, y, groups, _ = drawn(0, 40, 6)
    expected = fit_grouped(make(numbers[:1], y, groups), "auto")
    monkeypatch.setattr(batches, "_MOST_CELLS", 7)
    order = np.random.default_rng(0).permutation(len(y))
    likelihood = make(numbers[:1, order], y[order], groups[order] * 100_003 - 5)
    assert len(likelihood.batches) > 10
    found = fit_grouped(likelihood, "auto")
    close(found.parameters, expected.parameters)
    close(found.covariance, expected.covariance, 1e-5)


def test_groups_that_are_all_alike_give_the_plain_fit():
    numbers, y, _, _ = drawn(2, 1, 30)
    likelihood = random_intercept(np.tile(numbers[:1], 8), np.tile(y, 8), np.arange(240) // 30)
    fit = fit_grouped(likelihood, "auto")
    plain = fit_exactly(Likelihood(likelihood.design, likelihood.family), "auto")
    spread = GroupSpread(fit)
    assert fit.converged and (spread.sd, spread.interval[0], spread.p) == (0, 0, 1)
    assert 0 < spread.interval[1] < 1 and not spread.effects.effects.any()
    close(fit.parameters, plain.parameters)
    close(fit.covariance, plain.covariance)
    close([fit.deviance, fit.size], [plain.deviance, plain.size + 1])


@pytest.mark.parametrize("make", [random_intercept, matched_sets])
@pytest.mark.parametrize("size", [2, 9])
@pytest.mark.parametrize("share", [0.1, 1])
def test_separation_ends_in_a_finite_answer(make, size, share):
    numbers, y, groups, _ = drawn(3, 60, size)
    tell = y & (np.random.default_rng(0).random(len(y)) < share)
    likelihood = make(np.array([numbers[0], tell]), y, groups)
    fit = fit_grouped(likelihood, "auto")
    assert (fit.method, fit.separated, fit.converged) == ("prior", True, True)
    assert 1 < fit.parameters[-1] < 12 and fit.covariance[-1, -1] < 2.5**2
    unheld = fit_grouped(likelihood, "none")
    assert unheld.separated and unheld.parameters[-1] > 12


def test_a_variable_that_separates_only_within_sets_is_found():
    random = np.random.default_rng(0)
    groups, y = np.arange(120) // 6, np.arange(120) % 6 < 2
    number = 10 * random.normal(size=20)[groups] + y + random.random(120)
    assert fit_grouped(matched_sets(number[None], y, groups), "auto").separated
    assert np.isfinite(
        fit_grouped(random_intercept(number[None], y, groups), "auto").covariance
    ).all()


def test_what_sets_differ_in_costs_no_digits():
    numbers, y, groups, _ = drawn(4, 50, 6)
    expected = fit_grouped(matched_sets(numbers[:1], y, groups), "auto")
    found = fit_grouped(matched_sets(numbers[:1] + 1e6 * numbers[1], y, groups), "auto")
    close(found.parameters, expected.parameters)
    close(found.covariance, expected.covariance)
