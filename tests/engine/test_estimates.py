"""Maximum likelihood against statsmodels and scikit-learn, which need no R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from logit_engine import analyze
from logit_engine.fit import newton
from tests.engine.tables import (
    INPUTS,
    MODELS,
    SAMPLES,
    close,
    column,
    made_up,
    on_all_rows,
    said,
    with_gaps,
    with_outcome,
)


def matrix(frame):
    x = pd.get_dummies(frame.drop(columns="y"), drop_first=True, dtype=float)
    return sm.add_constant(x)


def agrees_with_glm(analysis, frame, link=None):
    expected = sm.GLM(frame.y, matrix(frame), sm.families.Binomial(link)).fit(tol=1e-13)
    close(column(analysis), expected.params)
    close(column(analysis, "se"), expected.bse)
    close(column(analysis, "p"), expected.pvalues, 1e-5)
    close(column(analysis, "ci_low"), expected.conf_int()[0], 1e-5)
    close([analysis.fit.deviance, analysis.fit.aic], [expected.deviance, expected.aic])


@pytest.mark.parametrize("rows", [300, 22_000])
@pytest.mark.parametrize("link", ["logit", "probit"])
def test_two_classes(link, rows):
    frame = made_up(rows=rows)
    analysis = on_all_rows(frame, link)
    assert (analysis.design.sample is not None) == (rows > 300)
    agrees_with_glm(analysis, frame, sm.families.links.Probit() if link == "probit" else None)


@pytest.mark.parametrize("model", ["multinomial", "ordinal", "ordinal-probit"])
def test_a_long_table_gives_the_fit_of_its_counted_rows(model):
    short = made_up(model, 200).assign(n=110)
    long = on_all_rows(short.loc[short.index.repeat(110)], model, drop="n")
    counted = on_all_rows(short, model, weights="n")
    assert long.design.sample is not None
    for figure in ("estimate", "se"):
        close(column(long, figure), column(counted, figure))


def test_multinomial_with_robust_errors_and_effects():
    frame = made_up("multinomial")[["a", "b", "y"]]
    analysis = on_all_rows(frame, se="robust")
    expected = sm.MNLogit(frame.y, matrix(frame)).fit(disp=0, cov_type="HC0")
    close(column(analysis), expected.params.T.to_numpy().ravel())
    close(column(analysis, "se"), expected.bse.T.to_numpy().ravel())
    effects = expected.get_margeff()
    close([each.effect.value for each in analysis.effects], effects.margeff.ravel(), 1e-5)
    close([each.se for each in analysis.effects], effects.margeff_se.ravel(), 1e-4)


def test_the_penguins_get_scikit_learns_probabilities():
    frame = pd.read_csv(SAMPLES / "penguins.csv").dropna()
    x, y = frame.drop(columns="species"), frame.species
    expected = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(x, y)
    scores = analyze(SAMPLES / "penguins.csv", test_size=0).scores
    close(scores.probabilities.T, expected.predict_proba(x), 1e-4)


@pytest.mark.parametrize("scale", ["none", "minmax", "standard"])
@pytest.mark.parametrize("categories", ["dummy", "label"])
def test_imputing_encoding_and_scaling(scale, categories, either_layout):
    frame = with_gaps(made_up()[["a", "b", "g", "y"]], "b", "g")
    analysis = on_all_rows(frame, missing="impute", scale=scale, categories=categories)
    levels = pd.Categorical(frame.g.fillna("~"))
    frame = frame.assign(
        b=frame.b.fillna(frame.b.median()), g=levels.codes if categories == "label" else levels
    )
    x = frame.drop(columns="y").select_dtypes("number")
    scaled = {"minmax": (x - x.min()) / (x.max() - x.min()), "standard": (x - x.mean()) / x.std()}
    agrees_with_glm(analysis, frame.assign(**scaled.get(scale, x)))


def test_the_reference_the_event_and_merged_levels():
    frame = made_up("multinomial")[["g", "y"]]
    analysis = on_all_rows(frame, "logit", event="1", reference="g=south", merge="g=east,west")
    assert [row.term for row in analysis.coefficient_rows[1:]] == ["g[east+west]", "g[north]"]
    g = pd.Categorical(frame.g.replace("west", "east"), ["south", "east", "north"])
    agrees_with_glm(analysis, frame.assign(g=g, y=(frame.y == 1) * 1))


@pytest.mark.parametrize("model", MODELS)
def test_no_predictors(model):
    analysis = on_all_rows(made_up(model)[["y"]], model, tests=True)
    close(analysis.fit.deviance, analysis.fit.null_deviance)
    assert analysis.to_dict()["evaluation"]["auc"] == 0.5


def test_aliased_and_constant_terms_are_dropped_and_named(either_layout):
    frame = made_up()[["a", "b", "g", "y"]]
    analysis = on_all_rows(frame.assign(total=frame.a + frame.b, again=frame.g.str[::-1]))
    agrees_with_glm(analysis, frame)
    assert said(analysis, "aliased: total, again[")
    assert said(analyze(INPUTS / "aliased-columns.csv"), "aliased: total and weekend")
    held = analyze(frame, test_size=0.3).rows.test.positions
    late = analyze(frame.assign(k=frame.index.isin(held) * frame.a), test_size=0.3)
    assert said(late, "constant in the training rows: k")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        *((model, {}) for model in MODELS),
        ("logit", {"se": "robust"}),
        ("logit", {"ci": "profile"}),
        ("probit", {"penalty": "firth"}),
    ],
)
@pytest.mark.parametrize("first_year", [1990, 2013])
def test_powers_of_a_year_fit_as_well_as_those_of_its_distance(model, options, first_year):
    year = np.random.default_rng(0).integers(first_year, 2021, 400).astype(float)
    distance = year - (first_year + 2020) // 2
    score = distance / distance.std() - 0.4 * (distance / distance.std()) ** 3
    raw, centred = (
        on_all_rows(
            with_outcome(pd.DataFrame({"x": x, "x2": x**2, "x3": x**3}), score, model),
            model,
            **options,
        )
        for x in (year, distance)
    )
    close(raw.fit.deviance, centred.fit.deviance)
    close(raw.tests["x3"].chi2, centred.tests["x3"].chi2, 1e-5)
    for figure in ("estimate", "se", "ci_low"):
        close(column(raw, figure)[-1], column(centred, figure)[-1], 1e-5)


def test_columns_that_share_one_placeholder_are_not_aliased():
    frame = made_up()[["a", "b", "y"]]
    frame.loc[0, ["a", "b", "y"]] = 999_999_999, 999_999_999, 1
    close(column(on_all_rows(frame)), column(on_all_rows(frame[1:])), 1e-5)


def test_a_fit_that_gives_up_says_so(monkeypatch):
    monkeypatch.setattr(newton, "_MOST_ITERATIONS", 2)
    analysis = on_all_rows(made_up())
    assert said(analysis, "without converging") and not said(analysis, "Separation")
