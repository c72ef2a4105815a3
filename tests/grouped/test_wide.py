"""With many terms a random intercept takes few Hessians, and ends where it would with many."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from logit_engine import analyze
from logit_engine.fit.grouped import batches, random_intercept
from logit_engine.prepare import encoder


def shops(is_separated=False, is_nested=False):
    random = np.random.default_rng(1)
    group, x = random.integers(0, 120, 3000), random.normal(size=3000)
    level = group // 3 if is_nested else random.integers(0, 40, 3000)
    score = x + random.normal(size=120)[group] + random.normal(0, 0.3, 40)[level]
    y = (score + random.logistic(size=3000) > 0) & ~(is_separated & (level == 7))
    kind = random.choice([*"abc"], 3000)
    return pd.DataFrame({"x": x, "kind": kind, "c": [f"L{n}" for n in level], "g": group, "y": y})


def figures(frame, **options):
    analysis = analyze(frame, group="g", grouping="random", test_size=0, **options)
    rows, spread = analysis.coefficient_rows, analysis.spread
    exact = [*(r.estimate for r in rows), *(r.se for r in rows), spread.sd, spread.chi2]
    return (
        analysis.fit.method,
        [*exact, *spread.effects.errors, analysis.model_test.chi2],
        spread.interval,
    )


@pytest.mark.parametrize(
    ("frame", "options", "sparse_cost"),
    [
        (shops(), {}, 0),
        (shops(), {"link": "probit"}, 1e9),
        (shops(is_separated=True), {}, 0),
        (shops(is_nested=True).assign(n=np.arange(3000) % 3 + 1), {"weights": "n"}, 0),
    ],
)
def test_it_gives_the_same(frame, options, sparse_cost, monkeypatch):
    method, exact, interval = figures(frame, **options)
    monkeypatch.setattr(random_intercept, "_MOST_FOR_HESSIANS", 0)
    monkeypatch.setattr(batches, "_SPARSE_COST", sparse_cost)
    monkeypatch.setattr(encoder, "MANY_LEVELS", 20)
    found = figures(frame, **options)
    assert found[0] == method
    assert_allclose(found[1], exact, 1e-5, 1e-7)
    assert_allclose(found[2], interval, 1e-4)
