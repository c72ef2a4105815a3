"""Fixes that do no harm, values that are no measurements, and figures that cannot mislead."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine import analyze
from logit_engine.findings.gathering import gathered
from logit_engine.findings.pooling import RARE, pools_of
from logit_engine.results.effects.odds import odds_listing
from logit_engine.results.model.coefficients import coefficient_listing
from logit_engine.support.notices import Fix, Notice
from tests.engine.tables import made_up, said, with_gaps

FRAME = made_up()
RANDOM = np.random.default_rng(2)


def pools(counts):
    counts = np.array(counts, float)
    return sorted(map(sorted, pools_of(counts, (counts == 0).any(axis=1), -1, "binomial")))


def test_a_pure_level_joins_the_level_most_like_it():
    assert pools([[9, 0], [0, 2], [40, 2], [8, 7], [30, 10], [12, 0]]) == [[0, 2, 5], [1, 3]]


def test_a_level_with_nothing_like_it_is_not_merged():
    assert pools([[60, 0], [61, 39], [50, 50]]) == []


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 9)).filter(any), min_size=2, max_size=9)
)
def test_merges_leave_no_pure_level_and_never_join_opposites(counts):
    found, counts = pools(counts), np.array(counts)
    merged = {level for pool in found for level in pool}
    assert not found or counts[[at for at in range(len(counts)) if at not in merged]].all()
    for pool in found:
        assert counts[pool].sum(axis=0).all() and counts[pool].sum() >= RARE
        assert not (counts[pool] == [0, 9]).all(axis=1).any() or counts[pool, 0].max() < 30


def test_separation_in_several_columns_is_one_notice_with_one_merge():
    frame, quiet = FRAME.copy(), FRAME.index[FRAME.y == 0]
    frame.loc[quiet[:3], "g"], frame.loc[quiet[3:6], "h"] = "isle", "s"
    analysis = analyze(frame)
    (notice,) = said(analysis, "Separation")
    (merge,) = (fix for fix in notice.fixes if "merge" in fix.edit)
    assert analysis.revise(analysis.spec.mended(merge.edit)).fit.method == "mle"


def test_few_events_offers_shrinkage_first():
    (notice,) = said(analyze(FRAME[:120]), "Few events")
    assert notice.fixes[0].edit == {"penalty": "ridge"}


def test_imputing_makes_no_level_of_a_few_gaps():
    frame = with_gaps(FRAME, "a").assign(
        g=FRAME.g.mask(FRAME.index.isin(FRAME.index[FRAME.y == 1][:2]))
    )
    analysis = analyze(frame)
    (notice,) = said(analysis, "Missing values cost")
    mended = analysis.revise(analysis.spec.mended(notice.fixes[0].edit))
    assert (mended.fit.method, mended.row_counts.fitted) == ("mle", 398)


def test_what_was_filled_in_is_told():
    frame = with_gaps(FRAME, "a", "g")
    (notice,) = said(analyze(frame, missing="impute"), "Filled in")
    assert (
        f"a in {frame.a.isna().sum()} rows with the median, {frame.a.median():.4g}" in notice.text
    )
    assert f"g in {frame.g.isna().sum()} rows as the level (missing)" in notice.text


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (np.where(FRAME.index % 20, RANDOM.normal(32, 6, 400).round(1), 0), ("0",)),
        (np.where(FRAME.index % 5, RANDOM.lognormal(8, 1, 400).round(), 0), None),
        (RANDOM.poisson(3, 400), None),
        (RANDOM.choice([1, 2, 7, 9], 400, p=[0.4, 0.55, 0.02, 0.03]), ("7", "9")),
        (RANDOM.choice([1, 2, 3, 4, 5, 8], 400, p=[0.2, 0.2, 0.25, 0.2, 0.1, 0.05]), ("8",)),
        (np.repeat([0, 1, 2, 3, 4, 5, 8], [270, 95, 14, 8, 7, 3, 3]), None),
    ],
)
def test_values_that_are_no_measurements(values, codes):
    found = said(analyze(FRAME.assign(noise=values)), "code for a missing value")
    edits = [fix.edit for notice in found for fix in notice.fixes]
    assert edits == ([{"na_in": (("noise", codes),)}] if codes else [])


def test_copies_that_chance_cannot_explain_are_named():
    analysis = analyze(pd.concat([FRAME, FRAME[:60]]))
    (notice,) = said(analysis, "60 rows (13%) duplicate others")
    assert analysis.revise(analysis.spec.mended(notice.fixes[0].edit)).row_counts.fitted == 400


def test_rows_that_are_alike_by_chance_or_by_habit_are_not():
    assert not said(analyze(FRAME[["g", "h", "flag", "y"]]), "duplicate")
    answers = pd.DataFrame(RANDOM.integers(1, 6, (400, 15))).add_prefix("q")
    answers[:60] = 3
    assert not said(analyze(answers.assign(y=FRAME.y)), "duplicate")


@pytest.mark.parametrize(("g", "h"), [("east", "r"), ("west", "r")])
def test_an_empty_cell_is_named_and_gives_no_effects(g, h):
    analysis = analyze(FRAME[(FRAME.g != g) | (FRAME.h != h)], use="g,h", interact="g:h")
    assert said(analysis, f"No row has g = {g} and h = {h}")
    lacking = {row.term for row in analysis.odds if row.lacking}
    assert lacking == ({"h[r]", "g[north]:h[r]", "g[south]:h[r]"} if g == "east" else set())
    assert all(row.odds_ratio is None for row in analysis.coefficient_rows if row.term in lacking)
    known = {"h[q]"} | (set() if g == "east" else {"g[north]", "g[south]"})
    assert {effect.term for effect in analysis.effects} == known


def test_an_odds_ratio_beside_an_interaction_says_where_it_holds():
    analysis = analyze(FRAME, use="b,flag,a", interact="b:flag")
    assert {row.block.name: row.at for row in analysis.odds if row.adjusted} == {
        "a": "",
        "b": "flag = off",
        "flag": "b = 0",
        "b:flag": "",
    }
    for listing in (odds_listing(analysis), coefficient_listing(analysis)):
        assert "flag at b = 0" in listing.note


def test_a_splines_terms_have_no_odds_ratios():
    analysis = analyze(FRAME, use="a,b", spline="b")
    assert [row.term for row in analysis.coefficient_rows if row.odds_ratio] == ["(Intercept)", "a"]
    assert [(row.term, row.lacking) for row in analysis.odds] == [("a", ""), ("b", "a curve")]


def test_findings_of_one_kind_are_one_notice_with_one_fix():
    notices = [
        Notice(
            f"{name} is odd.", fixes=(Fix("drop it", {"drop": (name,)}),), kind="odd", brief=name
        )
        for name in "abc"
    ]
    together, other = gathered([*notices, Notice("Else.")])
    assert (together.text, other.text) == ("a is odd. Likewise b and c.", "Else.")
    assert [fix.edit for fix in together.fixes] == [{"drop": ("a", "b", "c")}]


def test_many_suspect_columns_are_one_notice():
    coded = {f"q{n}": RANDOM.choice([1, 2, 9], 400, p=[0.5, 0.45, 0.05]) for n in range(7)}
    (notice,) = analyze(FRAME[["y"]].assign(**coded)).notices
    assert len(notice.fixes[0].edit["na_in"]) == 7
