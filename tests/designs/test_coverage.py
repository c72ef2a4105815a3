"""In invented studies whose truth is known, 95% intervals hold it about 95% of the time."""

from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr

from logit_engine import analyze

STUDIES = 300  # three standard errors of the share covered are then 0.04
SLOPE = 0.5


def outcomes(random, score, groups, shared=0.5):
    """Rows of a group are alike, and each still has the probability that its score gives."""
    own, common = random.normal(size=len(score)), random.normal(size=groups.max() + 1)
    latent = shared**0.5 * common[groups] + (1 - shared) ** 0.5 * own
    return (ndtr(latent) < expit(score)).astype(int)


def clusters(random):
    groups = np.repeat(np.arange(80), 6)
    x = random.normal(size=80)[groups]
    return pd.DataFrame({"g": groups, "x": x, "y": outcomes(random, SLOPE * x, groups)})


def survey(random):
    """Events at a high x are oversampled, so that only the weights give the true slope."""
    groups = np.repeat(np.arange(60), 20)
    x = 0.7 * random.normal(size=60)[groups] + 0.7 * random.normal(size=len(groups))
    y = outcomes(random, SLOPE * x, groups, 0.3)
    chance = np.where((y == 1) & (x > 0), 0.9, 0.4)
    frame = pd.DataFrame({"h": groups // 4, "g": groups % 4, "w": 1 / chance, "x": x, "y": y})
    return frame[random.random(len(frame)) < chance]


def trials(random, evenness=None):
    x, n = random.normal(size=40), np.full(40, 20)
    p = 1 / (1 + np.exp(-SLOPE * x))
    p = random.beta(evenness * p, evenness * (1 - p)) if evenness else p
    return pd.DataFrame({"x": x, "n": n, "y": random.binomial(n, p)})


def with_offset(random):
    x = random.normal(size=300)
    shift = x + random.normal(size=300)
    y = SLOPE * x + shift > random.logistic(size=300)
    return pd.DataFrame({"x": x, "shift": shift, "y": y.astype(int)})


def covered(study, holds, **options):
    random = np.random.default_rng(1)
    runs = (analyze(study(random), target="y", test_size=0, **options) for _ in range(STUDIES))
    return np.mean([holds(run) for run in runs])


def holds_the_slope(run):
    row = run.coefficient_rows[1]
    return row.ci_low < SLOPE < row.ci_high


@pytest.mark.parametrize(
    ("study", "options"),
    [
        (clusters, {"group": "g"}),
        (survey, {"group": "g", "strata": "h", "weights": "w"}),
        (trials, {"trials": "n"}),
        (lambda random: trials(random, 6), {"trials": "n", "se": "quasi"}),
        (with_offset, {"offset": "shift"}),
    ],
    ids=["clusters", "survey", "trials", "overdispersed", "offset"],
)
def test_the_slope(study, options):
    assert 0.91 <= covered(study, holds_the_slope, use="x", **options) <= 0.99


def test_errors_for_independent_rows_would_not_do():
    assert covered(clusters, holds_the_slope, use="x") < 0.85


def test_the_auc_among_clusters():
    x = np.array([NormalDist().inv_cdf(share) for share in np.arange(0.5, 4000) / 4000])
    p = 1 / (1 + np.exp(-SLOPE * x))
    truth = p @ (np.cumsum(1 - p) - (1 - p) / 2) / (p.sum() * (1 - p).sum())

    def holds(run):
        low, high = run.scores.auc_interval
        return low < truth < high

    assert 0.91 <= covered(clusters, holds, use="x", group="g") <= 0.99
