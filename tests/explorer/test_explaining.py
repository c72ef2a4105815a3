"""The glossary behind `?`, the palette's words, and keys in Hangul input mode."""

import re

import pytest

from logit_engine.results.judging.evaluation import RATES, SCORES
from logit_engine.results.model.overview import FIT
from logit_engine.spec.options import OPTIONS
from logit_tui.explorer import hangul
from logit_tui.explorer.frame import PANES
from logit_tui.views.glossary import glossary
from tests.explorer.driver import explore


def test_no_choice_view_or_figure_lacks_its_explanation():
    wanted = {*OPTIONS, *(pane.TITLE for pane in PANES)}
    wanted |= {f"{pane.TITLE}/{view}" for pane in PANES for view in getattr(pane, "VIEWS", ())}
    wanted |= {figure.key for figure in (*RATES, *SCORES, *FIT) if figure.label}
    wanted |= {key for term in glossary().values() for key in term.shows.split()}
    told_in_their_option = ("decimal", "criterion", "show")
    for name in OPTIONS.keys() - told_in_their_option:
        wanted |= {f"{name}={value}" for value in OPTIONS[name].syntax.choices}
    assert wanted - glossary().keys() == set()


def test_each_explanation_is_two_or_three_sentences():
    lengths = {key: len(re.findall(r"\.( |$)", term.text)) for key, term in glossary().items()}
    assert {key: length for key, length in lengths.items() if length not in (2, 3)} == {}


@pytest.mark.parametrize(
    ("keys", "options", "told"),
    [
        ("5", {}, "False negative (FN): The row is an event"),
        ("5 down down down down", {}, "PPV (precision): The positive predictive value"),
        ("2 tab end up", {"scale": "minmax"}, "Min-max: Each number is squeezed"),
        ("4 v", {}, "Crude and adjusted odds ratios: The crude ratio"),
    ],
)
async def test_what_has_the_focus_is_explained_first(keys, options, told):
    async with explore("weather", **options) as driver:
        await driver.press(f"{keys} ?")
        assert told in driver.words


async def test_the_palette_knows_users_words():
    async with explore("weather") as driver:
        found = {"normalise": "Set scale", "confidence": "Set ci", "risk": "Show Model: Risks"}
        for word, first in {**found, "deviance": "Explain: Deviance"}.items():
            await driver.send(":", *word)
            await driver.settle()
            assert f"▸ {first}" in driver.screen
            await driver.press("escape")
        await driver.press(":")
        await driver.type("heatmap")
        assert driver.explorer.pane.view == "Correlations"


def test_every_syllable_is_the_keys_that_typed_it():
    def keys(text):
        return "".join(hangul.key_at(each) for sign in text for each in hangul.strokes(sign))

    assert keys("ㅂ한글 닭 왜ㄲㅄa") == "qgksrmfekfrdhoRqt"
    assert all(keys(chr(code)) for code in (*range(0xAC00, 0xD7A4), *range(0x3131, 0x3164)))


async def test_hangul_acts_by_place_but_is_text_in_a_field():
    async with explore("weather") as driver:
        await driver.press("5 ㅛ 퍼")
        assert (driver.spec.threshold, driver.explorer.pane.view) == ("youden", "Precision")
        assert "True positives" in driver.screen
        await driver.send("1", "/", "비", "ㅂ")
        await driver.settle()
        assert driver.dialog.entry.value == "비ㅂ"


async def test_an_options_own_name_finds_it_before_a_command_that_mentions_it():
    async with explore("weather") as driver:
        await driver.press("t ctrl+p")
        await driver.type("epochs")
        await driver.type("7")
        assert driver.spec.epochs == 7
