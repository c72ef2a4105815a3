"""The short cuts that long tables take give what the plain ways do."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine import analyze
from logit_engine.design.chunk import Chunk
from logit_engine.design.in_place import InPlace
from logit_engine.fit import fused
from logit_engine.fit.families import family_named
from logit_engine.fit.likelihood import _chunk_margins, _chunk_sums
from logit_engine.rows.quantiles import quantiles
from logit_engine.support import compiled
from tests.engine.tables import close, column, made_up, on_all_rows, with_gaps

SEEDED = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@SEEDED
@given(
    rows=st.sampled_from([1, 7, 256, 999, 1000, 1001, 2600]),
    numbers=st.integers(1, 14),
    levels=st.lists(st.integers(2, 9), max_size=3),
    roles=st.sets(st.sampled_from(["weights", "offsets"])),
    size=st.sampled_from([0, 0.3, 10, 1e4]),
    centre=st.sampled_from([None, 0, 1e13]),
    seed=st.integers(0, 99),
)
def test_fused_sums_are_the_plain_ones(rows, numbers, levels, roles, size, centre, seed):
    random, sizes = np.random.default_rng(seed), np.array(levels, np.int32)
    starts = (numbers + np.cumsum(sizes) - sizes).astype(np.int32)
    codes = (starts[:, None] + random.integers(0, sizes[:, None], (len(sizes), rows))).astype("i4")
    values, width = random.normal(size=(numbers, rows)), numbers + sum(levels)
    values[0] = 1
    y, given_roles = random.integers(0, 2, rows, np.int32), {r: random.random(rows) for r in roles}
    chunk = Chunk(values, codes, starts, width, np.arange(rows), y, **given_roles)
    beta = size * random.normal(size=(1, width))
    if centre is not None:
        block = InPlace(values + centre, np.full(numbers, centre, float), np.empty_like(values))
        chunk, picks = replace(chunk, block=block), random.integers(-rows, rows, 5)
        np.testing.assert_array_equal(chunk.take(picks).numbers, chunk.numbers[:, picks])
    model = family_named("binomial", 2), np.empty(0), beta
    found = *fused.fused_sums(beta, True, chunk)[:4], fused.fused_margins(beta, chunk)
    plain = *_chunk_sums(*model, "observed", chunk)[:4], _chunk_margins(*model, chunk)
    for own, expected in zip(found, plain, strict=True):
        np.testing.assert_allclose(own, expected, rtol=1e-10, atol=1e-11)


def test_a_fused_row_keeps_its_digits_far_out():
    for margin in np.linspace(-690, 690, 101):
        one, codes = np.ones((1, 1)), np.empty((0, 1), np.int32)
        chunk = Chunk(one, codes, codes[:, 0], 1, np.zeros(1, int), np.ones(1, np.int32))
        _, _, slope, bend, *_ = fused.fused_sums(margin * one, True, chunk)
        wrong = 1 / (1 + np.exp(margin))
        expected = -wrong, wrong / (1 + np.exp(-margin))
        np.testing.assert_allclose([slope.item(), bend.item()], expected, rtol=1e-13)


@pytest.mark.parametrize("is_separated", [False, True])
def test_a_later_analysis_agrees_with_a_scripts_first(is_separated, monkeypatch):
    frame, fits = with_gaps(made_up(rows=52_000), "a", "g"), []
    if is_separated:
        frame.loc[frame.noise > 7, "y"], frame["far"] = 1, (frame.noise - 7).clip(lower=0)
    for before in 0, 1:
        monkeypatch.setattr(compiled, "_analyses", before)
        analysis = on_all_rows(frame, missing="impute")
        assert fused.pays_for(analysis.design) == bool(before)
        assert analysis.fit.separated == is_separated
        fits.append([column(analysis), column(analysis, "se")])
    close(*fits, 1e-8 if is_separated else 1e-11)


@pytest.mark.parametrize(
    "options",
    [{}, {"spline": "a", "interact": "b:g"}, {"link": "probit"}, {"penalty": "firth"}, {"cv": 2}],
    ids=str,
)
def test_numbers_left_in_place_give_what_a_copy_does(options, monkeypatch):
    frame, random, found = made_up(rows=52_000), np.random.default_rng(3), []
    frame[[f"z{k}" for k in range(12)]] = random.normal(size=(len(frame), 12))
    frame["far"] = 1e9 + random.normal(size=len(frame)) + frame.y
    for before in 0, 1:
        monkeypatch.setattr(compiled, "_analyses", before)
        analysis = on_all_rows(frame, **options)
        blocks = [chunk.block for chunk in analysis.design.gathered()]
        assert all(isinstance(block, InPlace) == bool(before) for block in blocks)
        found.append([*column(analysis), *column(analysis, "se"), analysis.scores.auc])
    close(*found, 1e-8)


def test_a_plain_fit_makes_no_copy_of_the_numbers(monkeypatch):
    frame = made_up(rows=52_000)
    monkeypatch.setattr(compiled, "_analyses", 1)
    analysis = on_all_rows(frame)
    assert analysis.fit.converged
    for chunk in analysis.design.gathered():
        assert isinstance(chunk.block, InPlace) and "written" not in vars(chunk.block)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(chunk)).numbers, chunk.numbers)


def test_a_later_analysis_finds_separation_by_a_column_of_huge_numbers(monkeypatch):
    frame = made_up(rows=52_000).assign(huge=0.0)
    frame.loc[frame.index[frame.y == 0][:9], "huge"] = 1e15
    monkeypatch.setattr(compiled, "_analyses", 1)
    analysis = on_all_rows(frame)
    assert fused.pays_for(analysis.design)
    assert analysis.fit.separated


@SEEDED
@given(
    shape=st.sampled_from(["plain", "tied", "mostly zero", "sorted", "in a cycle"]),
    gaps=st.sampled_from([0, 0.4, 0.9999]),
    share=st.sampled_from([0, 0.01, 0.5, 0.77, 1]),
    rows=st.sampled_from([24_000, 24_001]),
    patience=st.sampled_from([0, np.inf]),
)
def test_a_long_columns_quantile_is_numpys(shape, gaps, share, rows, patience):
    random = np.random.default_rng(rows)
    plain = random.normal(size=rows)
    values = {
        "plain": plain,
        "tied": plain.round(),
        "mostly zero": (plain - 1).clip(min=0),
        "sorted": np.sort(plain),
        "in a cycle": plain + 100 * (np.arange(rows) % 6 == 0),
    }[shape]
    values[1:][random.random(rows - 1) < gaps] = np.nan
    before = values.copy()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled.Loop, "patience", patience)
        close(quantiles(values, None, [share]), [np.nanquantile(values, share)], 1e-14)
    np.testing.assert_array_equal(values, before)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        ([3.0, np.nan, 0, 3], ("0", "3")),
        ([1, 1, 1, 1], ("1",)),
        ([-0.0, 0.0, 1, np.nan], ("0", "1")),
        ([0, 0.5, 1, 1], ("0", "0.5", "1")),
        ([np.nan] * 4, ()),
    ],
)
def test_small_numbers_as_levels(cells, names):
    levels = analyze(pd.DataFrame({"x": cells, "y": [0, 1] * 2})).file.columns["x"].levels
    assert levels.names == names
    np.testing.assert_array_equal(np.array([*names, np.nan], float)[levels.codes], cells)
