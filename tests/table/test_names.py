import pytest

from logit_engine.support.notices import Refusal
from logit_engine.table.names import find, find_all, match

NAMES = ["Rain Tomorrow", "Café", "AA", "Aa", "1", "15", "-1", "Weight, kg", "wind.speed"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("rain_tomorrow", "Rain Tomorrow"),
        (" RainTomorrow", "Rain Tomorrow"),
        ("cafe\u0301", "Café"),
        ("Aa", "Aa"),
        ("1.0", "1"),
        ("Wind Speed", "wind.speed"),
        ("aa", None),
        ("1.5", None),
    ],
)
def test_match(typed, meant):
    assert match(typed, NAMES) == meant


@pytest.mark.parametrize(
    ("typed", "told"),
    [("RainTomorow", "Did you mean Rain Tomorrow"), ("aa", "AA or Aa"), ("zzz", "Choose Rain")],
)
def test_refusals_say_what_to_type(typed, told):
    with pytest.raises(Refusal, match=told):
        find(typed, NAMES)


def test_a_name_split_at_its_comma_is_rejoined():
    assert find_all(["café", "weight", "kg", "Café"], NAMES) == ("Café", "Weight, kg")
    assert find_all(["a", "b"], ["a", "b", "a,b"]) == ("a", "b")
