"""Every pane, view and dialog as text at 80×24. Renew them with `pytest --snapshot-update`."""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.explorer.driver import explore

CLINIC = {"target": "low", "drop": "weight_g", "categorical": "group"}
ORDINAL = {"order": "Liberal,Moderate,Conservative"}
MODEL_VIEWS = ["odds", "tests", "effects", "curves", "vif", "residuals", "influence"]
EVALUATE_VIEWS = ["precision", "threshold", "scores", "gains", "lift", "calibration", "folds"]

SCREENS = {
    "data": ("weather", {}, "right right"),
    "data-hangul": ("hypertension", {}, "right right right"),
    "prepare": ("weather", {}, "2 down down down down"),
    "prepare-order": ("survey", {}, "2 tab down down down enter"),
    "train": ("weather", {}, "3"),
    "train-sgd": ("weather", {"solver": "sgd", "epochs": 20}, "3 x"),
    "train-path": ("clinic", {**CLINIC, "penalty": "lasso"}, "3"),
    "train-strength": ("clinic", {**CLINIC, "penalty": "lasso"}, "3 v"),
    "model": ("weather", {}, "4"),
    "model-moved": ("clinic", CLINIC, "4 down space"),
    "model-multinomial": ("penguins", {}, "4"),
    "model-ordinal-tests": ("survey", ORDINAL, "4 v v"),
    **{
        f"model-{name}": ("clinic", CLINIC, "4" + " v" * n) for n, name in enumerate(MODEL_VIEWS, 1)
    },
    "evaluate": ("weather", {}, "5 y"),
    "evaluate-rows": ("weather", {}, "5 enter"),
    "evaluate-ordinal": ("survey", ORDINAL, "5"),
    **{
        f"evaluate-{name}": ("weather", {}, "5" + " v" * n)
        for n, name in enumerate(EVALUATE_VIEWS, 1)
    },
    "select-off": ("weather", {}, "6"),
    "select": ("weather", {}, "6 b"),
    "select-genetic": ("clinic", CLINIC, "6 g"),
    "reduce-off": ("weather", {}, "7"),
    "reduce": ("weather", {}, "7 p"),
    "predict": ("clinic", CLINIC, "8 right right s"),
    "predict-multinomial": ("penguins", {}, "8"),
    "notices": ("clinic", {"target": "low"}, "!"),
    "runs": ("weather", {}, "2 down down down down d r"),
    "comparison": ("weather", {}, "2 down down down down d r c"),
    "export": ("weather", {}, "e"),
    "help": ("weather", {}, "5 ?"),
    "palette": ("weather", {}, "ctrl+p"),
    "picker": (None, {}, ""),
}


class TextFile(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    _file_extension = "txt"


@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name, snapshot):
    source, options, keys = SCREENS[name]
    async with explore(source, **options) as driver:
        await driver.press(keys)
        assert driver.screen + "\n" == snapshot.use_extension(TextFile)


async def test_ascii_draws_every_pane_and_view_in_ascii():
    async with explore("weather", plain=True, penalty="ridge") as driver:
        keys = "2 3 v u 4" + " v" * 7 + " 5" + " v" * 8 + " 6 b 7 p 8 s ? escape ! escape r c"
        for key in keys.split():
            await driver.press(key)
            assert driver.screen.isascii(), driver.screen
        await driver.press("escape escape 5")
        assert driver.screen.count("*") > 20
