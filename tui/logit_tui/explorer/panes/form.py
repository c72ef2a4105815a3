"""Choices as a list: ← and → step through a choice's values, and enter opens it."""

from collections.abc import Collection, Sequence

from logit_engine.results.parts import Cell, Col, Listing
from logit_engine.spec.options import DEFAULTS, OPTIONS
from logit_tui.explorer.prompts.options import CHOOSERS, Field, choose_option
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key, sideways
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import Content


def _steps(field: Field) -> list[object]:
    return [] if field.option in CHOOSERS else list(field.values)


class Form(ListView):
    BINDINGS = bindings(
        sideways("step", "Step through the values of this choice", "change"),
        key("enter space", "open", "Pick or type a value", "edit"),
    )

    def __init__(self, bench: Workbench, title: str) -> None:
        super().__init__("choices")
        self._bench, self._title = bench, title
        self._folded: list[int] = []  # the places of the fields that are out of sight
        self._seen: set[str] = set()  # a choice never vanishes from under the cursor
        self._is_unfolded = False

    def folded(self, fields: Sequence[Field], needed: Collection[str], active: bool) -> Content:
        """Those that are `needed` or have been set, and a line that brings the others."""
        self._seen |= {*needed, *self._bench.spec.changes()}
        places = [at for at, field in enumerate(fields) if field.option not in self._seen]
        self._folded = [] if self._is_unfolded else places
        shown = [field for at, field in enumerate(fields) if at not in self._folded]
        return self.filled(shown, active)

    def filled(self, fields: Sequence[Field], active: bool = True) -> Content:
        rows: list[list[Cell]] = []
        for at, field in enumerate(fields):
            value = getattr(self._bench.spec, field.option)
            tone = "faint" if field.idle else "" if value == DEFAULTS[field.option] else "accent"
            stepping = active and at == self.cursor and _steps(field)
            text = f"◂ {field.text(value)} ▸" if stepping else f"  {field.text(value)}"
            rows.append([(field.label, "faint" if field.idle else "muted"), (text, tone)])
        if self._folded:
            rows.append([("More choices", "muted"), ("  …", "muted")])
        columns = [Col("", "label"), Col("", "text")]
        return self.content(Listing(self._title, columns, rows, items=fields), active)

    @property
    def help(self) -> str:
        return f"{self.item.label}: {OPTIONS[self.item.option].help}." if self.item else ""

    def action_open(self) -> None:
        if not self.item:
            self._is_unfolded, self.cursor = True, self._folded[0]
            return
        choose_option(self._bench, self.item.option, self.item)

    def action_step(self, direction: int) -> None:
        field, spec = self.item, self._bench.spec
        if not (field and (values := _steps(field))):
            return self.action_open()
        value = getattr(spec, field.option)
        value = field.start if value is None else value
        if value not in values:
            numbers = sorted({v for v in [*values, value] if isinstance(v, int | float)})
            values = [*numbers] if value in numbers else [value, *values]
        place = values.index(value) + direction
        # Numbers stop at their ends, and words go round.
        new = values[max(0, min(place, len(values) - 1)) if field.steps else place % len(values)]
        self._bench.edit(with_option(spec, field.option, new))
