"""Filters, derived columns, formulas and test rows, by keyboard, on invented tables."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from logit_engine import analyze
from logit_engine.results.numbers import fixed
from logit_engine.spec.options import Spec
from logit_tui.explorer import keyboard
from logit_tui.explorer.prompts.options import CHOOSERS
from logit_tui.explorer.state import drafts, edits, verdicts
from logit_tui.explorer.state.renaming import renamed
from logit_tui.export.command import command_for
from tests.explorer.driver import explore
from tests.explorer.invented import births, write_births
from tests.explorer.test_work import hold

ROOT = Path(__file__).parents[2]
SMOKE = {"target": "smoke"}


@pytest.fixture
def file():
    return write_births()


async def typed(driver, text):
    await driver.send(*text)
    await driver.settle()


async def menu(driver, keys, words):
    await driver.press(f"{keys} enter")
    await driver.type(words)


async def test_a_model_of_low_weight_for_adults_in_one_breath(file):
    keys = [*"~bwt<2500~log(lwt)+cut(age,20,30", "enter", *"wage>=18", "enter", "4"]
    async with explore(file, typed_ahead=" ".join(keys)) as driver:
        frame = births().query("age >= 18")
        by_hand = pd.DataFrame(
            {
                "y": frame.bwt < 2500,
                "x": np.log(frame.lwt),
                "g": pd.cut(frame.age, [0, 20, 30, 99], right=False).astype(str),
            }
        )
        assert driver.bench.analysis.fit.deviance == pytest.approx(
            analyze(by_hand, target="y").fit.deviance
        )
        assert driver.bench.analysis.formula == "I(bwt < 2500) ~ log(lwt) + cut(age, 20, 30)"
        assert re.search(rf"where age>=18 +{len(frame)} of 240 rows", driver.screen)
        assert "--where 'age>=18'" in command_for(driver.spec, file)
        await driver.press("r")
        assert "where age>=18" in driver.screen
        await driver.press("escape u u")
        assert driver.spec == Spec()


async def test_the_same_model_from_the_menus(file):
    async with explore(file) as driver:
        await driver.type("bwt")
        await driver.type("2500")
        await menu(driver, "2 down", "cut")
        await driver.type("20,30")
        await menu(driver, "down", "log")
        plan = driver.bench.analysis.plan
        assert plan.target == "I(bwt < 2500)"
        names = {role.name for role in plan.predictors}
        assert {"age_group", "log(lwt)"} <= names
        assert not {"age", "lwt", "bwt"} & names
        assert dict(driver.spec.derive)["age_group"] == "cut(age, 20,30)"
        await driver.press("end")
        assert "ƒ number" in driver.screen


async def test_the_editor_completes_and_counts_before_anything_changes(file):
    async with explore(file, **SMOKE) as driver:
        await typed(driver, "wsi")
        await driver.press("tab")
        await typed(driver, " == no")
        await driver.press("tab")
        assert driver.dialog.entry.value == 'site == "north"'
        assert f"Keeps {(births().site == 'north').sum()} of 240 rows" in driver.screen
        assert not driver.spec.where
        await driver.press("enter")
        assert driver.spec.where == ('site == "north"',)


async def test_a_mistake_is_underlined_at_its_place_and_tab_mends_it(file):
    async with explore(file, **SMOKE) as driver:
        await typed(driver, "+ratio = lwt / ag")
        assert "▔" not in driver.screen
        await driver.press("backspace")
        await driver.type("eg + 1")
        lines = driver.screen.splitlines()
        at = next(at for at, line in enumerate(lines) if "ratio =" in line)
        assert lines[at + 1].index("▔▔▔ ") == lines[at].index("aeg")
        assert "Did you mean age?" in driver.screen
        await driver.press("tab enter")
        assert driver.spec.derive == (("ratio", "lwt / age + 1"),)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("wage > 99", "is true for no row. age runs from"),
        ("wage >", "▔"),
        ("+3", "Name a column"),
        ("+age", "there already"),
        ("+x =", "Type what x is to be"),
        ("~bwt ~ age", "bwt is continuous"),
        ("~smoke ~ age^2", "I(age^2)"),
    ],
)
async def test_a_line_that_cannot_work_stays_open_and_says_why(file, keys, said):
    async with explore(file, **SMOKE) as driver:
        await driver.type(keys)
        assert said in driver.words
        assert driver.dialog and driver.spec == Spec(**SMOKE)


async def test_filters_are_changed_and_removed(file):
    async with explore(file, where=["age > 20", "lwt > 100"], **SMOKE) as driver:
        await driver.press("w down enter backspace")
        await driver.type("5")
        assert driver.spec.where == ("age > 25", "lwt > 100")
        await driver.press("w delete")
        assert driver.spec.where == ("age > 25",)
        await driver.press("w enter ctrl+u enter")
        assert not driver.spec.where and "where" not in driver.screen


async def test_a_derived_column_takes_its_choices_along(file):
    options = {"derive": ["x=lwt / age"], "spline": "x=4", "interact": "x:age", **SMOKE}
    async with explore(file, **options) as driver:
        await driver.press("+ enter home delete")
        await driver.type("y")
        assert (driver.spec.splines, driver.spec.interact) == ({"y": 4}, (("y", "age"),))
        await driver.type("wy > 3")
        await driver.press("+ delete")
        assert "“y > 3” would no longer work" in driver.words
        await driver.press("u")
        await menu(driver, "2 end", "remove this")
        assert driver.spec == Spec(**SMOKE)


@pytest.mark.parametrize(
    ("column", "words", "changes"),
    [
        ("site", "keep only", {"where": ['site == "north"']}),
        ("site", "leave out north", {"where": ['site != "north" or missing(site)']}),
        ("site", "test on", {"test_where": 'site == "north"'}),
        ("site", "means missing", {"na_in": ["site=north"]}),
        ("site", "have a value", {"where": ["not missing(site)"]}),
        ("age", "and over", {"where": ["age >= 25"]}),
        ("age", "square", {"derive": [("I(age^2)", "age^2")]}),
        ("age", "log", {"derive": [("log(age)", "log(age)")], "drop": "age"}),
        ("born", "and earlier", {"where": ['born <= "2021-03-04"']}),
        ("born", "month", {"derive": [("month(born)", "month(born)")]}),
    ],
)
async def test_enter_on_a_cell(file, column, words, changes):
    async with explore(file, **SMOKE) as driver:
        await menu(driver, "0" + " right" * list(births()).index(column), words)
        assert driver.spec == Spec(**SMOKE, **changes)
        assert "AUC" in driver.screen


@pytest.mark.parametrize(
    ("column", "words", "keys", "changes"),
    [
        ("site", "keep some", "space down space enter", {"where": ['site in ("east", "north")']}),
        ("site", "lump", "pageup down down enter", {"lump": "site=2"}),
        ("site", "values that mean", "space enter", {"na_in": "site=east"}),
        ("age", "degrees", "down enter", {"spline": "age=4"}),
        ("age", "range", "2 0 enter", {"where": "20 <= age <= 44"}),
    ],
)
async def test_enter_on_a_column(file, column, words, keys, changes):
    async with explore(file, **SMOKE) as driver:
        await menu(driver, "2" + " down" * list(births()).index(column), words)
        await driver.press(keys)
        assert driver.spec == Spec(**SMOKE, **changes)


async def test_an_interaction_of_three_and_its_parts(file):
    async with explore(file, interact="lwt:ht", **SMOKE) as driver:
        await driver.press("2 down i")
        await driver.type("lwt ×")
        assert ("age", "lwt", "ht") in driver.spec.interact
        await driver.press("4 end space")
        assert sorted(map(len, driver.bench.analysis.plan.interactions)) == [2, 2, 2]
        await driver.press("space")
        assert max(map(len, driver.bench.analysis.plan.interactions)) == 3


def test_a_pair_goes_out_with_the_interactions_that_hold_it():
    spec = edits.with_interaction_toggled(Spec(interact="a:b:c"), "a", "b")
    assert set(spec.interact) == {("b", "c"), ("a", "c")}


def test_a_removed_column_does_not_let_all_others_in():
    assert renamed(Spec(target="y", use="x", unit="x=2"), "x", None) == Spec(target="y", use="y")


async def test_a_formula_on_opening_becomes_ordinary_choices(file):
    async with explore(file, formula="smoke ~ ns(age, 4) + log(lwt) * ht") as driver:
        assert driver.spec.formula is None and not driver.bench.edited
        await driver.press("2")
        assert "smoke ~ ns(age, 4) + ht + log(lwt) + log(lwt):ht" in driver.screen
        assert "spline 4" in driver.screen
        await driver.press("down s")
        assert not driver.spec.spline
        before = driver.spec
        await driver.press("~ enter")
        assert driver.spec == before
        await driver.press("~")
        await driver.type("smoke ~ age + factor(visits)")
        assert driver.spec == Spec(use="age,visits", categorical="visits", **SMOKE)


async def test_a_formula_keeps_what_it_cannot_say(file):
    options = {"reference": "site=south", "event": "0", "derive": "own=lwt/2", **SMOKE}
    async with explore(file, **options) as driver:
        await driver.type("~smoke ~ site + age")
        assert driver.spec == Spec(use="site,age", **options)


async def test_a_derived_target_never_keeps_its_source_as_a_predictor(file):
    async with explore(file, use="age,bwt", spline="bwt", **SMOKE) as driver:
        await driver.type("+small = bwt < 2500")
        await driver.type("4Tsmall")
        assert [role.name for role in driver.bench.analysis.plan.predictors] == ["age"]


async def test_a_filter_does_not_change_a_guessed_target():
    async with explore("weather") as driver:
        await driver.type('wRainTomorrow == "Yes"')
        assert "RainTomorrow has only one class" in driver.words


async def test_rows_keep_their_numbers_in_the_file(file):
    number = births().index[births().age >= 35][0] + 1
    async with explore(file, where="age >= 35", **SMOKE) as driver:
        assert re.search(rf"│ +{number} ", driver.screen.splitlines()[5])
        await driver.press("enter enter")
        assert f"Row {number} " in driver.screen
        await driver.press("escape p")
        assert f"Row {number} " in driver.screen
        await driver.press("d")
        await driver.type("1")
        assert "Row 1 is filtered out" in driver.screen
        await driver.press("escape w delete")
        assert f"Row {number} " in driver.screen


def test_influential_rows_are_numbered_as_in_the_file(file):
    options = {"use": "age,lwt", "show": "diagnostics", **SMOKE}
    kept = births().query("age >= 30")
    filtered, alone = analyze(file, where="age >= 30", **options), analyze(kept, **options)
    ours, theirs = (a.to_dict()["diagnostics"]["influence"]["rows"] for a in (filtered, alone))
    assert ours == [kept.index[row - 1] + 1 for row in theirs]


async def test_a_follower_is_shown_as_computed_and_cannot_be_set(file):
    async with explore(file, formula="smoke ~ age + I(age^2)") as driver:
        await driver.press("8 enter")
        await driver.type("30")
        assert "= 900" in driver.screen
        await driver.press("down right")
        assert "I(age^2) follows from age. Change that instead." in driver.screen


async def test_a_second_file_tests_every_view_and_is_watched(file):
    births(60, seed=2).to_csv("later.csv", index=False)
    async with explore(file, test_size=0.2, **SMOKE) as driver:
        await driver.press("2 v down down down enter down enter")
        await driver.type("later")
        assert driver.spec == Spec(test="later.csv", **SMOKE)
        assert re.search(r"Read +60 .* the test file", driver.screen)
        assert f"AUC {fixed(analyze(file, test='later.csv', **SMOKE).scores.auc)}" in driver.screen
        await driver.press("5")
        for _ in driver.explorer.pane.VIEWS:
            await driver.press("v")
            assert "test on later.csv" in driver.screen and "mend this" not in driver.words
        await driver.press("enter")
        assert re.search(r"│ +test \d+ ", driver.screen)
        births(70, seed=2).to_csv("later.csv", index=False)
        assert driver.bench.look_at_files()
        await driver.press("escape L 2")
        assert re.search(r"Read +70 .* the test file", driver.screen)


async def test_test_rows_by_a_rule_and_back(file):
    async with explore(file, stratify=True, **SMOKE) as driver:
        await driver.press("2 v down down down enter enter")
        await typed(driver, 'born >= "2021-09-01"')
        assert f"Tests on {(births().born >= '2021-09-01').sum()} rows" in driver.screen
        sides = pd.crosstab(births().smoke, births().born >= "2021-09-01").loc[1]
        assert re.search(rf" 1 +{sides[False]} +{sides[True]} ", driver.screen)
        await driver.press("enter")
        assert driver.spec == Spec(test_where='born >= "2021-09-01"', **SMOKE)
        await driver.press("enter down down enter down")
        assert driver.spec == Spec(**SMOKE)
        assert "With “twin”" in driver.words


@pytest.mark.parametrize("option", ["where", "derive", "formula", "test_where"])
async def test_a_mistake_on_the_command_line_is_mended_from_the_notices(file, option):
    text = {"derive": "x=aeg*2", "formula": "smoke ~ aeg + lwt"}.get(option, "aeg > 25")
    async with explore(file, **{option: text}, **SMOKE) as driver:
        await driver.press("! enter end tab enter")
        assert driver.bench.refusal is None and not driver.dialog


def test_every_option_that_a_fix_asks_for_is_chosen_or_is_one_value():
    sources = "".join(path.read_text() for path in (ROOT / "engine").rglob("*.py"))
    asked = set(re.findall(r'Fix\.choose\(\s*"(\w+)"', sources))
    assert {"lump", "na_in", "interact"} <= asked
    assert not {name for name in asked - CHOOSERS.keys() if getattr(Spec(), name) == ()}


async def test_a_choice_that_is_refused_can_be_taken_back_in_its_chooser(file):
    async with explore(file, spline="site", **SMOKE) as driver:
        await driver.press("! enter enter")
        assert driver.spec == Spec(**SMOKE)


@pytest.mark.parametrize(
    ("keys", "target"), [("enter", "ht"), ("down enter", "smoke"), ("4", None), ("2 T", "smoke")]
)
@pytest.mark.parametrize("is_ahead", [False, True])
async def test_an_unclear_target_is_asked_for(file, keys, target, is_ahead):
    async with explore(file, typed_ahead=keys * is_ahead) as driver:
        if not is_ahead:
            assert re.search(r"▸ ht +0 \(\d+%\), 1 \(\d+%\)", driver.screen)
            await driver.press(keys if "enter" in keys else f"escape {keys}")
        assert (driver.spec.target, driver.dialog) == (target, None)


async def test_keys_behind_a_slow_line_are_not_typed_into_it(file, monkeypatch):
    async with explore(file, **SMOKE) as driver:
        monkeypatch.setattr(keyboard, "PATIENCE_SECONDS", 0.0001)
        release = hold(monkeypatch, verdicts, "tried")
        await driver.send(*"wage>20", "enter", "4")
        await driver.until(lambda: driver.bench.progress)
        for _ in range(20):
            await driver.send()
        assert driver.dialog.entry.value == "age>20"
        release.set()
        await driver.settle()
        assert (driver.spec.where, driver.explorer.pane.TITLE) == (("age>20",), "Model")


async def test_prepare_tells_tick_boxes_and_empty_columns_for_what_they_are():
    frame = births()[["age", "smoke"]].assign(
        ticked=["x", "", ""] * 80, rare=[n if n % 5 == 0 else None for n in range(240)]
    )
    frame.assign(rare=frame.rare % 7).to_csv("form.csv", index=False)
    async with explore("form.csv", **SMOKE) as driver:
        await driver.press("2 end")
        assert re.search(r"✓ +ticked +tick box", driver.screen)
        assert re.search(r"· +rare +too empty", driver.screen)
        await driver.press("space")
        assert "rare" in driver.bench.analysis.plan.columns


async def test_prepare_shows_the_counts_of_a_frequency_table():
    table = births().dropna().groupby(["site", "ht", "smoke"]).size().rename("Freq").reset_index()
    table.to_csv("counts.csv", index=False)
    async with explore("counts.csv", **SMOKE) as driver:
        await driver.press("2 end")
        assert re.search(r"Freq +counts", driver.screen)
        assert re.search(r"Weights +Freq", driver.screen)
        await driver.press("c")
        assert driver.bench.analysis.plan.weights is None


async def test_two_faulty_filters_are_mended_one_after_the_other(file):
    async with explore(file, where=["aeg > 20", "lwtt > 100"], **SMOKE) as driver:
        await driver.press("w tab enter w tab enter")
        assert driver.spec.where == ("age > 20", "lwt > 100")


async def test_a_changed_target_lets_go_of_its_new_source(file):
    options = {"derive": "small=bwt < 2500", "target": "small", "use": "age,lwt"}
    async with explore(file, **options) as driver:
        await driver.press("+ enter")
        await driver.type(" or lwt < 100")
        assert driver.spec.use == ("age",)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("body mass = lwt / 2", "body mass"),
        ("`a=b` = age", "a=b"),
        ("age == 20", None),
        ("age > 20 and ht = smoke", None),
        ("ifelse(ht = 1, age, 0)", None),
    ],
)
def test_a_name_is_told_from_a_test(line, name):
    assert drafts.split_name(line)[0] == name


async def test_an_offset_and_trials_come_and_go_with_the_formula(file):
    async with explore(file, **SMOKE) as driver:
        await driver.type("~cbind(visits, age - visits) ~ ht + offset(log(lwt))")
        assert driver.spec.trials and driver.spec.offset == "log(lwt)"
        await driver.press("~ end")
        await driver.type(" + smoke")
        assert driver.spec.use == ("ht", "smoke") and driver.spec.offset == "log(lwt)"
        await driver.type("~smoke ~ ht")
        assert driver.spec == Spec(use="ht", **SMOKE)
