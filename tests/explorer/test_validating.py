from pathlib import Path

from logit_tui.explorer.state.lanes import Lane
from tests.engine.tables import SAMPLES
from tests.explorer.driver import explore

CLINIC = {"target": "low", "drop": "weight_g"}


async def test_the_bootstrap_starts_by_key_and_its_slope_shrinks_the_model():
    async with explore("clinic", **CLINIC) as driver:
        await driver.press("5" + " v" * 9)
        assert "with 200 draws" in driver.screen and driver.spec.bootstrap is None
        await driver.press("b")
        assert "200 draws of rows" in driver.screen and "corrected" in driver.screen
        await driver.press("s")
        assert "before it was shrunk" in driver.words
        tour = "3 v v 4" + " v" * 11 + " 6 7 8 = escape ! escape r c escape"
        for key in tour.split():
            await driver.press(key)
            assert "fault" not in driver.words, key
        await driver.press("escape u u")
        assert driver.spec.changes().keys() == CLINIC.keys()


async def test_the_threshold_moves_along_held_out_curves_without_any_work(monkeypatch):
    wanted = []
    async with explore("clinic", cv=3, **CLINIC) as driver:
        await driver.press("5" + " v" * 7)
        before = driver.screen
        assert "held-out rows" in before and "Net benefit" in before
        await driver.press("pagedown")
        monkeypatch.setattr(Lane, "want", lambda _, jobs: wanted.extend(jobs))
        await driver.press("pagedown")
        assert "Threshold 0.300" in driver.screen and "Decision curve" in driver.screen
        assert not wanted
        assert driver.screen.splitlines()[-4] != before.splitlines()[-4]


async def test_predict_validates_on_another_file():
    Path("later.csv").write_bytes((SAMPLES / "clinic.csv").read_bytes())
    async with explore("clinic", **CLINIC) as driver:
        await driver.press("8 v")
        await driver.type("later.csv")
        await driver.press("enter")
        assert "calibration slope 1.00" in driver.words
        assert "Net benefit" in Path("later-validation.html").read_text(encoding="utf-8")
