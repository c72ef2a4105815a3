"""Data that changes on disk while it is open."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from logit_engine import analyze
from logit_engine.results.numbers import fixed
from logit_tui.explorer import app
from logit_tui.samples import sample_path
from tests.explorer.driver import explore

WEATHER = pd.read_csv(sample_path("weather"))
OFFER = "the file has changed"


@pytest.fixture
def watchful(monkeypatch):
    monkeypatch.setattr(app, "SECONDS_BETWEEN_LOOKS", 0.02)


async def test_a_change_is_noticed_and_loading_again_keeps_the_choices(watchful):
    WEATHER.to_csv("mine.csv", index=False)
    async with explore("mine.csv") as driver:
        await driver.press("2 down space 1 end $")
        WEATHER[:200].drop(columns="Date").to_csv("mine.csv", index=False)
        await driver.until(lambda: OFFER in driver.screen)
        assert "of 363" in driver.screen
        await driver.press("L x")
        assert OFFER not in driver.screen
        assert "row 200 of 200" in driver.screen
        assert f"AUC {fixed(analyze('mine.csv', drop='MinTemp').scores.auc)}" in driver.screen
        await driver.press("r")
        assert driver.screen.count("(older file)") == 1


@pytest.mark.parametrize("changed", ["parts/a.csv", "parts/b.csv", "later.csv"])
async def test_so_is_one_to_a_part_a_new_part_or_the_test_file(watchful, changed):
    Path("parts").mkdir()
    for name in ("parts/a.csv", "later.csv"):
        WEATHER.to_csv(name, index=False)
    async with explore("parts", test="later.csv") as driver:
        assert OFFER not in driver.screen
        WEATHER[:100].to_csv(changed, index=False)
        await driver.until(lambda: OFFER in driver.screen)


async def test_no_export_claims_that_the_command_gives_the_same_numbers():
    shutil.copy(sample_path("weather"), "mine.csv")
    async with explore("mine.csv") as driver:
        WEATHER[:200].to_csv("mine.csv", index=False)
        await driver.press("e . m d enter enter e . r enter enter e")
        await driver.type("command")
        assert "same numbers" not in driver.words
        assert "The data has changed" in driver.words
        await driver.press("escape L e")
        await driver.type("command")
        assert "same numbers" in driver.words
    for name in ("mine-report.md", "mine-model.R"):
        assert "mine.csv  # the data has changed" in Path(name).read_text(encoding="utf-8")


async def test_the_rows_of_a_file_that_is_gone_are_not_given_up():
    shutil.copy(sample_path("weather"), "mine.csv")
    async with explore("mine.csv") as driver:
        Path("mine.csv").unlink()
        await driver.press("L")
        assert "mine.csv cannot be read now" in driver.words
        assert "AUC" in driver.screen
