"""A value beyond a limit of detection is read as the limit. Bands are not."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import analyze
from logit_engine.table.columns import UNSEEN, Kind
from tests.table.seen import cells, said

MEASURED = [str(k) for k in range(40, 60)]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (">60", 60),
        ("<0.01", 0.01),
        ("≤ 5", 5),
        (">=90", 90),
        ("< 0,5", 0.5),
        ("<-2", -2),
        (">1,000", 1000),
    ],
)
def test_a_limit_among_numbers(column, cell, value, repeats):
    egfr = column([*MEASURED, *[cell] * 60] * repeats, "egfr")
    assert cells(egfr)[19:21] == [59, value]
    assert egfr.limit_cells == (cell,)
    assert [notice.kind for notice in egfr.notices].count("limits") == 1


def test_limits_among_a_few_fractions_and_with_a_unit(column):
    assert cells(column(["0.02", "<0.01", "0.5", "<0.01", "<0.01"]))[:2] == [0.02, 0.01]
    assert cells(column([f"{cell} mg" for cell in (*MEASURED, ">60")]))[-1] == 60


@pytest.mark.parametrize(
    "bands", [["<18", "18-29", ">60"], ["<=50K", ">50K"], ["<50", ">=50"], ["0", "1", "2", ">2"]]
)
def test_bands_stay_a_category(column, bands):
    band = column(bands * 5)
    assert (band.kind, cells(band)[: len(bands)]) == (Kind.CATEGORY, bands)
    assert "limit" not in said(band)


def test_a_band_is_not_the_level_of_its_number(column):
    assert column(["1", ">2", ">2", ">2"]).codes_for(["1", "2"]).tolist() == [0, *[UNSEEN] * 3]


def test_markers_tell_a_limit_from_its_number(column):
    assert cells(column([*MEASURED, "60", ">60"], na=[">60"]))[-2:] == [60, None]
    assert cells(column([*MEASURED, "60", ">60"], na=["60"]))[-2:] == [None, 60]


def kidneys():
    random = np.random.default_rng(0)
    egfr = random.integers(30, 80, 200)
    return pd.DataFrame(
        {"egfr": [">60" if k > 60 else str(k) for k in egfr], "died": random.integers(0, 2, 200)}
    )


def test_a_new_row_beyond_the_limit_is_scored_as_the_limit():
    predictor = analyze(kidneys(), target="died").predictor
    beyond, at = (predictor.predict(pd.DataFrame({"egfr": [cell]})) for cell in (">60", "60"))
    pd.testing.assert_frame_equal(beyond, at)


def test_a_limit_can_be_missing_in_one_column():
    frame = kidneys()
    for marker in (">60", "60"):
        analysis = analyze(frame, target="died", na_in={"egfr": [marker]}, test=frame[::-1])
        is_marked = np.append(frame.egfr == marker, frame.egfr[::-1] == marker)
        assert np.array_equal(analysis.table.columns["egfr"].missing, is_marked)
        assert ("as the limit" in said(analysis)) == (marker == "60")


def test_the_fix_of_a_placeholder_is_for_its_column_and_ends_the_notice():
    frame = kidneys().assign(job=["?", "cook", "clerk", "cook"] * 50, sign=["?", "+"] * 100)
    analysis = analyze(frame, target="died")
    [notice] = [each for each in analysis.notices if "levels of job" in each.text]
    mended = analysis.revise(**notice.fixes[0].edit)
    assert "levels of job" not in said(mended)
    assert mended.table.columns["sign"].levels.names == ("+", "?")
