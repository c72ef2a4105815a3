"""Earlier work: each visit is kept, and comes back. The stored states are invented."""

import hashlib
import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from logit_engine import analyze
from logit_engine.first_defaults import with_first_defaults
from logit_engine.spec.options import Spec
from logit_tui.explorer.state.visits import read_visit
from logit_tui.samples import sample_path
from logit_tui.views.runs import runs_listing
from tests.explorer.driver import explore

STATES = Path(__file__).with_name("states")
WEATHER = (STATES / "weather-1.json").read_text()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state" / "logit-tui"


def place_of_version_1(folder, source):
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{hashlib.sha256(bytes(Path(source).resolve())).hexdigest()[:24]}.json"


async def visit(source, keys):
    async with explore(source) as driver:
        await driver.press(keys)


async def test_each_visit_is_kept_and_offered_newest_first():
    await visit("weather", "2 down space 5 y")
    await visit("weather", "5 left")
    async with explore("weather") as driver:
        await driver.press("R")
        assert driver.screen.index("threshold 0.49") < driver.screen.index("drop MinTemp")
        await driver.press("down enter")
        assert driver.spec.changes() == {"drop": ("MinTemp",), "threshold": "youden"}
        assert len(driver.bench.journal.runs) == 2
    async with explore("weather") as driver:
        await driver.press("R")
        assert driver.screen.count("drop MinTemp") == 1


async def test_two_explorers_on_one_file_lose_nothing():
    async with explore("weather") as first:
        await first.press("2 down space")
        await visit("weather", "2 down s")
        await first.press("down space")
        first.bench.journal.flush()
        await first.press("R")
        assert first.spec.changes() == {"spline": ("MinTemp",)}
        assert len(first.bench.journal.runs) == 4
    async with explore("weather") as driver:
        await driver.press("R r")
        assert "drop MaxTemp" in driver.screen


async def test_a_touched_file_keeps_its_runs_and_marks_them_until_they_are_fitted_again():
    shutil.copy(sample_path("weather"), "mine.csv")
    await visit("mine.csv", "2 down space down space")
    os.utime("mine.csv", (0, 0))
    async with explore("mine.csv") as driver:
        await driver.press("R r")
        assert len(driver.bench.journal.runs) == 3
        assert driver.screen.count("(older file)") == 1
        await driver.press("up enter r")
        assert "(older file)" not in driver.screen


async def test_the_state_is_private_holds_no_rows_and_a_mere_look_adds_none(folder):
    await visit("weather", "2 down space")
    await visit("weather", "4 5")
    (file,) = folder.glob("*/*")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent, folder)]
    assert modes == [0o600, 0o700, 0o700]
    kept = json.loads(file.read_text())
    assert (kept.keys(), kept["version"]) == ({"version", "choices", "runs"}, 2)
    assert kept["choices"] == {"drop": ["MinTemp"]}
    assert file.stat().st_size < 1000


@pytest.mark.parametrize("sample", ["weather", "hypertension"])
async def test_version_1_opens_whole_and_is_left_as_it_was(folder, sample):
    text = (STATES / f"{sample}-1.json").read_text()
    stored, place = json.loads(text), place_of_version_1(folder, sample_path(sample))
    place.write_text(text)
    for run, was in zip(read_visit(place).runs, stored["runs"], strict=True):
        figures = {name: value for name, value in was.items() if name != "spec"}
        assert figures.items() <= vars(run).items()
        assert run.stamp == tuple(stored["stamp"])
        again = analyze(sample_path(sample), **run.spec.changes())
        assert (again.fit.aic, again.scores.auc) == pytest.approx((was["aic"], was["auc"]))
    async with explore(sample) as driver:
        await driver.press("R")
        assert driver.spec == with_first_defaults(driver.bench.analysis, read_visit(place).spec)
        assert Spec(**stored["choices"]).changes().items() <= driver.spec.changes().items()
        assert len(driver.bench.journal.runs) >= len(stored["runs"])
    assert place.read_text() == text


def test_the_migration_writes_out_the_defaults_of_version_1():
    as_opened, *_, last = read_visit(STATES / "weather-1.json").stored_runs
    assert as_opened["spec"].items() >= {"missing": "drop", "solver": "newton", "seed": 42}.items()
    assert last["spec"].items() >= {"missing": "impute", "solver": "sgd", "seed": 42}.items()


DAMAGED = {
    "empty": "",
    "list": "[1]",
    "no choices": '{"version": 1, "runs": [{}]}',
    "later": '{"version": 99}',
    "deep": "[" * 200_000,
    "deep choice": '{"version": 2, "runs": [], "choices": {"drop": ' + "[" * 900 + "]" * 900 + "}}",
    "infinite seed": '{"version": 2, "runs": [], "choices": {"seed": Infinity}}',
    "infinite rows": WEATHER.replace('"rows": 254', '"rows": Infinity'),
    "infinite figure": WEATHER.replace('"aic": 242.89356570524188', '"aic": -Infinity'),
    "half a character": WEATHER.replace("MinTemp", "\\ud800"),
    "a folder": None,
}


@pytest.mark.parametrize("damage", DAMAGED)
async def test_damaged_state_stops_neither_the_start_nor_other_visits(folder, damage):
    await visit("weather", "5 f")
    place = place_of_version_1(folder, sample_path("weather"))
    place.mkdir() if DAMAGED[damage] is None else place.write_text(DAMAGED[damage])
    async with explore("weather") as driver:
        assert "AUC" in driver.screen
        await driver.press("R")
        await driver.press("enter r escape R down enter" if driver.dialog else "r")
        assert driver.spec.threshold == "f1"


def test_a_damaged_run_leaves_the_others(tmp_path):
    (tmp_path / "state.json").write_text(DAMAGED["infinite rows"])
    assert [run.rows for run in read_visit(tmp_path / "state.json").runs] == [237] * 5


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data(), JSON)
def test_whatever_is_read_can_be_listed(tmp_path, data, value):
    stored = json.loads(WEATHER)
    part = data.draw(st.sampled_from([stored, stored["choices"], *stored["runs"][:2]]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    (tmp_path / "state.json").write_text(json.dumps(stored))
    if found := read_visit(tmp_path / "state.json"):
        assert len(runs_listing(found.runs, None, [], ()).rows) == len(found.runs)


async def test_a_state_folder_that_cannot_be_written_does_not_stop_the_app(tmp_path):
    (tmp_path / "state").write_text("a file where the folder should be")
    async with explore("weather") as driver:
        await driver.press("5 y")
        driver.bench.journal.flush()
        await driver.press("f")
        assert driver.spec.threshold == "f1"
        assert driver.bench.journal.failure == ""


async def test_a_test_file_is_found_again_from_another_folder(tmp_path, monkeypatch):
    (first := tmp_path / "first").mkdir()
    shutil.copy(sample_path("weather"), first / "later.csv")
    monkeypatch.chdir(first)
    async with explore("weather", test="later.csv") as driver:
        await driver.press("2 down space")
    for place, name in ((first.parent / "state", first / "later.csv"), (first, "later.csv")):
        monkeypatch.chdir(place)
        async with explore("weather") as driver:
            await driver.press("R")
            if driver.dialog:
                await driver.press("enter")
            assert driver.spec.test == str(name) and driver.bench.analysis.row_counts.test
