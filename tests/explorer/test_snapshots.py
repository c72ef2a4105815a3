"""Pictures of every pane, view and dialog. Renew them with `pytest --snapshot-update`."""

import gc

import pytest

from tests.explorer.driver import Driver, app_for, explore

CLINIC = {"target": "low", "drop": "weight_g", "categorical": "group"}
ORDINAL = {"order": "Liberal,Moderate,Conservative"}
SHAPED = {
    "where": "month(Date) > 2",
    "derive": "range=MaxTemp - MinTemp",
    "drop": "MinTemp",
    "test_where": 'Date >= "2013-10-01"',
}
NEURON = {"solver": "single-layer", "scale": "minmax"}
MODEL_VIEWS = ["odds", "tests", "risks", "effects", "curves", "vif", "residuals", "influence"]
EVALUATE_VIEWS = ["precision", "threshold", "scores", "gains", "lift", "calibration"]
EVALUATE_VIEWS += ["decision", "folds", "bootstrap-off"]

SCREENS = {
    "data": ("weather", {}, "right right"),
    "data-hangul": ("hypertension", {}, "right right right"),
    "data-columns": ("weather", {}, "v down"),
    "data-missing": ("weather", {}, "v v"),
    "data-correlations": ("weather", {}, "V V n"),
    "data-table-1": ("clinic", CLINIC, "V down down p"),
    "prepare": ("weather", {}, "2 down down down down"),
    "prepare-order": ("survey", {}, "2 tab end enter enter"),
    "prepare-more": ("weather", {}, "2 tab end"),
    "prepare-rows": ("weather", SHAPED, "2 v"),
    "prepare-derived": ("weather", SHAPED, "2 end"),
    "column-menu": ("weather", {}, "2 down down down down enter"),
    "cell-menu": ("weather", {}, "enter"),
    "filter": ("weather", SHAPED, "w W i n d D i r = ="),
    "filter-mistake": ("weather", {}, "w H u m d i t y > 5 0"),
    "derive": ("weather", {}, "+ c u t ( H u m tab , 5 0 , 7 0"),
    "formula": ("weather", SHAPED, "~"),
    "target-unclear": ("clinic", {}, ""),
    "train": ("weather", {}, "3"),
    "train-sgd": ("weather", {"solver": "sgd", "epochs": 20}, "3"),
    "train-neuron": ("weather", NEURON, "3 ["),
    "train-earlier": ("weather", NEURON, "3 f"),
    "train-curve": ("weather", NEURON, "3 v"),
    "train-boundary": ("penguins", {"solver": "sgd"}, "3 v v 0 . tab"),
    "prepare-bins": ("credit", {}, "2 V B down tab right"),
    "model-scorecard": ("credit", {"bin": "all", "categories": "woe"}, "4 v"),
    "model-methods": ("weather", {}, "4 V V"),
    "model-equation": ("weather", {"use": "Humidity,RainToday", "spline": "Humidity"}, "4 V"),
    "train-running-mean": ("weather", NEURON, "3 V s"),
    "model-sgd": ("weather", {"solver": "sgd"}, "4"),
    "train-path": ("clinic", {**CLINIC, "penalty": "lasso"}, "3"),
    "train-strength": ("clinic", {**CLINIC, "penalty": "lasso"}, "3 v"),
    "model": ("weather", {}, "4"),
    "model-moved": ("clinic", CLINIC, "4 down space"),
    "model-within": ("clinic", {**CLINIC, "interact": "age:smoker"}, "4 v v down"),
    "model-splines": ("clinic", {**CLINIC, "spline": "age"}, "4 v v down down"),
    "model-multinomial": ("penguins", {}, "4"),
    "model-ordinal-tests": ("survey", ORDINAL, "4 v v"),
    **{
        f"model-{name}": ("clinic", CLINIC, "4" + " v" * n) for n, name in enumerate(MODEL_VIEWS, 1)
    },
    "evaluate": ("weather", {}, "5 y"),
    "evaluate-bootstrap": ("clinic", CLINIC, "5 b"),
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
    "side-by-side": ("clinic", CLINIC, "4 down down space down space r s"),
    "runs": ("weather", {}, "2 down down down down d r"),
    "comparison": ("weather", {}, "2 down down down down d r c"),
    "export": ("weather", {}, "e"),
    "help": ("weather", {}, "5 ?"),
    "palette": ("weather", {}, "ctrl+p"),
    "row": ("weather", {}, "enter enter"),
    "ask": ("weather", {}, "5 c"),
    "ask-refused": ("weather", {}, "5 c x enter"),
    "target": ("weather", {}, "T t e m p down"),
    "merge": ("weather", {}, "2 down down down down m space down"),
    "replace": ("weather", {}, "e . c s v enter enter e . c s v enter enter"),
    "command": ("weather", {"missing": "impute"}, "e c o m m a n d enter"),
    "picker": (None, {}, ""),
}


# The others differ from one of these only in what they list or draw.
LARGE = """data prepare train-neuron model evaluate select reduce predict notices runs comparison
help palette data-columns data-missing data-correlations export ask merge prepare-order
evaluate-rows row picker prepare-rows derive"""
LOOKS = {"80x24": {}, "140x45": {}, "light": {"theme": "light"}, "ascii": {"ascii_only": True}}
PICTURES = [
    *((name, "80x24") for name in SCREENS),
    *((name, "140x45") for name in LARGE.split()),
    *(
        (name, look)
        for name in ("data", "train-neuron", "evaluate", "target")
        for look in ("light", "ascii")
    ),
]


@pytest.mark.parametrize(("name", "look"), PICTURES)
def test_screen(name, look, snap_compare):
    source, options, keys = SCREENS[name]

    async def press(pilot):
        driver = Driver(pilot)
        for key in keys.split():
            await driver.settle()
            await pilot.press(key)
        await driver.settle()
        driver.bench.journal.flush()
        gc.unfreeze()

    size = (140, 45) if look == "140x45" else (80, 24)
    app = app_for(source, **options, **LOOKS[look])
    assert snap_compare(app, terminal_size=size, run_before=press)


async def test_ascii_draws_every_pane_and_view_in_ascii():
    async with explore("weather", ascii_only=True, penalty="ridge") as driver:
        keys = (
            "v v v 2 3 v v v u 4"
            + " v" * 7
            + " 5"
            + " v" * 10
            + " V" * 10
            + " 6 b 7 p 8 s ? escape ! escape r c"
        )
        for key in keys.split():
            await driver.press(key)
            assert driver.screen.isascii(), driver.screen
        await driver.press("escape escape 5")
        assert driver.screen.count("*") > 20
