"""What matters stays in sight where there is more to show than there is room."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import analyze
from logit_engine.results.effects.across import curve_chart
from logit_engine.results.parts import Chart, Series
from logit_tui.drawing.charts import chart_lines
from logit_tui.samples import sample_path
from tests.explorer.driver import explore


@pytest.fixture
def ten_classes():
    chance = np.random.default_rng(0)
    grade = np.arange(600) % 10
    columns = {
        "score": (grade + chance.normal(size=600)).round(2),
        "town": [f"town{n:02}" for n in chance.integers(0, 49, 600)],
        "grade": [f"grade no. {n}" for n in grade],
    }
    pd.DataFrame(columns).to_csv("grades.csv", index=False)
    return "grades.csv"


def text(chart, width, height):
    return ["".join(part for part, _ in line) for line in chart_lines(chart, width, height)]


async def test_the_matrix_and_the_report_scroll_to_the_focused_cell(ten_classes):
    async with explore(ten_classes, drop="town") as driver:
        await driver.press("5 up left")
        counts = analyze(ten_classes, drop="town").to_dict()["evaluation"]["confusion"]
        assert f"▸{counts[9][9]}" in driver.screen.replace("▸ ", "▸")
        assert "grade no. 9" in driver.screen


async def test_the_likeliest_of_many_classes_comes_first(ten_classes):
    async with explore(ten_classes, drop="town") as driver:
        await driver.press("8 enter")
        await driver.type("12")
        assert "grade no. 9" in driver.screen.splitlines()[2]


async def test_many_levels_keep_their_bars_and_their_preview(ten_classes):
    async with explore(
        ten_classes, target="grade", family="binomial", event="grade no. 9"
    ) as driver:
        await driver.press("right")
        assert driver.screen.count("████") > 8
        await driver.press("2 down")
        assert "town01 → 1 0" in driver.words


async def test_the_smallest_terminal_has_whole_frames_and_names():
    async with explore("weather", size=(60, 18)) as driver:
        for key in "12345678":
            await driver.press(key)
            assert driver.screen.count("╭") == driver.screen.count("╯"), driver.screen
        assert "A larger terminal shows" in driver.screen
        await driver.press("5 V V")
        assert "Decision  Folds" in driver.screen


async def test_views_are_named_whole_and_idle_ones_wait_to_be_asked_for():
    async with explore("weather") as driver:
        for pane, idle, need in (("4", "Scorecard", "no bins"), ("5", "Drift", "chosen test rows")):
            await driver.press(pane)
            assert driver.screen.splitlines()[1].endswith(" … / more")
            await driver.press("V")
            assert idle not in driver.screen and "more" not in driver.screen.splitlines()[1]
            await driver.press("/")
            await driver.type(idle)
            assert idle in driver.screen.splitlines()[1] and need in driver.words
            await driver.press("v")
            assert idle not in driver.screen


async def test_every_pane_finds_a_view_by_name():
    async with explore("weather") as driver:
        for keys, view in (("v", "Missing"), ("2", "Bins"), ("3", "Boundary"), ("5", "Lift")):
            await driver.press(f"{keys} /")
            await driver.type(view)
            assert driver.explorer.pane.view == view


async def test_the_distance_from_the_optimum_has_a_chart():
    async with explore("weather") as driver:
        await driver.press("t V")
        assert "Distance from the optimum" in driver.screen
        assert "0.01┤" in driver.screen


def test_a_legend_counts_what_it_has_no_room_for():
    series = [Series([0, 1], [0, n], f"class {n}") for n in range(10)]
    heading = " ".join(text(Chart("", "", "", series), 30, 12)[:2])
    assert f"+{10 - heading.count('class')}" in heading


def test_a_crowded_cell_shows_the_group_that_gathers_there():
    gathered = Series([0.5] * 9 + [0], [0.5] * 9 + [0], "a", "points")
    passing = Series([0.5] + [1] * 9, [0.5] + [1] * 9, "b", "points")
    canvas = "".join(text(Chart("", "", "", [gathered, passing]), 31, 13)[1:])
    assert (canvas.count("▲"), canvas.count("■")) == (2, 1)


def test_a_curve_holds_the_other_variables_where_it_is_told():
    analysis = analyze(sample_path("weather"), use="Humidity,Pressure")
    curve = curve_chart(analysis, "Humidity", (("Pressure", 1000.0),)).series[-1]
    rows = pd.DataFrame({"Humidity": curve.x, "Pressure": 1000.0})
    assert curve.y == pytest.approx(analysis.predictor.predict(rows).probability)
