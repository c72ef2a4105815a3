"""What a column is taken for, and the values that it gives."""

import numpy as np
import pytest

from logit_engine.table.columns import MISSING, UNSEEN, Kind
from tests.table.seen import cells, numbers, said

SOME = [3, 14, 15, 9, 26, 5, 35, 8, 97, 93, 23, 84]


@pytest.mark.parametrize(
    "written",
    [
        {"$1,200.50": 1200.5, "-$3": -3, "$-4": -4, "($1,200)": -1200, "$ (5.5)": -5.5},
        {"1 234,5": 1234.5, "1\u00a0000": 1000, "2,25 €": 2.25, "1.000.000": 1e6},
        {"−2.5": -2.5, "+3": 3, "1e-3": 0.001, ".5": 0.5, "12.": 12, "7-": -7, "'8": 8},
        {"1'234.5": 1234.5, "12,34,567": 1234567, "₩5,000": 5000, "3,000원": 3000},
        {"42%": 42, "7.5 %": 7.5, "-1%": -1},
        {"1,5E+03": 1500, "0,435": 0.435, "1,286": 1.286},
    ],
)
def test_numbers_as_people_write_them(column, written):
    found = column(written)
    assert (found.kind, numbers(found)) == (Kind.NUMBER, list(written.values()))


@pytest.mark.parametrize("sign", ["-", "?", ".", "#DIV/0!", "#VALUE!", "inf", "-Inf", ".a", "n.d."])
def test_signs_among_numbers_are_missing_and_named(column, sign, repeats):
    found = column([*SOME, sign, sign] * repeats)
    assert numbers(found) == [*SOME, None, None] * repeats
    assert found.kind is Kind.NUMBER
    assert f'"{sign}" (lines 14' in said(found)


def test_the_whole_column_decides(column):
    late = column([*range(20_000, 0, -2), "2.5", "oops"], "amount")
    assert numbers(late)[-2:] == [2.5, None]
    assert column([*["12", "34"] * 5000, "05"]).levels.names == ("05", "12", "34")


@pytest.mark.parametrize(
    ("written", "delimiter", "first", "other"),
    [
        (["1.234", "2.500"], ";", 1.234, 1234),
        (["1,234", "2,500"], ";", 1.234, 1234),
        (["1,234", "987"], "\t", 1234, 1.234),
        (["1.234", "987"], ";", 1234, 1.234),
    ],
)
def test_an_unproven_decimal_mark_is_told(column, written, delimiter, first, other):
    found = column(written, delimiter=delimiter)
    assert numbers(found)[0] == first
    mended = column(written, delimiter=delimiter, **found.notices[0].fixes[0].edit)
    assert (numbers(mended)[0], said(mended)) == (other, "")


def test_one_unit_is_dropped(column):
    weight = column([f"{value} kg" for value in SOME])
    assert (weight.kind, numbers(weight)) == (Kind.NUMBER, SOME)
    assert '"kg"' in said(weight)
    assert column(["5 mg", "10 mg"] * 5).kind is Kind.CATEGORY


def test_mixed_units_are_told(column):
    assert "mixes units" in said(column(["42%", "0.37", "12%"]))
    assert "mixes units" in said(column(["$5", "€6", "$7"]))


@pytest.mark.parametrize(
    "pattern",
    [
        *("2024-03-{}", "2024/3/{}", "{}/03/2024", "3/{}/24", "{}.03.2024", "{}-Mar-24"),
        *("March {}, 2024", "Fri, {} Mar 2024", "202403{}", "2024년 3월 {}일", "2024. 3. {}."),
        *("2024-03-{}T00:00:00Z", "2024-03-{} 00:00:00.000", "3/{}/2024 12:00 AM", "{}MAR2024"),
    ],
)
def test_dates_count_days(column, pattern, repeats):
    found = column([pattern.format(day) for day in range(13, 25)] * repeats)
    assert found.kind is Kind.DATE
    assert numbers(found)[:2] == [19_795, 19_796]


def test_dates_that_could_be_either_way_round_are_told(column):
    assert "month first" in said(column(["01/02/2024", "03/04/2024"]))


