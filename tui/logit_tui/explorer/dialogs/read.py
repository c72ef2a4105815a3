"""Something to read."""

from collections.abc import Callable

from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.dialogs.base import Dialog
from logit_tui.explorer.keys import Command, pair
from logit_tui.explorer.widgets.panel import Content


class Read(Dialog):
    """Text or a table to read, which scrolls if it must."""

    def __init__(self, title: str, lines: Callable[[int], list[Line]], width: int = 72) -> None:
        self._title, self._lines, self._width = title, lines, width
        self._top = self._page = self._hidden = 0

    def _draw(self, width: int, height: int) -> list[Line]:
        lines = self._lines(width)
        self._page, self._top = height, max(0, min(self._top, len(lines) - height))
        self._hidden = len(lines) - height - self._top
        return lines[self._top :]

    def content(self) -> Content:
        return Content(
            self._draw, self._title, lambda: "↓ more" if self._hidden > 0 else "", active=True
        )

    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        width = min(room[0], self._width)
        return width, len(self._lines(width))

    def _scroll(self, lines: int) -> None:
        self._top = max(0, self._top + lines)

    def commands(self) -> list[Command]:
        return [
            *pair("up k", "down j", self._scroll, label="scroll", sign="↑↓"),
            *pair("pageup", "pagedown space", lambda step: self._scroll(step * self._page)),
            Command("enter q ?", self.close),
        ]


def paragraphs(*texts: str | tuple[str, str]) -> Callable[[int], list[Line]]:
    spans = [(text, "") if isinstance(text, str) else text for text in texts]
    return lambda width: [line for span in spans for line in [[], *wrapped([span], width)]][1:]
