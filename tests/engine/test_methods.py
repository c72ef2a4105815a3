"""The methods paragraph tells what was done, and nothing that was not."""

import re
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest

from logit_engine import analyze
from tests.engine.tables import INPUTS, made_up, with_gaps

FRAME = made_up().assign(site=np.arange(400) // 8, w=np.arange(400) % 3 + 1)
PLAIN = {"target": "y", "use": "a,b,g"}
# Each choice with its words, which the plain model's paragraph must not have.
CHOICES = [
    ({"link": "probit"}, "a probit regression"),
    ({"target": "h"}, "a multinomial logistic regression"),
    ({"target": "h", "order": "r,q,p"}, "ordered classes r, q and p"),
    ({"event": "0"}, "with “0” as the event"),
    ({"derive": {"b": "log(b)"}}, "We computed b as log(b)."),
    ({"reference": {"g": "west"}, "title": {"g": "Region"}}, "“west” for Region"),
    ({"merge": {"g": ["east", "west"]}}, "levels of g were combined"),
    ({"label": "g"}, "scored 0, 1, 2"),
    ({"spline": "a"}, "restricted cubic splines for a (knots at"),
    ({"interact": "a:g"}, "each interaction was tested by a likelihood-ratio test"),
    ({"scale": "standard"}, "were standardised"),
    ({"extract": "pca"}, "principal component analysis to 2 components"),
    ({"bin": "a"}, "do not allow for binning"),
    ({"cuts": {"b": [45, 55]}}, "We cut b at 45 and 55."),
    ({"bin": "all", "categories": "woe", "points": "500:20:40"}, "500 points at odds of 20 to 1"),
    ({"group": "site"}, "clustered by site (50 clusters)"),
    ({"group": "site", "grouping": "random"}, "random intercept for site (50 groups)"),
    ({"group": "site", "grouping": "matched"}, "conditional on 50 matched sets"),
    ({"weights": "w", "weight_kind": "frequency"}, "of the 799 observations"),
    ({"weights": "w", "weight_kind": "sampling", "strata": "h"}, "weights (w) and 3 strata (h)"),
    ({"offset": "noise"}, "noise as an offset"),
    ({"penalty": "firth"}, "by Firth's penalised likelihood."),
    ({"penalty": "ridge", "strength": 0.1}, "(λ = 0.1)"),
    ({"penalty": "lasso"}, "chosen by ten-fold cross-validation"),
    ({"penalty": "elastic", "mix": 0.3, "strength": "1se"}, "one-standard-error rule). It kept"),
    ({"penalty": "elastic", "strength": 9.0}, "parameter 0.5, λ = 9). It kept 0 of 5"),
    ({"solver": "sgd", "epochs": 3}, "gradient descent over 3 epochs"),
    ({"select": "forward", "criterion": "bic", "keep": "g"}, "on the BIC, with g forced in"),
    ({"ci": "profile"}, "profile-likelihood confidence intervals"),
    ({"se": "robust"}, "robust (HC0)"),
    ({"show": "risks"}, "standardised to the sample"),
    ({"test_size": 0}, "No rows were held out"),
    ({"test_size": 0.25, "seed": 7}, "300 rows (seed 7) and tested on the other 100"),
    ({"test_where": "site >= 40"}, "validated on the 80 rows with site >= 40"),
    ({"cv": 3}, "3-fold cross-validation"),
    ({"bootstrap": 20}, "and Brier score for optimism with 20 bootstrap samples of rows"),
    ({"bootstrap": 20, "shrink": True}, "maximum likelihood. To allow for overfitting, we multi"),
    ({"threshold": "youden"}, "Youden's index"),
]


@pytest.fixture(scope="module")
def plain():
    return analyze(FRAME, **PLAIN).methods


def test_a_plain_fit(plain):
    assert plain.startswith("We analysed all 400 rows of the data. The outcome was y, with “1” as")
    assert "We fitted a logistic regression by maximum likelihood." in plain
    assert (
        "random subset of 280 (seed 42) and tested the result, the twin, on the other 120" in plain
    )
    assert plain.endswith(f"logit-tui {version('logit-tui')}.")
    assert len(plain.split()) < 220


@pytest.mark.parametrize(("options", "words"), CHOICES, ids=[str(each) for each, _ in CHOICES])
def test_a_choice_is_told_only_if_it_was_made(options, words, plain):
    told = analyze(FRAME, **PLAIN | options).methods
    assert words in told and words not in plain
    assert not re.search(r"None|  | [,.]|\(\)|--", told)


def test_the_exclusions_add_up():
    frame = with_gaps(FRAME, "a", "y")
    told = analyze(pd.concat([frame, frame[:5]]), **PLAIN, distinct=True, where="b > 40").methods
    kept = frame[frame.b > 40]
    assert told.startswith(
        f"Of 405 rows, we excluded 5 that repeated an earlier row, {400 - len(kept)} that did not "
        f"meet the condition b > 40, {kept.y.isna().sum()} with no usable y and "
        f"{(kept.y.notna() & kept.a.isna()).sum()} with a missing value of a, "
        f"which left {len(kept.dropna())} for analysis."
    )


def test_only_the_gaps_that_there_were_are_said_to_be_filled():
    frame = with_gaps(FRAME, "a", "g")
    told = analyze(frame, **PLAIN, missing="impute", weights="w").methods
    assert "values of a were replaced by the median. Missing values of g formed a category" in told
    pooled = analyze(frame, **PLAIN, missing="multiple", imputations=2).methods
    assert "2 completed data sets and pooled the fits by Rubin's rules" in pooled
    assert "mput" not in analyze(FRAME, **PLAIN, missing="multiple").methods


def test_why_firth_was_used():
    told = analyze(INPUTS / "complete-separation.csv").methods
    assert "Firth's penalised likelihood, because the outcome was separated" in told


def test_both_are_in_the_json_on_request():
    analysis = analyze(FRAME, **PLAIN)
    assert "methods" not in analysis.to_dict()
    data = analysis.revise(show="methods,equation").to_dict()
    assert (data["methods"], data["equation"]) == (analysis.methods, analysis.equation)
