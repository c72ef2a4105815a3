"""What enter offers on a column or a cell: the common filters and derived columns, untyped."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.expressions.quoting import quoted_name, quoted_text
from logit_engine.expressions.tree import Type
from logit_engine.expressions.writing import name_of, written
from logit_engine.table.columns import Kind
from logit_tui.drawing.text import shortened
from logit_tui.explorer.prompts import column_options, shaping
from logit_tui.explorer.prompts.column_titles import give_title, name_a_level
from logit_tui.explorer.prompts.editor import apply_draft
from logit_tui.explorer.prompts.pick import Choice, PickMany
from logit_tui.explorer.state.drafts import Derive, Filter, TestRows
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.columns import Standing
from logit_tui.views.cuts import constant_of, cut_points

_LONGEST_VALUE = 24


def _facts(analysis: Analysis, name: str) -> tuple[Type, bool, float, float]:
    """Its type in an expression, whether it has gaps, and its least and greatest number."""
    column, kind = analysis.table.columns[name], analysis.types[name].type
    ends = (0, 0) if kind is Type.TEXT else (f.reduce(column.numbers) for f in (np.fmin, np.fmax))
    low, high = map(float, ends)
    return kind, column.missing is not None, low, high


class ColumnMenu:
    """Each choice's value is what to do, and its detail the expression that would be typed."""

    def __init__(self, bench: Workbench, standing: Standing) -> None:
        self._bench, self._standing, self._column = bench, standing, standing.column
        self._name = quoted_name(standing.name)
        facts = bench.need(_facts, standing.name, browsing=True)
        self._type, self._has_gaps, self._low, self._high = facts

    @property
    def title(self) -> Choice:
        """For a pane that has no key for it."""
        return Choice("Give it a title…", partial(give_title, self._bench, self._standing))

    def _filter(self, label: str, text: str) -> Choice:
        return Choice(label, partial(apply_draft, self._bench, Filter(), text), text)

    def _derive(self, label: str, text: str, instead: bool = False) -> Choice:
        draft = Derive(instead_of=self._replaced if instead else None)
        return Choice(label, partial(apply_draft, self._bench, draft, text), text)

    @property
    def _replaced(self) -> str | None:
        return self._standing.name if self._standing.part == "in" else None

    def _among(self, values: tuple[str, ...]) -> str:
        return f"{self._name} " + (f"in ({', '.join(values)})" if values[1:] else f"== {values[0]}")

    def _other_than(self, values: tuple[str, ...]) -> str:
        """Leaving out a value must not cost the rows that have none."""
        test = f"not in ({', '.join(values)})" if values[1:] else f"!= {values[0]}"
        return f"{self._name} {test}" + f" or missing({self._name})" * self._has_gaps

    def for_cell(self, row: int) -> Iterator[Choice]:
        column, name, bench = self._column, self._name, self._bench
        cell = self._standing.text(np.array([row]))[0]
        if not cell or (self._type is not Type.TEXT and np.isnan(column.numbers[row])):
            yield self._filter("Keep the rows where it is missing", f"missing({name})")
            return
        if self._type is Type.TEXT:
            marker = column.levels.names[column.levels.codes[row]]
            value = quoted_text(marker)
        else:
            constant = constant_of(column, column.numbers[row])
            marker, value = name_of(constant), written(constant)
        shown = shortened(cell, _LONGEST_VALUE)
        yield self._filter(f"Keep only {shown}", self._among((value,)))
        yield self._filter(f"Leave out {shown}", self._other_than((value,)))
        if self._type is not Type.TEXT:
            up, down = ("later", "earlier") if self._type is Type.DATE else ("over", "under")
            yield self._filter(f"Keep {shown} and {up}", f"{name} >= {value}")
            yield self._filter(f"Keep {shown} and {down}", f"{name} <= {value}")
        if self._standing.is_category or self._type is Type.DATE:
            rule = f"{name} >= {value}" if self._type is Type.DATE else self._among((value,))
            label = f"Test on {shown}" + " and later" * (self._type is Type.DATE)
            yield Choice(label, partial(apply_draft, bench, TestRows(), rule), rule)
        if not self._standing.derived:
            mark = partial(column_options.add_marker, bench, column.name, marker)
            yield Choice(f"{shown} means missing", mark, "in this column")

    def for_column(self) -> Iterator[Choice]:
        yield from self._of_its_own()
        if self._column.kind is Kind.CONSTANT and not self._has_gaps:
            return
        if self._column.kind in (Kind.NUMBER, Kind.DATE):
            yield from self._of_numbers()
        if self._standing.is_category or self._standing.part == "target":
            yield Choice("Keep some levels…", partial(self._pick_levels, True))
            yield Choice("Leave out some levels…", partial(self._pick_levels, False))
        if self._has_gaps:
            yield self._filter("Keep the rows that have a value", f"not missing({self._name})")
            yield self._derive("Add whether it is missing", f"missing({self._name})")
        has_levels = self._type is Type.TEXT or self._standing.is_category
        if has_levels and self._standing.part != "target" and not self._standing.is_tick_box:
            lump = partial(column_options.lump, self._bench, self._standing)
            yield Choice("Lump its rare levels…", lump)
        if not self._standing.derived:
            markers = partial(column_options.markers, self._bench, self._standing)
            yield Choice("Choose values that mean missing…", markers)
        if has_levels or self._standing.part == "target":
            yield Choice("Give a level a word…", partial(name_a_level, self._bench, self._standing))

    def _of_its_own(self) -> Iterator[Choice]:
        names = [name for name, _ in self._bench.spec.derive]
        if self._standing.name in names:
            at = len(names) - 1 - names[::-1].index(self._standing.name)
            change = partial(shaping.edit_derived, self._bench, at)
            yield Choice("Change its expression…", change, self._standing.derived)
            yield Choice("Remove this column", partial(apply_draft, self._bench, Derive(at), ""))

    def _of_numbers(self) -> Iterator[Choice]:
        bench, column, name = self._bench, self._column, self._name
        if self._standing.is_category or not self._low < self._high:
            return
        if self._standing.part == "target":
            return
        low, high = (written(constant_of(column, end)) for end in (self._low, self._high))
        between = f"{low} <= {name} <= {high}"
        yield Choice(
            "Keep a range…", partial(shaping.propose_filter, bench, between, slice(len(low)))
        )
        if self._type is Type.DATE:
            for part in ("year", "month", "weekday"):
                yield self._derive(f"Add its {part}", f"{part}({name})")
            yield Choice("Test on the later dates…", self._test_on_later)
        else:
            if self._low >= 0:
                log = "log" if self._low > 0 else "log1p"
                yield self._derive("Use its log", f"{log}({name})", instead=True)
            yield self._derive("Add its square", f"{name}^2")
        yield Choice(
            "Cut it into groups…", partial(shaping.propose_groups, bench, column, self._replaced)
        )
        yield Choice(
            "Make a two-class target from it…", partial(shaping.propose_target, bench, column)
        )

    def _test_on_later(self) -> None:
        edge = self._bench.need(cut_points, self._column.name, 4, browsing=True)[-1]
        start = f"{self._name} >= "
        shaping.edit_test_rule(self._bench, start + written(edge), slice(len(start) + 1, -1))

    def _pick_levels(self, keep: bool) -> None:
        def choose(levels: tuple[str, ...]) -> None:
            if levels:
                values = tuple(map(self._written, levels))
                apply_draft(
                    self._bench, Filter(), (self._among if keep else self._other_than)(values)
                )

        title = f"{'Keep' if keep else 'Leave out'} levels of {self._column.name}"
        PickMany(title, column_options.levels_of(self._bench, self._column.name), choose).open()

    def _written(self, level: str) -> str:
        return level if self._type is Type.NUMBER else quoted_text(level)
