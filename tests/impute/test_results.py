"""Every result rests on all imputations. Each is held against plain analyses of their rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from logit_engine import Refusal, Spec, analyze
from logit_engine.analysis import analyze_on_cluster
from logit_engine.estimator import LogitClassifier
from logit_engine.impute import designs
from logit_engine.impute.pooling import Pooled, pooled_chi2
from logit_engine.scoring.saved.storage import load_model
from logit_engine.spec.conflicts.checks import making_way
from tests.impute.patients import PATIENTS, each_completed, figures, imputed

ORDINAL = {"target": "grade", "family": "ordinal"}


def plain(analysis, **options):
    options = {"target": "ill", "test_size": 0} | options
    return [analyze(frame, **options) for frame in each_completed(analysis)]


def by_rubin(estimates, errors):
    count = len(estimates)
    between = np.var(estimates, axis=0, ddof=1) * (1 + 1 / count)
    return np.mean(estimates, axis=0), np.sqrt(np.mean(np.square(errors), axis=0) + between)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"link": "probit", "se": "robust"},
        {"penalty": "firth"},
        {"interact": "kg:ward", "reference": {"ward": "west"}},
        {"target": "grade"},
        ORDINAL,
    ],
)
def test_coefficients_are_pooled(options):
    ours = imputed(**options)
    each = plain(ours, **options)
    estimates, errors = by_rubin(*([figures(a, n) for a in each] for n in ("estimate", "se")))
    assert_allclose(figures(ours, "estimate"), estimates, 1e-6)
    assert_allclose(figures(ours, "se"), errors, 1e-6)
    df = figures(ours, "df")
    assert_allclose(figures(ours, "p"), 2 * stats.t.sf(np.abs(estimates / errors), df), 1e-4)
    assert_allclose(figures(ours, "ci_low"), estimates - stats.t.ppf(0.975, df) * errors, 1e-5)


def test_designs_that_are_too_large_to_keep_give_the_same(monkeypatch):
    kept = imputed(tests=True, show="odds").to_dict()
    monkeypatch.setattr(designs, "_MOST_KEPT", 0)
    assert imputed(tests=True, show="odds").to_dict() == kept


def test_variables_are_tested_by_d1():
    ours = imputed()
    fits = [(each.model.estimates, each.model.estimate_covariance) for each in plain(ours)]
    for test, terms in ((ours.tests["ward"], [3, 4]), (ours.model_test, [1, 2, 3, 4, 5])):
        d1 = Pooled.of(fits, 394).turned(np.eye(6)[terms]).test()
        assert test.p == pytest.approx(stats.f.sf(d1.statistic, len(terms), d1.denominator_df))


def test_a_main_effects_test_does_not_depend_on_its_partners_reference():
    one, other = (imputed(interact="kg:ward", reference={"ward": w}) for w in ("east", "west"))
    assert one.tests["kg"].chi2 == pytest.approx(other.tests["kg"].chi2)


def test_brants_test_is_pooled_by_d2():
    ours = imputed(**ORDINAL)
    each = [analysis.proportional_odds[None] for analysis in plain(ours, **ORDINAL)]
    d2 = pooled_chi2([test.chi2 for test in each], 5)
    assert ours.proportional_odds[None].p == pytest.approx(stats.f.sf(*vars(d2).values()))


def test_crude_odds_ratios_and_level_sizes_are_pooled():
    ours = imputed()
    alone = [each.coefficient_rows[1] for each in plain(ours, use="smokes")]
    estimate, error = by_rubin([row.estimate for row in alone], [row.se for row in alone])
    row = ours.odds[-1]
    assert row.crude.value == pytest.approx(estimate)
    assert 1.96 < (row.crude.high - estimate) / error < 2.4
    assert row.rows == np.mean([(frame.smokes == "yes").sum() for frame in each_completed(ours)])


def test_marginal_effects_are_pooled():
    ours = imputed()
    each = [analysis.effects for analysis in plain(ours)]
    values, errors = by_rubin(
        [[e.effect.value for e in own] for own in each], [[e.se for e in own] for own in each]
    )
    assert_allclose([e.effect.value for e in ours.effects], values, 1e-5)
    assert_allclose([e.se for e in ours.effects], errors, 1e-5)


def test_separation_in_one_imputation_makes_all_fits_firths():
    ill = np.arange(60) >= 30
    frame = pd.DataFrame({"x": np.arange(60.0), "z": np.arange(60) % 7, "ill": ill * 1})
    frame.loc[[3, 20, 41, 50], "x"] = np.nan
    ours = imputed(frame, imputations=20)
    assert {each.fit.method for each in plain(ours)} == {"mle", "firth"}
    firth = [figures(each, "estimate") for each in plain(ours, penalty="firth")]
    assert_allclose(figures(ours, "estimate"), np.mean(firth, axis=0), 1e-5)
    assert any("Separation: in some imputations" in notice.text for notice in ours.notices)


def test_a_lasso_is_fitted_to_all_imputations_at_once():
    options = {"penalty": "lasso", "strength": 0.06}
    ours = imputed(**options)
    stacked = analyze(pd.concat(each_completed(ours)), target="ill", test_size=0, **options)
    assert_allclose(figures(ours, "estimate"), figures(stacked, "estimate"), 1e-5)
    assert ours.fit.deviance == pytest.approx(stacked.fit.deviance / 5)
    assert_allclose(ours.path.standardised, stacked.path.standardised, atol=1e-3)


def test_a_rows_copies_share_a_fold_when_a_strength_is_chosen():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 30))).add_prefix("x")
    frame = noise.assign(x0=noise.x0.mask(noise.index < 2), ill=noise.index % 2)
    assert imputed(frame, penalty="lasso", imputations=10).fit.path.cv_deviance.min() > 1.25


def test_a_search_lowers_the_aic_that_the_pooled_fit_reports():
    noise = pd.Series(np.random.default_rng(5).normal(size=400)).mask(PATIENTS.index % 2 == 0)
    ours = imputed(PATIENTS.assign(noise=noise), select="backward", imputations=10)
    assert ours.search.variables == ("age", "kg", "ward", "smokes")
    assert ours.search.steps[-1].criterion == pytest.approx(ours.fit.aic, abs=1e-2)
    assert ours.fit.size > 6


def test_test_rows_and_new_rows_get_the_median_or_the_commonest_level(tmp_path):
    ours = imputed(test_size=0.3)
    train, test = (PATIENTS.iloc[side.positions] for side in ours.rows)
    fills = {"kg": train.kg.median(), "ward": train.ward.mode()[0], "smokes": "no"}
    ours.predictor.save(tmp_path / "model.json")
    saved = load_model(tmp_path / "model.json")
    expected = saved.predict(test.fillna(fills)).probability
    assert_allclose(ours.scores.probabilities[1], expected)
    assert_allclose(saved.predict(test).probability, expected)
    assert_allclose(saved.model.estimate_covariance, ours.model.estimate_covariance)


def test_the_twin_and_each_fold_impute_their_own_rows():
    ours = imputed(test_size=None, cv=2)
    assert (len(ours.imputations.rows), len(ours.twin.imputations.rows)) == (400, 280)
    assert sum(fold.rows for fold in ours.cross_validation.folds) == 400


def test_without_gaps_the_fit_is_the_plain_one():
    rows = PATIENTS.dropna()
    ours, usual = imputed(rows), imputed(rows, missing="drop", imputations=None)
    assert ours.to_dict()["coefficients"] == usual.to_dict()["coefficients"]
    assert any("nothing is imputed" in notice.text for notice in ours.notices)


def test_json_tells_the_missing_information_and_what_was_drawn():
    ours = imputed(imputations=30)
    found = ours.to_dict()
    fmi = {row["term"]: row["fmi"] for row in found["coefficients"]}
    assert fmi["age"] < 0.15 < fmi["kg"] < 0.5
    kg, gaps = found["imputation"]["variables"][0], PATIENTS.kg.isna()
    assert (kg["variable"], kg["missing"]) == ("kg", gaps.sum())
    assert kg["known"] == pytest.approx(PATIENTS.kg.mean())
    assert kg["drawn"] == pytest.approx(np.mean([f.kg[gaps] for f in each_completed(ours)]))


def test_many_lost_rows_suggest_it_and_few_imputations_suggest_more():
    dropping = imputed(missing="drop", imputations=None)
    (lost,) = (notice for notice in dropping.notices if "Missing values cost" in notice.text)
    assert lost.fixes[0].edit == {"missing": "multiple"}
    sparse = imputed(PATIENTS.assign(kg=PATIENTS.kg.mask(PATIENTS.index % 3 < 1)), imputations=8)
    (leaning,) = (notice for notice in sparse.notices if "information on kg" in notice.text)
    assert leaning.fixes[0].edit["imputations"] >= 20


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"ci": "profile"}, "--ci profile does not go with --missing multiple"),
        ({"extract": "pca"}, "--extract pca does not go"),
        ({"solver": "sgd"}, "--solver sgd does not go"),
        ({"missing": "impute"}, "--imputations counts those of --missing multiple"),
    ],
)
def test_what_cannot_be_pooled_is_refused_with_fixes_that_work(options, words):
    analysis = imputed(**options)
    with pytest.raises(Refusal, match=words) as refusal:
        analysis.check()
    assert refusal.value.fixes
    for fix in refusal.value.fixes:
        analysis.revise(analysis.spec.mended(fix.edit)).check()


def test_a_choice_that_cannot_be_pooled_leaves_the_gaps_filled():
    spec = Spec(missing="multiple", imputations=50, solver="sgd")
    assert making_way(spec, "solver") == Spec(missing="impute", solver="sgd")
    assert making_way(spec, "missing") == spec.but(solver=None)


def test_a_cluster_is_refused_before_it_starts(tmp_path):
    PATIENTS.to_csv(path := tmp_path / "patients.csv", index=False)
    with pytest.raises(Refusal, match="--missing multiple cannot run with --cluster"):
        analyze_on_cluster(str(path), Spec(missing="multiple"), "local").__enter__()


def test_the_estimator_pools_as_analyze_does():
    X = PATIENTS.drop(columns=["grade", "ill"])
    model = LogitClassifier(missing="multiple", imputations=5).fit(X, PATIENTS.ill)
    assert_allclose(model.coef_[0], figures(imputed(event="1"), "estimate")[1:])
    assert np.isfinite(model.predict_proba(X)).all()
