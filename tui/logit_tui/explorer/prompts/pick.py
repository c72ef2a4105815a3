"""Picking from a list, and putting one in order."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from textual.css.styles import RulesMap
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual
from textual.widgets import OptionList

from logit_engine.support.records import record
from logit_tui.drawing.text import Line, fitted, shortened, width_of, wrapped
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.prompts.entry import Entry
from logit_tui.explorer.widgets.keys import Command, bindings, key, pair
from logit_tui.explorer.widgets.listview import pointed_at
from logit_tui.explorer.widgets.panel import Content, strip_of

_MOST_LISTED = 2500


@record
class Choice:
    label: str
    value: Any
    detail: str = ""
    words: str = ""  # others by which it is found
    is_aside: bool = False  # it comes after the others that match


class _Row(Visual):
    """Drawn only once it is in sight. As Textual's own text, 2,000 levels take 38 ms a key."""

    def __init__(self, draw: Callable[[int], Strip]) -> None:
        self._draw = draw

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        return [self._draw(width)]

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return 1


class Pick(Dialog):
    """Typing narrows the list."""

    BINDINGS = bindings(
        key("enter", "choose", label="choose"),
        pair("up", "down", "move"),
        pair("pageup", "pagedown", "turn_page"),
    )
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
        self._entry, self._list = Entry(placeholder=" type to narrow"), OptionList()
        super().__init__(*[self._entry] * self.narrows, self._list)
        self._list.can_focus = False
        self._title, self._prompt = title, prompt
        self._choices, self._choose = list(choices), choose
        self._all = [*choices, *unlisted]
        self._query, self._found = "", self._choices
        measured = [*self._all[:_MOST_LISTED], *self._all[_MOST_LISTED:][-_MOST_LISTED:]]
        self._label_width = max((width_of(self._label(c)[0]) for c in measured), default=0)
        self._detail_width = max((width_of(c.detail) for c in measured), default=0)
        needed = self._label_width + self._detail_width + 8
        self._width = min(max(needed, 56 if prompt else 36, width_of(title) + 4), 96)
        self._relist(next((at for at, c in enumerate(choices) if c.value == start), 0))

    def _label(self, choice: Choice) -> tuple[str, str]:
        return choice.label, ""

    def _row(self, at: int, width: int) -> Strip:
        (label, tone), detail = self._label(self._found[at]), self._found[at].detail
        room = min(self._label_width, max(width - 4 - self._detail_width, width // 3))
        label = shortened(label, room) if label.count(" ") < 2 else label
        line: Line = [(fitted(label, room) + "  ", tone), (detail, "muted")]
        line = pointed_at(line, width) if at == self._list.highlighted else [("  ", ""), *line]
        return strip_of(line, width, self.app.theme)

    def _relist(self, at: int) -> None:
        count = min(len(self._found), max(_MOST_LISTED, at + 1))
        self._list.set_options([_Row(partial(self._row, n)) for n in range(count)])
        self._list.highlighted = at

    def _narrow(self) -> None:
        if self._query == self._entry.value:
            return
        self._query, query = self._entry.value, self._entry.value.casefold()

        def distance(choice: Choice) -> tuple[bool, ...]:
            label = choice.label.casefold()
            is_own, is_alias = (f" {query}" in f" {t}" for t in (label, choice.words.casefold()))
            is_word = is_own or is_alias
            is_later = not label.removeprefix("set ").startswith(query)
            return query != label, not is_word, is_later, choice.is_aside, not is_own

        texts = (
            (c, f"{c.label} {c.detail} {c.words}".casefold())
            for c in (self._all if query else self._choices)
        )
        found = (c for c, text in texts if all(word in text for word in query.split()))
        self._found = sorted(found, key=distance)
        self._relist(0)

    def draw(self, width: int, height: int) -> tuple[int, int]:
        self._narrow()
        width = min(width, self._width)
        above = [*wrapped([(self._prompt, "")], width), []] if self._prompt else []
        self._entry.display = self.narrows and (bool(self._query) or len(self._choices) > 6)
        top = len(above) + self._entry.display
        rows = max(1, min(len(self._choices), 24, height - top))
        self.place(self._entry, len(above), width)
        self.place(self._list, top, width, rows)
        hint = f"{self._at + 1:,} of {len(self._found):,}" if len(self._found) > rows else ""
        hint += " · type for the rest" * (self._list.option_count < len(self._found))
        hint = hint if self._found else "nothing matches"
        self.panel.show(Content(lambda *_: above, self._title, hint, active=True))
        return width, top + rows

    @property
    def _at(self) -> int:
        return self._list.highlighted or 0

    def action_move(self, step: int) -> None:
        self._list.highlighted = self._at + step

    def action_turn_page(self, direction: int) -> None:
        self.action_move(direction * (self._list.size.height or 10))

    def action_choose(self) -> None:
        if self._found:
            self.action_close(partial(self._choose, self._found[self._at].value))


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
        if self._found:
            self._marked ^= {self._found[self._at].value}
            self._list.replace_option_prompt_at_index(self._at, _Row(partial(self._row, self._at)))

    def action_choose(self) -> None:
        marked = tuple(choice.value for choice in self._choices if choice.value in self._marked)
        self.action_close(partial(self._choose, marked))


class Arrange(Pick):
    """Puts names in order."""

    BINDINGS = bindings(
        pair("left [ K", "right ] J", "shift", label="move it up or down", sign="←→"),
        pair("k", "j", "move"),
        pair("home g", "end G", "move_to_end"),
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

    def action_move_to_end(self, direction: int) -> None:
        self.action_move(direction * len(self._names))

    def action_shift(self, step: int) -> None:
        to = max(self._at + step, 0)
        self._names.insert(to, self._names.pop(self._at))
        self._found = self._ranked()
        self._relist(to)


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
