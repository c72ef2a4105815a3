"""Any table on the screen can be copied, and any chart saved."""

import base64
import re
import stat
from pathlib import Path
from xml.etree import ElementTree

import docx
import pandas as pd
import pytest
from PIL import Image

from logit_engine.results.numbers import figure
from logit_tui.explorer.panes.base import PaneOfViews
from logit_tui.explorer.widgets.panel import Panel
from logit_tui.export.cells import tab_separated
from logit_tui.export.pictures.drawn import picture_of
from tests.engine.tables import made_up
from tests.explorer.driver import explore


def copied(driver):
    """The last table that was sent to the terminal."""
    sent = re.findall("\x1b]52;c;(.*?)\a", "".join(driver.output))[-1]
    return [line.split("\t") for line in base64.b64decode(sent).decode().splitlines()]


async def test_a_table_is_copied_whole_though_it_is_typed_ahead():
    async with explore("weather", typed_ahead="4 C") as driver:
        header, *rows = copied(driver)
        fitted = driver.bench.analysis.coefficient_rows
        assert len(rows) == len(fitted) > 15
        assert [row[header.index("estimate")] for row in rows] == [
            figure(r.estimate) for r in fitted
        ]
        assert f"Copied Coefficients, {len(rows)} rows." in driver.words


async def test_the_key_goes_round_the_tables_in_sight_and_starts_again_after_another():
    async with explore("weather", (140, 45)) as driver:
        await driver.press("4 C")
        assert "C again copies Fit." in driver.words
        await driver.press("C")
        assert copied(driver)[0][0] == "Deviance"
        await driver.press("C down C")
        assert "estimate" in copied(driver)[0]


async def test_rows_are_copied_as_they_are_sorted_and_also_from_a_dialog():
    made_up(rows=60).assign(g=["=1+1", '"=2"', "b"] * 20).to_csv("mine.csv", index=False)
    async with explore("mine.csv", target="y") as driver:
        await driver.press("[ C")
        header, *rows = copied(driver)
        numbers = [float(row[header.index("a")]) for row in rows]
        assert numbers == sorted(made_up(rows=60).a)
        assert {row[header.index("g")] for row in rows} == {"'=1+1", '\'"=2"', "b"}
        await driver.press("r C")
        assert driver.dialog and "Copied Runs" in driver.words
        await driver.press("e enter escape w C P e")
        assert "CPe" in driver.screen
    assert docx.Document("mine-runs.docx").tables


async def test_a_table_too_large_to_copy_is_saved_and_no_more_open_than_its_rows():
    made_up(rows=4000).to_csv("mine.csv", index=False)
    Path("mine.csv").chmod(0o600)
    async with explore("mine.csv", target="y") as driver:
        await driver.press("C")
        assert "4,000 rows, is too large" in driver.words
        assert "]52;" not in "".join(driver.output)
        await driver.type("rows.docx")
        assert "too many for Word" in driver.words
        await driver.press("escape C")
        await driver.type("rows.csv")
    pd.testing.assert_frame_equal(pd.read_csv("rows.csv").drop(columns="row"), made_up(rows=4000))
    assert stat.S_IMODE(Path("rows.csv").stat().st_mode) == 0o600


async def test_one_table_goes_to_word_and_a_chart_to_either_kind_of_picture():
    async with explore("weather", use=["Humidity", "Pressure"]) as driver:
        await driver.press("4 e")
        await driver.type("table on")
        await driver.press("enter P enter 5 P")
        await driver.type("roc.jpg")
        assert "must end in .png or .svg" in driver.words
        await driver.press("escape P")
        await driver.type("roc.svg")
        await driver.press("r P")
        assert "There is no chart on this screen." in driver.words
    (table,) = docx.Document("weather-coefficients.docx").tables
    assert [cell.text for cell in table.columns[0].cells][2:] == ["Humidity", "Pressure"]
    with Image.open("weather-coefficients.png") as forest:
        assert forest.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert "sensitivity" in "".join(ElementTree.parse("roc.svg").getroot().itertext())


async def test_what_every_view_holds_can_be_handed_on():
    tables, charts = {}, {}
    options = {
        "use": ["Humidity", "Pressure", "MaxTemp", "RainToday"],
        "solver": "sgd",
        "epochs": 5,
    }
    async with explore("weather", (140, 45), **options) as driver:
        for number, pane in enumerate(driver.explorer.panes, 1):
            await driver.press(str(number))
            for _ in pane.views if isinstance(pane, PaneOfViews) else [""]:
                for shown in (panel.content_shown for panel in pane.query(Panel)):
                    if shown.table:
                        tables[shown.title] = shown.table()
                    if shown.chart:
                        charts[shown.title.split(" · ")[0]] = shown.chart()
                await driver.press("v")
    assert len(tables) > 12 and len(charts) > 12
    for listing in tables.values():
        widths = {line.count("\t") for line in tab_separated(listing).splitlines()}
        assert len(widths) == 1, listing.title
    for chart in charts.values():
        assert ElementTree.fromstring(picture_of(chart, "svg").data).tag.endswith("svg")


async def test_the_methods_and_the_equation_scroll_and_are_copied_as_text():
    async with explore("weather") as driver:
        await driver.press("4 V V C")
        assert copied(driver) == [[driver.bench.analysis.methods]]
        await driver.press("v")
        assert "p = 1 /" not in driver.screen
        await driver.press("end")
        assert "p = 1 / (1 + exp(-z))" in driver.screen
        await driver.press("8 = C")
        lines = driver.bench.analysis.equation.splitlines()
        assert copied(driver) == [[line.removeprefix("# ")] for line in lines]
