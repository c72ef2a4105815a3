"""Asking for a line of text."""

from collections.abc import Callable

from logit_engine.support.notices import Refusal
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.dialogs.base import Dialog
from logit_tui.explorer.keys import Command
from logit_tui.explorer.widgets.entry import Entry
from logit_tui.explorer.widgets.panel import Content
from logit_tui.views.remedies import without_flags


class Ask(Dialog):
    """If `accept` refuses the text, the reason is shown and the question stays open."""

    entry: Entry

    def __init__(
        self,
        title: str,
        prompt: str,
        accept: Callable[[str], object],
        text: str = "",
        placeholder: str = "",
    ) -> None:
        self._title, self._prompt, self._accept = title, prompt, accept
        self.entry, self._placeholder, self._problem = Entry(text), placeholder, ""

    def _lines(self, width: int, height: int = 0) -> list[Line]:
        problem = [[], *wrapped([(self._problem, "bad")], width)] if self._problem else []
        return [
            *wrapped([(self._prompt, "muted")], width),
            [],
            self.entry.line(width, self._placeholder),
            *problem,
        ]

    def content(self) -> Content:
        return Content(self._lines, self._title, active=True)

    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        return min(room[0], 60), len(self._lines(min(room[0], 60)))

    def _submit(self) -> None:
        try:
            self._accept(self.entry.text.strip())
            self.close()
        except Refusal as refusal:
            self._problem = without_flags(str(refusal))

    def commands(self) -> list[Command]:
        return [Command("enter", self._submit, label="accept"), *self.entry.commands()]
