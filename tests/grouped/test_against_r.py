"""Whole analyses against the answers that recorded/record.R took from R."""

import numpy as np
import pytest

from logit_engine import analyze
from tests.engine.conftest import either_layout  # noqa: F401
from tests.engine.tables import close, column
from tests.grouped.studies import CLINICS, SETS, TRAYS, R, by_clinic, by_set


def assert_as_in_r(analysis, expected, tolerance):
    found = {row.term.replace("[", "").replace("]", ""): row for row in analysis.coefficient_rows}
    assert found.keys() == expected["estimate"].keys()
    rows = [found[term] for term in expected["estimate"]]
    close([row.estimate for row in rows], list(expected["estimate"].values()), tolerance)
    close([row.se for row in rows], expected["se"], tolerance)
    fit = analysis.to_dict()["fit"]
    for key in expected.keys() & {"deviance", "null_deviance", "aic", "bic"}:
        close(fit[key], expected[key], 1e-7)
    if "sd" in expected:
        close(fit["group_sd"], expected["sd"], tolerance)


@pytest.mark.usefixtures("either_layout")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("random", {"use": "dose,arm,urban,noise"}),
        ("random_probit", {"link": "probit"}),
        ("random_offset", {"offset": "shift"}),
        ("random_copies", {"weights": "copies"}),
    ],
)
def test_a_random_intercept_is_glmmtmbs(name, options):
    assert_as_in_r(by_clinic(**options), R[name], 2e-4)


def test_a_random_intercept_on_trials():
    analysis = analyze(TRAYS, target="sprouted", trials="sown", group="plot", grouping="random")
    assert_as_in_r(analysis, R["random_trials"], 2e-4)


@pytest.mark.usefixtures("either_layout")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("matched", {"use": "dose,arm,noise"}),
        ("matched_offset", {"offset": "shift"}),
        ("matched_copies", {"weights": "copies"}),
    ],
)
def test_matched_sets_are_clogits(name, options):
    assert_as_in_r(by_set(**options), R[name], 1e-6)


def test_what_was_matched_on_can_still_modify_an_effect():
    analysis = by_set(use="dose,age", interact="dose:age")
    close(column(analysis), list(R["matched_interaction"]["estimate"].values()))
    close(column(analysis, "se"), R["matched_interaction"]["se"])


@pytest.mark.parametrize(
    ("name", "analysis"),
    [("random", by_clinic(use="dose,arm,urban,noise")), ("matched", by_set(use="dose,arm,noise"))],
)
def test_tests_crude_ratios_and_selection_keep_the_groups(name, analysis):
    tests = R[name]["tests"]
    close([analysis.tests[each].chi2 for each in tests], list(tests.values()), 1e-5)
    crude = next(row.crude for row in analysis.odds if row.term == "dose")
    close(crude.value, R[f"{name}_crude"]["estimate"]["dose"], 1e-4)
    first = analysis.revise(select="backward", criterion="bic").search.steps[0]
    close(first.criterion, R[name]["bic"])


def test_the_spread_and_the_groups_effects():
    expected = R["random"]
    analysis = by_clinic(use="dose,arm,urban,noise", show="groups", ci="profile")
    found = analysis.to_dict()
    close(found["spread"]["sd_ci"], expected["sd_ci"], 1e-3)
    close(found["spread"]["chi2"], expected["spread_chi2"])
    close(found["spread"]["icc"], 1 / (1 + np.pi**2 / 3 / expected["sd"] ** 2), 1e-4)
    assert [group["group"] for group in found["groups"]] == list(expected["effects"])
    effects = [group["effect"] for group in found["groups"]]
    close(np.add(effects, 1), np.add(list(expected["effects"].values()), 1), 1e-3)
    close([group["se"] for group in found["groups"]], expected["effect_se"], 1e-3)
    bounds = np.column_stack([column(analysis, "ci_low"), column(analysis, "ci_high")])
    np.testing.assert_allclose(bounds, expected["profile"], atol=2e-3)
    close(analysis.predictor.predict(CLINICS.head(6)).probability, expected["new_group"], 1e-4)


def test_concordance_is_survivals():
    found = by_set(SETS, use="dose,arm,noise", test_size=0).to_dict()["evaluation"]
    close(found["concordance"], R["matched"]["concordance"])
    assert found["concordance_ci"][0] < found["concordance"] < found["concordance_ci"][1]
