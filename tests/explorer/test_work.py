"""Work in the background, and keeping it."""

import json
import threading
from pathlib import Path

import pandas as pd
import pytest

from logit_engine import analyze
from logit_engine.results.numbers import fixed
from logit_engine.select.judge import Judge
from logit_engine.spec.options import Spec
from logit_engine.stages import fitter
from logit_engine.support.progress import report
from logit_engine.table import limits
from logit_tui.explorer.state import opening
from logit_tui.explorer.state.results import Waiting
from logit_tui.samples import sample_path
from tests.explorer.driver import explore


def hold(monkeypatch, owner, name, when=lambda *_: True):
    """Makes a function wait, while it reports, until the returned event is set."""
    release, original = threading.Event(), getattr(owner, name)

    def held(*arguments, **named):
        while when(*arguments) and not release.wait(0.01):
            report("Holding")
        return original(*arguments, **named)

    monkeypatch.setattr(owner, name, held)
    return release


async def test_progress_shows_while_the_fit_waits_for_a_reading_that_browsing_began(monkeypatch):
    async with explore("weather") as driver:
        hold(monkeypatch, opening, "read_table")
        driver.bench.edit(driver.spec.but(na="?"))
        with pytest.raises(Waiting):
            _ = driver.bench.table
        driver.bench.dispatch()
        await driver.until(lambda: driver.bench.progress)
        await driver.until(lambda: "esc stops" in driver.screen)
        assert "Holding" in driver.screen.splitlines()[-2]


async def test_a_stale_result_never_shows_and_escape_cancels(monkeypatch):
    async with explore("weather") as driver:
        await driver.press("4")
        release = hold(monkeypatch, fitter, "fit_exactly")
        await driver.send("space")
        await driver.until(lambda: "esc stops" in driver.screen)
        assert "AUC" not in driver.screen
        assert "MaxTemp" not in driver.screen
        await driver.press("escape")
        assert "Stopped" in driver.screen
        await driver.press("1 pagedown")
        assert "row 9 of" in driver.screen
        release.set()
        await driver.press("ctrl+r")
        assert (
            f"AUC {fixed(analyze(sample_path('weather'), drop='MinTemp').scores.auc)}"
            in driver.screen
        )


async def test_escape_keeps_the_epochs_trained_so_far():
    async with explore("weather") as driver:
        driver.bench.edit(driver.spec.but(solver="sgd", epochs=100_000))
        await driver.send("3")
        await driver.until(lambda: " of 100,000 " in driver.screen and "esc stops" in driver.screen)
        await driver.press("escape")
        assert driver.spec.epochs < 100_000
        again = analyze(sample_path("weather"), **driver.spec.changes())
        assert driver.bench.analysis.fit.deviance == again.fit.deviance


async def test_escape_keeps_the_best_model_of_a_search(monkeypatch):
    hold(monkeypatch, Judge, "trial", lambda judge, subset: len(subset) < 8)
    async with explore("weather") as driver:
        await driver.send("6", "b")
        await driver.until(lambda: driver.screen.count("− ") == 2)
        await driver.press("escape")
        assert len(driver.spec.adopt) == 8
        assert "AUC" in driver.screen


async def test_a_fault_is_a_message(monkeypatch, faults):
    async with explore("weather") as driver:
        monkeypatch.setattr(fitter, "fit_exactly", lambda *_: 1 / 0)
        await driver.press("4 space")
        assert "ZeroDivisionError" in driver.words
        faults.clear()
        await driver.press("u")
        assert "AUC" in driver.screen


async def test_saving_asks_before_it_overwrites_and_never_touches_the_input():
    data = Path("mine.csv")
    data.write_bytes(sample_path("weather").read_bytes())
    Path("mine-model.json").write_text("precious")
    async with explore(data) as driver:
        await driver.press("ctrl+s enter")
        assert "already there" in driver.words
        await driver.press("enter")
        assert Path("mine-model.json").read_text() == "precious"
        await driver.press("ctrl+s enter down enter")
        assert json.loads(Path("mine-model.json").read_text())
        await driver.press("ctrl+s")
        await driver.type("./mine.csv")
        assert "is an input" in driver.words
    assert data.read_bytes() == sample_path("weather").read_bytes()


async def test_saving_an_embedding_says_first_that_it_holds_rows():
    async with explore("penguins", extract="isomap") as driver:
        await driver.press("ctrl+s")
        assert "holds those rows" in driver.words


async def test_a_table_too_large_for_memory_opens_on_a_sample(monkeypatch):
    def too_large(*_):
        raise limits.TooLarge("too large")

    pd.concat([pd.read_csv(sample_path("weather"))] * 3).to_csv("big.csv", index=False)
    sample = opening.read_sample
    monkeypatch.setattr(opening, "read_table", too_large)
    monkeypatch.setattr(opening, "read_sample", lambda source, spec: sample(source, spec, 400))
    async with explore("big.csv") as driver:
        assert "sample of 1,089" in driver.screen
        await driver.press("e")
        await driver.type("command")
        assert driver.app.clipboard.endswith("big.csv --cluster local")


async def test_escape_never_keeps_the_training_of_a_run_that_was_being_compared(monkeypatch):
    async with explore("weather", solver="sgd", epochs=20) as driver:
        # So many that the first run has to be trained again.
        for seed in (1, 2, 3, 4, 42):
            driver.bench.edit(Spec(seed=seed))
            await driver.press("x")
        trained, train = threading.Event(), fitter.train

        def train_and_stay(*arguments):
            yield from train(*arguments)
            trained.set()
            while True:
                yield from train(*arguments)

        monkeypatch.setattr(fitter, "train", train_and_stay)
        await driver.press("r home space end")
        await driver.send("c")
        await driver.until(trained.is_set)
        await driver.send("escape", "escape", "escape")
        await driver.press("ctrl+r")
        assert driver.spec == Spec()
        assert driver.bench.analysis.fit.method == "mle"
