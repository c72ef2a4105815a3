"""The views of the Data pane."""

import pandas as pd
import pytest

from tests.explorer.driver import explore


@pytest.fixture
def visits():
    rows = range(60)
    columns = {
        "id": [f"p{n}" for n in rows],
        "sick": [n % 3 == 0 for n in rows],
        "age": [20 + n * 7 % 50 for n in rows],
        "fever": [None if n % 10 == 1 else 36 + n % 4 / 2 + (n % 3 == 0) for n in rows],
        "pulse": [None if n % 5 == 1 else 60 + n * 7 % 50 * 2 + n % 2 for n in rows],
        **{f"reading_{k}": [n * (k + 2) % 13 for n in rows] for k in range(8)},
    }
    pd.DataFrame(columns).to_csv("visits.csv", index=False)
    return "visits.csv"


def names(driver):
    return [line.strip("│▸ ").split()[1] for line in driver.screen.splitlines()[4:17]]


async def test_it_starts_on_a_predictor_and_keeps_the_target_in_sight(visits):
    async with explore(visits, target="sick") as driver:
        assert "age · number" in driver.screen
        await driver.press("$")
        heading = driver.screen.splitlines()[3]
        assert heading.split()[1:3] == ["sick", "┊"]
        assert "reading_7" in heading
    async with explore(visits, target="reading_7") as driver:
        assert driver.screen.splitlines()[3].split()[-3:] == ["┊", "reading_7", "│"]


async def test_the_overview_sorts_by_each_heading(visits):
    async with explore(visits, target="sick") as driver:
        await driver.press("v")
        assert names(driver)[:2] == ["sick", "fever"]
        assert "Higher values go with sick = True" in driver.words
        await driver.press("left left")
        assert names(driver)[:3] == ["sick", "pulse", "fever"]
        await driver.press("left left")
        assert names(driver)[1:] == sorted(names(driver)[1:])
        await driver.press("left ]")
        assert names(driver)[0] == "reading_7"


async def test_a_column_is_taken_out_and_found_from_the_overview(visits):
    async with explore(visits, target="sick") as driver:
        await driver.press("v space")
        assert driver.spec.drop == ("fever",)
        await driver.press("enter")
        assert "fever · number" in driver.screen


async def test_a_pattern_of_gaps_is_read_aloud_and_listed(visits):
    async with explore(visits, target="sick") as driver:
        await driver.press("v v")
        assert "6 rows (10%) lack only pulse and fever." in driver.words
        await driver.press("right enter")
        assert "Without pulse · 6 rows" in driver.screen


async def test_the_strongest_pair_is_one_key_away(visits):
    async with explore(visits, size=(140, 45), target="sick") as driver:
        await driver.press("V V n")
        assert "pulse and age rise together, very strongly (r = 1.00)" in driver.words


@pytest.mark.parametrize("size", [(60, 18), (200, 60)])
async def test_a_table_with_nothing_to_show_says_so(size):
    pd.DataFrame({"town": list("abc") * 4, "kind": list("xyzz") * 3}).to_csv("t.csv", index=False)
    async with explore("t.csv", size=size, target="kind") as driver:
        await driver.press("v down v down right enter space")
        assert "No value is missing." in driver.screen
        await driver.press("v n enter")
        assert "Correlations need two columns" in driver.words
