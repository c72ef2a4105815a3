"""The shortcuts for long and wide tables give what the plain ways give."""

import threading
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from logit_engine import analyze
from logit_engine.design.products import Products
from logit_engine.impute import imputations
from logit_engine.impute.equations import Equations
from logit_engine.prepare import encoder
from logit_engine.stages import imputer
from logit_engine.support.progress import Cancelled, report, watching
from logit_engine.support.threads import CORES
from tests.impute.patients import PATIENTS, figures, imputed


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (PATIENTS, {}),
        (PATIENTS, {"link": "probit"}),
        (PATIENTS, {"target": "grade", "family": "ordinal"}),
        (PATIENTS, {"target": "grade", "family": "multinomial"}),
        (PATIENTS, {"derive": {"year": "age + 1e5", "square": "year^2"}, "use": "year,square,kg"}),
        (PATIENTS.assign(kg=PATIENTS.kg + 500 * PATIENTS.ill), {}),
    ],
)
def test_fits_that_go_on_from_the_first_end_where_the_others_do(frame, options, monkeypatch):
    plain = imputed(frame, imputations=3, **options)
    expected = [figures(plain, name) for name in ("estimate", "se")]
    monkeypatch.setattr(imputer, "_DEAR_HESSIAN", 0)
    onward = imputed(frame, imputations=3, **options)
    assert_allclose([figures(onward, name) for name in ("estimate", "se")], expected, 1e-5)
    assert onward.fit.method == plain.fit.method


def test_of_very_many_terms_only_those_nearest_the_gaps_are_kept():
    random = np.random.default_rng(0)
    numbers = random.normal(size=(150, 80)) + random.normal(size=(150, 1))
    frame = pd.DataFrame(numbers).add_prefix("x").assign(y=random.integers(0, 2, 150))
    frame.loc[frame.x1 > 0.5, "x0"] = np.nan
    analysis = analyze(frame, missing="multiple", imputations=2)
    equations = Equations(analysis.imputations.subjects, analysis.base_recipe)
    (equation,) = equations.chain.values()
    kept = equations.matrix.rows(np.arange(150))[:, equation.terms]
    assert equations.matrix.whole.shape[1] == len(equation.terms) == frame.x0.count() // 3
    nearest = frame.iloc[:, 1:-1].corrwith(frame.x0).abs().nlargest(kept.shape[1] - 2).index
    expected = frame[[name for name in frame if name in nearest]]
    assert_allclose(kept[:, 2:], (expected - expected.mean()) / expected.std(ddof=0), atol=1e-12)


@pytest.mark.skipif(CORES < 2, reason="there are no threads")
def test_imputations_in_other_threads_report_and_stop():
    started, stopped = threading.Event(), threading.Event()

    def endless(_):
        started.set()
        try:
            for _ in range(2000):
                report("Working")
                time.sleep(0.01)
        except Cancelled:
            stopped.set()
            raise

    def cancel(_):
        if started.is_set():
            raise Cancelled

    with watching(cancel), pytest.raises(Cancelled):
        imputations.each_number("Imputing", endless, range(4), 500_000)
    assert stopped.wait(10)


def test_covariances_of_many_levels_pool_as_if_written_out(monkeypatch):
    frame = pd.concat([PATIENTS] * 10, ignore_index=True)
    frame["town"] = [f"T{n % 23}" for n in range(len(frame))]
    expected = figures(imputed(frame, imputations=3), "se")
    monkeypatch.setattr(encoder, "MANY_LEVELS", 20)
    monkeypatch.setattr(encoder, "_SMALL", 0)
    analysis = imputed(frame, imputations=3)
    assert isinstance(analysis.fit.parts[0].covariance, Products)
    assert_allclose(figures(analysis, "se"), expected, 1e-6)
