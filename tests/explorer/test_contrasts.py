"""The Model pane's views of interactions, splines and risks."""

import pytest

from tests.contrasts.trial import FOLDER
from tests.explorer.driver import explore

TRIAL = FOLDER / "trial.csv"
MODEL = {"formula": "y ~ ns(age, 3) + smokes * arm + dose", "group": "none"}


async def go_to(ui, view):
    await ui.press("4 /")
    await ui.type(view)
    assert ui.explorer.pane.view == view


async def test_views_come_with_an_interaction_or_a_spline():
    async with explore(TRIAL, target="y", use="age,arm", group="none") as ui:
        await ui.press("4 v v")
        assert ui.explorer.pane.view == "Tests"
        ui.bench.edit(ui.spec.but(interact="age:arm", spline="age"))
        await ui.press("V")
        assert "age at arm: a" in ui.words
        await ui.press("V")
        assert "The effect of age depends on arm: p = 0.0" in ui.words


async def test_a_splines_reference_is_typed_or_taken_from_the_cursor():
    async with explore(TRIAL, **MODEL) as ui:
        await go_to(ui, "Splines")
        assert "(median). Its knots are at" in ui.words
        fit = ui.bench.fitted().fit
        await ui.press("end enter")
        assert ui.spec.against == (("age", 70),)
        assert "▸ 70 reference" in ui.words
        await ui.press("f")
        await ui.type("33.5")
        assert "odds ratio against 33.5" in ui.words
        assert ui.bench.fitted().fit is fit


async def test_risks_are_compared_at_chosen_values_and_levels():
    async with explore(TRIAL, (140, 45), **MODEL) as ui:
        await go_to(ui, "Risks")
        assert "Standardised risk by age" in ui.words
        await ui.press("space")
        assert ui.spec.show == ("risks",)
        await ui.press("a")
        await ui.type("30, 70")
        await ui.press("down down")
        assert "If all had age = 70, the risk of y = 1 would be" in ui.words
        await ui.press("down down down f down enter")
        assert ui.bench.exact_spec.reference == (("arm", "b"),)
        assert "arm: b" in next(x for x in ui.screen.splitlines() if "arm:" in x and "refer" in x)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "Across dose, for a typical row"),
        ({"formula": "grade ~ dose * arm"}, "Across dose, at arm: a"),
        ({"group": "clinic", "grouping": "matched"}, "odds ratio"),
    ],
)
async def test_an_interaction_is_drawn_and_takes_a_unit(options, words):
    options = {"formula": "y ~ dose * arm", "group": "none", **options}
    async with explore(TRIAL, (140, 45), **options) as ui:
        await go_to(ui, "Within")
        await ui.press("down n")
        await ui.type("2")
        assert "Where arm is a, each extra 2 in dose" in ui.words
        assert words in ui.words
