"""What follows a fit with a random intercept or matched sets, and what may not."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from logit_engine import Refusal, load_model
from logit_engine.comparison import compare
from logit_engine.results.contents import charts, listings
from logit_engine.results.effects.across import curve_chart
from tests.engine.tables import close, column, said
from tests.grouped.studies import CLINICS, SETS, by_clinic, by_set

BOTH = pytest.mark.parametrize("study", [by_clinic, by_set])


def test_sets_and_variables_with_no_information_are_named():
    analysis = by_set(use="dose,arm,age")
    shares = SETS.groupby("set").y.mean()
    found = analysis.to_dict()["sets"]
    assert found["no_case"] == list(shares.index[shares == 0].astype(str))
    assert found["no_control"] == list(shares.index[shares == 1].astype(str))
    assert said(analysis, f"no case in {found['no_case'][0]}")
    assert said(analysis, "age is the same throughout each set")
    close(column(analysis), column(by_set(SETS[~SETS.set.map(shares).isin([0, 1])])))


def test_a_model_of_only_what_was_matched_on_is_empty():
    analysis = by_set(use="age", tests=True, show="odds,diagnostics")
    found = analysis.to_dict()
    assert found["coefficients"] == [] and found["evaluation"]["concordance"] == 0.5
    assert found["fit"]["deviance"] == found["fit"]["null_deviance"]
    assert analysis.coefficients.empty and list(listings(analysis, in_report=True))


def test_matched_sets_are_judged_on_whole_sets_and_give_no_probabilities():
    analysis = by_set(cv=3)
    found, twin = analysis.to_dict(), analysis.twin
    assert not set(twin.rows.train.groups) & set(twin.rows.test.groups)
    assert found["evaluation"]["rows"] == "test" and found["evaluation"]["auc"] is None
    assert 0.6 < found["cv"]["concordance"]["mean"] < 0.9 and "auc" not in found["cv"]
    assert [chart.title for _, chart in charts(analysis)] == [
        "Forest plot",
        "Concordance in each fold",
    ]
    for name in ("scores", "effects", "calibrations"):
        with pytest.raises(Refusal, match="no probabilities"):
            getattr(analysis, name)


def test_the_curve_of_matched_sets_is_an_odds_ratio_against_the_median():
    analysis = by_set(use="dose")
    low, _, middle = curve_chart(analysis, "dose").series
    (row,), away = analysis.coefficient_rows, middle.x - SETS.dose.median()
    close(middle.y * np.log(10), row.estimate * away)
    close(low.y[-1] * np.log(10), row.ci_low * away[-1], 1e-5)


def test_a_saved_matched_model_gives_odds_ratios(tmp_path):
    (analysis := by_set()).predictor.save(tmp_path / "model.json")
    scored = load_model(tmp_path / "model.json").predict(SETS.drop(columns="set"))
    assert list(scored) == ["odds_ratio", "note"]
    beta = {row.term: row.estimate for row in analysis.coefficient_rows}
    arms = SETS.arm.map(lambda arm: beta.get(f"arm[{arm}]", 0))
    expected = beta["dose"] * (SETS.dose - SETS.dose.median()) + arms
    close(scored.odds_ratio, np.exp(expected - beta.get(f"arm[{SETS.arm.mode()[0]}]", 0)))


def test_a_saved_random_intercept_also_averages_over_groups(tmp_path):
    (analysis := by_clinic()).predictor.save(tmp_path / "model.json")
    scored = load_model(tmp_path / "model.json").predict(CLINICS.drop(columns="clinic").head(3))
    for typical, average in zip(scored.probability, scored.average_probability, strict=True):
        groups = stats.norm(special.logit(typical), analysis.fit.group_sd)
        close(average, integrate.quad(lambda b, g=groups: special.expit(b) * g.pdf(b), -30, 30)[0])


def test_a_spread_of_zero_is_told_and_reported():
    analysis = by_clinic(CLINICS.assign(clinic=CLINICS.groupby("y").cumcount() % 20))
    assert analysis.to_dict()["fit"]["group_sd"] == 0 and said(analysis, "estimated as zero")
    assert list(listings(analysis, in_report=True)) and list(charts(analysis))


def test_a_report_draws_the_groups_without_naming_them():
    analysis = by_clinic()
    assert [chart.title for _, chart in charts(analysis)].count("Groups' effects") == 1
    assert "c01" not in repr([listing.rows for _, listing in listings(analysis, in_report=True)])
    assert "c01" in repr([listing.rows for _, listing in listings(by_clinic(show="groups"))])


@pytest.mark.parametrize(("study", "frame"), [(by_clinic, CLINICS), (by_set, SETS)])
def test_separation_is_named_and_tested(study, frame):
    frame = frame.assign(arm=frame.arm.mask((frame.y == 1) & (frame.noise > 1), "sure"))
    analysis = study(frame, ci="profile", tests=True, show="odds")
    assert analysis.to_dict()["method"] == "prior" and "arm" in said(analysis, "Separation")[0].text
    row = next(row for row in analysis.coefficient_rows if row.term == "arm[sure]")
    assert 0 < row.ci_low < row.estimate < row.ci_high < 10
    assert analysis.tests["arm"].p < 1e-4 and analysis.model_test.p < 1e-4


@BOTH
@pytest.mark.parametrize(
    "options",
    [
        {"penalty": "ridge"},
        {"penalty": "firth"},
        {"solver": "sgd"},
        {"se": "robust"},
        {"weights": "copies", "weight_kind": "sampling"},
        {"target": "arm", "use": "dose"},
    ],
)
def test_what_has_no_grouped_form_is_refused_with_a_fix(study, options):
    with pytest.raises(Refusal, match="--grouping") as refused:
        study(**options).check()
    assert any("grouping" in fix.edit for fix in refused.value.fixes)


@pytest.mark.parametrize("options", [{"link": "probit"}, {"threshold": 0.3}, {"show": "effects"}])
def test_matched_sets_refuse_what_needs_probabilities(options):
    with pytest.raises(Refusal, match=f"--{next(iter(options))}"):
        by_set(**options).check()


@BOTH
def test_weights_that_are_fractions_are_no_members(study):
    frame = (CLINICS if study is by_clinic else SETS).assign(copies=lambda f: f.copies / 2)
    with pytest.raises(Refusal, match="sampling weights"):
        study(frame, weights="copies").to_dict()
    if study is by_set:
        with pytest.raises(Refusal, match="part of one"):
            study(frame, weights="copies", weight_kind="frequency").to_dict()


@BOTH
def test_groups_of_one_class_each_are_refused(study):
    frame = SETS.assign(set=SETS.set * 2 + SETS.y, clinic=SETS.set * 2 + SETS.y)
    with pytest.raises(Refusal, match="has rows of both classes"):
        study(frame).to_dict()


def test_runs_get_a_likelihood_ratio_only_under_the_same_grouping():
    small, large = by_clinic(use="dose"), by_clinic()
    close(compare(small, large).ratio_test.chi2, large.tests["arm"].chi2, 1e-5)
    assert isinstance(compare(small.revise(grouping="clustered"), large).ratio_test, str)
