"""A formula as options."""

import pytest

from logit_engine.expressions.formula import formula_edit
from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.schema import Known
from logit_engine.expressions.tree import Type

SCHEMA = {
    **dict.fromkeys(("y", "a", "b", "c", "race", "id"), Known(Type.NUMBER)),
    "g": Known(Type.TEXT, ("p", "q")),
    "day": Known(Type.DATE),
}


def edit(text):
    found = formula_edit(text, SCHEMA, lambda own: [n for n in "abg" if n not in own], ["race"])
    return {option: value for option, value in found.items() if (option, value) != ("target", "y")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Y ~ 1 + A + b + a", {"use": ["a", "b"]}),
        ("y ~ 1", {"use": ["y"]}),
        ("y ~ .", {}),
        ("y ~ . - b - id", {"drop": ["b", "id"]}),
        ("y ~ . + factor(a)", {"categorical": ["a"]}),
        ("y ~ . + day", {"use": ["a", "b", "g", "day"], "numeric": ["day"]}),
        ("y ~ . - a + log(a)", {"drop": ["a"], "derive": [("log(a)", "log(a)")]}),
        ("y ~ .^2 - a:b", {"interact": [["a", "g"], ["b", "g"]]}),
        ("y ~ b*a", {"use": ["b", "a"], "interact": [["b", "a"]]}),
        ("y ~ (a + b)*g - b:g", {"use": ["a", "b", "g"], "interact": [["a", "g"]]}),
        ("y ~ a + a:b", {"use": ["a", "a:b"], "derive": [("a:b", "a*b")]}),
        ("y ~ splines::ns(a, df = 4)", {"use": ["a"], "spline": [("a", 4)]}),
        ("y ~ I(a**2)", {"use": ["I(a^2)"], "derive": [("I(a^2)", "a^2")]}),
        (
            "y ~ C(g, Treatment(reference='q'))",
            {"use": ["g"], "categorical": ["g"], "reference": [("g", "q")]},
        ),
        ("a<5 ~ .", {"target": "I(a < 5)", "derive": [("I(a < 5)", "a < 5")]}),
    ],
)
def test_the_options_that_a_formula_means(text, expected):
    assert edit(text) == expected


def test_three_variables_cross_with_their_lower_terms():
    assert edit("y ~ a*b*g")["interact"] == [["a", "b"], ["a", "g"], ["b", "g"], ["a", "b", "g"]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y ~ a*offset(b)", "only be added"),
        ("y ~ cbind(a, b)", "cbind()"),
        ("y ~ poly(a, 2)", "poly()"),
        ("y ~ a + (1 | g)", "random effect"),
        ("y ~ a - 1", "intercept"),
        ("y ~ 0 + a", "intercept"),
        ("y ~ a + a:g", "Write a*g"),
        ("y ~ a + a:race", "Write a*race"),
        ("y ~ a/b", "I(a/b)"),
        ("y ~ a + a^2", "I(a^2)"),
        ("y ~ a > 1", "I(a > 1)"),
        ("y ~ ns(a, knots = 3)", "degrees of freedom"),
        ("y ~ ns(a, 3) + a*g", "two ways"),
        ("y ~ y + a", "is the outcome"),
        ("y + a", "needs a ~"),
    ],
)
def test_what_a_formula_cannot_mean_is_refused_by_name(text, words):
    with pytest.raises(Mistake) as caught:
        edit(text)
    assert words in caught.value.reason
