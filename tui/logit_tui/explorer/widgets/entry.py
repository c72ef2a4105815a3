"""One line of typed text."""

from logit_tui.drawing.text import Line, width_of
from logit_tui.explorer.keys import Command, pair


class Entry:
    def __init__(self, text: str = "") -> None:
        self.text, self._at = text, len(text)
        self._offered = bool(text)  # typing replaces it; moving keeps it

    def type(self, typed: str) -> None:
        if self._offered:
            self._cut(0, len(self.text))
        self.text = self.text[: self._at] + typed + self.text[self._at :]
        self._at += len(typed)

    def _cut(self, start: int, stop: int) -> None:
        self.text = self.text[: max(start, 0)] + self.text[stop:]
        self._move_to(start)

    def _move_to(self, at: int) -> None:
        self._at, self._offered = max(0, min(at, len(self.text))), False

    def commands(self) -> list[Command]:
        return [
            *pair("left", "right", lambda step: self._move_to(self._at + step)),
            *pair("home ctrl+a", "end ctrl+e", lambda step: self._move_to(step * len(self.text))),
            Command("backspace ctrl+h", lambda: self._cut(self._at - 1, self._at)),
            Command("delete", lambda: self._cut(self._at, self._at + 1)),
            Command("ctrl+u", lambda: self._cut(0, self._at)),
        ]

    def line(self, width: int, placeholder: str = "") -> Line:
        before, after = self.text[: self._at][-width:], self.text[self._at :]
        while before and width_of(before) > width - 4:
            before = before[1:]
        rest = (after[1:], "") if self.text else (f" {placeholder}", "muted")
        return [
            ("▸ ", "key"),
            (before, "row" if self._offered else "strong"),
            (after[:1] or " ", "cursor"),
            rest,
        ]
