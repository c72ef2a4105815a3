"""What is refused, where, and what an editor is offered."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine.expressions.checking import check, check_test
from logit_engine.expressions.completion import completions, function_at
from logit_engine.expressions.formula import formula_edit
from logit_engine.expressions.functions import FUNCTIONS
from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.schema import Known
from logit_engine.expressions.tree import Type
from logit_engine.expressions.writing import written
from tests.shaping.people import SCHEMA, derive

ODD = {**SCHEMA, "wind dir": Known(Type.NUMBER), "capital-gain": Known(Type.NUMBER)}


def mistake_in(text):
    with pytest.raises(Mistake) as caught:
        check_test(text, ODD)
    return caught.value


@pytest.mark.parametrize(
    ("text", "place", "words", "corrected"),
    [
        ("agee > 3", "agee", "Did you mean age?", "age > 3"),
        ("sex == 'female'", "'female'", "F and M", 'sex == "F"'),
        ("town in ('Ayr', 'Hull')", "'Hull'", "Ayr, Bath and M", None),
        ("sex == F", "F", "quotes", 'sex == "F"'),
        ("lgo(age) > 1", "lgo", "Did you mean log?", "log(age) > 1"),
        ("age > mean(age)", "mean", "one row at a time", None),
        ("max(age) > 1", "max(age)", "in each row", None),
        ("log(age > 1", "", "closing )", "log(age > 1)"),
        ("age >", "", "value is missing", None),
        ("age => 3", "=>", "Write >=", "age >= 3"),
        ("age > 3)", ")", "closes nothing", "age > 3"),
        ("age > 2,5", ",", "Decimals take a point", None),
        ("sex == 'F", "'", "never closed", None),
        ("wind dir > 3", "wind dir", "backticks", "`wind dir` > 3"),
        ("1 < capital-gain", "capital-gain", "backticks", "1 < `capital-gain`"),
        ("'wind dir' > 3", "'wind dir'", "backticks", "`wind dir` > 3"),
        ("day > 2020-01-31", "2020-01-31", "quotes", 'day > "2020-01-31"'),
        ("day > '01/02/2020'", "'01/02/2020'", "2020-01-31", None),
        ("day > '2020-02-30'", "'2020-02-30'", "no date", None),
        ("log(day) > 1", "day", "is a date", "log(year(day)) > 1"),
        ("sex + 1", "sex", "holds text", None),
        ("town < 'M'", "town", "holds text", None),
        ("sex", "sex", "neither true nor false", 'sex == "M"'),
        ("k == 1 or 2", "2", "x in (a, b)", None),
        ("x == NA", "NA", "missing(x)", None),
        ("x < .", ".", "missing(x)", None),
        ("sex != ''", "''", "missing(x)", None),
        ("cut(age, 30, 20) == 'a'", "20", "above the one before", None),
        ("cut(age, c(20, 30)) == 'a'", "c(20, 30)", "plainly", None),
        ("round(x, 0.1)", "0.1", "digits", None),
        ("x > 1e999", "1e999", "too large", None),
    ],
)
def test_a_mistake_has_its_place_and_its_remedy(text, place, words, corrected):
    mistake = mistake_in(text)
    assert text[mistake.start : mistake.end] == place
    assert words in mistake.reason and mistake.reason in str(mistake)
    assert mistake.corrected == corrected


@pytest.mark.parametrize(
    "text",
    ["__import__('os').getpid()", "__import__('os')", "open('f')", "age.real", "(lambda: 1)()"],
)
def test_code_is_no_expression(text):
    assert text in str(mistake_in(text))


@pytest.mark.parametrize(
    "text",
    ["(" * 5000 + "x" + ")" * 5000, "-" * 5000 + "x", "x" + "+x" * 5000, "x^" * 5000 + "x"],
)
def test_deep_nesting_is_refused(text):
    assert "nested more than 100" in mistake_in(text).reason


def test_the_limits_leave_room():
    assert "20,000 characters" in mistake_in("x" + " " * 20_000).reason
    longest = "x" + " + x" * 100
    assert written(pickle.loads(pickle.dumps(check(longest, SCHEMA)))) == longest


def test_a_mistake_names_its_option_and_survives_a_journey():
    mistake = pickle.loads(pickle.dumps(mistake_in("agee > 3").of_option("test_where")))
    assert str(mistake).startswith("In --test-where 'agee > 3', at character 1: There is no")
    assert (mistake.start, mistake.end, mistake.fixes[0].asks) == (0, 4, "test_where")


PIECES = [
    *SCHEMA,
    *(f"{name}(" for name in (*FUNCTIONS, "c", "I", "ns", "factor", "C", "relevel")),
    *"( ( ) ) ) , , + - * / ^ : ~ . == < != & | ! in [ ] 0 1 2.5 1e308 NA TRUE".split(),  # noqa: SIM905
    *("'F'", "'2020-01-31'", "''", "'", "`", "\\", "not in", "%in%"),
]


@settings(derandomize=True, deadline=None, database=None, max_examples=600)
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=7).map(" ".join))
def test_any_text_is_computed_or_refused_at_a_place(text):
    for read in (derive, lambda text: formula_edit(f"sex ~ {text}", SCHEMA, lambda _: ["x"], ())):
        try:
            read(text)
        except Mistake as mistake:
            assert 0 <= mistake.start <= mistake.end <= len(mistake.text)
    for cursor in range(len(text) + 1):
        function_at(text, cursor)
        assert all(c.start <= cursor <= c.end for c in completions(text, cursor, SCHEMA))


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("a|", "age"),
        ("log(wi|) > 1", "log(`wind dir`) > 1"),
        ("`wind d|", "`wind dir`"),
        ("`wi|nd` > 1", "`wind dir` > 1"),
        ("1 + sq|", "1 + sqrt("),
        ("sex == |", 'sex == "F"'),
        ("town != b|", 'town != "Bath"'),
        ("town == 'b|' & x > 1", 'town == "Bath" & x > 1'),
        ("town not in ('Ayr', |", "town not in ('Ayr', \"Bath\""),
        ("weekday(day) == 'sa|", 'weekday(day) == "Saturday"'),
        ("age > 3 a|", "age > 3 and "),
        ("age > 3 and to|", "age > 3 and town"),
    ],
)
def test_the_first_completion(typed, completed):
    text = typed.replace("|", "")
    first = completions(text, typed.index("|"), ODD)[0]
    assert text[: first.start] + first.insert + text[first.end :] == completed


def test_the_function_at_the_cursor():
    text = "cut(log(age), (1 + "
    assert function_at(text, 9) is FUNCTIONS["log"]
    assert function_at(text, len(text)) is FUNCTIONS["cut"]
    assert function_at(text, 2) is None
