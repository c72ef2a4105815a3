"""Seeded studies whose values go missing at random, by the outcome and by a known column."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import analyze

_STUDIES = 120


def _chance(log_odds, random):
    return random.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds))


def _study(seed, kind):
    random = np.random.default_rng([seed, 99])
    z = random.normal(size=600)
    x = 0.6 * z + 0.8 * random.normal(size=600)
    frame, truth, options = {"x": x, "z": z}, [-0.5, 0.9, -0.6], {}
    terms = [np.ones(600), x, z]
    if kind == "category":
        level = (np.outer(z, [0, 1, -0.7]) + random.gumbel(size=(600, 3))).argmax(axis=1)
        frame["x"], terms[1:2] = np.array([*"abc"])[level], [level == 1, level == 2]
        truth[1:2] = [0.9, -0.7]
    if kind == "interaction":
        terms, truth, options = [*terms, x * z], [*truth, 0.6], {"interact": "x:z"}
    if kind == "curve":
        terms, truth, options = [*terms, x * x], [*truth, -0.4], {"derive": "q=x^2"}
    y = _chance(np.dot(truth, terms), random)
    frame = pd.DataFrame(frame | {"y": y.astype(int)})
    frame["x"] = frame.x.mask(_chance(-1.4 + y + 0.8 * z * (2 * y - 1), random))
    return frame, truth, options


def _coverage(kind, **choices):
    covered = []
    for seed in range(_STUDIES):
        frame, truth, options = _study(seed, kind)
        rows = analyze(
            frame, target="y", event="1", seed=seed, **options, **choices
        ).coefficient_rows
        rows = [row for row in rows if "(missing)" not in row.term]
        covered.append([r.ci_low < own < r.ci_high for r, own in zip(rows, truth, strict=True)])
    return np.mean(covered, axis=0)


@pytest.mark.parametrize("kind", ["number", "category", "interaction", "curve"])
def test_intervals_cover_the_truth(kind):
    coverage = _coverage(kind, missing="multiple", imputations=8)
    assert coverage.min() > 0.87
    assert 0.91 < coverage.mean() < 0.98


@pytest.mark.parametrize("missing", ["drop", "impute"])
def test_complete_cases_and_one_filling_do_not(missing):
    assert _coverage("number", missing=missing).min() < 0.6
