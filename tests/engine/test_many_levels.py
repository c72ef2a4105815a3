"""A category with many levels is eliminated, and gives what the written-out matrices give."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from logit_engine import Refusal, analyze, comparison, load_model
from logit_engine.comparison import nested_test
from logit_engine.design.aliasing import Aliasing
from logit_engine.design.bordered import Bordered, part_of
from logit_engine.design.factor import Factor
from logit_engine.design.joint import completed, wald_statistic
from logit_engine.design.products import Products
from logit_engine.explain import profile
from logit_engine.explain.level_profile import level_margins
from logit_engine.prepare import encoder
from logit_engine.scoring.cases import across
from logit_engine.support.progress import Cancelled, watching


def shops(rows=1500, count=12, classes=2, seed=0):
    """Invented customers. The shops lie in regions, and the clerks work in all of them."""
    generator = np.random.default_rng(seed)
    shop = generator.permutation(rows) % count
    x, z = generator.normal(size=(2, rows))
    kind = generator.integers(3, size=rows)
    score = 0.8 * x + 0.3 * kind + generator.normal(0, 0.4, count)[shop]
    score += generator.logistic(size=rows)
    return pd.DataFrame(
        {
            "x": x,
            "region": [f"r{each % 3}" for each in shop],
            "shop": pd.Categorical([f"s{each:05}" for each in shop]),
            "kind": [f"k{each}" for each in kind],
            "z": z + 0.5 * x,
            "year": generator.integers(2000, 2020, rows),
            "rent": generator.normal(size=count)[shop],
            "clerk": generator.integers(60, size=rows),
            "stratum": generator.integers(4, size=rows),
            "w": generator.integers(1, 4, rows),
            "y": np.searchsorted(np.quantile(score, np.arange(1, classes) / classes), score),
        }
    )


def fitted(frame, use="x,shop,kind,z", **options):
    return analyze(frame, **{"target": "y", "use": use, "test_size": 0, "group": "none"} | options)


@contextmanager
def eliminating(levels):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoder, "MANY_LEVELS", levels)
        patch.setattr(encoder, "_SMALL", 0)
        yield


@contextmanager
def never_crossed():
    """Fails the test if a block of levels by levels is asked for."""
    plain = Products.__getitem__

    def checked(matrix, chosen):
        block = plain(matrix, chosen)
        assert min(block.shape) <= len(matrix.border)
        return block

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Products, "__getitem__", checked)
        yield


def figures(analysis):
    rows, model = analysis.coefficient_rows, analysis.model
    tests = [analysis.model_test, *analysis.tests.values()]
    found = {
        "estimates": [row.estimate for row in rows],
        "errors": [row.se or np.nan for row in rows],
        "bounds": [row.ci_low or np.nan for row in rows],
        "tests": [(test.chi2, test.df) for test in tests if test],
        "aic": analysis.goodness.aic,
        "crude": [row.crude.low or np.nan for row in analysis.odds if row.crude],
        "effects": [(each.effect.value, each.se or np.nan) for each in analysis.effects],
        "risks": [
            (each.log_ratio.value, each.log_ratio.se or 0)
            for each in analysis.risks
            if each.log_ratio
        ],
        "inflation": [each.gvif for each in analysis.diagnostics.inflation],
        "bands": across(model, analysis.spans, "x")[1].lows,
    }
    if influence := analysis.diagnostics.influence:
        found["influence"] = influence.distances
    return [row.term for row in rows], [notice.text for notice in analysis.notices], found


TWO, THREE = shops(), shops(classes=3)
PURE = TWO.assign(y=TWO.y * (TWO.shop != "s00003"))
CUBIC = TWO.assign(square=TWO.year**2.0, cube=TWO.year**3.0)
TRIALS = TWO.assign(n=TWO.w + 1, y=TWO.y + TWO.w // 2)
MODELS = {
    "plain": (TWO, {}),
    "probit with an offset": (TWO, {"link": "probit", "offset": "rent"}),
    "frequencies, robust": (TWO, {"weights": "w", "weight_kind": "frequency", "se": "robust"}),
    "clustered": (TWO, {"group": "clerk"}),
    "sampling weights": (TWO, {"weights": "w", "weight_kind": "sampling", "strata": "stratum"}),
    "survey": (TWO, {"weights": "w", "weight_kind": "sampling", "group": "clerk"}),
    "too few clusters": (TWO, {"group": "stratum"}),
    "trials": (TRIALS, {"trials": "n", "se": "robust"}),
    "quasi": (TRIALS, {"trials": "n", "se": "quasi"}),
    "firth": (PURE, {}),
    "firth, robust": (PURE, {"se": "robust"}),
    "profile": (TWO, {"ci": "profile"}),
    "aliased": (TWO, {"use": "x,region,shop,rent"}),
    "interaction": (TWO, {"interact": "shop:kind"}),
    "cubic": (CUBIC, {"use": "x,shop,year,square,cube", "group": "clerk"}),
    "cubic, firth": (CUBIC, {"use": "x,shop,year,square,cube", "penalty": "firth"}),
    "backward": (TWO, {"use": "x,shop,kind,z,year", "select": "backward"}),
    "multinomial": (THREE, {"family": "multinomial"}),
    "multinomial, clustered": (THREE, {"family": "multinomial", "group": "clerk"}),
    "weak ridge": (THREE.assign(y=THREE.y * (THREE.shop != "s00003")), {"family": "multinomial"}),
    "ordinal, robust": (THREE, {"family": "ordinal", "se": "robust"}),
    "ordinal, clustered": (THREE, {"family": "ordinal", "group": "clerk"}),
}


@pytest.mark.parametrize("name", MODELS)
def test_every_figure_is_that_of_the_whole_matrix(name):
    frame, options = MODELS[name]
    *words, expected = figures(fitted(frame, **options))
    with eliminating(5), never_crossed():
        analysis = fitted(frame, **options)
        *own_words, found = figures(analysis)
        assert analysis.design.many_levels
    assert own_words == words
    for key, values in expected.items():
        # Beside a cubic's huge variances, both ways lose digits.
        blurred = {"inflation": 0.05, "effects": 1e-3, "risks": 1e-3} if "cubic" in name else {}
        assert_allclose(found[key], values, blurred.get(key, 1e-5), 1e-6, err_msg=key)


@pytest.mark.parametrize(
    "options",
    [
        {"group": "clerk", "grouping": "random"},
        {"group": "clerk", "grouping": "matched"},
        {"missing": "multiple", "imputations": 3},
        {"penalty": "ridge", "strength": 0.01},
        {"penalty": "lasso", "strength": 0.01},
        {"solver": "sgd", "epochs": 3},
    ],
)
def test_other_fits_are_unchanged(options):
    frame = TWO.assign(z=TWO.z.mask(TWO.index % 20 == 0))
    with eliminating(500):
        expected = fitted(frame, **options).model
    with eliminating(5):
        found = fitted(frame, **options).model
    assert_allclose(
        [found.estimates, found.errors], [expected.estimates, expected.errors], 1e-5, 1e-7
    )


@pytest.mark.parametrize("options", [{}, {"link": "probit"}, {"family": "ordinal"}])
def test_the_effects_of_many_levels_are_rightly_interpolated(options):
    frame = shops(4000, 150, 3 if "family" in options else 2)
    expected = fitted(frame, "x,shop", **options).effects
    with eliminating(5):
        found = fitted(frame, "x,shop", **options).effects
    both = ([(each.effect.value, each.se or 0) for each in own] for own in (found, expected))
    assert_allclose(*both, 1e-6, 1e-7)


@pytest.mark.parametrize("group", ["none", "clerk"])
@pytest.mark.parametrize("fewer", ["x,shop", "x,kind"])
def test_nested_models_are_tested_without_their_dummies(fewer, group, monkeypatch):
    expected = nested_test(fitted(TWO, fewer, group=group), fitted(TWO, group=group))
    monkeypatch.delattr(comparison, "_within")
    with eliminating(5), never_crossed():
        found = nested_test(fitted(TWO, fewer, group=group), fitted(TWO, group=group))
    assert (found.chi2, found.df) == pytest.approx((expected.chi2, expected.df))


def test_clustered_errors_of_firths_fit_are_never_below_its_own():
    with eliminating(5):
        plain, clustered = (fitted(PURE, group=group).model for group in ("none", "clerk"))
    whole = fitted(PURE, group="clerk").model
    assert (clustered.errors >= plain.errors * (1 - 1e-9)).all()
    assert_allclose(clustered.errors, whole.errors, 0.1)


@pytest.mark.parametrize("name", ["plain", "multinomial", "clustered"])
def test_a_saved_model_keeps_each_rows_interval(name, tmp_path):
    frame, options = MODELS[name]
    with eliminating(5), never_crossed():
        analysis = fitted(frame, **options)
        analysis.predictor.save(tmp_path / "model.json")
        loaded = load_model(tmp_path / "model.json")
    models = loaded.model, analysis.model
    assert_allclose(*(model.errors for model in models))
    assert_allclose(*(across(model, loaded.spans, "shop")[1].highs for model in models))
    if name != "clustered":
        assert_allclose(*(model.estimate_covariance for model in models), atol=1e-12)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 3), st.integers(1, 6))
def test_a_bordered_matrix_acts_as_the_whole_one(seed, others, equations, count):
    generator = np.random.default_rng(seed)
    size = others + equations * count
    places = generator.permutation(size)
    border, levels = np.sort(places[:others]), np.sort(places[others:]).reshape(equations, -1)
    rows = np.zeros((12 * count, size))
    rows[:, border] = generator.normal(size=(len(rows), others))
    rows[np.arange(len(rows)), np.tile(levels, 12)] = generator.normal(size=(equations, len(rows)))
    whole = rows.T @ rows
    matrix = Bordered(border, whole[:, border], levels, whole[levels[:, None], levels])
    factor, inverse, vector = Factor.of(matrix), np.linalg.inv(whole), generator.normal(size=size)
    covariance, chosen = factor.covariance(), generator.random(size) < 0.7
    fewer = np.arange(size) != border[0]
    pairs = [
        (np.asarray(matrix), whole),
        (factor.solve(vector), inverse @ vector),
        (factor.variances(), inverse.diagonal()),
        (factor.log_determinant(), np.linalg.slogdet(whole)[1]),
        (factor.trace(matrix), size),
        (factor.only(fewer).inverse(), np.linalg.inv(np.asarray(part_of(matrix, fewer)))),
        (vector @ covariance, vector @ inverse),
        (covariance.diagonal(), inverse.diagonal()),
        (np.asarray(completed(Bordered.within(covariance, border, levels))), inverse),
        (
            wald_statistic(covariance, chosen, vector),
            vector[chosen] @ np.linalg.solve(inverse[np.ix_(chosen, chosen)], vector[chosen]),
        ),
    ]
    for found, expected in pairs:
        assert_allclose(found, expected, 1e-7, 1e-9)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.integers(0, 10**6), st.permutations(["x", "region", "shop", "rent", "kind"]), st.booleans()
)
def test_the_same_terms_are_aliased_in_any_order(seed, order, is_crossed):
    frame = shops(60, 9, seed=seed)[[*order, "y"]]
    options = {"use": ",".join(order), "interact": "shop:kind" if is_crossed else ()}
    whole = fitted(frame, **options).design
    with eliminating(5):
        design = fitted(frame, **options).design
    assert design.many_levels
    for method in (Aliasing.independent, Aliasing.entangled, Aliasing.varying):
        found, expected = (method(Aliasing(each), each.terms) for each in (design, whole))
        assert found.tolist() == expected.tolist()


@pytest.fixture(scope="module")
def many():
    return shops(27_000, 5400)


def test_thousands_of_levels_fit_with_every_result(many, tmp_path):
    with never_crossed():
        analysis = fitted(many, group="clerk")
        terms, _, found = figures(analysis)
        analysis.predictor.save(tmp_path / "model.json")
    assert (analysis.fit.method, len(terms)) == ("firth", 5404)
    assert abs(found["estimates"][1] - 0.8) < 0.1 and np.isfinite(found["errors"]).all()
    assert (tmp_path / "model.json").stat().st_size < 4e6


@pytest.mark.parametrize(
    "options",
    [
        {"grouping": "random", "group": "clerk"},
        {"missing": "multiple"},
        {"extract": "pca"},
        {"ci": "profile"},
    ],
)
def test_what_crosses_so_many_levels_is_refused_by_name(many, options):
    option, value = next(iter(options.items()))
    with pytest.raises(Refusal, match=f"5,000 with --{option} {value}") as refusal:
        fitted(many, **options).check()
    assert option in refusal.value.fixes[0].edit


def test_a_second_category_as_large_is_refused(many):
    frame = many.assign(kind=many.shop.to_numpy()[::-1])
    with pytest.raises(Refusal, match="5,000 beside those of the largest category"):
        fitted(frame).check()


def test_a_fit_can_be_stopped(many):
    def stop(progress):
        if progress.task == "Fitting" and progress.done:
            raise Cancelled

    with watching(stop), pytest.raises(Cancelled):
        _ = fitted(many).fit


@pytest.mark.parametrize(
    "options",
    [
        {"penalty": "firth", "offset": "z"},
        {"penalty": "firth", "link": "probit"},
        {"weights": "w", "weight_kind": "frequency"},
        {"link": "probit"},
    ],
)
def test_a_level_s_own_rows_give_the_profile_interval_of_the_whole_fit(options):
    frame = shops(rows=6000, count=100)
    if "penalty" in options:
        frame.loc[frame.shop == "s00001", "y"] = 0
    with eliminating(50):
        fit = fitted(frame, "x,shop,kind", **options).fit
    covariance = Factor.of(profile.objective_of(fit).at(fit.parameters, True).hessian).covariance()
    levels = fit.likelihood.sides[1][0]
    found = level_margins(fit, covariance)[levels]
    expected = profile.profile_margins(fit, np.eye(len(fit.parameters))[levels[:3]])
    assert np.isnan(found).mean() < 0.1
    assert_allclose(found[:3], expected, 1e-5)


def test_levels_that_hold_up_a_slope_are_profiled_in_the_whole_fit():
    frame = shops(rows=3000, count=60)
    frame["z"] *= np.where(frame.shop == "s00001", 1, 0.02)
    frame["z"] += (frame.shop == "s00001") * 2

    def limits():
        rows = fitted(frame, ci="profile").coefficient_rows
        return [(row.ci_low, row.ci_high) for row in rows]

    with eliminating(50):
        found = limits()
    assert_allclose(found, limits(), 0, 1e-5)
