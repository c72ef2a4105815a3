"""Picking from a list, and putting one in order."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from logit_engine.support.records import record
from logit_tui.drawing.text import Line, fitted, shortened, width_of, wrapped
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.prompts.entry import Entry
from logit_tui.explorer.prompts.narrowing import Narrower
from logit_tui.explorer.widgets.keys import Command, bindings, key, pair
from logit_tui.explorer.widgets.listview import Scroller, pointed_at
from logit_tui.explorer.widgets.panel import Content

_MEASURED = 500  # at either end of a long list


@record
class Choice:
    label: str
    value: Any
    detail: str = ""
    words: str = ""  # others by which it is found
    is_aside: bool = False  # it comes after the others that match


class Pick(Dialog):
    """Typing narrows the list."""

    BINDINGS = bindings(key("enter", "choose", label="choose"))
    narrows = True

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice],
        choose: Callable[[Any], object],
        start: Any = None,
        prompt: str = "",
        unlisted: Sequence[Choice] = (),
    ) -> None:
        """The `unlisted` are found only by typing."""
        # Textual's OptionList takes 10 ms to list 2,500 choices, which each key may change.
        self._entry, self._list = Entry(placeholder=" type to narrow"), Scroller()
        super().__init__(*[self._entry] * self.narrows, panel=self._list)
        self._title, self._prompt = title, prompt
        self._choices, self._choose = list(choices), choose
        self._all = [*choices, *unlisted]
        self._query, self._found = "", np.arange(len(choices))
        measured = [*self._all[:_MEASURED], *self._all[_MEASURED:][-_MEASURED:]]
        self._label_width = max((width_of(self._label(c)[0]) for c in measured), default=0)
        self._detail_width = max((width_of(c.detail) for c in measured), default=0)
        needed = self._label_width + self._detail_width + 8
        self._width = min(max(needed, 56 if prompt else 36, width_of(title) + 4), 96)
        self._list.count = len(choices)
        self._list.go_to(next((at for at, c in enumerate(choices) if c.value == start), 0))

    def _label(self, choice: Choice) -> tuple[str, str]:
        return choice.label, ""

    def _row(self, at: int, width: int) -> Line:
        choice = self._all[self._found[at]]
        (label, tone), detail = self._label(choice), choice.detail
        room = min(self._label_width, max(width - 4 - self._detail_width, width // 3))
        label = shortened(label, room) if label.count(" ") < 2 else label
        line: Line = [(fitted(label, room) + "  ", tone), (detail, "muted")]
        return pointed_at(line, width) if at == self._list.cursor else [("  ", ""), *line]

    @cached_property
    def _narrower(self) -> Narrower:
        own = self._all
        return Narrower(
            [c.label for c in own],
            [c.detail for c in own],
            [c.words for c in own],
            [c.is_aside for c in own],
        )

    def _narrow(self) -> None:
        if self._query != (query := self._entry.value):
            self._found = self._narrower.found(query) if query else np.arange(len(self._choices))
            self._query, self._list.count, self._list.cursor = query, len(self._found), 0

    def draw(self, width: int, height: int) -> tuple[int, int]:
        self._narrow()
        width = min(width, self._width)
        above = [*wrapped([(self._prompt, "")], width), []] if self._prompt else []
        self._entry.display = self.narrows and (bool(self._query) or len(self._choices) > 6)
        top = len(above) + self._entry.display
        rows = max(1, min(len(self._choices), 24, height - top))
        self.place(self._entry, len(above), width)
        count = self._list.count
        hint = f"{self._list.cursor + 1:,} of {count:,}" if count > rows else ""

        def lines(width: int, _: int) -> list[Line]:
            listed = (self._row(at, width) for at in self._list.window(rows))
            return [*above, *[[]] * self._entry.display, *listed]

        self.panel.show(Content(lines, self._title, hint if count else "nothing matches", True))
        return width, top + rows

    @property
    def _focused(self) -> Choice | None:
        return self._all[self._found[self._list.cursor]] if self._list.count else None

    def action_choose(self) -> None:
        if choice := self._focused:
            self.action_close(partial(self._choose, choice.value))


class PickMany(Pick):
    BINDINGS = bindings(key("space", "mark", label="mark"))

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice],
        choose: Callable[[Any], object],
        marked: Iterable[Any] = (),
    ) -> None:
        self._marked = set(marked)
        super().__init__(title, choices, choose, prompt="Mark with space, then press enter.")
        self._entry.keeps_space = False

    def _label(self, choice: Choice) -> tuple[str, str]:
        marked = choice.value in self._marked
        return f"{'✓' if marked else '·'} {choice.label}", "accent" if marked else ""

    def action_mark(self) -> None:
        if choice := self._focused:
            self._marked ^= {choice.value}

    def action_choose(self) -> None:
        marked = tuple(choice.value for choice in self._choices if choice.value in self._marked)
        self.action_close(partial(self._choose, marked))


class Arrange(Pick):
    """Puts names in order."""

    BINDINGS = bindings(
        pair("left [ K", "right ] J", "shift", label="move it up or down", sign="←→"),
    )
    narrows = False

    def __init__(
        self, title: str, names: Sequence[str], accept: Callable[[tuple[str, ...]], object]
    ) -> None:
        self._names = list(names)
        super().__init__(title, self._ranked(), accept)

    def _ranked(self) -> list[Choice]:
        ends = {0: "lowest", len(self._names) - 1: "highest"}
        return [Choice(n, tuple(self._names), ends.get(at, "")) for at, n in enumerate(self._names)]

    def action_shift(self, step: int) -> None:
        to = max(self._list.cursor + step, 0)
        self._names.insert(to, self._names.pop(self._list.cursor))
        self._all = self._ranked()
        self._list.go_to(to)


def pick_command(
    title: str,
    commands: Iterable[Command],
    more: Sequence[Choice] = (),
    unlisted: Sequence[Choice] = (),
) -> None:
    """Of the commands that one key is enough for, and `more` whose values can be called."""
    single = (each for each in commands if each.help and not each.binding.key_display)
    choices = [Choice(each.help, each.run, each.sign) for each in single]
    Pick(title, [*choices, *more], lambda run: run(), unlisted=unlisted).open()
