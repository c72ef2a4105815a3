"""Standardised risks, against R's and against the saved model's own predictions."""

import numpy as np
import pytest

from logit_engine import Refusal, analyze
from logit_engine.explain import standardised
from logit_engine.prepare import encoder
from logit_engine.results.effects.risks import read_risk, risks_listing
from logit_engine.results.parts import text_of
from tests.contrasts.trial import DESIGNS, TRIAL, R, is_as_in_r, trial
from tests.engine.tables import close, with_gaps
from tests.impute.patients import each_completed, imputed


def found_for(analysis, term, outcome="1"):
    (found,) = (e for e in analysis.risks if (e.comparison.term, e.outcome) == (term, outcome))
    return found


def figures(found):
    return found.risk, found.reference_risk, found.difference, found.log_ratio


def predicted(analysis, **values):
    return analysis.predictor.predict(TRIAL.assign(**values)).probability.mean()


@pytest.mark.parametrize("in_pieces", [False, True])
@pytest.mark.parametrize("design", R["risks"])
def test_every_design(design, in_pieces, monkeypatch):
    if in_pieces:
        monkeypatch.setattr(encoder, "_SMALL", 0)
        monkeypatch.setattr(standardised, "_AT_ONCE", 2)
        monkeypatch.setattr(encoder, "chunk_slices", lambda *_: [slice(250), slice(250, None)])
    options, tolerance = DESIGNS[design]
    analysis = trial(**options)
    for term, expected in R["risks"][design].items():
        is_as_in_r(figures(found_for(analysis, term)), expected, max(tolerance, 1e-5))


def test_one_category_alone_gives_the_rates_and_the_textbooks_errors():
    found, rates = found_for(trial("smokes"), "smokes"), TRIAL.groupby("smokes").y
    (low, high), sizes = rates.mean(), rates.size()
    close([found.risk.value, found.reference_risk.value], [high, low])
    close(found.difference.se**2, (rates.var(ddof=0) / sizes).sum())
    close(found.log_ratio.se**2, ((1 - rates.mean()) / rates.sum()).sum())
    assert 0 < found.risk.low < high < found.risk.high < 1


@pytest.mark.parametrize(
    ("terms", "options"),
    [
        ("age * arm + dose", {"scale": "standard"}),
        ("age + arm + dose", {"extract": "pca"}),
        ("age + arm + dose", {"penalty": "lasso", "strength": 0.001}),
        ("age + arm + dose", {"label": "arm"}),
    ],
)
def test_a_number_goes_from_its_lower_quartile_to_its_upper(terms, options):
    analysis = trial(terms, **options)
    low, high = TRIAL.age.quantile([0.25, 0.75])
    found = found_for(analysis, "age")
    close(found.risk.value, predicted(analysis, age=high))
    close(found.reference_risk.value, predicted(analysis, age=low))
    close(found_for(analysis, "arm[c]").risk.value, predicted(analysis, arm="c"))


def test_a_unit_is_added_to_every_rows_own_value():
    analysis = trial("ns(age, 3) + dose", unit="age=10")
    expected = predicted(analysis, age=TRIAL.age + 10) - predicted(analysis)
    close(found_for(analysis, "age").difference.value, expected)


def test_chosen_values_take_along_all_that_follows_from_them():
    analysis = trial("age + I(age^2) + I(age > 60) + dose", against="age=45", at="age=30,70")
    assert [each.comparison.term for each in analysis.risks] == ["age=30", "age=70", "dose"]
    expected = predicted(analysis, age=70) / predicted(analysis, age=45)
    close(analysis.to_dict()["risks"][1]["ratio"], expected)


def test_a_number_that_is_mostly_zero_is_still_compared():
    frame = TRIAL.assign(dose=TRIAL.dose.where(TRIAL.dose > 2, 0))
    comparison = found_for(trial("dose", frame), "dose").comparison
    close([comparison.reference.value, comparison.setting.value], frame.dose.quantile([0, 0.95]))


def test_trials_are_the_rows_written_out():
    counted = TRIAL.groupby(["arm", "smokes"]).y.agg(["sum", "size"]).reset_index()
    together = analyze(counted, target="sum", trials="size")
    for one, other in zip(together.risks, trial("arm + smokes").risks, strict=True):
        close(*([each.log_ratio.value, each.log_ratio.se] for each in (one, other)))


def test_imputations_are_pooled_by_rubins_rules():
    ours = imputed(use="smokes,kg,ward")
    each = [analyze(frame, target="ill", use="smokes,kg,ward") for frame in each_completed(ours)]
    term, outcome = "smokes[yes]", ours.outcome.event
    pooled = figures(found_for(ours, term, outcome))
    apart = [figures(found_for(run, term, outcome)) for run in each]
    for found, alike in zip(pooled, zip(*apart, strict=True), strict=True):
        values, errors = np.transpose([(own.value, own.se) for own in alike])
        total = np.mean(errors**2) + values.var(ddof=1) * (1 + 1 / len(values))
        close([found.value, found.se], [values.mean(), total**0.5], 1e-5)


def test_a_level_that_some_rows_cannot_be_given_is_not_estimable():
    frame = TRIAL[(TRIAL.arm != "c") | (TRIAL.site != "west")]
    analysis = trial("arm * site + dose", frame, show="risks")
    unknown = [each["term"] for each in analysis.to_dict()["risks"] if each["difference"] is None]
    assert unknown == ["arm[c]", "site[west]"]
    assert sum("not estimable" in map(text_of, row) for row in risks_listing(analysis).rows) == 2


def test_a_level_whose_term_was_dropped_does_not_pass_for_the_reference():
    frame = TRIAL.assign(site=TRIAL.site.where(TRIAL.arm != "c", "zone"))
    analysis = trial("arm + site", frame)
    assert [e.comparison.term for e in analysis.risks if e.difference is None] == ["site[zone]"]


def test_a_row_is_read_aloud():
    analysis = trial("smokes + dose", with_gaps(TRIAL, "dose"), missing="impute")
    found, listing = found_for(analysis, "smokes"), risks_listing(analysis)
    assert read_risk(analysis, listing.items[3]) == (
        f"If all had smokes: 1, the risk of y = 1 would be {found.risk.value:.1%}: "
        f"{100 * found.difference.value:.1f} points more than with 0, or "
        f"{found.risk.value / found.reference_risk.value:.2f} times as much."
    )


def test_matched_sets_have_none():
    analysis = trial(group="clinic", grouping="matched")
    with pytest.raises(Refusal, match="Leave out --show risks"):
        analysis.revise(show="risks").check()
    with pytest.raises(Refusal, match="no probabilities"):
        _ = analysis.risks


@pytest.mark.parametrize("terms", ["arm * ns(age, 3)", "age * arm * dose", "smokes * age * arm"])
def test_the_levels_of_a_crossed_category_need_not_be_written_one_by_one(terms, monkeypatch):
    def every(analysis):
        return [(each.value, each.se) for risk in analysis.risks for each in figures(risk)]

    found = every(trial(terms))
    monkeypatch.setattr(standardised.CrossedLevels, "of", lambda *_: None)
    close(found, every(trial(terms)))
