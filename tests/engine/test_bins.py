"""Bins, weights of evidence and information values."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine import Refusal, analyze
from logit_engine.prepare.monotone import best_starts
from logit_engine.support.compiled import Loop
from logit_engine.support.rounding import roundest
from logit_tui.samples import sample_path

LOANS = pd.read_csv(sample_path("credit")).drop(columns="month")
CARD = {"target": "default", "bin": "all", "categories": "woe"}


def binned(frame=LOANS, **options):
    return analyze(frame, **{**CARD, "test_size": 0, **options})


def told(analysis):
    return " ".join(notice.text for notice in analysis.notices)


def log_likelihood(counts, starts):
    bins = np.add.reduceat(counts, [0, *starts])
    mixed = bins[bins.all(axis=1)]
    costs = len(starts) + 10 * (len(bins) - len(mixed))
    return float((mixed * np.log(mixed / mixed.sum(axis=1, keepdims=True))).sum()) - costs


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)).filter(any), min_size=1, max_size=7),
    st.integers(0, 60),
)
def test_no_allowed_partition_is_likelier(slices, least):
    counts = np.array(slices, float)

    def is_allowed(starts):
        bins = np.add.reduceat(counts, [0, *starts])
        steps = np.diff(bins[:, 1] / bins.sum(axis=1)).round(12)
        is_monotone = (steps > 0).all() or (steps < 0).all()
        return is_monotone and bins.sum(axis=1).min() >= least

    places = range(1, len(counts))
    allowed = [s for n in range(len(counts)) for s in combinations(places, n) if is_allowed(s)]
    found = tuple(best_starts(counts, least))
    if not allowed:
        assert not found
        return
    assert found in allowed
    best = max(log_likelihood(counts, starts) for starts in allowed)
    assert log_likelihood(counts, found) == pytest.approx(best)


def test_the_compiled_search_finds_the_same_bins(monkeypatch):
    random = np.random.default_rng(0)
    rates = np.linspace(0.1, random.random(40), 100).T
    tables = [np.column_stack([30 - (own := random.binomial(30, r)), own]) * 1.0 for r in rates]
    found = []
    for patience in (np.inf, 0):
        monkeypatch.setattr(Loop, "patience", patience)
        found.append([best_starts(counts, 10 * at) for at, counts in enumerate(tables)])
    assert found[0] == found[1]
    assert max(map(len, found[0])) > 4


@settings(max_examples=300, derandomize=True)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True)
)
def test_a_round_cut_moves_no_row(ends):
    low, high = sorted(ends)
    assert low < roundest(low, high) <= high


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [(24, 25, 25), (0.29, 0.3, 0.3), (31_274, 36_100, 35_000), (-7.2, -4.9, -5), (-3, 9, 0)],
)
def test_cuts_are_round(low, high, cut):
    assert roundest(low, high) == cut


def test_bins_are_monotone_and_large_enough_and_gaps_cost_no_rows():
    analysis = binned(bin_size=0.08)
    assert analysis.row_counts.fitted == len(LOANS)
    for name, found in analysis.to_dict()["bins"].items():
        bins = pd.DataFrame(found["bins"]).set_index("bin")
        assert bins.rows.get("(missing)", 0) == LOANS[name].isna().sum()
        bins = bins.drop(index="(missing)", errors="ignore")
        assert bins.rows.min() >= 0.08 * len(LOANS)
        assert bins.rate.is_monotonic_increasing or bins.rate.is_monotonic_decreasing
        if found["cuts"]:
            ranges = pd.cut(LOANS[name], [-np.inf, *found["cuts"], np.inf], right=False)
            assert list(LOANS.default.groupby(ranges).sum()) == list(bins.events)


def test_evidence_and_information_follow_their_formulas():
    frame = pd.DataFrame({"g": [*"aaaaaabbbbccc"], "y": [0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 0, 0, 0]})
    analysis = analyze(frame, target="y", categories="woe", test_size=0)
    others, events = np.array([5, 1, 3.5]) / 9, np.array([1, 3, 0.5]) / 4
    evidence = np.log(others / events)
    assert analysis.recipe.variables["g"].evidence == pytest.approx(evidence)
    assert analysis.to_dict()["information"] == {"g": pytest.approx((others - events) @ evidence)}


def test_one_variable_of_evidence_has_the_slope_minus_one():
    assert binned(use="income").coefficients.estimate[1] == pytest.approx(-1)
    dummies = binned(use="income", categories="dummy")
    assert dummies.fit.deviance == pytest.approx(binned(use="income").fit.deviance)


def test_weights_and_trials_count_as_rows_written_out():
    some = LOANS[["age", "card_use", "purpose", "default"]].assign(n=LOANS.index % 3 + 1)
    written = binned(some.loc[some.index.repeat(some.n)].drop(columns="n"))
    trials = binned(some.assign(default=some.default * some.n), trials="n")
    for analysis in (binned(some, weights="n"), trials):
        for name, variable in written.recipe.variables.items():
            own = analysis.recipe.variables[name]
            assert (own.levels, own.evidence) == (variable.levels, pytest.approx(variable.evidence))


def test_the_unit_of_sampling_weights_does_not_matter():
    one, other = (
        binned(LOANS.assign(w=(LOANS.index % 3 + 1) * unit), weights="w", weight_kind="sampling")
        for unit in (0.001, 1700)
    )
    assert one.to_dict()["information"] == pytest.approx(other.to_dict()["information"])


def test_held_out_rows_teach_the_bins_nothing():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(400, 25))).add_prefix("x")
    analysis = binned(noise.assign(default=random.integers(2, size=400)), test_size=None, cv=5)
    assert analysis.train_scores.auc > 0.7
    assert analysis.scores.auc < 0.6 and analysis.to_dict()["cv"]["auc"]["mean"] < 0.57
    late = LOANS.assign(late=(LOANS.index >= 1800) * 1)
    flipped = late.assign(default=late.default ^ late.late)
    one, other = (
        binned(f, test_size=None, test_where="late == 1", drop="late") for f in (late, flipped)
    )
    assert one.recipe.variables == other.recipe.variables


def test_what_training_never_saw_falls_in_the_average_bin():
    analysis = binned(use="age,purpose")
    rows = pd.DataFrame({"age": [None, 35, 35, "old"], "purpose": ["car", "boat", None, "car"]})
    scored = analysis.predictor.predict(rows)
    usual = pd.DataFrame({"age": 35, "purpose": ["car", "repairs", "repairs", "car"]})
    assert list(scored.probability) == list(analysis.predictor.predict(usual).probability)
    assert "average bin" in scored.note[0] and "'boat'" in scored.note[1]
    assert "not a number" in scored.note[3]


def test_cuts_by_hand_stay_in_the_twin_and_an_empty_bin_is_told():
    analysis = binned(use="age", cuts="age=40,30,200", test_size=None)
    assert analysis.twin.recipe.variables["age"].cuts == (30, 40)
    assert "Not cut, since a bin would have no row: age at 200" in told(analysis)
    based = binned(use="age", cuts={"age": [30, 40]}, categories="dummy", reference="age=35")
    assert list(based.coefficients.term[1:]) == ["age[under 30]", "age[40 and over]"]


def test_dates_are_cut_at_dates():
    analysis = analyze(sample_path("credit"), use="month", cuts="month=2025-10-01")
    assert analysis.recipe.variables["month"].levels[0] == "under 2025-10-01"


def test_merges_take_the_place_of_learned_pools():
    levels = binned(merge={"purpose": ["car", "travel"]}).recipe.variables["purpose"].levels
    assert len(levels) == 6 and "car+travel" in levels


def test_rare_levels_cannot_sort_themselves_by_chance():
    random = np.random.default_rng(1)
    codes = pd.Categorical([f"z{n}" for n in random.integers(300, size=len(LOANS))])
    analysis = binned(LOANS.assign(postcode=codes), use="postcode,age", categorical="postcode")
    assert analysis.information["postcode"].value < 0.02
    assert "Left out with a single bin: postcode" in told(analysis)


def test_rare_levels_that_do_differ_are_told_apart():
    random = np.random.default_rng(1)
    codes, effects = random.integers(300, size=6000), random.normal(size=300)
    events = (random.logistic(size=6000) < effects[codes]) * 1
    frame = pd.DataFrame({"postcode": codes, "default": events})
    assert binned(frame, categorical="postcode", test_size=0.3).scores.auc > 0.65


def test_bins_do_not_hide_a_leak():
    births = pd.read_csv(sample_path("clinic"))
    for frame in (births, births.assign(weight_g=np.where(births.low, "light", "heavy"))):
        first, *_ = (n for n in binned(frame, target="low").notices if n.severity == 2)
        assert "weight_g" in first.text and first.fixes[0].edit == {"drop": ("weight_g",)}


def test_single_columns_and_a_spline_beside_all():
    variables = analyze(LOANS, woe="age,housing").recipe.variables
    assert [bool(getattr(own, "evidence", ())) for own in variables.values()].count(True) == 2
    assert variables["age"].cuts and not variables["housing"].binned
    assert binned(spline="age").recipe.variables["age"].knots


def test_multiple_imputation_leaves_a_binned_column_its_gaps():
    analysis = binned(bin="income", missing="multiple", imputations=2, derive="r=amount/income")
    assert analysis.imputations.gaps.keys() <= {"card_use", "r"}
    assert analysis.recipe.variables["income"].levels[-1] == "(missing)"
    assert np.isfinite(analysis.coefficients.se).all()


def test_p_values_are_marked_and_a_wrong_sign_is_told():
    random = np.random.default_rng(2)
    a = random.normal(size=3000)
    b = a + random.normal(size=3000) * 0.6
    frame = pd.DataFrame({"a": a, "b": b, "default": (random.logistic(size=3000) < 2 * a - b) * 1})
    analysis = binned(frame)
    assert analysis.optimistic_after == "binning" and "optimistic" in told(analysis)
    (notice,) = (each for each in analysis.notices if "wrong sign" in each.text)
    assert notice.fixes[0].edit == {"drop": ("b",)}
    assert "wrong sign" not in told(binned(frame, drop="b"))


def test_ranks_are_by_information_and_any_model_has_them():
    plain = analyze(LOANS, show="information", missing="impute").to_dict()["information"]
    assert all(one >= other for one, other in pairwise(plain.values()))
    assert plain["age"] == binned().information["age"].value
    assert "information" not in analyze(LOANS).to_dict()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "housing", "bin": "age"}, "--bin rests on the rate of one event"),
        ({"target": "housing", "categories": "woe"}, "--categories woe rests on"),
        ({"bin": "age", "spline": "age"}, "both bins and a spline"),
        ({"cuts": "purpose=1"}, "--cuts needs numbers"),
        ({"cuts": "age=young"}, "Give numbers"),
        ({"bin": "all", "unit": "age=10"}, "age is binned"),
        ({"bin_size": 0.1}, "Add that"),
        ({"bin": "agee"}, "Did you mean age"),
        ({"woe": "purpose", "dummy": "purpose"}, "in both"),
        ({"bin": "age", "reference": "age=young"}, "a number in the bin"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(Refusal, match=words):
        analyze(LOANS, **options).to_dict()


def test_the_methods_and_notices_tell_what_was_done_to_the_bins():
    options = {"use": "month,late_payments", "numeric": "month", "cuts": {"month": [20_300]}}
    run = analyze(sample_path("credit"), bin="all", categories="woe", bin_size=0.49, **options)
    assert "We cut month at 2025-07-31" in run.methods
    assert "We left out late_payments" in run.methods and "indicator" not in run.methods
    assert any("set by hand for month" in notice.text for notice in run.notices)
