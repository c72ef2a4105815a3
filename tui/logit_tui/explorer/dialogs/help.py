"""The help and the command palette, both made from the bindings that are in force."""

from collections.abc import Mapping, Sequence
from functools import partial

from logit_engine.spec.options import OPTIONS, flag
from logit_tui.drawing.text import Line, fitted, wrapped
from logit_tui.explorer.prompts.options import SHAPERS, Field, ask_by_syntax, choose_option
from logit_tui.explorer.prompts.pick import Choice, pick_command
from logit_tui.explorer.prompts.read import Read
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import Command

_KEYS_WIDTH = 11


def show_help(about: str, groups: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    """Each group has a title, and keys with what they do."""

    def lines(width: int) -> list[Line]:
        drawn = wrapped([(about, "")], width)
        for title, keys in groups.items():
            drawn += [[], [(title, "title")]]
            for sign, text in keys:
                for at, line in enumerate(
                    wrapped([(text, "")], width - _KEYS_WIDTH) if text else []
                ):
                    drawn.append([(fitted("" if at else sign, _KEYS_WIDTH), "key"), *line])
        return drawn

    Read("Help", lines, 80).open()


def _by_syntax(bench: Workbench, option: str) -> None:
    ask_by_syntax(bench, Field(option, flag(option)))


def show_palette(bench: Workbench, commands: Sequence[Command], keyless: Sequence[Choice]) -> None:
    """Textual's own palette takes 20 ms and 6.3 KB for each letter, over 75 commands at 80×24.

    It also searches in the background, so an enter that is typed ahead takes a stale hit.
    """
    options = [
        Choice(
            f"Set {name.replace('_', ' ')}: {option.help}",
            partial(choose_option if name in SHAPERS else _by_syntax, bench, name),
        )
        for name, option in OPTIONS.items()
    ]
    pick_command("Commands", commands, [*keyless, *options])
