"""Watching a run: playing it, going through it, comparing it and mending it."""

import re
import threading

import pytest

from logit_engine import analyze
from logit_engine.fit import sgd
from logit_engine.stages import fitter
from logit_engine.support.progress import report
from logit_tui.explorer.panes.train import playhead
from logit_tui.samples import sample_path
from tests.explorer.driver import explore

NEURON = {"solver": "single-layer", "scale": "minmax"}


def epoch(driver):
    found = re.search(r"epoch +([\d,]+) of", driver.screen)
    return int(found[1].replace(",", "")) if found else None


def epochs_sent(driver):
    """The places of the playhead, as it moves from now on."""
    shown, advance = [], driver.explorer.panes[2]._playhead.advance

    def recording(*arguments):
        advance(*arguments)
        shown.append(advance.__self__.at)

    driver.explorer.panes[2]._playhead.advance = recording
    return shown


async def test_a_run_that_is_glimpsed_live_is_still_played_through(monkeypatch):
    release = threading.Event()

    def held_at_its_end(*arguments):
        *_, fit = sgd.train(*arguments)
        yield fit
        while not release.wait(0.01):
            report("Holding")

    monkeypatch.setattr(fitter, "train", held_at_its_end)
    async with explore("weather") as driver:
        shown = epochs_sent(driver)
        await driver.send("t")
        await driver.until(lambda: epoch(driver))
        release.set()
        await driver.settle()
        places = [at for at in shown if at is not None]
        assert places == sorted(places) and len(set(places)) > 40
        assert epoch(driver) == len(driver.bench.analysis.fit.loss)


def test_a_stall_skips_no_epoch(monkeypatch):
    head, clock = playhead.Playhead(), iter(range(0, 10**6, 60))
    monkeypatch.setattr(playhead.time, "monotonic", lambda: next(clock))
    head.restart()
    for _ in range(3):
        head.advance(500, is_live=False)
    monkeypatch.undo()
    assert head.at == 3


async def test_a_step_shows_the_model_that_a_run_of_that_length_gives():
    async with explore("weather", **NEURON) as driver:
        await driver.press("3 , ,")
        shorter = analyze(sample_path("weather"), epochs=498, **NEURON)
        train, test = shorter.train_scores.log_loss, shorter.scores.log_loss
        missed, caught = shorter.scores.confusion(0.5).counts[1]
        assert epoch(driver) == 498
        figures = f"train {train:.3f} test {test:.3f} catches {caught:g} of {caught + missed:g}"
        assert figures in driver.words
        for keys, wanted in (("[", 473), ("0 ,", 0), ("] .", 26), ("tab right", 27), ("$", 500)):
            await driver.press(keys)
            assert epoch(driver) == wanted
        assert driver.spec.epochs is None


async def test_space_pauses_and_goes_on():
    async with explore("weather", **NEURON) as driver:
        await driver.press("3")
        await driver.send("t", "space")
        await driver.settle()
        assert epoch(driver) < 10
        await driver.press("space")
        assert epoch(driver) == 500


async def test_an_unsettled_run_says_so_and_stays_behind_its_remedy():
    async with explore("weather", **NEURON) as driver:
        await driver.press("3")
        assert re.search(r"Not settled.* f lower the rate to 0\.1", driver.screen)
        await driver.press("f")
        assert driver.spec.learning_rate == 0.1
        assert re.search(r"rate 1\b", driver.screen)
        await driver.press("c")
        assert not re.search(r"rate 1\b", driver.screen)


async def test_runs_on_another_outcome_are_not_compared():
    async with explore("weather", (140, 45), **NEURON) as driver:
        await driver.press("3")
        driver.bench.edit(driver.spec.but(categories="label"))
        await driver.press("3")
        assert "categories dummy" in driver.screen
        driver.bench.edit(driver.spec.but(target="RainToday", drop="Rainfall"))
        await driver.press("3")
        assert "categories dummy" not in driver.screen and "target" not in driver.screen


async def test_model_says_why_it_has_no_p_values_and_one_key_brings_them_back():
    async with explore("weather") as driver:
        before = driver.spec
        await driver.press("t 4")
        assert "No p-values" in driver.screen and "Press E" in driver.screen
        await driver.press("E")
        assert driver.spec == before and "No p-values" not in driver.screen


async def test_the_axes_of_the_boundary_are_chosen_and_never_the_same():
    async with explore("weather") as driver:
        await driver.press("3 v v")
        pairs = []
        for key in "xxxyyyXY":
            await driver.press(key)
            pairs.append(re.search(r"Boundary across (\w+) and (\w+)", driver.screen).groups())
        assert all(x != y for x, y in pairs) and len(set(pairs[:6])) == 6


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("survey", {"order": "Liberal,Moderate,Conservative", "solver": "sgd"}),
        ("clinic", {"target": "low", "solver": "sgd", "epochs": 1}),
        ("hypertension", {"penalty": "ridge", "strength": 0.02}),
        ("weather", {"solver": "single-layer", "use": "WindDir", "epochs": 40}),
        ("weather", {"solver": "sgd", "extract": "pca", "early_stopping": True}),
        ("weather", {"spline": "Humidity", "interact": "Humidity:WindDir", "missing": "impute"}),
    ],
)
async def test_every_view_draws_every_kind_of_model(source, options):
    async with explore(source, (120, 36), **options) as driver:
        await driver.press("3 s 0 . x y tab end v v v v v $")
        assert "Weights" in driver.screen and "Across" in driver.screen
