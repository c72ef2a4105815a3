"""Titles, Table 1 and models side by side, by keyboard."""

from pathlib import Path

from logit_engine.spec.options import Spec
from logit_tui.explorer.state.renaming import renamed
from tests.explorer.driver import explore

CLINIC = {"target": "low", "drop": "weight_g", "categorical": "group"}


async def test_a_title_and_words_for_codes_refit_nothing_and_are_undone_at_once():
    async with explore("clinic", **CLINIC) as driver:
        fit = driver.bench.fitted().fit
        await driver.press("V down down down down n")
        for text in ("Race", "White", "Black", "Other"):
            await driver.type(text)
        assert "  Black " in driver.screen
        await driver.press("4")
        assert "Race: Black" in driver.screen and driver.bench.fitted().fit is fit
        await driver.press("u")
        assert "group: 2" in driver.screen


async def test_table_1_by_an_exposure():
    async with explore("clinic", **CLINIC) as driver:
        await driver.press("V b")
        await driver.type("group")
        await driver.press("down p m")
        await driver.type("counts")
        assert driver.spec.by == "group" and driver.spec.baseline_tests and driver.spec.describe
        assert "Table 1 by group" in driver.screen


async def test_marked_runs_go_side_by_side_and_into_the_report():
    async with explore("clinic", **CLINIC) as driver:
        await driver.press("4 space down space r space home space s")
        assert "Model 2" in driver.screen and "Model 3" not in driver.screen
        assert driver.bench.journal.marked_positions == [2, 0]
        await driver.press("escape escape e")
        await driver.type("markdown")
        await driver.press("enter")
        await driver.until(Path("clinic-report.md").exists)
        assert "| Model 1 | Model 2 |" in Path("clinic-report.md").read_text(encoding="utf-8")


def test_titles_follow_their_column():
    spec = Spec(title={"a": "A", "a[1]": "One", "ab[1]": "Other"})
    assert dict(renamed(spec, "a", "c").title) == {"c": "A", "c[1]": "One", "ab[1]": "Other"}
    assert dict(renamed(spec, "a", None).title) == {"ab[1]": "Other"}
