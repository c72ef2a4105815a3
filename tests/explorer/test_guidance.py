"""The explorer shows the way on: from a wrong target, from a refusal, and while it waits."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from logit_engine import Refusal
from logit_engine.stages import fitter
from logit_engine.support.notices import Fix
from logit_tui.views.remedies import without_flags
from tests.explorer.driver import explore


async def test_a_guessed_target_says_so_and_can_be_changed_from_any_pane():
    async with explore("clinic") as driver:
        await driver.press("escape")
        assert "Press T" in driver.words
        await driver.press("5 T")
        await driver.type("low")
        assert driver.spec.target == "low"
        await driver.press("1")
        assert "Press T" not in driver.words


@pytest.mark.parametrize(
    ("text", "worded"),
    [
        ("Use --solver single-layer.", "Use “solver single-layer”."),
        ("Or --drop such columns.", "Or “drop” such columns."),
        ("Try --test-size 0.", "Try “test size 0”."),
        ("Use fit --cluster on a--drop.", "Use fit --cluster on a--drop."),
    ],
)
def test_flags_are_worded_as_choices(text, worded):
    assert without_flags(text) == worded


async def test_a_refusal_offers_its_remedies_as_fixes():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 50))).add_prefix("gene")
    table.assign(sick=[0, 1] * 20).to_csv("wide.csv", index=False)
    async with explore("wide.csv") as driver:
        await driver.press("5")
        assert "Press ! to mend this" in driver.words
        assert "--" not in driver.screen
        assert driver.screen.count("╭") == 1
        await driver.press("!")
        fixes = driver.bench.refusal.fixes
        assert all(fix.label[1:] in driver.screen for fix in fixes)
        await driver.press(
            "down " * [fix.edit.get("extract") for fix in fixes].index("pca") + "enter"
        )
        assert driver.spec.extract == "pca"
        assert "AUC" in driver.screen


@pytest.mark.parametrize(
    ("option", "keys", "value"),
    [
        ("target", "t o d a y enter", "RainToday"),
        ("drop", "m i n space enter", ("MinTemp",)),
        ("scale", "down enter", "minmax"),
        ("seed", "7 enter", 7),
    ],
)
async def test_a_fix_that_asks_opens_the_chooser_of_its_option(monkeypatch, option, keys, value):
    def refuse(*_):
        raise Refusal("This will not do. Use --link probit.", Fix.choose(option))

    monkeypatch.setattr(fitter, "fit_exactly", refuse)
    async with explore("weather") as driver:
        await driver.press("!")
        assert driver.screen.count("→") == 1
        await driver.press(f"enter {keys}")
        assert driver.spec.changes() == {option: value}


async def test_a_value_that_is_refused_stays_open_and_says_why_until_it_is_mended():
    async with explore("weather") as driver:
        await driver.press("5 = 7 enter")
        assert "Give a probability" in driver.words
        await driver.press("home .")
        assert "Give a probability" not in driver.words
        await driver.press("enter")
        assert driver.spec.threshold == 0.7


async def test_names_and_paths_are_completed():
    Path("some folder").mkdir()
    async with explore("weather") as driver:
        await driver.press(": d r o p enter D a t e , H u")
        await driver.until(lambda: "Date,Humidity" in driver.screen)
        await driver.press("right enter ctrl+s s o")
        assert driver.spec.drop == ("Date", "Humidity")
        await driver.until(lambda: "some folder/" in driver.screen)


async def test_a_remedy_can_be_to_leave_a_choice_out():
    async with explore("weather", solver="sgd", penalty="ridge") as driver:
        await driver.press("!")
        assert "solver" in driver.screen.partition("▸ →")[2].splitlines()[0]
        await driver.press("enter")
        assert driver.spec.changes() == {"penalty": "ridge"}


async def test_the_focused_row_is_taken_to_predict():
    async with explore("weather", size=(140, 45)) as driver:
        await driver.press("left ] down p")
        assert "Row 362" in driver.screen
        assert "Across MinTemp" in driver.screen


async def test_a_column_that_is_left_out_says_how_to_use_it():
    async with explore("weather") as driver:
        await driver.press("2")
        assert "Press c to use it anyway" in driver.words
        await driver.press("down space")
        assert "Space puts it back" in driver.words


@pytest.mark.parametrize("target", ["y", "empty", "same"])
async def test_every_choice_and_column_key_answers_where_there_are_no_values(target):
    table = pd.DataFrame({"empty": None, "void": None, "same": "x", "y": [0, 1] * 20})
    table.to_csv("bare.csv", index=False)
    async with explore("bare.csv", target=target) as driver:
        await driver.press("2 tab down enter")
        assert ("Event" in driver.screen) and ("has no values" in driver.screen) == (
            target == "empty"
        )
        await driver.press("escape home" + " enter enter escape u down" * 4 + " tab home")
        for _ in table:
            await driver.press("".join(f"{key} enter escape u " for key in "cdfmsi") + "down")
        await driver.press("1 enter escape p enter escape 6 down down enter enter 4 space 5 enter")
