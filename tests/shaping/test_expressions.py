"""What expressions compute."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine.expressions.checking import check, check_test
from logit_engine.expressions.computed import tested as where
from logit_engine.expressions.quoting import quoted_name, quoted_text
from logit_engine.expressions.schema import ColumnSchema, Known
from logit_engine.expressions.tree import Field, Type
from logit_engine.expressions.writing import written
from logit_engine.rows.kept import kept_rows
from logit_engine.table.columns import Kind
from logit_engine.table.names import tidy
from tests.engine.r import ask_r
from tests.shaping.people import (
    PEOPLE,
    R_HELPERS,
    SCHEMA,
    TABLE,
    cells,
    derive,
    random_expression,
    table_of,
)

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
expressions = st.builds(
    lambda seed, kind: random_expression(Random(seed), kind)[0],
    st.integers(0, 10**6),
    st.sampled_from("NTWD"),
)


def unbracketed(random):
    """Signs and operands in a row, which R reads as they stand."""

    def operand():
        return random.choice(["", "", "-"]) + random.choice(["age", "2", "3", "abs(x + 9)"])

    def total():
        signs = random.sample("++--**//", random.randrange(4))
        powers = (operand() + random.choice(["", "", "^2", "^-1", "^2^-1"]) for _ in range(4))
        return next(powers) + "".join(sign + next(powers) for sign in signs)

    tests = [
        f"{random.choice(['', '!'])}{total()} {random.choice(['<', '>='])} {total()}"
        for _ in range(random.randrange(4))
    ]
    return "".join(f"{test} {random.choice('&|')} " for test in tests)[:-3] or total()


def test_random_expressions_give_what_r_gives():
    random = Random(1)
    pairs = [random_expression(random, kind) for kind in "NNTTW" * 80]
    pairs += [(text, text) for text in (unbracketed(random) for _ in range(150))]
    lines = (f"out[[{at}]] <- row(with(d, {r}))" for at, (_, r) in enumerate(pairs, 1))
    as_row = """row <- function(v) { v <- rep_len(v, nrow(d))
      ifelse(is.na(v), "", if (is.character(v)) v else sprintf("%.17g", as.numeric(v))) }"""
    answers = ask_r("stats", "\n".join([R_HELPERS, as_row, *lines]), people=PEOPLE)
    for (text, _), expected in zip(pairs, answers, strict=True):
        if check(text, SCHEMA).type is Type.TEXT:
            assert cells(text) == expected, text
        else:
            numbers = [float(cell or "nan") for cell in expected]
            np.testing.assert_allclose(derive(text).numbers, numbers, 1e-9, 1e-12, err_msg=text)


@seeded
@given(expressions)
def test_a_tree_is_written_so_that_it_reads_back_with_or_without_the_levels(text):
    tree = check(text, SCHEMA)
    types_alone = {name: Known(known.type) for name, known in SCHEMA.items()}
    assert check(written(tree), SCHEMA) == check(written(tree), types_alone) == tree


@seeded
@given(expressions, st.integers(1, 59))
def test_parts_of_a_table_give_the_values_of_the_whole(text, edge):
    parts = [kept_rows(TABLE, rows) for rows in np.split(np.arange(TABLE.row_count), [edge])]
    assert [cell for part in parts for cell in cells(text, part, SCHEMA)] == cells(text)


@seeded
@given(st.text(min_size=1).map(tidy).filter(bool))
def test_any_name_and_any_level_can_be_quoted(word):
    schema = {word: Known(Type.TEXT, (word,))}
    test = check(f"{quoted_name(word)} == {quoted_text(word)}", schema)
    assert test.arguments[0] == Field(word, Type.TEXT)
    assert test.arguments[1].value == word


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2", "-4"),
        ("2**3**2", "512"),
        ("12/2^2", "3"),
        ("2^-1", "0.5"),
        ("not 1 > 2 and 1 = 1", "1"),
        ("1 < 2 | 1 > 2 & 3 < 2", "1"),
        ("(1 < 2) + (2 < 3)", "2"),
        ("3 > 2 > 1", "1"),
        ("1 <> 2 AND 1 ~= 2 && 1 ≠ 2", "1"),
        ("round(2.5) + round(0.15, digits = 1)", "2.1"),
        ("round(1250, -2)", "1200"),
        ("NA and FALSE", "0"),
        ("NA or True", "1"),
        ("NA + 1", ""),
        ("np.log(1) + ln(1)", "0"),
        ("weekday('2024-02-29')", "Thursday"),
        ("year('1969-12-31 23:00')", "1969"),
    ],
)
def test_the_habits_of_several_languages(text, value):
    assert set(cells(text)) == {value}


def test_names_match_as_in_other_options():
    table = table_of(**{"class": [1, 2], "sample.yr": [3, 4], "Wind Dir": [5, 6], "a`b": [7, 8]})
    assert cells(r"class + sample.yr + wind_dir + `WIND DIR` + `a\`b`", table) == ["21", "26"]


def test_groups_are_closed_on_the_left_and_in_order():
    column = derive("cut(v, 5, 20, 100)", table_of(v=[100, 20, 19.9, None, 4]))
    assert column.levels.names == ("under 5", "5 to under 20", "20 to under 100", "100 and over")
    assert column.levels.codes.tolist() == [3, 2, 1, -1, 0]
    column = derive("cut(v, 5, 20)", table_of(v=[1, 50]))
    assert column.levels.names == ("under 5", "20 and over")
    assert column.order == ("under 5", "5 to under 20", "20 and over")


def test_ordered_levels_compare_by_their_order():
    grade = pd.Categorical(["low", "top", "mid", None], ["low", "mid", "top"], ordered=True)
    table = table_of(grade=grade)
    assert cells("grade >= 'mid'", table) == ["0", "1", "1", ""]
    assert cells("'mid' > grade", table) == ["1", "0", "0", ""]
    assert cells("grade > 'top'", table) == ["0", "0", "0", ""]


def test_text_that_is_also_a_number_can_be_read_either_way():
    table = table_of(
        zip=["01234", "00501"] * 3, sick=[True, False] * 3, kids=["1", "3+"] * 3, one=["a"] * 6
    )
    for text in ("zip == '01234'", "zip > 1000", "not not sick", "sick == TRUE", "kids == 1"):
        assert cells(text, table)[:2] == ["1", "0"], text
    assert cells("number(kids)", table)[:2] == ["1", ""]
    assert cells("one == 'A'", table)[0] == "1"


def test_counters_and_constants_are_numbers_or_dates():
    table = table_of(id=range(30), as_of=["2020-03-01"] * 30, five=[5] * 30)
    assert cells("id * five + (as_of - '2020-02-28')", table)[:2] == ["2", "7"]


def test_a_derived_number_is_never_taken_for_a_counter_or_a_date():
    table = table_of(dose=np.arange(30.0))
    assert derive("dose + 20200101", table).kind is Kind.NUMBER
    assert derive("dose * 0", table).kind is Kind.CONSTANT


def test_only_undefined_values_that_reach_the_result_are_counted():
    table = table_of(v=[0, 0, -1, 2, None])

    def counts(text):
        return {written(u.part): int(u.rows.sum()) for u in derive(text, table).undefined}

    assert counts("log(v)") == {"log(v)": 3}
    assert counts("1/v + sqrt(v)") == {"1/v": 2, "sqrt(v)": 1}
    assert counts("ifelse(v > 0, log(v), NA)") == counts("missing(1/v)") == {}
    holds, unknown, undefined = where(check_test("1/v > 0", ColumnSchema(table.columns)), table)
    assert (holds.sum(), unknown.sum(), undefined[0].rows.sum()) == (1, 3, 2)
