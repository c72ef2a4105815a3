"""A first job's keys and choices are in sight, and the others one step away."""

import pytest

from tests.explorer.driver import explore
from tests.test_command_line import run


@pytest.mark.parametrize("command", [[], ["fit"], ["predict"]])
def test_the_help_is_short_and_leads_to_the_rest(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    with pytest.raises(SystemExit):
        run(capsys, *command, "--help")
    short = capsys.readouterr().out
    assert len(short.splitlines()) < 30 and "--help-all" in short and "--encoding" not in short
    assert "--encoding" in run(capsys, *command, "--help-all")[1]


async def test_every_footer_offers_the_export_and_undo_waits_for_a_choice():
    async with explore("weather", size=(140, 45)) as app:
        for pane in "12345678":
            await app.press(pane)
            footer = app.screen.splitlines()[-1]
            assert "e export" in footer and ": commands" in footer and "undo" not in footer
        await app.press("2 down space")
        await app.press("4")
        assert "u undo" in app.screen.splitlines()[-1]


async def test_prepare_folds_the_choices_that_are_not_in_use():
    async with explore("weather", scale="standard") as app:
        await app.press("2 tab")
        assert "Scale" in app.screen and "Weights" not in app.screen
        await app.press("end up left left left")
        assert app.explorer.pane.keyed.item.option == "scale"
        await app.press("end enter")
        assert "Weights" in app.screen and "More choices" not in app.screen
        assert app.explorer.pane.keyed.item.option == "family"


async def test_drift_scrolls_and_a_tall_screen_shows_the_bands():
    derived = tuple((f"x{n}", f"abs(Humidity - {50 + 3 * n})") for n in range(10))
    async with explore("weather", test_where="month(Date) > 9", derive=derived) as app:
        await app.press("5 V V")
        last = app.bench.analysis.drift.variables[-1].name
        assert f" {last} " not in app.screen
        await app.press("end")
        assert f"▸ {last} " in app.screen
        await app.resize(140, 45)
        await app.press("end")
        assert f"{last} · share of rows" in app.screen
