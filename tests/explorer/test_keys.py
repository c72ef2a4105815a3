"""What single keys do."""

import importlib
import pkgutil
import re
from pathlib import Path

import pandas as pd
import pytest

from logit_engine import analyze
from logit_engine.results.numbers import fixed
from logit_engine.spec.options import Spec
from logit_tui import explorer
from logit_tui.explorer.app import LogitApp
from logit_tui.explorer.commands import Explorer
from logit_tui.samples import sample_path
from tests.explorer.driver import explore

WEATHER = pd.read_csv(sample_path("weather"))
INPUTS = Path(__file__).parents[1] / "inputs"


async def test_sorting_and_searching():
    async with explore("weather") as driver:
        grid = driver.explorer.pane.keyed
        await driver.press("right ]")
        assert grid.row == WEATHER.MaxTemp.idxmax()
        await driver.press("[")
        assert grid.row == WEATHER.MaxTemp.idxmin()
        await driver.press("[ /")
        await driver.type("se")
        found = WEATHER.index[WEATHER.WindDir == "SE"]
        assert (grid.row, grid.column) == (found[0], 4)
        await driver.press("n")
        assert grid.row == found[1]
        await driver.press("N N")
        assert grid.row == found[-1]
        await driver.press("/")
        await driver.type("no such thing")
        assert "No cell holds" in driver.screen


async def test_the_threshold_moves_without_a_refit_and_undoes_as_one_step():
    async with explore("weather") as driver:
        await driver.press("5")
        fit = driver.bench.analysis.fit
        await driver.press("left left left ,")
        assert driver.spec.threshold == 0.469
        assert driver.bench.analysis.fit is fit
        expected = analyze(sample_path("weather"), threshold=0.469).to_dict()["evaluation"]
        assert f"Sensitivity {fixed(expected['sensitivity'])}" in driver.words
        await driver.press("enter")
        assert f"Yes, predicted as No · {expected['confusion'][1][0]} rows" in driver.screen
        await driver.press("escape u")
        assert driver.spec.threshold == 0.5
        await driver.press("ctrl+r")
        assert driver.spec.threshold == 0.469


@pytest.mark.parametrize(
    ("keys", "changes"),
    [
        ("2 down space", {"drop": ("MinTemp",)}),
        ("2 down space space", {}),
        ("2 c", {"numeric": ("Date",)}),
        ("2 down s", {"spline": ("MinTemp",)}),
        ("2 down i enter", {"interact": (("MinTemp", "MaxTemp"),)}),
        ("2 down down down down d", {"label": ("WindDir",)}),
        ("2 down down down down f down enter", {"reference": (("WindDir", "N"),)}),
        ("2 down down down down m space down space enter", {"merge": (("WindDir", ("E", "N")),)}),
        ("2 end up T", {"target": "RainToday"}),
        ("2 tab down enter up enter", {"event": "No"}),
        ("2 tab down down down right", {"test_size": 0.0}),
        ("2 v" + " down" * 5 + " enter 7 enter", {"seed": 7}),
        ("t", {"solver": "sgd"}),
        ("3 end right", {"link": "probit"}),
        ("4 i", {"ci": "profile"}),
        ("4 i s", {"se": "robust"}),
        ("4 space", {"drop": ("MinTemp",)}),
        ("4 space space", {}),
        ("5 f", {"threshold": "f1"}),
        ("6 down down enter space enter b", {"select": "backward", "keep": ("MinTemp",)}),
        ("7 p down right", {"extract": "pca", "components": 3}),
        ("ctrl+p s t r a t i enter", {"stratify": True}),
    ],
)
async def test_keys_make_choices_that_fit_and_undo(keys, changes):
    async with explore("weather") as driver:
        await driver.press(keys)
        assert driver.spec.changes() == changes
        assert "AUC" in driver.screen.splitlines()[-2]
        await driver.press("u u u")
        assert driver.spec == Spec()