@pytest.mark.parametrize(
    ("name", "written", "kind"),
    [
        ("start", ["9:30", "14:05", "23:59:59"], Kind.DATE),
        ("visit_date", [45_000, 45_100, 45_007], Kind.DATE),
        ("month", [45_658, 45_689, 45_717, 45_748] * 2, Kind.DATE),
        ("month", [45_657, 45_688, 45_716, 45_747] * 2, Kind.DATE),
        ("month", [45_658, 45_689, 45_717, 45_749] * 2, Kind.NUMBER),
        ("month", ["Jan", "Feb", "May"] * 4, Kind.CATEGORY),
        ("band", ["10-19", "20-29", "1-9"] * 4, Kind.CATEGORY),
        ("children", ["0", "1", "2"] * 40 + ["3+"] * 4, Kind.CATEGORY),
        ("smokes", ["TRUE", "FALSE"] * 4, Kind.CATEGORY),
        ("created_ms", [1_705_476_894_660 + k * 977 for k in range(50)], Kind.NUMBER),
        ("dose", range(1, 61), Kind.NUMBER),
        ("age", range(18, 80), Kind.NUMBER),
        ("lipid", range(100, 400, 7), Kind.NUMBER),
        ("site_id", [1, 2, 3] * 20, Kind.NUMBER),
        ("lead", [*range(2, 40), *["<1"] * 12], Kind.NUMBER),
        ("lfd", range(1, 61), Kind.IDENTIFIER),
        ("PassengerId", range(900, 100, -13), Kind.IDENTIFIER),
        ("patient_id", [k // 3 for k in range(90)], Kind.IDENTIFIER),
        ("account number", range(70_000, 71_000, 31), Kind.IDENTIFIER),
        ("card", [10**18 + k for k in range(30)], Kind.IDENTIFIER),
        ("remark", [f"seen {k} times" for k in range(9000)], Kind.IDENTIFIER),
        ("unit", ["kg", "KG", "", " kg"], Kind.CONSTANT),
        ("one", ["1", "1.0", "NA"], Kind.CONSTANT),
        ("nothing", ["", "NA", ""], Kind.CONSTANT),
    ],
)
def test_kinds(column, name, written, kind):
    assert column(written, name).kind is kind


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "X", "...1"])
def test_the_row_names_of_r_and_pandas(read, name):
    table = read(f"{name},y\n" + "".join(f"{k},{k % 2}\n" for k in range(1, 31)))
    assert next(iter(table.columns.values())).kind is Kind.IDENTIFIER
    assert said(table) == ""


@pytest.mark.parametrize(
    ("written", "levels"),
    [
        (["Yes", "Yes", " YES ", "no", "No", "Yes."], ("No", "Yes")),
        (["Yes", "Yes", "Yes", "yes", "no", "no", "No"], ("No", "Yes")),
        (["M", "m", "F", "f", "M", "F"], ("F", "M")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["AA", "Aa", "Other", "Other", "other"], ("AA", "Aa", "Other")),
        (["UK", "uk", "US", "us", "US"], ("UK", "US")),
        (["AB", "Ab", "aB", "ab"], ("AB", "Ab", "aB", "ab")),
        (["A", "a", "B", "b"], ("A", "B", "a", "b")),
        (["Cafe\u0301", "Café", "New  York", "New\u00a0York"], ("Café", "New York")),
        (["10", "9", "2.50", "2.5", "-0", "0"], ("0", "2.5", "9", "10")),
        (["010", "9", "02"], ("02", "9", "010")),
    ],
)
def test_levels(column, written, levels, repeats):
    assert column(written * 2 * repeats).levels.names == levels


def test_markers_replace_the_usual_ones(column):
    assert cells(column(["-999", "-999.0", "4", "5"], na="-999")) == [None, None, 4, 5]
    assert cells(column(["?", "NA", "a", ""], na="?")) == [None, "NA", "a", None]


def test_a_sign_among_levels_can_be_made_missing(column):
    [notice] = column(["a", "b", "?", ""]).notices
    assert notice.fixes[0].edit == {"na_in": (("x", ("?",)),)}


def test_na_is_plain_where_numbers_use_it_too(read, repeats):
    rows = "N,1\nNA,2\nS,NA\nN,3\n" * 2 * repeats
    assert said(read("wind,speed\n" + rows).columns["wind"]) == ""
    assert "NA" in said(read("wind,speed\n" + rows.replace("NA,", '"NA",')).columns["wind"])


@pytest.mark.parametrize(
    ("written", "trained", "codes"),
    [
        ([" YES ", "no", "", "maybe"], ["No", "Yes"], [1, 0, MISSING, UNSEEN]),
        (["1.0", "2", "3", "NA"], ["1", "2"], [0, 1, UNSEEN, MISSING]),
        (["17300"], ["00420", "17300"], [1]),
        (["420", "17300"], ["00420", "17300"], [0, 1]),
        (["aa", "Aa", "AA"], ["AA", "Aa"], [UNSEEN, 1, 0]),
        (["A", "A", "A", "A", "a"], ["A", "a"], [0, 0, 0, 0, 1]),
        (["1", "2", "1", "?", "3+"], ["1", "2", "3+"], [0, 1, 0, MISSING, 2]),
        (["true", "FALSE"], ["0", "1"], [1, 0]),
        (["1", "0"], ["False", "True"], [1, 0]),
    ],
)
def test_codes_for_the_levels_of_a_trained_model(column, written, trained, codes):
    assert column(written).codes_for(trained).tolist() == codes


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["$7"], [7]),
        (["007", "010"], [7, 10]),
        (["TRUE", "false", ""], [1, 0, None]),
        (["1", "low", "high", "2,5"], [1, None, None, 2.5]),
        (range(1, 61), list(range(1, 61))),
    ],
)
def test_any_kind_gives_its_numbers(column, written, values):
    assert numbers(column(written, "code")) == values


def test_text_for_display(column, repeats):
    rows = np.array([2, 0, 1])
    assert column(["1.50", "NA", "3"] * 3 * repeats).text(rows) == ["3", "1.5", ""]
    assert column(["Yes", "NA", " yes"] * 3 * repeats).text(rows) == ["Yes", "Yes", ""]
    dates = ["2024-01-31", "", "2024-02-01"]
    assert column(dates * 3 * repeats).text(rows) == ["2024-02-01", "2024-01-31", ""]
