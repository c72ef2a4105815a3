"""The short cuts before the long patterns of numbers change no answer."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine.table.types import numerals

PIECES = ["12", "234", *"01.,-−+eE:/%()'$원a \n", "US$", "R$", "EUR", "kr", "zł"]


@settings(max_examples=1500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES + PIECES[:6] * 2), max_size=5).map("".join))
def test_marks(text):
    expected = tuple(bool(re.match(pattern, text)) for pattern in numerals.PATTERNS.values())
    assert numerals._fitting_marks(text) == expected
