"""The short cuts that hundreds of columns take give what the plain ways give."""

import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar

from logit_engine import analyze
from logit_engine.design import attended, factor
from logit_engine.design.factor import Factor
from logit_engine.explain.tests import model_test
from logit_engine.fit import exact, likelihood, newton, shifts, singles
from logit_engine.fit.firth import Firth
from logit_engine.fit.nearby import Held, Optimum
from logit_engine.fit.wide_firth import firth_near
from logit_engine.select import downdates, entrants, judge, solver
from logit_engine.support.progress import Cancelled, report, watching


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 10**6), st.integers(13, 30), st.integers(0, 3))
def test_a_factor_in_bands_is_the_whole_one(seed, size, copies):
    generator = np.random.default_rng(seed)
    rows = generator.normal(size=(3 * size, size)) * 10.0 ** generator.integers(-3, 4, size)
    for at in generator.integers(2, size, copies):
        rows[:, at] = rows[:, at - 1] / rows[:, at - 1].std() - rows[:, 0] / rows[:, 0].std()
    whole, vector = Factor.of(rows.T @ rows, 1e-10), generator.normal(size=size)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(factor, "_BAND", 4)
        banded = Factor.of(rows.T @ rows, 1e-10)
        assert type(banded) is not Factor and banded.kept.tolist() == whole.kept.tolist()
        assert_allclose(banded.solve(vector), whole.solve(vector), 1e-6)
        assert_allclose(banded.inverse(), whole.inverse(), 1e-6)
        assert_allclose(banded.log_determinant(), whole.log_determinant())


def table(classes):
    """Invented."""
    generator = np.random.default_rng(0)
    numbers = generator.normal(size=(2500, 14))
    score = numbers[:, :4] @ [1.5, 0.5, 0.2, 0.1] + generator.logistic(size=2500)
    frame = pd.DataFrame(numbers).add_prefix("x").assign(w=generator.integers(1, 4, 2500))
    return frame.assign(y=np.searchsorted([0, 1][: classes - 1], score))


def figures(frame, options):
    run = analyze(frame, target="y", test_size=0, weights="w", weight_kind="frequency", **options)
    rows = [(row.estimate, row.se, row.ci_low, row.ci_high) for row in run.coefficient_rows]
    return list(run.tests), [*np.ravel(rows), *(test.chi2 for test in run.tests.values())]


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (2, {"ci": "profile", "link": "probit"}),
        (2, {"penalty": "firth"}),
        (2, {"select": "backward"}),
        (3, {"ci": "profile", "family": "ordinal"}),
        (3, {"ci": "profile", "family": "multinomial"}),
    ],
)
def test_dear_hessians_and_fits_together_change_no_figure(classes, options, monkeypatch):
    def none_held(_, contrasts, *__, **___):
        return Held(contrasts, *np.full((2, len(contrasts)), np.nan))

    with monkeypatch.context() as patch:
        patch.setattr(Optimum, "holding", none_held)
        names, expected = figures(table(classes), options)
    for module in (downdates, exact, judge, newton):
        monkeypatch.setattr(module, "hessian_dearness", lambda _: 5)
    monkeypatch.setattr(likelihood, "_WIDE", 5)
    monkeypatch.setattr(shifts, "_MANY_NUMBERS", 5)
    own_names, found = figures(table(classes), options)
    assert own_names == names
    assert_allclose(found, expected, 1e-6, 2e-6)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_leverages_reckoned_seldom_give_firth_s_fit(link):
    frame = table(2)[:500].assign(g=list("abcde") * 100, rare=np.arange(500) < 8)
    options = {"weights": "w", "weight_kind": "frequency", "offset": "x13", "link": link}
    plain = analyze(frame, target="y", test_size=0, **options).fit
    own, start = plain.likelihood, plain.parameters
    found = firth_near(own, start, Factor.of(own.matrix(start, "observed")))
    expected = newton.minimise(Firth(own), start * 0).parameters
    assert_allclose(found.parameters, expected, 0, 1e-7)
    assert_allclose(
        found.stepper.factor.inverse(), exact.inverse_information(own, expected), 0, 1e-7
    )


def test_leverages_reckoned_seldom_serve_with_few_events_for_each_term():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(700, 200))).add_prefix("x")
    frame["y"] = generator.logistic(size=700) < frame.x0 - 1
    plain = analyze(frame, target="y", test_size=0).fit
    own, start = plain.likelihood, plain.parameters
    found = firth_near(own, start, Factor.of(own.matrix(start, "observed")))
    assert_allclose(found.parameters, newton.minimise(Firth(own), start * 0).parameters, 0, 1e-7)


