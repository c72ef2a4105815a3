"""Keys act in the order typed, however fast they come."""

import pytest
from textual import events

from logit_engine.stages import fitter
from logit_tui.explorer import keyboard
from logit_tui.explorer.state import opening
from tests.explorer.driver import explore
from tests.explorer.test_work import hold

BURSTS = [
    ("right space", {"drop": ("MaxTemp",)}),
    ("2 down space down s", {"drop": ("MinTemp",), "spline": ("MaxTemp",)}),
    ("4 T t o d a y enter 5 y", {"target": "RainToday", "threshold": "youden"}),
    ("5 c 3 enter e escape 4 i", {"threshold": "cost:3", "ci": "profile"}),
    ("5 left left left u right", {"threshold": 0.51}),
    ("6 down down enter space enter b", {"select": "backward", "keep": ("MinTemp",)}),
    (": s e e d enter 1 9 left backspace 2 enter t", {"seed": 29, "solver": "sgd"}),
    ("/ q u i t enter ! enter", {"missing": "impute"}),
]


@pytest.mark.parametrize(("keys", "changes"), BURSTS)
@pytest.mark.parametrize("early", [True, False], ids=["before-the-table", "later"])
async def test_a_burst_of_keys_does_what_they_would_one_by_one(keys, changes, early):
    async with explore("weather", typed_ahead=keys if early else "") as driver:
        await driver.send(*([] if early else keys.split()))
        await driver.settle()
        assert driver.spec.changes() == changes
        assert driver.dialog is None


async def test_a_key_that_waits_for_long_gives_way_to_the_next(monkeypatch):
    monkeypatch.setattr(keyboard, "PATIENCE_SECONDS", 0.05)
    async with explore("weather") as driver:
        release = hold(monkeypatch, fitter, "fit_exactly")
        await driver.send("space", "5", "right", "1")
        await driver.until(lambda: driver.explorer.pane.TITLE == "Data")
        release.set()
        await driver.settle()
        assert driver.spec.changes() == {"drop": ("MinTemp",)}


async def test_keys_outwait_the_reading_of_a_table_but_escape_gets_through(monkeypatch):
    monkeypatch.setattr(keyboard, "PATIENCE_SECONDS", 0.05)
    async with explore("weather") as driver:
        hold(monkeypatch, opening, "read_table")
        driver.bench.edit(driver.spec.but(na="?"))
        await driver.send("1", "right", "5")
        await driver.until(lambda: "esc stops" in driver.screen)
        assert driver.explorer.pane.TITLE == "Data"
        await driver.press("escape")
        assert driver.explorer.pane.TITLE == "Evaluate"
        assert "Stopped" in driver.screen


async def test_pasted_text_is_text_and_never_commands():
    async with explore("weather") as driver:
        driver.app.post_message(events.Paste("t5y"))
        await driver.send("/")
        driver.app.post_message(events.Paste("[b]S\x1b\nE"))
        await driver.settle()
        assert driver.dialog.entry.value == "[b]SE"
        assert not driver.spec.changes()
