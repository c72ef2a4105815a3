"""Choosing the target from a list of the columns."""

from typing import TYPE_CHECKING

from logit_tui.explorer.dialogs.pick import Choice, Pick
from logit_tui.explorer.state.edits import with_option
from logit_tui.views.columns import standings

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer


def set_target(explorer: "Explorer", name: str) -> None:
    explorer.edit(with_option(explorer.bench.exact_spec, "target", name))


def pick_target(explorer: "Explorer") -> None:
    found = explorer.bench.need(standings, browsing=True)
    choices = [Choice(each.name, each.name, each.kind) for each in found]
    start = next((each.name for each in found if each.part == "target"), None)
    explorer.open(Pick("Target", choices, lambda name: set_target(explorer, name), start))