@pytest.mark.parametrize("link", ["logit", "probit"])
@pytest.mark.parametrize("offset", [None, "x13"])
def test_firth_s_model_test_is_against_the_best_intercept(link, offset):
    options = {"weights": "w", "weight_kind": "frequency", "offset": offset, "link": link}
    fit = analyze(table(2)[:300], target="y", test_size=0, penalty="firth", **options).fit
    objective, intercept = Firth(fit.likelihood), fit.likelihood.terms == 0
    best = minimize_scalar(lambda at: objective.at(at * intercept, False).value, (-1, 0))
    gain = best.fun - objective.at(fit.parameters, False).value
    assert model_test(fit).chi2 == pytest.approx(2 * gain)


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_one_hessian_for_many_steps_back_gives_sure_floors_and_the_same_steps(
    criterion, monkeypatch
):
    generator = np.random.default_rng(1)
    frame = table(2).assign(
        g=generator.choice(list("abc"), 2500),
        **{f"rare{at}": generator.random(2500) < 0.01 for at in range(10)},
    )
    options = {"weights": "w", "weight_kind": "frequency", "criterion": criterion}

    def steps():
        run = analyze(frame, target="y", test_size=0, select="backward", **options)
        return [step.action for step in run.search.steps]

    expected, least_changes, lost = steps(), judge.Judge.least_changes, []

    def checked(self, positions):
        floors, here = least_changes(self, positions), self._anchor.subset
        changes = [self.trial(here - {p}).criterion - self.trial(here).criterion for p in positions]
        assert (floors <= changes).all()
        lost.append(len(self._anchor.screen.downdates.covariance.lost))
        return floors

    for module in (downdates, judge):
        monkeypatch.setattr(module, "hessian_dearness", lambda _: 5)
    assert steps() == expected
    monkeypatch.setattr(judge.Judge, "least_changes", checked)
    assert steps() == expected and max(lost) > 3


@pytest.mark.parametrize("method", ["forward", "stepwise", "genetic"])
def test_floors_for_gains_and_exchanges_are_sure_and_keep_the_steps(method, monkeypatch):
    generator = np.random.default_rng(2)
    frame = table(2)[:600].assign(
        g=generator.choice(list("abc"), 600),
        h=generator.choice(list("ab"), 600),
        twin=lambda own: own.x1 + generator.normal(size=600) / 5,
        rare=generator.random(600) < 0.03,
    )
    options = {"weights": "w", "weight_kind": "frequency", "offset": "x13", "criterion": "bic"}

    def steps():
        run = analyze(frame, target="y", test_size=0, select=method, **options)
        return [(step.action, round(step.criterion, 4)) for step in run.search.steps]

    with monkeypatch.context() as patch:
        patch.setattr(entrants, "_FEWEST", 99)
        expected = steps()
    least_with, gaps = judge.Judge.least_with, []

    def checked(self, inside, outside):
        floors, here = least_with(self, inside, outside), self._anchor.subset
        for lost, row in zip([*inside, None], floors, strict=True):
            tried = [self.trial(here - {lost} | {gained}).criterion for gained in outside]
            gaps.extend(np.array(tried) - self.trial(here).criterion - row)
        return floors

    for module in (downdates, judge, solver):
        monkeypatch.setattr(module, "hessian_dearness", lambda _: 5)
    monkeypatch.setattr(solver, "_FEW_CHANGES", 3)
    monkeypatch.setattr(judge, "_CELLS_FOR_THREADS", (0, 10**9))
    assert steps() == expected
    monkeypatch.setattr(judge.Judge, "least_with", checked)
    assert steps() == expected and min(gaps) >= 0 and sorted(gaps)[3] < 1


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda own: own.x1, np.float32),
        (lambda own: own.x0 + own.x1 / 5000, np.float64),
        (lambda own: own.x1 * 1e40, np.float64),
    ],
)
def test_single_precision_is_kept_for_terms_that_can_bear_it(change, kind):
    fit = analyze(table(2).assign(x1=change), target="y", test_size=0).fit
    variances = fit.covariance.diagonal()
    near = shifts.Shifts.of(fit.likelihood, fit.parameters, variances)
    points = fit.parameters + 2 * fit.covariance[:4] / np.sqrt(variances[:4, None])
    (losses, gradients), exact = near.at_each(points), fit.likelihood.at_each(points)
    assert near.rows[0].chunk.numbers.dtype == kind
    assert_allclose(losses, exact[0], 0, 5e-7)
    assert_allclose((gradients - exact[1]) * np.sqrt(variances), 0, 0, 1e-5)


@pytest.mark.parametrize("options", [{}, {"offset": "x13", "se": "robust"}, {"select": "backward"}])
def test_crude_odds_ratios_found_together_are_those_found_alone(options, monkeypatch):
    frame = table(2)
    frame = frame.assign(pure=frame.y * (frame.x5 > 2), far=frame.x1.mask(frame.index == 0, 1e9))

    def crude():
        run = analyze(frame, target="y", weights="w", weight_kind="frequency", **options)
        return run, [(row.crude.value, row.crude.low) for row in run.odds if row.crude]

    expected = crude()[1]
    monkeypatch.setattr(singles, "_FEWEST", 1)
    run, found = crude()
    assert len(run._singles()) > 2
    assert_allclose(found, expected, 1e-6)


def test_a_long_step_is_reported_and_can_be_stopped(monkeypatch):
    run, seen = analyze(table(2), target="y", test_size=0), []
    _ = run.likelihood
    released, ended = threading.Event(), threading.Event()

    def long_step(*_):
        report("Fitting", 3)
        released.wait(30)
        try:
            report("Fitting", 4)
        except Cancelled:
            ended.set()
            raise

    def stop(progress):
        seen.append(progress.done)
        if seen.count(3) == 2:
            raise Cancelled

    monkeypatch.setattr(attended, "_QUICK_CELLS", 0)
    monkeypatch.setattr(exact, "maximise", long_step)
    with watching(stop), pytest.raises(Cancelled):
        _ = run.fit
    released.set()
    assert ended.wait(30)
