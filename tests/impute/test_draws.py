"""What is drawn into the gaps."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from logit_engine import Refusal
from logit_engine.impute import donors, imputations
from logit_engine.impute.matching import matched
from tests.impute.patients import PATIENTS, R, completed, each_completed, figures, imputed

RANDOM = np.random.default_rng(3)
TALL = PATIENTS.assign(m=np.where(RANDOM.random(400) < 0.2, np.nan, RANDOM.normal(1.7, 0.1, 400)))


@pytest.mark.parametrize("family", ["binomial", "multinomial", "ordinal"])
def test_many_imputations_agree_with_many_of_mice(family):
    options = {"event": "1"} if family == "binomial" else {"target": "grade", "family": family}
    ours, theirs = imputed(imputations=100, **options), R[family]
    estimates, errors = (np.roll(theirs[n], 2 * (family == "ordinal")) for n in ("estimate", "se"))
    assert np.abs((figures(ours, "estimate") - estimates) / errors).max() < 0.3
    assert_allclose(figures(ours, "se"), errors, 0.1)


def test_known_values_stay_and_gaps_get_values_that_occur():
    frames = each_completed(imputed())
    for frame in frames:
        for name in ("age", "kg", "ward", "smokes"):
            known = PATIENTS[name].notna()
            assert (frame[name][known] == PATIENTS[name][known]).all()
            assert frame[name].isin(PATIENTS[name].dropna()).all()
    assert not frames[0].equals(frames[1])


def test_the_seed_alone_decides_the_draws(monkeypatch):
    first = completed(imputed(), 3)
    assert not first.equals(completed(imputed(seed=1), 3))
    assert first.equals(completed(imputed(imputations=9, reference={"ward": "west"}), 3))
    monkeypatch.setattr(imputations, "_FEWEST_FOR_THREADS", 0)
    assert first.equals(completed(imputed(), 3))


def test_no_test_row_reaches_an_imputation():
    first = imputed(test_size=0.3)
    changed, test = PATIENTS.copy(), first.rows.test.positions
    changed.loc[test, "ill"] = 1 - changed.ill[test]
    changed.loc[test, "kg"] += 100
    second = imputed(changed, test_size=0.3, event=first.outcome.event)
    assert completed(first, 0).equals(completed(second, 0))
    assert (figures(first, "se") == figures(second, "se")).all()


@pytest.mark.parametrize("where", [(), "age > 45"])
def test_derived_columns_follow_the_values_that_were_drawn(where):
    derive = {"bmi": "kg/m^2", "heavy": "cut(bmi, 25)", "both": 'smokes == "yes" and kg > 80'}
    for frame in each_completed(imputed(TALL, derive=derive, where=where)):
        assert_allclose(frame.bmi, frame.kg / frame.m**2)
        assert ((frame.heavy == "under 25") == (frame.bmi < 25)).all()
        assert (frame.both == ((frame.smokes == "yes") & (frame.kg > 80))).all()


def test_sources_that_are_not_in_the_model_lend_what_is_known_of_them():
    bmi = completed(imputed(TALL, derive={"bmi": "kg/m^2"}, drop="kg,m"), 0).bmi
    lacks_kg = TALL.kg.isna() & TALL.m.notna()
    assert (bmi * TALL.m**2)[lacks_kg].round(1).isin(TALL.kg).all()
    assert bmi.notna().all()


def test_a_column_that_replaces_its_source_is_followed_too():
    frame = completed(imputed(derive=[("twice", "2*kg"), ("kg", "log(kg)")]), 0)
    assert_allclose(np.exp(frame.kg), frame.twice / 2)


def test_missing_stays_true_where_a_value_is_drawn():
    derive = {"lacks": "missing(kg)", "product": "missing(kg) * m"}
    frame = completed(imputed(TALL, derive=derive), 0)
    assert (frame.lacks == TALL.kg.isna()).all()
    assert_allclose(frame["product"], frame.lacks * frame.m)


@pytest.mark.parametrize("drop", [(), "kg"])
def test_a_value_that_its_sources_cannot_give_is_drawn(drop):
    zeros = PATIENTS.assign(kg=PATIENTS.kg.mask(PATIENTS.index % 9 == 0, 0))
    frame = completed(imputed(zeros, derive={"lg": "log(kg)"}, drop=drop), 0)
    assert frame.lg.between(3.5, 5).all()
    if not drop:
        assert_allclose(np.exp(frame.lg[frame.kg > 0]), frame.kg[frame.kg > 0])


def test_the_blank_of_a_tick_box_is_no_gap():
    ticked = imputed(PATIENTS.assign(tick=np.where(PATIENTS.index % 3, None, "x")))
    assert set(ticked.imputations.gaps) == {"kg", "ward", "smokes"}
    assert "tick[x]" in ticked.coefficients.term.tolist()


def test_each_subject_of_a_frequency_table_gets_its_own_draw():
    rows = pd.concat([PATIENTS[["ward", "smokes", "ill"]]] * 10)
    table = rows.value_counts(dropna=False).rename("n").reset_index()
    counted, written = imputed(table, weights="n", imputations=80), imputed(rows, imputations=80)
    errors = figures(written, "se")
    assert completed(counted, 0)["count"].sum() == len(rows)
    assert (
        np.abs((figures(counted, "estimate") - figures(written, "estimate")) / errors).max() < 0.3
    )
    assert_allclose(figures(counted, "se"), errors, 0.1)
    with pytest.raises(Refusal, match="2,000,000 at most"):
        _ = imputed(table.assign(n=table.n * 10**5), weights="n").fit


def test_a_total_beside_its_parts_is_aliased_though_draws_do_not_add_up():
    frame = PATIENTS.assign(total=PATIENTS.kg + PATIENTS.age, copy=PATIENTS.ward)
    found = imputed(frame)
    assert found.coefficients.term.tolist() == imputed().coefficients.term.tolist()
    assert any("aliased: total, copy[north]" in notice.text for notice in found.notices)


def test_with_more_terms_than_donors_the_closest_predict():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(60, 150))).add_prefix("x")
    truth = frame.x77 + random.normal(0, 0.1, 60)
    frame = frame.assign(x0=truth.mask(frame.index < 15), ill=frame.index % 2)
    found = imputed(frame, penalty="lasso", strength=0.1)
    assert np.corrcoef(completed(found, 0).x0[:15], truth[:15])[0, 1] > 0.8


@pytest.mark.parametrize("most", [20_000, 1000])
def test_a_category_of_many_levels_keeps_its_ties_to_other_columns(monkeypatch, most):
    monkeypatch.setattr(donors, "_ENOUGH_DONORS", most)
    monkeypatch.setattr(donors, "_DONORS_PER_GAP", 1)
    random = np.random.default_rng(2)
    town = random.zipf(1.3, 3000) % 90
    frame = pd.DataFrame({"town": [f"t{n}" for n in town], "east": town % 2, "ill": town * 0})
    frame = frame.assign(
        town=frame.town.mask(frame.index % 5 == 0), ill=random.integers(0, 2, 3000)
    )
    drawn = completed(imputed(frame, imputations=2, penalty="ridge", strength=1), 0)[::5]
    assert (drawn.town.str[1:].astype(int) % 2 == drawn.east).mean() > 0.9


def test_matching_draws_from_all_donors_with_the_same_score_by_their_weights():
    scores, weights = np.repeat([-1.0, 0.0, 2.0], 100), np.tile([1.0, 3.0], 150)
    found = matched(scores, weights, np.zeros(20_000), np.random.default_rng(0))
    assert set(found) == set(range(100, 200))
    assert (found % 2).mean() == pytest.approx(0.75, abs=0.01)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6),
    st.integers(6, 40),
    st.sampled_from([0.1, 0.5, 0.9]),
    st.sampled_from([{}, {"interact": "kg:ward"}, {"spline": "kg=2"}, {"test_size": None}]),
)
def test_any_small_table_gives_finite_estimates_or_a_refusal(seed, rows, share, options):
    random = np.random.default_rng(seed)
    frame = PATIENTS.sample(rows, random_state=seed).reset_index(drop=True)
    for name in ("age", "kg", "ward"):
        frame[name] = frame[name].mask(random.random(rows) < share)
    try:
        found = imputed(frame, imputations=2, use="age,kg,ward,smokes", **options).to_dict()
    except Refusal:
        return
    assert all(row["estimate"] is not None for row in found["coefficients"])
