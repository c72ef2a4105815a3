"""The explorer shows the way on: from a wrong target, from a refusal, and while it waits."""

import numpy as np
import pandas as pd
import pytest

from logit_tui.views.remedies import Remedy, remedies_in, without_flags
from tests.explorer.driver import explore


async def test_a_guessed_target_says_so_and_can_be_changed_from_any_pane():
    async with explore("clinic") as driver:
        assert "T target" in driver.screen
        assert "Press T" in driver.words
        await driver.press("5 T")
        await driver.type("low")
        assert driver.spec.target == "low"
        await driver.press("1")
        assert "Press T" not in driver.words


@pytest.mark.parametrize(
    ("text", "worded", "remedies"),
    [
        ("Use --solver single-layer.", "Use “solver single-layer”.", [("solver", "single-layer")]),
        ("Or --drop such columns.", "Or “drop” such columns.", [("drop",)]),
        ("Try --test-size 0.", "Try “test size 0”.", [("test_size", "0")]),
        ("Use fit --cluster on a--drop.", "Use fit --cluster on a--drop.", []),
    ],
)
def test_options_are_read_out_of_a_refusal(text, worded, remedies):
    assert without_flags(text) == worded
    assert remedies_in(text) == [Remedy(*remedy) for remedy in remedies]


async def test_a_refusal_offers_its_remedies_as_fixes():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 50))).add_prefix("gene")
    table.assign(sick=[0, 1] * 20).to_csv("wide.csv", index=False)
    async with explore("wide.csv") as driver:
        await driver.press("5")
        assert "Press ! to mend this" in driver.words
        assert "--" not in driver.screen
        assert driver.screen.count("╭") == 1
        await driver.press("! enter")
        assert driver.explorer.pane.TITLE == "Prepare"
        await driver.press("! end enter")
        assert driver.spec.extract == "pca"
        assert "AUC" in driver.screen


async def test_a_remedy_can_be_to_leave_a_choice_out():
    async with explore("weather", solver="sgd", penalty="ridge") as driver:
        await driver.press("! end")
        assert "▸ → Leave out solver sgd" in driver.screen
        await driver.press("enter")
        assert driver.spec.changes() == {"penalty": "ridge"}


async def test_a_key_waits_for_the_result_that_it_needs():
    async with explore("weather") as driver:
        await driver.send("6", "down", "down", "enter")
        await driver.settle()
        assert "Mark with space" in driver.screen
        await driver.send("escape", "b", "5", "right")
        await driver.settle()
        assert driver.spec.threshold == 0.51


async def test_a_waiting_key_gives_way_to_the_next():
    async with explore("weather") as driver:
        await driver.send("6", "down", "down", "enter", "1")
        await driver.settle()
        assert not driver.explorer.dialogs


async def test_the_focused_row_is_taken_to_predict():
    async with explore("weather", size=(140, 45)) as driver:
        await driver.press("] down p")
        assert "Row 362" in driver.screen
        assert "Across MinTemp" in driver.screen


async def test_a_column_that_is_left_out_says_how_to_use_it():
    async with explore("weather") as driver:
        await driver.press("2")
        assert "Press c to use it anyway" in driver.words
        await driver.press("down space")
        assert "Space puts it back" in driver.words
