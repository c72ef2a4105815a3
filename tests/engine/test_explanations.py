from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from logit_engine.scoring import cases
from logit_engine.support.distributions import chi2_p
from tests.engine.tables import MODELS, close, column, made_up, on_all_rows, with_gaps

FRAME = made_up()


def logit(formula, frame=FRAME):
    return smf.logit(formula, frame).fit(disp=0, tol=1e-12)


def numbers_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | np.ndarray):
        return [number for item in value for number in numbers_in(item)]
    return [value] if isinstance(value, int | float) else []


@pytest.mark.parametrize("df", [1, 2, 7, 500])
def test_chi_squared_tails(df):
    points = [0.01, df, 2 * df + 60]
    close(np.log([chi2_p(x, df) for x in points]), stats.chi2.logsf(points, df), 1e-9)


def test_pseudo_r2_and_the_models_test():
    analysis, expected = on_all_rows(FRAME, use="a,g"), logit("y ~ a + g")
    figures, rows = analysis.to_dict()["fit"], len(FRAME)
    close(figures["mcfadden"], expected.prsquared)
    cox_snell = 1 - np.exp(-expected.llr / rows)
    close(figures["nagelkerke"], cox_snell / (1 - np.exp(2 * expected.llnull / rows)))
    close([analysis.model_test.chi2, analysis.model_test.p], [expected.llr, expected.llr_pvalue])


def test_crude_and_adjusted_odds_share_their_rows():
    frame = with_gaps(FRAME, "b")
    odds = {r.term: r for r in on_all_rows(frame, use="b,g", unit="b=10", scale="standard").odds}
    frame = frame.dropna()
    close(odds["b"].crude.value, 10 * logit("y ~ b", frame).params["b"])
    close(odds["b"].adjusted.low, 10 * logit("y ~ b + g", frame).conf_int()[0]["b"])
    close(odds["g[west]"].crude.p, logit("y ~ g", frame).pvalues["g[T.west]"])
    reference, east = odds["g[east]"], frame.y[frame.g == "east"]
    assert (reference.adjusted, reference.rows, reference.events) == (None, len(east), east.sum())


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_marginal_effects(link):
    frame = FRAME.assign(flag=(FRAME.flag == "on") * 1)
    # statsmodels' errors use the observed information, which is R's only under the logit link.
    expected = getattr(smf, link)("y ~ a + b + flag", frame).fit(disp=0).get_margeff(dummy=True)
    for table in (FRAME, frame):
        effects = on_all_rows(table, link, use="a,b,flag").effects
        close([each.effect.value for each in effects], expected.margeff, 1e-5)
        close([each.se for each in effects], expected.margeff_se, 1e-5 if link == "logit" else 0.03)


def test_a_marginal_effect_passes_through_interactions(either_layout):
    fit = logit("y ~ a * g")
    slope = (fit.predict(FRAME.assign(a=FRAME.a + 1e-6)) - fit.predict(FRAME)).mean() / 1e-6
    north = (fit.predict(FRAME.assign(g="north")) - fit.predict(FRAME.assign(g="east"))).mean()
    effects = on_all_rows(FRAME, use="a,g", interact="a:g").effects
    close([each.effect.value for each in effects[:2]], [slope, north], 1e-5)


def test_brants_test_as_his_paper_gives_it(either_layout):
    frame = made_up("ordinal")[["a", "h", "y"]]
    low, high = (logit("y ~ a + h", frame.assign(y=(frame.y > k) * 1)) for k in (0, 1))
    x, weights = low.model.exog, high.predict() * (1 - low.predict())
    first, second = np.asarray(low.cov_params()), np.asarray(high.cov_params())
    shared = first @ (x.T * weights @ x) @ second
    gap, spread = np.asarray(low.params - high.params), first + second - shared - shared.T
    tests = on_all_rows(frame, "ordinal").proportional_odds
    for name, own in {None: slice(1, 4), "h": slice(1, 3), "a": slice(3, 4)}.items():
        close(tests[name].chi2, gap[own] @ np.linalg.solve(spread[own, own], gap[own]))
        assert tests[name].df == len(gap[own])


@pytest.mark.parametrize("model", ["multinomial", "ordinal"])
def test_influence_is_about_what_leaving_the_row_out_does(model, either_layout):
    frame = made_up(model)[["a", "h", "y"]]
    analysis = on_all_rows(frame, model)
    influence = analysis.diagnostics.influence
    moved = column(analysis) - column(on_all_rows(frame.drop(influence.rows[0]), model))
    distance = moved @ np.linalg.solve(analysis.model.estimate_covariance, moved) / len(moved)
    close(influence.distances[0], distance, 0.15)


@pytest.mark.parametrize(
    "options",
    [
        *MODELS.values(),
        {"penalty": "firth", "ci": "profile", "threshold": "youden"},
        {"se": "robust", "spline": "b", "interact": "a:h", "threshold": "f1"},
        {"penalty": "lasso", "strength": 0.02, "tests": False, "categories": "label"},
        {"select": "stepwise", "criterion": "bic", "scale": "minmax"},
        {"extract": "pca"},
    ],
    ids=str,
)
def test_weights_equal_the_rows_written_out(options):
    frame = made_up("logit" if options.get("family", "binomial") == "binomial" else "ordinal", 120)
    frame = with_gaps(frame, "b", "h").assign(n=np.random.default_rng(0).integers(0, 5, 120))
    shared = {"missing": "impute", "scale": "standard", "tests": True}
    options = shared | {"show": "odds,effects,calibration"} | options
    counted = on_all_rows(frame, weights="n", **options)
    written = on_all_rows(frame.loc[frame.index.repeat(frame.n)], drop="n", **options)

    def figures(analysis):
        summary = analysis.to_dict() | {"rows": None, "loss": None, "flow": None}
        return numbers_in([summary, asdict(analysis.diagnostics) | {"influence": None}])

    close(figures(counted), figures(written), 1e-5)


def test_a_curve_and_its_band_are_those_of_predict():
    analysis = on_all_rows(FRAME, use="a,b,g", interact="a:g", scale="minmax")
    values, found = cases.across(analysis.model, analysis.spans, "a")
    fit = smf.glm("y ~ a * g + b", FRAME, family=sm.families.Binomial()).fit(tol=1e-12)
    new = pd.DataFrame({"a": values, "b": FRAME.b.median(), "g": FRAME.g.mode()[0]})
    expected = fit.get_prediction(new).summary_frame()
    close(found.probabilities[1], expected["mean"])
    close(found.lows[1], expected.mean_ci_lower, 1e-5)
    close(found.highs[1], expected.mean_ci_upper, 1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_a_case_scores_as_its_row_and_its_pushes_add_up(model):
    analysis = on_all_rows(made_up(model), model, spline="b", interact="g:h")
    typical = cases.typical_case(analysis.spans)
    case = cases.case_of_row(analysis.model, analysis.inputs, 7, typical)
    own, usual = (cases.explain_case(analysis.model, each, typical) for each in (case, typical))
    close(own.estimates.probabilities[:, 0], analysis.scores.probabilities[:, 7])
    close(sum(own.pushes.values()), own.linear - usual.linear)
