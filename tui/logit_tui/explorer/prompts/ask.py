"""Asking for a line of text."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from textual.suggester import Suggester
from textual.validation import ValidationResult, Validator

from logit_engine.support.notices import Refusal
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.prompts.entry import Entry
from logit_tui.explorer.state.faults import explain
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.panel import Content

Answer = TypeVar("Answer")


class _Parses(Validator):
    def __init__(self, parse: Callable[[str], object]) -> None:
        super().__init__()
        self._parse = parse

    def validate(self, value: str) -> ValidationResult:
        try:
            self._parse(value.strip())
        except Refusal as refusal:
            return self.failure(explain(refusal))
        return self.success()


class Ask(Dialog, Generic[Answer]):
    """`parse` changes nothing. While it refuses the text, the question stays open and says why."""

    BINDINGS = bindings(key("enter", "accept", label="accept"))

    def __init__(
        self,
        title: str,
        prompt: str,
        parse: Callable[[str], Answer],
        accept: Callable[[Answer], object],
        text: str = "",
        placeholder: str = "",
        suggester: Suggester | None = None,
    ) -> None:
        self.entry = Entry(
            text, placeholder, suggester=suggester, validators=_Parses(parse), validate_on=[]
        )
        super().__init__(self.entry)
        self._title, self._prompt, self._parse, self._accept = title, prompt, parse, accept
        self._problem, self._checked = "", text

    def remarks(self, width: int) -> list[Line]:
        """What is shown under the text. A refusal follows the typing, until it is mended."""
        if self._problem and self._checked != self.entry.value:
            self._check()
        return [[], *wrapped([(self._problem, "bad")], width)] if self._problem else []

    def draw(self, width: int, height: int) -> tuple[int, int]:
        width = min(width, 60)
        above = [*wrapped([(self._prompt, "muted")], width), []]
        lines = [*above, [("▸", "key")], *self.remarks(width)]
        self.panel.show(Content(lambda *_: lines, self._title, active=True))
        self.place(self.entry, len(above), width, indent=2)
        return width, len(lines)

    def _check(self) -> None:
        self._checked, result = self.entry.value, self.entry.validate(self.entry.value)
        self._problem = " ".join(result.failure_descriptions) if result else ""

    def action_accept(self) -> None:
        self._check()
        if not self._problem:
            self.action_close(partial(self._accept, self._parse(self.entry.value.strip())))
