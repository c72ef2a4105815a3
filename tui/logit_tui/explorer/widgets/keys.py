"""Textual's bindings, written briefly. They also fill the footer, the help and the palette."""

from collections.abc import Awaitable, Sequence
from typing import Any, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.keys import format_key
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget

from logit_tui.explorer.state.results import Waiting


def key(keys: str, action: str, help: str = "", label: str = "", sign: str = "") -> list[Binding]:
    """`keys` are parted by spaces, and written as the first of them or as `sign`.

    The help and the palette list what has a `help`, and the footer what has a `label`.
    """
    names = keys.replace(",", "comma").replace(" ", ",")
    return [Binding(names, action, label, key_display=sign or None, tooltip=help)]


def pair(
    back: str, forth: str, action: str, help: str = "", label: str = "", sign: str = ""
) -> list[Binding]:
    """Two opposite keys, which run the action with −1 and 1 and are listed as one."""
    return key(back, f"{action}(-1)") + key(forth, f"{action}(1)", help, label, sign)


def sideways(action: str, help: str, label: str = "") -> list[Binding]:
    return pair("left h", "right l", action, help, label, "←→")


def bindings(*groups: Sequence[Binding]) -> list[BindingType]:
    return [binding for group in groups for binding in group]


class Command(NamedTuple):
    """A binding that is in force."""

    node: DOMNode
    binding: Binding

    @property
    def sign(self) -> str:
        name = self.binding.key
        return self.binding.key_display or (name if name == "enter" else format_key(name))

    @property
    def help(self) -> str:
        return self.binding.tooltip

    @property
    def label(self) -> str:
        return self.binding.description if self.binding.show else ""

    def run(self) -> Awaitable[bool]:
        """As its key would, it waits for what its panel is to list."""
        if isinstance(self.node, Focusable) and self.node.is_waiting:
            raise Waiting
        return self.node.app.run_action(self.binding.action, self.node)


def commands_of(screen: Screen[Any], first: str = "") -> list[Command]:
    """One for each action, from the focused widget outwards. Those of the keys `first` lead."""
    active, commands = screen.active_bindings, dict[tuple[int, str], Command]()
    for name in (*first.split(), *active):
        if bound := active.get(name):
            command = Command(bound.node, bound.binding)
            commands.setdefault((id(bound.node), bound.binding.action), command)
    leading = [active[name].binding for name in first.split() if name in active]

    def rank(each: Command) -> tuple[bool, bool]:
        return each.node is screen and each.binding not in leading, not each.label

    return sorted(commands.values(), key=rank)


class Focusable(Widget, can_focus=True):
    """It is drawn with or without the focus by its owner, so Textual need not restyle it."""

    is_waiting = False

    def on_focus(self, event: events.Focus) -> None:
        event.prevent_default()

    def on_blur(self, event: events.Blur) -> None:
        event.prevent_default()


class QuickScreen(Screen[None]):
    """Without the repainting on each move of the focus, and the restyling on being opened."""

    focused: Reactive[Widget | None] = Reactive(None, repaint=False)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False