async def test_the_order_of_classes_is_set_with_keys():
    async with explore("survey") as driver:
        await driver.press("2 tab end enter enter right right enter")
        assert driver.spec.order == ("Liberal", "Moderate", "Conservative")
        assert "ordinal" in driver.screen


async def test_enter_adopts_a_step_of_the_search_on_the_same_rows():
    async with explore("weather") as driver:
        await driver.press("6 b home down enter")
        search = analyze(sample_path("weather"), select="backward").search
        analysis = driver.bench.analysis
        assert analysis.fit.aic == pytest.approx(search.steps[1].criterion)
        await driver.press("4")
        assert "p (optimistic)" in driver.screen


async def test_what_if_shows_the_probability_that_predict_gives():
    predictor = analyze(sample_path("weather")).predictor
    async with explore("weather") as driver:
        await driver.press("8 d")
        await driver.type("5")
        assert f"P(Yes) = {fixed(predictor.predict(WEATHER).probability[4])}" in driver.screen
        await driver.press("enter")
        await driver.type("-5")
        changed = predictor.predict(WEATHER.assign(MinTemp=-5.0)).probability[4]
        assert f"P(Yes) = {fixed(changed)}" in driver.screen


async def test_going_back_to_a_run():
    async with explore("weather") as driver:
        await driver.press("2 down down down down space r")
        assert "Only figures with the same letter" in driver.screen
        await driver.press("c")
        assert "Both are judged on the twin's 107" in driver.screen
        assert "AIC" not in driver.screen
        await driver.press("escape up enter")
        assert driver.spec == Spec()


async def test_markup_and_control_characters_stay_text():
    rows = [(n % 7, f"[/]\x1b[31m{'ab'[n % 2]}", int(n % 5 < 2)) for n in range(60)]
    pd.DataFrame(rows, columns=["wt[kg]\x07", "[red]site", "y"]).to_parquet("[b]odd.parquet")
    async with explore("[b]odd.parquet", size=(120, 40)) as driver:
        for key in "1248":
            await driver.press(key)
            assert "wt[kg]" in driver.screen
            assert "[red]site" in driver.screen
        await driver.press("T")
        assert "wt[kg]�" in driver.screen
        await driver.press("escape 2 down f")
        assert "Reference level of [red]site" in driver.screen
        assert "[/]�[31ma" in driver.screen
        await driver.press("escape : d r o p enter w")
        await driver.until(lambda: "wt[kg]" in driver.screen.partition("--drop")[2].split("╰")[0])
        assert not re.search("kg]\x07|\x1b\\[31m[ab]", "".join(driver.output))


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("absent.csv", "absent.csv"),
        (INPUTS / "header-only.csv", "rows"),
        (INPUTS / "one-class.csv", "outcome"),
    ],
)
async def test_a_refusal_is_a_message_and_another_file_can_be_opened(source, said):
    async with explore(source) as driver:
        await driver.press("4")
        assert said in driver.words
        await driver.press("o")
        await driver.type("penguins")
        assert "AUC" in driver.screen


async def test_a_terminal_that_is_too_small_says_so_and_recovers():
    async with explore("weather") as driver:
        before = driver.screen
        await driver.resize(40, 10)
        await driver.until(lambda: "too small" in driver.screen)
        await driver.resize(80, 24)
        await driver.until(lambda: driver.screen == before)


def test_every_binding_has_its_action():
    for module in pkgutil.walk_packages(explorer.__path__, f"{explorer.__name__}."):
        for owner in vars(importlib.import_module(module.name)).values():
            if isinstance(owner, type) and owner.__module__ == module.name:
                for binding in vars(owner).get("BINDINGS", ()):
                    where, _, name = binding.action.partition("(")[0].rpartition(".")
                    target = {"": owner, "app": LogitApp, "screen": Explorer}[where]
                    assert hasattr(target, f"action_{name}"), (owner, binding)
