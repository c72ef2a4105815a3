"""One line of typed text, and what it suggests."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from rich.highlighter import Highlighter
from rich.text import Text
from textual import events
from textual.suggester import Suggester
from textual.widgets import Input
from textual.widgets.input import Selection

from logit_engine.support.urls import secret_spans


class _HidingPasswords(Highlighter):
    def highlight(self, text: Text) -> None:
        for start, end in secret_spans(text.plain):
            text.plain = text.plain[:start] + "*" * (end - start) + text.plain[end:]


class Entry(Input):
    """The text that it starts with is on offer: typing replaces it, and editing keeps it."""

    keeps_space = True

    def __init__(self, *texts: Any, offered: slice | None = None, **options: Any) -> None:
        """Only that part may be `offered`. With an empty one, typing goes on at the end."""
        super().__init__(*texts, **options)
        self.highlighter = _HidingPasswords()
        self._offered = offered or slice(None)

    def on_mount(self) -> None:
        self.cursor_blink = self.select_on_focus = False  # a blink would be output while idle
        self.offer(self.value)

    def offer(self, text: str) -> None:
        self.value, part = text, range(len(text))[self._offered]
        self.selection = Selection(part.start, part.stop) if part else Selection.cursor(len(text))

    def on_hide(self, event: events.Hide) -> None:
        event.prevent_default()  # it keeps the focus

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return super().check_consume_key(key, character) and (self.keeps_space or key != "space")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """These keys are left to the dialog."""
        return not action.startswith(("submit", "copy", "scroll_", "page_"))

    def take(self, typed: str) -> None:
        if text := "".join(filter(str.isprintable, typed)):
            self.replace(text, *self.selection)

    def _keep_offer(self) -> None:
        if self.selected_text == self.value:
            self.action_end()

    def action_cursor_left(self, select: bool = False) -> None:
        self._keep_offer()
        super().action_cursor_left(select)

    def action_delete_left(self) -> None:
        self._keep_offer()
        super().action_delete_left()


class LastName(Suggester):
    """Completes the last of several names, as in `age,wei` or `age:wei`."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._names = list(names)

    async def get_suggestion(self, value: str) -> str | None:
        begun = value[max(map(value.rfind, ",:;")) + 1 :].lstrip()
        found = (name for name in self._names if begun and name.startswith(begun))
        return next((value + name[len(begun) :] for name in found), None)


class Paths(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        folder, begun = os.path.split(os.path.expanduser(value))  # noqa: PTH111
        with suppress(OSError, ValueError), os.scandir(folder or ".") as entries:
            found = min((e for e in entries if begun and e.name.startswith(begun)), key=os.fspath)
            return value + found.name[len(begun) :] + os.sep * found.is_dir()
        return None
