"""What is taken for a design with no options, and what only gets a notice with a fix."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import Refusal, analyze
from tests.designs.studies import POLL, TRAYS, VISITS, is_as_in_r, poll, trays, visits
from tests.engine.tables import close, column, said

PLAIN = VISITS[["x", "arm", "y"]]
WHO = VISITS.patient_id


def mended(analysis, notice_or_refusal, at=0):
    return analysis.revise(analysis.spec.mended(notice_or_refusal.fixes[at].edit))


def refusal_of(analysis):
    with pytest.raises(Refusal) as caught:
        analysis.check()
    return caught.value


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", WHO),
        ("SubjectID", "S-" + WHO.astype(str)),
        ("participant", WHO),
        ("Patient No.", WHO),
    ],
)
def test_an_identifier_that_repeats_is_the_group(name, values):
    analysis = analyze(PLAIN.assign(**{name: values}), target="y")
    is_as_in_r(analysis, "clustered")
    assert analysis.to_dict()["design"]["group"] == name
    assert len(said(analysis, name)) == 1


@pytest.mark.parametrize(
    ("name", "values", "is_group"),
    [
        ("site_id", np.arange(len(PLAIN)) % 10, True),
        ("site_id", np.arange(len(PLAIN)) % 9, False),
        ("patient_id", np.arange(len(PLAIN)).clip(5), True),
        ("patient_id", np.arange(len(PLAIN)), False),
        ("patient_id", WHO.mask(PLAIN.x > 0), False),
        ("visit_no", np.arange(len(PLAIN)) % 12, False),
        ("zip", 10_000 + WHO, False),
        ("who", [f"name {k // 2}" for k in range(len(PLAIN))], True),
        ("ticket", [f"T {max(k, 80)}" for k in range(len(PLAIN))], False),
    ],
)
def test_what_counts_as_one(name, values, is_group):
    study = analyze(PLAIN.assign(**{name: values}), target="y").plan.study
    assert study.group == (name if is_group else None)


def test_repeats_are_found_however_far_apart_they_lie():
    ids = [f"P{k % 30_000}x" for k in range(30_020)]
    frame = pd.DataFrame({"patient": ids, "y": np.arange(len(ids)) % 2})
    assert analyze(frame, target="y").plan.study.group == "patient"


@pytest.mark.parametrize(
    "options", [{"group": "none"}, {"drop": "patient_id"}, {"use": "x,arm,patient_id"}]
)
def test_it_can_be_declined(options):
    assert visits(**options).plan.study.group is None


def test_of_two_identifiers_the_subjects_are_taken_and_the_other_is_offered():
    analysis = visits(VISITS.assign(site_id=WHO % 11))
    (notice,) = said(analysis, "patient_id repeats")
    assert mended(analysis, notice).plan.study.group == "site_id"


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("w", POLL.w, "sampling"),
        ("pweight", POLL.w.round(), "sampling"),
        ("WTMEC2YR", POLL.w.round(), "sampling"),
        ("SampleWeight", POLL.psu, "sampling"),
        ("weight", POLL.w.round(), "sampling"),
        ("weight", POLL.psu, "frequency"),
        ("Freq", POLL.w.round(), "frequency"),
    ],
)
def test_the_kind_of_weights(name, values, kind):
    analysis = visits(POLL.assign(**{name: values}), weights=name)
    assert analysis.to_dict()["design"]["weight_kind"] == kind
    told = analysis.revise(weight_kind=kind)
    close(column(analysis, "se"), column(told, "se"))
    assert bool(said(analysis, "taken as sampling weights")) == (kind == "sampling")
    assert not said(told, "taken as sampling weights")


def test_the_columns_of_a_survey_are_offered_together():
    analysis = visits(POLL.rename(columns={"w": "finalwt"}))
    (notice,) = said(analysis, "survey's design")
    is_as_in_r(mended(analysis, notice), "survey")
    assert not said(mended(analysis, notice), "survey's design")


@pytest.mark.parametrize("grown", [TRAYS.grown, (TRAYS.grown / TRAYS.sown).round(5)])
def test_a_count_or_share_of_another_column_is_offered_as_trials(grown):
    analysis = trays(TRAYS.assign(grown=grown), trials=None)
    is_as_in_r(mended(analysis, refusal_of(analysis)), "trials")


def test_small_counts_are_not_modelled_as_classes_in_silence():
    frame = TRAYS.assign(grown=TRAYS.grown // 5, sown=TRAYS.sown // 5 + 1)
    analysis = trays(frame, trials=None)
    (notice,) = said(analysis, "never above sown")
    assert mended(analysis, notice).plan.study.trials == "sown"


def test_a_rating_is_not_a_count_out_of_an_age():
    frame = VISITS.assign(age=20 + VISITS.patient_id % 50)
    assert not said(visits(frame, target="grade", use="x,age"), "never above")


def test_sets_with_one_case_each_suggest_matching():
    frame = PLAIN[:240].assign(y=np.tile([1, 0, 0], 80), triple=np.arange(240) // 3 * 7)
    (notice,) = said(visits(frame.sample(frac=1, random_state=1)), "matched sets")
    assert "80 values of triple" in notice.text
    assert not said(visits(), "matched sets")


def test_a_column_that_numbers_runs_of_rows_is_offered_as_the_group():
    frame = PLAIN.assign(herd=pd.factorize(WHO, sort=True)[0] + 1).sort_values("herd")
    analysis = analyze(frame, target="y")
    (notice,) = said(analysis, "runs of rows")
    is_as_in_r(mended(analysis, notice), "clustered")


def test_overdispersion_is_noticed_and_mended():
    (notice,) = said(analysis := trays(), "Overdispersion")
    is_as_in_r(mended(analysis, notice), "trials_quasi")
    assert not said(mended(analysis, notice), "Overdispersion")
    even = np.random.default_rng(1).binomial(TRAYS.sown, 0.4)
    assert not said(trays(TRAYS.assign(grown=even)), "Overdispersion")


def test_few_groups_are_noticed():
    assert said(trays(group="bench"), "Few groups")
    assert not said(visits(), "Few groups")


def test_a_stratum_with_one_unit_is_refused_with_a_remedy():
    analysis = poll(POLL[(POLL.stratum != 1) | (POLL.psu != 2)])
    refusal = refusal_of(analysis)
    assert "stratum = 1 has only one value of psu" in str(refusal)
    assert len(refusal.fixes) == 1  # without the strata, units of the same number would merge
    is_as_in_r(mended(analysis, refusal), "survey_pooled")
    assert analysis.revise(where="stratum > 1").coefficient_rows[1].se > 0


@pytest.mark.parametrize(
    ("analysis", "words"),
    [
        (lambda: visits(ci="profile"), "clustered by patient_id"),
        (lambda: poll(group=None, strata=None, ci="profile"), "survey's errors"),
        (lambda: poll(weight_kind="frequency"), "Strata belong"),
        (lambda: visits(weight_kind="frequency"), "--weights"),
        (lambda: visits(group="none", grouping="random"), "--group"),
        (lambda: visits(group="y"), "both the target and the group"),
        (lambda: visits(se="quasi"), "--trials"),
        (lambda: visits(offset="arm"), "needs numbers"),
        (lambda: visits(offset="shift", target="grade"), "multinomial"),
        (lambda: visits(offset="shift", solver="sgd"), "--offset"),
        (lambda: visits(VISITS.assign(site=1), group="site"), "one value"),
        (lambda: trays(weights="bench"), "--weights"),
        (lambda: trays(family="ordinal"), "--family"),
        (lambda: trays(trials="bench"), "row 1 has grown = 6"),
        (lambda: trays(trials="dose"), "whole numbers"),
        (lambda: trays(TRAYS.assign(grown=100 * TRAYS.grown / TRAYS.sown)), "share from 0 to 1"),
    ],
)
def test_what_cannot_be_is_refused_with_fixes(analysis, words):
    refusal = refusal_of(analysis())
    assert words in str(refusal)
    assert refusal.fixes
