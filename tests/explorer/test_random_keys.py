"""Thousands of seeded random keys: no fault, no hang, and `fit`'s numbers at the end."""

import asyncio
import os
import random
from pathlib import Path

import pytest

from logit_engine import Refusal
from logit_engine.analysis import Analysis
from logit_engine.results.numbers import figure, fixed
from logit_tui.explorer import keyboard
from logit_tui.explorer.widgets.keys import commands_of
from tests.explorer.driver import explore

INPUTS = Path(__file__).parents[1] / "inputs"
KEYS = int(os.environ.get("RANDOM_KEYS", 700))
SEED = int(os.environ.get("RANDOM_SEED", 0))
SIZES = [(80, 24), (140, 45), (60, 18), (200, 60), (30, 8), (100, 34), (2, 2)]
# These would end the run, leave its file, or write over the machine's own folders.
SPARED = {"q", "ctrl+z", "o"}
STRAYS = [*"0123456789.x[/]가", "escape", "enter", "enter", "backspace", "down", "right", "tab"]

CASES = {
    "binomial": ("weather", {}),
    "leak": ("clinic", {"target": "low"}),
    "korean": ("hypertension", {}),
    "multinomial": ("penguins", {}),
    "ordinal": ("survey", {"order": "Liberal,Moderate,Conservative"}),
    "markup": (INPUTS / "odd-names.csv", {}),
    "separated": (INPUTS / "quasi-separation.csv", {}),
    "refused": (INPUTS / "one-class.csv", {}),
}


def next_key(driver, chance):
    if driver.dialog:
        title = getattr(driver.dialog, "_title", "")
        if title in ("Open a table", "Score a file") or chance.random() < 0.12:
            return "escape"
    offered = [command.binding.key for command in commands_of(driver.app.screen)]
    key = chance.choice(STRAYS if chance.random() < 0.25 else offered)
    return "escape" if key in SPARED or (key == "/" and driver.dialog) else key


@pytest.mark.parametrize("case", CASES)
async def test_random_keys(case, monkeypatch):
    monkeypatch.setattr(keyboard, "PATIENCE_SECONDS", -1)
    source, options = CASES[case]
    chance = random.Random(f"{case} {SEED}")
    async with explore(source, **options) as driver:
        driver.app.action_leave = lambda: None
        for _ in range(KEYS):
            await driver.send(next_key(driver, chance))
            luck = chance.random()
            if luck < 0.01:
                await driver.resize(*chance.choice(SIZES))
            # Most keys arrive while work is still running.
            await asyncio.sleep(0.03 if luck < 0.15 else 0)
        await driver.resize(140, 45)
        await driver.send("f12")
        while driver.dialog:
            await driver.send("escape")
        driver.bench.paused = False
        await driver.press("4")
        while driver.explorer.pane.view != "Coefficients":
            await driver.press("v")
        await driver.press("home")
        expected = Analysis(driver.bench.source, driver.spec)
        try:
            summary = expected.to_dict()
        except Refusal:
            assert "No model" in driver.screen or driver.spec.changes().keys() & {
                "cv",
                "show",
                "ci",
                "se",
                "tests",
            }
            return
        assert f"AUC {fixed(summary['evaluation']['auc'])}" in driver.screen
        assert fixed(summary["fit"]["deviance"], 2) in driver.screen
        assert figure(summary["coefficients"][0]["estimate"]) in driver.screen
