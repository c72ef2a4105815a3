"""Some of a table's rows, its distinct rows, and markers of single columns."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine.rows import distinct
from logit_engine.rows.kept import file_rows, kept_rows
from logit_engine.rows.markers import MarkedColumn, idle_markers
from logit_engine.table.columns import Kind
from tests.shaping.people import PEOPLE, TABLE, table_of


def test_levels_vanish_and_a_column_may_become_constant():
    rows = np.flatnonzero((PEOPLE.sex == "F") & (PEOPLE.town != "Ayr"))
    kept = kept_rows(TABLE, rows)
    assert kept.columns["town"].levels.names == ("Bath", "M")
    assert kept.columns["sex"].kind is Kind.CONSTANT and kept.columns["sex"].missing is None
    assert kept.columns["day"].kind is Kind.DATE
    np.testing.assert_array_equal(kept.columns["x"].numbers, PEOPLE.x[rows])


def test_rows_keep_their_places_in_the_file():
    twice = kept_rows(kept_rows(TABLE, np.arange(10, 40)), np.array([0, 5]))
    assert file_rows(twice, np.arange(2)).tolist() == [10, 15]


@pytest.mark.parametrize("mixer", [distinct._MIXER, np.uint64(0)], ids=["hashed", "colliding"])
@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.lists(st.integers(0, 59), min_size=1, max_size=80), st.sets(st.sampled_from([*PEOPLE])))
def test_repeated_rows_are_those_that_pandas_finds(mixer, rows, dropped):
    frame = PEOPLE.iloc[rows].drop(columns=dropped - {"k"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distinct, "_MIXER", mixer)
        assert distinct.repeated_rows(table_of(frame)).tolist() == frame.duplicated().tolist()
        groups = frame.groupby([*frame], dropna=False, sort=False).ngroup().tolist()
        assert distinct.first_alike(table_of(frame)).tolist() == [*map(groups.index, groups)]


@pytest.mark.parametrize(
    ("values", "marker", "kind"),
    [
        ([0, 120, 80], "0.0", Kind.NUMBER),
        (["Refused", "No", "Yes"], "refused", Kind.CATEGORY),
        (["unknown", "10", "5"], "unknown", Kind.NUMBER),
        (["unknown", "010", "005"], "unknown", Kind.CATEGORY),
        (pd.to_datetime(["1900-01-01", "2020-05-01", "2020-05-02"]), "1900-01-01", Kind.DATE),
        ([9, 1, 1], "9", Kind.CONSTANT),
    ],
)
def test_a_marker_of_one_column(values, marker, kind):
    whole = table_of(v=list(values) * 9).columns["v"]
    column = MarkedColumn(whole, [marker, "77"])
    assert column.missing.tolist() == [True, False, False] * 9
    assert (column.kind, idle_markers(whole, [marker, "77"])) == (kind, ["77"])
    assert column.text(np.arange(1)) == [""] and column.levels.codes[0] == -1
    assert np.isnan(column.numbers[0])
