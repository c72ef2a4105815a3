"""From a table to a scorecard by keyboard, and bins edited by hand."""

import re

from logit_engine import analyze
from logit_tui.samples import sample_path
from tests.explorer.driver import explore

CARD = {"bin": "all", "categories": "woe", "test_size": 0}


def cuts_of(driver, name):
    return driver.bench.analysis.base_recipe.variables[name].cuts


def levels_of(driver, name):
    return driver.bench.analysis.base_recipe.variables[name].levels


async def show(driver, view):
    await driver.press("/")
    await driver.type(view)
    assert driver.explorer.pane.view == view


async def test_a_fresh_table_is_a_fix_away_from_a_scorecard():
    async with explore("credit") as driver:
        await driver.press("4")
        await show(driver, "Scorecard")
        assert "has no bins for age" in driver.words and "Press ! to mend" in driver.words
        await driver.press("! enter")
        assert driver.spec.changes() == {"bin": ("all",), "categories": "woe"}
        assert "Base points" in driver.screen
        await driver.press("p")
        await driver.type("500:20:40")
        assert "500 points are odds of 20 to 1" in driver.words
        await driver.press("5")
        await show(driver, "Bands")
        assert "the twin's 720 test rows" in driver.words and "KS 0." in driver.words
        await driver.press("8 d")
        await driver.type("5")
        row = driver.bench.analysis.predictor.predict(sample_path("credit")).iloc[4]
        assert f"Score {row.score} " in driver.words
        assert re.search(f"Main reasons: {row.reason_1} .*{row.reason_3}", driver.words)


async def test_cuts_move_merge_and_split_and_are_undone():
    async with explore("credit", use="age", **CARD) as driver:
        learned = cuts_of(driver, "age")
        await driver.press("2 V tab right right")
        assert cuts_of(driver, "age") == (learned[0] + 2, *learned[1:])
        assert "set by hand" in driver.screen
        await driver.press("u")
        assert not driver.spec.cuts
        await driver.press("left m")
        assert dict(driver.spec.cuts) == {"age": learned[1:]}
        await driver.press("s")
        assert cuts_of(driver, "age") == learned
        await driver.press("enter ctrl+u")
        await driver.type("40, 30")
        assert levels_of(driver, "age") == ("under 30", "30 to under 40", "40 and over")
        await driver.press("0")
        assert cuts_of(driver, "age") == learned and not driver.spec.cuts


async def test_levels_are_pooled_parted_and_moved():
    async with explore("credit", use="purpose,income", **CARD) as driver:
        await driver.press("2 V tab end m")
        assert "Missing values stay in a bin of their own" in driver.words
        await driver.press("tab down tab end m")
        *kept, merged = levels_of(driver, "purpose")
        assert "debts" in merged and "In this bin, purpose is business, debts," in driver.words
        await driver.press("s")
        assert list(levels_of(driver, "purpose")[:-2]) == kept
        await driver.press("end x")
        await driver.type("debts")
        await driver.type("own")
        assert "debts" in levels_of(driver, "purpose")
        again = analyze(sample_path("credit"), **driver.spec.changes())
        assert again.fit.deviance == driver.bench.analysis.fit.deviance


async def test_single_columns_get_bins_and_evidence():
    async with explore("credit", use="age,housing", test_size=0) as driver:
        await driver.press("2 down down b")
        assert driver.spec.bin == ("age",) and "29 to under" in driver.screen
        await driver.press("d d")
        assert driver.spec.woe == ("age",) and "weights of evidence" in driver.screen
        await driver.press("s")
        assert driver.spec.changes().keys() == {"use", "test_size", "spline"}
        await driver.press("V B b")
        assert driver.spec.bin == ("housing",) and "if it were binned" in driver.screen
        await driver.press("space")
        assert "age is out of the model" in driver.words
        await driver.press("space")
        assert not driver.spec.drop
