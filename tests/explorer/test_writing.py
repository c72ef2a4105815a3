"""Files that the explorer writes: none is lost on the way, and each is told of."""

import shutil
import signal
import sys
from pathlib import Path

import pytest

from benchmarks.terminal import Terminal
from logit_engine import Refusal
from logit_tui.explorer.dialogs import outputs
from logit_tui.samples import sample_path
from tests.explorer.driver import explore
from tests.explorer.test_work import hold

COEFFICIENTS = ["e", *".csv", "enter", "enter"]
STUCK = """
import os, time
from logit_tui.cli.main import main
replace = os.replace
os.replace = lambda old, new: time.sleep(600) if str(new).endswith(".csv") else replace(old, new)
main(["--sample", "weather"])
"""


async def test_an_export_goes_on_when_another_file_is_opened(monkeypatch):
    release = hold(monkeypatch, outputs, "write_export")
    async with explore("weather") as driver:
        await driver.send(*COEFFICIENTS, "o", *"penguins", "enter")
        await driver.until(lambda: "penguins.csv" in driver.screen and "esc stops" in driver.screen)
        release.set()
        await driver.settle()
        assert "Wrote weather-coefficients.csv." in driver.screen
    assert "Humidity" in Path("weather-coefficients.csv").read_text()


async def test_escape_stops_an_export_and_says_so(monkeypatch):
    hold(monkeypatch, outputs, "write_export")
    async with explore("weather") as driver:
        await driver.send(*COEFFICIENTS)
        await driver.until(lambda: "esc stops" in driver.screen)
        await driver.press("escape")
        assert "weather-coefficients.csv was not written. You stopped it." in driver.screen
        assert "AUC" in driver.screen
    assert not list(Path().iterdir())


async def test_quitting_waits_for_an_export(monkeypatch):
    release = hold(monkeypatch, outputs, "write_export")
    async with explore("weather") as driver:
        await driver.send(*COEFFICIENTS, "q")
        await driver.until(lambda: "Finishing" in driver.screen)
        release.set()
        await driver.until(lambda: driver.app.return_code == 0)
    assert Path("weather-coefficients.csv").exists()


async def test_quitting_is_called_off_if_the_export_fails(monkeypatch):
    def fail(*_, **__):
        raise Refusal("The disk is full.")

    monkeypatch.setattr(outputs, "write_export", fail)
    release = hold(monkeypatch, outputs, "write_export")
    async with explore("weather") as driver:
        await driver.send(*COEFFICIENTS, "q")
        release.set()
        await driver.settle()
        assert "was not written. The disk is full." in driver.screen
        assert driver.app.return_code is None


async def test_a_script_names_its_rows_before_it_replaces_them_and_after():
    Path("weather-model-rows.csv").write_text("precious")
    async with explore("weather") as driver:
        await driver.press("e . r enter enter")
        assert "weather-model-rows.csv is already there" in driver.words
        await driver.press("down enter")
        assert "Wrote weather-model.R and weather-model-rows.csv." in driver.screen


@pytest.mark.parametrize("name", ["parts/a.csv", "parts/new.csv", "later.csv"])
async def test_no_input_is_written_over_or_added_to(name):
    Path("parts").mkdir()
    for copy in ("parts/a.csv", "later.csv"):
        shutil.copy(sample_path("weather"), copy)
    async with explore("parts", test="later.csv") as driver:
        await driver.press("e . c s v enter")
        await driver.type(name)
        assert "is an input" in driver.words or "would be among the parts" in driver.words


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_draft(number):
    with Terminal([sys.executable, "-c", STUCK]) as terminal:
        terminal.wait_for("AUC")
        terminal.send("ecoef\r\r")
        terminal.wait_until(lambda: list(Path().iterdir()))
        terminal.process.send_signal(number)
        assert terminal.wait_for_exit() == 128 + number
    assert not list(Path().iterdir())
