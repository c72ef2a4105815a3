"""The help and the command palette, both made from the commands that are in force."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from logit_engine.spec.options import OPTIONS, flag
from logit_tui.drawing.text import Line, fitted, wrapped
from logit_tui.explorer.dialogs.base import Dialog
from logit_tui.explorer.dialogs.pick import Choice, Pick
from logit_tui.explorer.dialogs.read import Read
from logit_tui.explorer.keys import Command
from logit_tui.explorer.widgets.form import Field, open_field

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer

_KEYS_WIDTH = 11


def help_dialog(
    pane: str, about: str, own: Sequence[Command], general: Sequence[Command]
) -> Dialog:
    def lines(width: int) -> list[Line]:
        drawn = wrapped([(about, "")], width)
        for title, commands in ((f"In {pane}", own), ("Everywhere", general)):
            drawn += [[], [(title, "title")]]
            for command in sorted(commands, key=lambda command: not command.label):
                texts = (
                    wrapped([(command.help, "")], width - _KEYS_WIDTH)
                    if command.keys and command.help
                    else []
                )
                for at, line in enumerate(texts):
                    drawn.append(
                        [(fitted("" if at else command.shown_keys, _KEYS_WIDTH), "key"), *line]
                    )
        return drawn

    return Read("Help", lines, 80)


def palette(explorer: "Explorer", commands: Sequence[Command]) -> Dialog:
    choices = [Choice(c.help, c.run, c.shown_keys) for c in commands if c.help and not c.sign]
    for name, option in OPTIONS.items():
        edit = partial(open_field, explorer, Field(name, flag(name)))
        choices.append(Choice(f"Set {name.replace('_', ' ')}: {option.help}", edit))
    return Pick("Commands", choices, lambda run: run())
