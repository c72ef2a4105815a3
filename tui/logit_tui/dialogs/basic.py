"""Asking for a line of text, or for a pick from a list."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from logit_engine.notices import Refusal
from logit_tui.drawing.text import Line, width_of, wrapped
from logit_tui.keys import Command, pair
from logit_tui.views.parts import Cell, Col, Listing
from logit_tui.widgets.entry import Entry
from logit_tui.widgets.listview import ListView
from logit_tui.widgets.panel import Content


class Dialog(ABC):
    """While one is open it gets every key. Escape closes it."""

    entry: Entry | None = None
    closed = False

    @abstractmethod
    def content(self) -> Content: ...

    @abstractmethod
    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        """The width and height that it would like within its frame."""

    def commands(self) -> list[Command]:
        return []

    def close(self) -> None:
        self.closed = True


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
            self._problem = str(refusal)

    def commands(self) -> list[Command]:
        return [Command("enter", self._submit, label="accept"), *self.entry.commands()]


@dataclass(frozen=True)
class Choice:
    label: str
    value: Any
    detail: str = ""


class Pick(Dialog):
    """Typing narrows the list."""

    entry: Entry

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice],
        choose: Callable[[Any], object],
        start: Any = None,
        prompt: str = "",
    ) -> None:
        self._title, self._choices, self._choose, self._prompt = title, choices, choose, prompt
        self.entry, self._view, self._query = Entry(), ListView(), ""
        self._view.load(self._listing())
        self._view.go_to(next((at for at, c in enumerate(choices) if c.value == start), 0))

    def _row(self, choice: Choice) -> list[Cell]:
        return [choice.label, (choice.detail, "muted")]

    def _listing(self) -> Listing:
        query = self._query.casefold()
        found = [
            c
            for c in self._choices
            if all(w in f"{c.label} {c.detail}".casefold() for w in query.split())
        ]
        found.sort(
            key=lambda c: (
                query != c.label.casefold(),
                f" {query}" not in f" {c.label.casefold()}",
                query not in c.label.casefold(),
            )
        )
        return Listing(
            "", [Col("", "text"), Col("", "text")], [self._row(c) for c in found], items=found
        )

    def _narrow(self) -> None:
        if self._query != self.entry.text:
            self._query, self._view.cursor = self.entry.text, 0
            self._view.load(self._listing())

    def _head(self, width: int) -> list[Line]:
        prompt = [*wrapped([(self._prompt, "")], width), []] if self._prompt else []
        typing = (
            [self.entry.line(width, "type to narrow")[1:]]
            if self._query or len(self._choices) > 6
            else []
        )
        return prompt + typing

    def content(self) -> Content:
        self._narrow()

        def draw(width: int, height: int) -> list[Line]:
            head = self._head(width)
            return head + (
                self._view.lines(width, height - len(head)) or [[("Nothing matches.", "muted")]]
            )

        return Content(draw, self._title, self._view.position, active=True)

    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        widest = [
            max((width_of(getattr(c, part)) for c in self._choices[:300]), default=0)
            for part in ("label", "detail")
        ]
        width = min(
            max(sum(widest) + 8, 56 if self._prompt else 36, width_of(self._title) + 4), room[0], 96
        )
        return width, len(self._head(width)) + max(1, min(len(self._choices), 24))

    def _take(self) -> None:
        self._narrow()
        if self._view.item:
            self.close()
            self._choose(self._view.item.value)

    def commands(self) -> list[Command]:
        return [
            Command("enter", self._take, label="choose"),
            *self._view.commands(letters=False),
            *self.entry.commands(),
        ]


class PickMany(Pick):
    def __init__(
        self,
        title: str,
        choices: Sequence[Choice],
        choose: Callable[[Any], object],
        marked: Iterable[Any] = (),
    ) -> None:
        self._marked = set(marked)
        super().__init__(title, choices, choose, prompt="Mark with space, then press enter.")

    def _row(self, choice: Choice) -> list[Cell]:
        marked = choice.value in self._marked
        return [
            (f"{'✓' if marked else '·'} {choice.label}", "accent" if marked else ""),
            (choice.detail, "muted"),
        ]

    def _toggle(self) -> None:
        self._narrow()
        if self._view.item:
            self._marked ^= {self._view.item.value}
            self._view.load(self._listing())

    def _take(self) -> None:
        self.close()
        self._choose(
            tuple(choice.value for choice in self._choices if choice.value in self._marked)
        )

    def commands(self) -> list[Command]:
        return [Command("space", self._toggle, label="mark"), *super().commands()]


class Arrange(Dialog):
    """Puts names in order."""

    def __init__(
        self, title: str, names: Sequence[str], accept: Callable[[tuple[str, ...]], object]
    ) -> None:
        self._title, self._names, self._accept, self._view = title, list(names), accept, ListView()

    def content(self) -> Content:
        ends = {0: "lowest", len(self._names) - 1: "highest"}
        rows: list[list[Cell]] = [
            [name, (ends.get(at, ""), "muted")] for at, name in enumerate(self._names)
        ]
        return self._view.content(Listing(self._title, [Col("", "text"), Col("")], rows))

    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        return 44, len(self._names)

    def _shift(self, step: int) -> None:
        name = self._names.pop(self._view.cursor)
        self._view.go_to(self._view.cursor + step)
        self._names.insert(self._view.cursor, name)

    def _submit(self) -> None:
        self.close()
        self._accept(tuple(self._names))

    def commands(self) -> list[Command]:
        moves = pair("left [ K", "right ] J", self._shift, label="move it up or down", sign="←→")
        return [*moves, Command("enter", self._submit, label="accept"), *self._view.commands()]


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
        return Content(self._draw, self._title, lambda: "↓ more" * (self._hidden > 0), active=True)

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
