"""The explorer shows the study's design, and gives a column its role with one key."""

import re

from tests.designs.studies import FOLDER
from tests.explorer.driver import explore


async def give_role(driver, column, role):
    await driver.press("2 home" + " down" * list(driver.bench.table.columns).index(column) + " a")
    await driver.type(role)


async def test_a_found_group_is_named_and_can_be_declined():
    async with explore(FOLDER / "visits.csv", target="y", use="x,arm") as driver:
        assert "clustered by patient_id" in driver.words
        await give_role(driver, "patient_id", "none")
        assert driver.spec.group == "none"
        assert "clustered by" not in driver.words


async def test_a_column_with_a_role_names_the_key_that_changes_it():
    async with explore(FOLDER / "visits.csv", target="y", use="x,arm") as driver:
        await driver.press("2 home" + " down" * [*driver.bench.table.columns].index("patient_id"))
        await driver.press(re.search(r"Press (\w) to change", driver.words)[1])
        assert "Role of patient_id" in driver.words


async def test_a_survey_is_put_together_column_by_column():
    async with explore(FOLDER / "poll.csv", target="y", drop="grade", ci="profile") as driver:
        for column, role in (("w", "sampling weights"), ("stratum", "strata"), ("psu", "group")):
            await give_role(driver, column, role)
        assert "survey" in driver.screen.splitlines()[-2]
        assert driver.spec.ci == "wald"
        assert driver.bench.fitted().present.df == 20


async def test_every_pane_and_view_shows_events_out_of_trials_with_an_offset():
    async with explore(FOLDER / "trays.csv", target="grown", offset="bench") as driver:
        await give_role(driver, "sown", "trials")
        assert "grown out of sown" in driver.words
        for pane in "12345678":
            await driver.press(pane + " v" * 10)
            assert "No model" not in driver.words


async def test_a_pooled_fit_is_named_with_its_design():
    options = {"target": "y", "use": "x", "weights": "w", "missing": "multiple", "imputations": 2}
    async with explore(FOLDER / "poll.csv", **options) as driver:
        assert "survey, pooled" in driver.words
