"""Odds ratios within an interaction, against emmeans and against models that have them as terms."""

import math

import pytest

from logit_engine import Refusal
from logit_engine.explain import within
from logit_engine.results.effects.within import read_within, within_forest, within_listing
from logit_engine.results.parts import text_of
from tests.contrasts.trial import DESIGNS, TRIAL, R, is_as_in_r, strata, trial
from tests.engine.tables import close, said, with_gaps


def all_as_in_r(analysis, expected, tolerance=1e-6):
    for name, own in expected.items():
        is_as_in_r(strata(analysis, name), own, tolerance)


def coefficient(analysis, term):
    return next(row for row in analysis.coefficient_rows if row.term == term)


@pytest.mark.parametrize("design", R["within"])
def test_both_directions_under_every_design(design):
    options, tolerance = DESIGNS[design]
    analysis = trial(**options)
    all_as_in_r(analysis, R["within"][design], tolerance)
    assert {group.test for group in analysis.within} == {analysis.tests["smokes:arm"]}


def test_each_class_of_a_multinomial_model():
    analysis = trial(outcome="grade")
    is_as_in_r(strata(analysis, "smokes"), R["multinomial"], 2e-4)
    assert [group.outcome for group in analysis.within[:2]] == ["1", "2"]


def test_matched_sets_give_the_exposure_at_what_they_were_matched_on():
    analysis = trial("smokes * floor + dose", group="clinic", grouping="matched", numeric="floor")
    is_as_in_r(strata(analysis, "smokes"), R["matched"])
    assert strata(analysis, "floor") == [None, None]


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_a_unit_and_chosen_values_are_the_columns_own_whatever_the_scale(scale):
    all_as_in_r(trial("age * arm + dose", unit="age=10", scale=scale), R["number_by_category"])
    numbers = trial("age * dose", unit={"age": 1, "dose": 1}, at="age=30,60", scale=scale)
    all_as_in_r(numbers, R["number_by_number"])


def test_with_no_unit_a_scaled_number_moves_by_its_spread():
    analysis = trial("age * arm", scale="standard")
    close(strata(analysis, "age")[0].value, coefficient(analysis, "age").estimate)


def test_three_variables(either_layout, monkeypatch):
    monkeypatch.setattr(within, "_AT_ONCE", 5)
    analysis = trial("smokes * arm * dose")
    all_as_in_r(analysis, R["three_way"])
    assert list(analysis.interaction_tests) == ["smokes:arm:dose"]
    close(analysis.within[0].test.chi2, R["three_way_test"])


def test_a_second_interaction_is_held_at_its_median_and_named():
    analysis = trial("smokes * arm + smokes * dose")
    is_as_in_r(strata(analysis, "smokes")[:3], R["two_interactions"])
    first = analysis.to_dict()["within"][0]
    assert (first["at"], first["held"]) == ("arm[a]", f"dose={TRIAL.dose.median():g}")


def test_curves_in_an_interaction():
    all_as_in_r(trial("smokes * ns(age, 3)"), R["spline_by_category"])
    squared = trial("smokes * (age + I(age^2))")
    is_as_in_r(strata(squared, "smokes"), R["square"])
    assert {group.variable for group in squared.within} == {"smokes", "age"}


def test_labels_are_compared_level_by_level():
    analysis = trial(label="arm")
    own, both = (coefficient(analysis, term).estimate for term in ("arm", "smokes:arm"))
    close([e.value for e in strata(analysis, "arm")], [own, own + both, 2 * own, 2 * (own + both)])


@pytest.mark.parametrize("cell", R["empty"])
def test_what_needs_an_empty_cell_is_never_a_number(cell):
    frame = TRIAL[TRIAL.arm + "_" + TRIAL.site != cell]
    analysis = trial("arm * site + dose", frame)
    all_as_in_r(analysis, R["empty"][cell])
    unknown = [each is None for each in strata(analysis, "arm")]
    assert any(unknown)
    assert "not estimable" in [text_of(row[1]) for row in within_listing(analysis).rows]
    shrunk = analysis.revise(penalty="ridge", strength=0.01)
    assert [each is None for each in strata(shrunk, "arm")] == unknown


def test_an_interaction_that_an_empty_cell_takes_away_is_not_read_as_none():
    frame = TRIAL[(TRIAL.arm != "c") & ((TRIAL.arm != "b") | (TRIAL.smokes == 0))]
    analysis = trial(frame=frame)
    assert [each is None for each in strata(analysis, "smokes")] == [False, True]
    assert analysis.within[0].test is None


def test_a_level_at_which_a_number_never_varies_has_no_slope():
    frame = TRIAL.assign(dose=TRIAL.dose.where(TRIAL.arm != "b", 2.5))
    analysis = trial("dose * arm", frame, at="dose=1,2.5")
    assert [each is None for each in strata(analysis, "dose")] == [False, True, False]
    assert [each is None for each in strata(analysis, "arm")] == [True, False, False, False]


@pytest.mark.parametrize(
    "options",
    [{"ci": "profile"}, {"ci": "profile", "penalty": "firth"}, {"missing": "multiple"}],
)
def test_a_stratum_is_the_main_effect_with_that_level_as_the_reference(options):
    frame = with_gaps(TRIAL, "dose")
    analysis = trial(frame=frame, **options)
    # Other draws would follow from another reference.
    at, moved = (0, {}) if "missing" in options else (1, {"reference": "arm=b"})
    found, row = strata(analysis, "smokes")[at], coefficient(analysis.revise(**moved), "smokes")
    close([found.value, found.low, found.high], [row.estimate, row.ci_low, row.ci_high], 1e-4)
    close([found.p, found.df], [row.p, row.df or math.inf], 1e-4)


def test_it_shows_by_itself_and_says_why_it_is_empty():
    analysis = trial(title={"smokes": "Smoking", "smokes[1]": "Yes", "smokes[0]": "No"})
    record = analysis.to_dict()["within"][1]
    assert (record["term"], record["at"]) == ("smokes", "arm[b]")
    close(record["odds_ratio_ci"], [math.exp(record[end]) for end in ("ci_low", "ci_high")])
    listing = within_listing(analysis)
    assert [text_of(row[0]) for row in listing.rows[:2]] == ["Smoking: Yes vs No", "arm: a"]
    assert read_within(analysis, listing.items[2]).startswith("Where arm is b, Smoking being Yes")
    assert len(within_forest(analysis).labels) == len(listing.rows)
    assert "within" not in trial("arm").to_dict()
    assert trial("arm", show="within").to_dict()["within"] == []
    assert "no interaction" in within_listing(trial("arm")).note


def test_values_are_refused_for_a_category_and_never_passed_over():
    with pytest.raises(Refusal, match="arm is a category") as caught:
        trial(at="arm=1").check()
    assert caught.value.fixes
    assert said(trial(against="age=40"), "--against age changes nothing")
    assert "risks" in trial(against="dose=1").to_dict()
    assert "risks" not in trial("dose * arm", at="dose=1").to_dict()


def test_the_odds_in_json_have_their_ratios_beside_the_logs():
    adjusted = trial("dose", show="odds").to_dict()["odds"][0]["adjusted"]
    assert adjusted["scale"] == "log odds"
    close(
        [adjusted["odds_ratio"], *adjusted["odds_ratio_ci"]],
        [math.exp(adjusted[key]) for key in ("value", "low", "high")],
    )
    crude = trial("dose", show="odds", link="probit").to_dict()["odds"][0]["crude"]
    assert (crude["scale"], crude["odds_ratio"]) == ("probit", None)
