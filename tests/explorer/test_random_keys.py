"""Thousands of seeded random keys: no fault, no hang, and `fit`'s numbers at the end.

The seed also decides when background work is done, so a run repeats on any machine.
"""

import os
import random
from pathlib import Path

import pytest
from textual.events import Paste

from logit_engine import Refusal
from logit_engine.analysis import Analysis
from logit_engine.expressions.quoting import quoted_name
from logit_engine.results.numbers import figure, fixed
from logit_engine.stages import resampler
from logit_tui.explorer import keyboard
from logit_tui.explorer.app import LogitApp
from logit_tui.explorer.panes.evaluate import pane as evaluate
from logit_tui.explorer.prompts.editor import Editor
from logit_tui.explorer.state import workbench
from logit_tui.explorer.widgets.keys import commands_of
from tests.explorer.driver import explore

INPUTS = Path(__file__).parents[1] / "inputs"
GROUPED = Path(__file__).parents[1] / "grouped" / "recorded"
KEYS = int(os.environ.get("RANDOM_KEYS", 400))
SEED = int(os.environ.get("RANDOM_SEED", 0))
SIZES = [(80, 24), (140, 45), (60, 18), (200, 60), (30, 8), (100, 34), (2, 2)]
# These would end the run, leave its file, or write over the machine's own folders.
SPARED = {"q", "ctrl+z", "o"}
PICKERS = ("Open a table", "Score a file", "Test on a file")
STRAYS = [*"0123456789.x[/]가", "escape", "enter", "enter", "backspace", "down", "right", "tab"]
# Random letters would hardly ever make a line that the editor accepts.
LINES = {
    "where": ["{a} > 1", "not missing({a})", "{a} == {b}", "{a} < 20 or {b} > 0"],
    "test_where": ["{a} > 20", "missing({a})", "{a} == 1"],
    "derive": ["log({a}", "{a} * {b}", "cut({a}, 1, 20)", "{a} = {b}", "x = {a} > 1", "x = x + 1"],
    "formula": ["{y} ~ {a} * {b}", "{y} ~ . - {a}", "{a} > 20 ~ ns({b}, 2)", "{y} ~ factor({a})"],
}

CASES = {
    "binomial": ("weather", {}),
    "leak": ("clinic", {"target": "low"}),
    "korean": ("hypertension", {}),
    "multinomial": ("penguins", {}),
    "ordinal": ("survey", {"order": "Liberal,Moderate,Conservative"}),
    "markup": (INPUTS / "odd-names.csv", {}),
    "separated": (INPUTS / "quasi-separation.csv", {}),
    "random": (GROUPED / "clinics.csv", {"target": "y", "group": "clinic", "grouping": "random"}),
    "matched": (GROUPED / "sets.csv", {"target": "y", "group": "set", "grouping": "matched"}),
    "unclear": ("clinic", {}),
    "shaped": (
        "weather",
        {
            "formula": "RainTomorrow ~ Humidity + I(Humidity^2) + WindDir + ns(MaxTemp, 4)",
            "where": "month(Date) != 2",
            "test_where": 'Date >= "2013-10-01"',
        },
    ),
    "refused": (INPUTS / "one-class.csv", {}),
}


@pytest.fixture
def held_work(monkeypatch):
    """While this list is not empty, work that is meant for a thread joins it instead."""
    held, run_worker = [], LogitApp.run_worker

    def hold(app, work, thread=False):
        return held.append(work) if thread and held else run_worker(app, work, thread=thread)

    monkeypatch.setattr(LogitApp, "run_worker", hold)
    monkeypatch.setattr(LogitApp, "action_leave", lambda _: None)
    monkeypatch.setattr(keyboard, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr(workbench, "_GRACE_SECONDS", 600)
    return held


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    """Chance may pair the bootstrap with an extraction, which each draw would learn anew."""
    for module in (evaluate, resampler):
        monkeypatch.setattr(module, "USUAL_DRAWS", 2)


def next_key(driver, chance):
    title = getattr(driver.dialog, "_title", "")
    if driver.dialog and (title in PICKERS or chance.random() < 0.12):
        return "escape"
    offered = [command.binding.key for command in commands_of(driver.app.screen)]
    key = chance.choice(STRAYS if chance.random() < 0.25 else offered)
    return "escape" if key in SPARED or (key in ("/", "slash") and driver.dialog) else key


def paste_a_line(driver, chance, names):
    a, b = (quoted_name(chance.choice(names)) for _ in range(2))
    line = chance.choice(LINES[driver.dialog._draft.option])
    driver.app.post_message(Paste(line.format(a=a, b=b, y=quoted_name(names[-1]))))


async def press_at_random(driver, held, chance, count):
    """Most keys arrive while work is still waiting. Returns the keys and what they chose."""
    trail, names = [], list(driver.bench.analysis.file.columns)
    held.append(None)
    for _ in range(count):
        key = next_key(driver, chance)
        if isinstance(driver.dialog, Editor) and not driver.dialog.entry.value:
            paste_a_line(driver, chance, names)
            await driver.send("enter" if chance.random() < 0.8 else key)
        else:
            await driver.send(key)
        await driver.send()
        if (luck := chance.random()) < 0.01:
            await driver.resize(*chance.choice(SIZES))
        elif luck < 0.2 and held[1:]:
            held.pop(chance.randrange(1, len(held)))()
        await driver.send()
        trail.append((key, driver.spec))
    rest, held[:] = held[1:], []
    for work in rest:
        work()
    await driver.resize(140, 45)  # a key waits while its dialog has no room to be drawn
    await driver.settle()
    return trail


@pytest.mark.parametrize("case", CASES)
async def test_random_keys(case, held_work):
    source, options = CASES[case]
    async with explore(source, **options) as driver:
        await press_at_random(driver, held_work, random.Random(f"{case} {SEED}"), KEYS)
        while driver.dialog:
            await driver.press("escape")
        await driver.press("4")
        while driver.explorer.pane.view != "Coefficients":
            await driver.press("v")
        await driver.press("home")
        try:
            summary = Analysis(driver.bench.source, driver.spec).to_dict()
        except Refusal:
            of_reports = driver.spec.changes().keys() & {"cv", "show", "ci", "se", "tests"}
            assert "No model" in driver.screen or of_reports
            return
        label, key = ("C", "concordance") if "sets" in summary else ("AUC", "auc")
        assert f"{label} {fixed(summary['evaluation'][key])}" in driver.screen
        assert fixed(summary["fit"]["deviance"], 2) in driver.screen
        assert all(figure(row["estimate"]) in driver.screen for row in summary["coefficients"][:1])


async def test_a_seed_gives_the_same_keys_and_choices_again(held_work, tmp_path, monkeypatch):
    trails = []
    for folder in (tmp_path / "first", tmp_path / "second"):
        folder.mkdir()
        monkeypatch.chdir(folder)
        monkeypatch.setenv("XDG_STATE_HOME", str(folder))
        async with explore("hypertension") as driver:
            trails.append(await press_at_random(driver, held_work, random.Random(2), 150))
    assert trails[0] == trails[1]
    assert len({spec for _, spec in trails[0]}) > 3
