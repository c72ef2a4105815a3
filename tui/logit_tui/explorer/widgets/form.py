"""Choices as a list: ← and → step through a choice's values, and enter opens it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from logit_engine.results.parts import Cell, Col, Listing
from logit_engine.spec import syntax
from logit_engine.spec.options import DEFAULTS, OPTIONS, Spec
from logit_tui.explorer.dialogs.ask import Ask
from logit_tui.explorer.dialogs.pick import Choice, Pick
from logit_tui.explorer.keys import Command, sideways
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import Content

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer


@dataclass(frozen=True)
class Field:
    option: str
    label: str
    unset: str = "auto"  # what None, or an empty list, stands for
    steps: Sequence[Any] = ()  # for ← and →, if the option has no choices of its own
    open: Callable[[], object] | None = None
    start: Any = None  # the step that None stands for
    idle: bool = False  # it has no effect with the other choices as they are

    @property
    def values(self) -> Sequence[Any]:
        written = OPTIONS[self.option].syntax
        if written is syntax.FLAG:
            return (False, True)
        optional = [None] if DEFAULTS[self.option] is None and bool(written.choices) else []
        return self.steps or [*optional, *written.choices]

    def text(self, value: Any) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        if value is None or value == () == DEFAULTS[self.option]:
            return self.unset
        return (
            f"{value:g}"
            if isinstance(value, float)
            else " ".join(OPTIONS[self.option].syntax.write(value))
        )


def open_field(explorer: "Explorer", field: Field) -> None:
    option, spec = OPTIONS[field.option], explorer.bench.spec
    value = getattr(spec, field.option)

    def choose(new: Any) -> None:
        explorer.edit(with_option(explorer.bench.spec, field.option, new))

    if field.open:
        field.open()
    elif option.syntax is syntax.FLAG:
        choose(not value)
    elif option.syntax.choices:
        choices = [Choice(field.text(each), each) for each in field.values]
        explorer.open(Pick(field.label, choices, choose, start=value))
    else:
        # Several entries of a repeatable option are parted by semicolons.
        many = option.syntax.grows and option.syntax.metavar != syntax.NAMES.metavar
        text = "" if value is None else "; ".join(option.syntax.write(value))
        prompt = f"{option.help[0].upper()}{option.help[1:]}. Leave it empty for the default."

        def accept(typed: str) -> None:
            choose((syntax.split(typed, ";") if many else typed) if typed else None)

        explorer.open(Ask(field.label, prompt, accept, text, option.syntax.metavar))


class Form(ListView):
    def __init__(self, explorer: "Explorer", title: str) -> None:
        super().__init__()
        self._explorer, self._title = explorer, title

    def filled(self, fields: Sequence[Field], spec: Spec, active: bool = True) -> Content:
        rows: list[list[Cell]] = []
        for at, field in enumerate(fields):
            value = getattr(spec, field.option)
            tone = "faint" if field.idle else "" if value == DEFAULTS[field.option] else "accent"
            stepping = active and at == self.cursor and field.values and not field.open
            text = f"◂ {field.text(value)} ▸" if stepping else f"  {field.text(value)}"
            rows.append([(field.label, "faint" if field.idle else "muted"), (text, tone)])
        return self.content(
            Listing(self._title, [Col("", "label"), Col("", "text")], rows, items=fields), active
        )

    @property
    def help(self) -> str:
        text = OPTIONS[self.item.option].help if self.item else ""
        return text and f"{self.item.label}: {text}."

    def _step(self, direction: int) -> None:
        field, spec = self.item, self._explorer.bench.spec
        if field.open or not (values := list(field.values)):
            return open_field(self._explorer, field)
        value = getattr(spec, field.option)
        value = field.start if value is None else value
        if value not in values:
            numbers = sorted({v for v in [*values, value] if isinstance(v, int | float)})
            values = numbers if value in numbers else [value, *values]
        place = values.index(value) + direction
        # Numbers stop at their ends, and words go round.
        new = values[max(0, min(place, len(values) - 1)) if field.steps else place % len(values)]
        self._explorer.edit(with_option(spec, field.option, new))

    def commands(self, letters: bool = True) -> list[Command]:
        if not self.item:
            return []
        return [
            *super().commands(letters),
            *sideways(self._step, "Step through the values of this choice", "change"),
            Command(
                "enter space",
                lambda: open_field(self._explorer, self.item),
                "Pick or type a value",
                "edit",
            ),
        ]
