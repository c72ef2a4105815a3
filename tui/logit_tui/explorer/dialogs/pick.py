"""Picking from a list, and putting one in order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from logit_engine.results.parts import Cell, Col, Listing
from logit_tui.drawing.text import Line, width_of, wrapped
from logit_tui.explorer.dialogs.base import Dialog
from logit_tui.explorer.keys import Command, pair
from logit_tui.explorer.widgets.entry import Entry
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import Content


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
