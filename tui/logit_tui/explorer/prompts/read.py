"""Something to read."""

from collections.abc import Callable

from logit_engine.results.parts import Listing
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.widgets.keys import bindings, key, pair
from logit_tui.explorer.widgets.panel import Content


class Read(Dialog):
    """Text or a table to read, which scrolls if it must."""

    BINDINGS = bindings(
        pair("up k", "down j", "move", label="scroll", sign="↑↓"),
        pair("pageup", "pagedown space", "turn_page"),
        key("enter q ?", "close"),
    )

    def __init__(
        self,
        title: str,
        lines: Callable[[int], list[Line]],
        width: int = 72,
        table: Callable[[], Listing] | None = None,
    ) -> None:
        super().__init__()
        self._title, self._lines, self._width, self._table = title, lines, width, table
        self._top = self._page = 0

    def draw(self, width: int, height: int) -> tuple[int, int]:
        lines = self._lines(width := min(width, self._width))
        self._page, self._top = height, max(0, min(self._top, len(lines) - height))
        hint = "↓ more" if len(lines) > self._top + height else ""
        self.panel.show(
            Content(lambda *_: lines[self._top :], self._title, hint, True, self._table)
        )
        return width, len(lines)

    def action_move(self, lines: int) -> None:
        self._top = max(0, self._top + lines)

    def action_turn_page(self, direction: int) -> None:
        self.action_move(direction * self._page)


def paragraphs(*texts: str | tuple[str, str]) -> Callable[[int], list[Line]]:
    spans = [(text, "") if isinstance(text, str) else text for text in texts]
    return lambda width: [line for span in spans for line in [[], *wrapped([span], width)]][1:]
