"""Tables to fit, and short ways to read an analysis."""

from pathlib import Path

import numpy as np
import pandas as pd

from logit_engine import analyze

SAMPLES = Path(__file__).parents[2] / "data"
INPUTS = Path(__file__).parents[1] / "inputs"
MODELS = {
    "logit": {"family": "binomial"},
    "probit": {"family": "binomial", "link": "probit"},
    "multinomial": {"family": "multinomial"},
    "ordinal": {"family": "ordinal"},
    "ordinal-probit": {"family": "ordinal", "link": "probit"},
}


def class_count(model):
    return 2 if MODELS[model]["family"] == "binomial" else 3


def with_outcome(frame, score, model="logit", seed=0):
    """Adds `y`: the score plus noise, cut into classes of about the same size."""
    latent = np.asarray(score) + np.random.default_rng([seed, 1]).logistic(size=len(frame))
    edges = np.quantile(latent, np.linspace(0, 1, class_count(model) + 1)[1:-1])
    return frame.assign(y=np.searchsorted(edges, latent))


def made_up(model="logit", rows=400, seed=0):
    """Numbers a, b and noise; categories g, h and flag; the outcome y."""
    random = np.random.default_rng(seed)
    a = random.normal(size=rows)
    frame = pd.DataFrame(
        {
            "a": a.round(4),
            "b": (50 + 4 * a + 9 * random.normal(size=rows)).round(3),
            "noise": random.exponential(size=rows).round(4),
            "g": random.choice(["east", "north", "south", "west"], rows),
            "h": random.choice(["p", "q", "r"], rows),
            "flag": random.choice(["off", "on"], rows),
        }
    )
    score = a - 0.05 * frame.b + 0.9 * (frame.g == "south") + 0.6 * a * (frame.flag == "on")
    return with_outcome(frame, score, model, seed)


def wide(rows, numbers, model="logit", seed=0):
    """Numbers with a common factor, of which three matter."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, numbers)) + random.normal(size=(rows, 1))
    frame = pd.DataFrame(values.round(4)).add_prefix("x")
    return with_outcome(frame, 2 * frame.x0 - 2 * frame.x1 + frame.x2, model, seed)


def with_gaps(frame, *columns):
    random = np.random.default_rng(5)
    return frame.assign(**{c: frame[c].mask(random.random(len(frame)) < 0.1) for c in columns})


def on_all_rows(frame, model=None, **options):
    return analyze(frame, **{"target": "y", "test_size": 0, **MODELS.get(model, {}), **options})


def column(analysis, figure="estimate"):
    return np.array([getattr(row, figure) for row in analysis.coefficient_rows], float)


def close(found, expected, tolerance=1e-6):
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance / 100)


def said(analysis, words):
    return [notice for notice in analysis.notices if words in notice.text]
