"""Three whole jobs, by keys alone."""

import csv
import json
import shlex
from pathlib import Path

from logit_engine import analyze, load_model
from logit_engine.results.numbers import fixed
from logit_tui.cli.main import main
from logit_tui.samples import sample_path
from tests.explorer.driver import explore


async def test_a_student_compares_encodings_trains_selects_and_tunes(capsys):
    async with explore("weather") as driver:
        await driver.press("2 tab end enter down down right r c")
        assert driver.spec.categories == "label"
        assert "DeLong's test" in driver.words
        assert "The models are nested" in driver.words

        await driver.press("escape escape down right 3 right right")
        assert (driver.spec.scale, driver.spec.solver) == ("minmax", "single-layer")
        await driver.press("$")
        assert "epoch 500 of 500" in driver.words
        assert "optimum" in driver.screen

        await driver.press("right 6 b")
        assert "Backward search" in driver.screen
        await driver.press("5 y")
        expected = analyze(sample_path("weather"), **driver.spec.changes()).to_dict()
        assert f"Threshold {fixed(expected['evaluation']['threshold'])}" in driver.screen

        await driver.press("e")
        await driver.type("command")

    main([*shlex.split(driver.app.clipboard)[1:], "--json"])
    assert json.loads(capsys.readouterr().out) == expected


async def test_a_clinician_mends_a_leak_reads_odds_and_exports():
    async with explore("clinic", target="low") as driver:
        await driver.press("!")
        assert "weight_g gives the answer away" in driver.words
        await driver.press("enter !")
        assert driver.spec.drop == ("weight_g",)
        for _ in range(9):
            if "▸ → Treat group as a category" not in driver.screen:
                await driver.press("down")
        await driver.press("enter 4 v")
        assert driver.spec.categorical == ("group",)
        assert "crude OR" in driver.screen
        assert "reference" in driver.screen

        await driver.press("down n")
        await driver.type("10")
        assert "mother_kg per 10" in driver.screen

        await driver.press("5" + " v" * 6)
        assert "Hosmer–Lemeshow" in driver.words
        await driver.press("e enter enter")
        assert "group: 2" in Path("clinic-report.html").read_text(encoding="utf-8")


async def test_an_analyst_imputes_sets_a_cost_resumes_saves_and_scores():
    async with explore("weather") as driver:
        await driver.press("! enter 5 c enter")
        chosen, status = driver.spec, driver.screen.splitlines()[-2]
        assert (chosen.missing, chosen.threshold) == ("impute", "cost:5")

    async with explore("weather") as driver:
        assert "resume your earlier work" in driver.screen
        await driver.press("R 5")
        assert driver.spec == chosen
        assert driver.screen.splitlines()[-2] == status
        assert len(driver.bench.journal.runs) == 2

        await driver.press("ctrl+s enter 8 f")
        await driver.type("weather")
        await driver.press("enter")
        assert "AUC" in driver.words

    with Path("weather-scored.csv").open(encoding="utf-8") as file:
        written = [float(row["probability"]) for row in csv.DictReader(file)]
    assert written == list(
        load_model("weather-model.json").predict(sample_path("weather")).probability
    )
