"""The views of a random intercept and of matched sets."""

from tests.explorer.driver import explore
from tests.grouped.studies import RECORDED

CHOICES = {"target": "y", "use": "dose,arm"}


async def test_a_random_intercept_has_a_view_of_its_groups():
    async with explore(
        RECORDED / "clinics.csv", **CHOICES, group="clinic", grouping="random"
    ) as ui:
        await ui.press("4 down")
        assert "within a group" in ui.words and "robust" not in ui.screen
        await ui.press("v v")
        assert "intraclass correlation" in ui.words and "events/rows" in ui.screen


async def test_matched_sets_are_offered_no_view_that_needs_probabilities():
    async with explore(RECORDED / "sets.csv", **CHOICES, group="set", grouping="matched") as ui:
        await ui.press("4 v v")
        assert "no information" in ui.screen and "Effects" not in ui.explorer.pane.views
        await ui.press("5")
        assert "Concordance" in ui.screen and "give no probabilities" in ui.words
        await ui.press("v")
        assert "Concordance in each fold" in ui.screen
