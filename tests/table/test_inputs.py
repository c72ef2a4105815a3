"""The hard files in tests/inputs, and the samples."""

import pandas as pd
import pytest

from logit_engine.spec.options import Spec
from logit_engine.table.columns import Kind
from logit_engine.table.read import read_table, read_verbatim
from tests.table.seen import INPUTS, SAMPLES, all_said, cells, contents, said


def opened(name, **options):
    return read_table(INPUTS / name, Spec(**options))


def plain(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("aliased-columns.csv", {}),
        ("complete-separation.csv", {}),
        ("id-column.csv", {}),
        ("odd-names.csv", {}),
        ("semicolon-decimal-comma.csv", {"sep": ";", "decimal": ","}),
        ("stepwise-missing.csv", {}),
        ("timestamp-and-money.csv", {}),
        ("zip-leading-zeros.csv", {"dtype": {"zip": str}}),
    ],
)
def test_quietly_reads_what_pandas_reads_when_told_how(name, told):
    table = opened(name)
    assert contents(table) == plain(pd.read_csv(INPUTS / name, **told))
    assert all_said(table) == ""


@pytest.mark.parametrize("name", ["weather", "penguins", "survey", "clinic"])
def test_samples_are_clean(name):
    table = read_table(SAMPLES / f"{name}.csv", Spec())
    assert contents(table) == plain(pd.read_csv(SAMPLES / f"{name}.csv"))
    assert all_said(table) == ""


@pytest.mark.parametrize("path", [INPUTS / "cp949-korean.csv", SAMPLES / "hypertension.csv"])
def test_korean(path):
    table = read_table(path, Spec())
    assert contents(table) == plain(pd.read_csv(path, encoding="cp949"))
    assert "cp949" in said(table)
    assert table.read_as == "CSV · cp949 · comma"


def test_duplicate_headers():
    table = opened("duplicate-headers.csv")
    assert list(table.columns) == ["score", "score_2", "score.1", "passed"]
    assert "score is now score_2" in said(table)


def test_excel_title_rows():
    table = opened("excel-title-rows.xlsx")
    expected = pd.read_excel(INPUTS / "excel-title-rows.xlsx", header=2, engine="openpyxl")
    assert contents(table) == plain(expected)
    assert "row 3" in said(table)


def test_late_text_in_numbers():
    reading = opened("late-text-in-numbers.csv").columns["reading"]
    assert (reading.kind, reading.missing.sum()) == (Kind.NUMBER, 2)
    assert '"pending" (line 390)' in said(reading)


def test_na_may_be_a_level_and_the_fix_keeps_it():
    table = opened("levels-named-none-na.csv")
    assert table.columns["cover"].levels.names == ("Full", "None", "Part")
    [notice] = table.columns["region"].notices
    mended = read_table(INPUTS / "levels-named-none-na.csv", Spec().mended(notice.fixes[0].edit))
    assert mended.columns["region"].levels.names == ("APAC", "EU", "NA")
    assert all_said(mended) == ""


def test_row_too_long_keeps_its_place_without_values():
    table, written = read_verbatim(INPUTS / "row-too-long.csv", Spec())
    assert table.row_count == 240
    assert [cells(column)[56] for column in table.columns.values()] == [None] * 4
    assert "line 58" in said(table)
    line = (INPUTS / "row-too-long.csv").read_text().splitlines()[57]
    assert ",".join(written.to_pylist()[56].values()) == line.replace('"', "")


def test_thousands_separators():
    table = opened("thousands-separators.csv")
    assert cells(table.columns["sales"])[:2] == [4131, 31749]
    assert cells(table.columns["margin"])[:2] == [37, 22]


def test_typed_by_hand():
    table = opened("typed-by-hand.csv")
    levels = [table.columns[name].levels.names for name in ("genotype", "town", "affected")]
    assert levels == [("AA", "Aa", "aa"), ("Leeds", "York"), ("No", "Yes")]
    assert table.row_count == 240
