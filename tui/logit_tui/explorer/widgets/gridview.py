"""Rows of a table, of any number. Only the cells that can be seen are ever formatted."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from logit_engine.results.parts import Col, Listing
from logit_engine.support.arrays import Ints
from logit_engine.support.records import record
from logit_tui.drawing.text import Line, Span, fitted, shortened, width_of
from logit_tui.explorer.widgets.keys import bindings, key, sideways
from logit_tui.explorer.widgets.listview import Scroller
from logit_tui.explorer.widgets.panel import Content
from logit_tui.views.likenesses import LateRows, Row

_MOST_WIDTH = 24


@record
class GridColumn:
    name: str
    caption: Span  # under the name
    is_number: bool
    text: Callable[[Ints], list[str]]
    is_pinned: bool = False  # it stays in sight, at the edge that it would scroll past


class GridView(Scroller):
    BINDINGS = bindings(
        sideways("move_across", "Move between columns (also h, l)"),
        key("0", "jump_across(0)", "Go to the first column"),
        key("$", "jump_across(1)", "Go to the last column"),
    )

    def __init__(self, name: str = "") -> None:
        super().__init__(name)
        self.columns: Sequence[GridColumn] = ()
        self.order: Ints | None = None  # the table's rows, as they are shown
        self.picture: Callable[[int, int], Span] | None = None  # for a column and its width
        self.column = self._left = self._room = 0
        self._pinned: int | None = None
        self._widths: dict[str, int] = {}

    def load(
        self,
        columns: Sequence[GridColumn],
        count: int,
        order: Ints | None,
        names: Callable[[Ints], list[str]],
    ) -> None:
        if columns is not self.columns:
            self._pinned = next((at for at, each in enumerate(columns) if each.is_pinned), None)
        self.columns, self.count, self.order, self._names = columns, count, order, names
        self.go_to(self.cursor)
        self.go_to_column(self.column)

    @property
    def row(self) -> int:
        return self.cursor if self.order is None else int(self.order[self.cursor])

    def go_to_column(self, column: int) -> None:
        self.column = max(0, min(column, len(self.columns) - 1))

    def action_move_across(self, step: int) -> None:
        self.go_to_column(self.column + step)

    def action_jump_across(self, share: int) -> None:
        self.go_to_column(share * len(self.columns))

    def content(self, title: str) -> Content:
        return Content(self.lines, title, self.position, True, partial(self._listing, title))

    def _listing(self, title: str) -> Listing:
        """As it is now, whatever is sorted or loaded while it is being saved."""
        columns, order, names = self.columns, self.order, self._names

        def write(window: range) -> list[Row]:
            rows = np.array(window) if order is None else order[np.array(window)]
            return list(zip(names(rows), *(column.text(rows) for column in columns), strict=True))

        heads = [Col(column.name, "number" if column.is_number else "text") for column in columns]
        return Listing(title, [Col("row"), *heads], LateRows(self.count, write))

    def position(self) -> str:
        row = f"row {self.cursor + 1:,} of {self.count:,}"
        return f"{row} · col {self.column + 1:,} of {len(self.columns):,}"

    def _rows(self, window: range) -> Ints:
        if self.order is None:
            return np.arange(window.start, window.stop)
        return self.order[window.start : window.stop]

    def lines(self, width: int, height: int) -> list[Line]:
        window = self.window(height - 2 - bool(self.picture))
        rows = self._rows(window)
        numbers = self._names(rows)
        gutter = max(2, *map(len, numbers))
        heads: list[Line] = [[(" " * gutter, "")] for _ in range(2 + bool(self.picture))]
        body: list[Line] = [
            [(n.rjust(gutter), "row key" if at == self.cursor else "faint")]
            for at, n in zip(window, numbers, strict=True)
        ]
        visible = self._visible(rows, width - gutter)
        spare = width - gutter - sum(size + 2 for _, size, _ in visible) - 1
        before = None
        for position, size, cells in visible:
            column, focused = self.columns[position], position == self.column
            if before is not None and position > before + 1:  # columns are hidden in between
                rule = "┊".rjust(spare + 1 if column.is_pinned else 1)
                for at, line in zip([*[-1] * len(heads), *window], heads + body, strict=True):
                    line.append((rule, "row faint" if at == self.cursor else "faint"))
            before, right = position, column.is_number
            name = shortened(column.name, size), "key" if focused else "title"
            spans = [
                name,
                column.caption,
                *([self.picture(position, size)] if self.picture else []),
            ]
            for line, (text, tone) in zip(heads, spans, strict=True):
                line.append((f" {fitted(text, size, right)} ", tone))
            for at, line, cell in zip(window, body, cells, strict=True):
                tone = "faint" if not cell else "accent" if column.is_pinned else ""
                if at == self.cursor:
                    tone = "cursor" if focused else f"row {tone}"
                line.append((f" {fitted(cell or '·', size, right)} ", tone))
        return heads + body

    def _visible(self, rows: Ints, room: int) -> list[tuple[int, int, list[str]]]:
        """Each column that fits, with its width and cells. Widths only grow, to keep still."""
        pinned, self._left, self._room = self._pinned, self._left * (room == self._room), room

        @cache
        def measured(position: int) -> tuple[int, int, list[str]]:
            column = self.columns[position]
            cells = _cells(column, rows)
            size = max(self._widths.get(column.name, 0), _width(column, cells))
            self._widths[column.name] = size
            return position, min(size, room // 3 if position == pinned else max(room - 2, 1)), cells

        def taken(position: int) -> int:
            return 0 if position == pinned else measured(position)[1] + 2

        visible = [] if pinned is None else [measured(pinned)]
        left = room - sum(size + 3 for _, size, _ in visible)
        first, used = self.column, taken(self.column)
        while first > self._left and (used := used + taken(first - 1)) <= left:
            first -= 1
        self._left = first
        for position in range(first, len(self.columns)):
            if position == pinned:
                continue
            _, size, cells = measured(position)
            # A cut number would mislead, but the start of a text need not.
            is_whole = self.columns[position].is_number or left < 8
            if size + 2 > left and is_whole and position != self.column:
                break
            visible.append((position, max(min(size, left - 2), 1), cells))
            left -= size + 2
        return sorted(visible)


def natural_width(columns: Sequence[GridColumn], count: int, most: int) -> int:
    """About what all the columns need, or just more than `most`."""
    rows, width = np.linspace(0, count - 1, min(count, 60), dtype=np.intp), len(f"{count:,}") + 1
    for column in columns:
        if (width := width + _width(column, _cells(column, rows)) + 2) > most:
            break
    return width


def _cells(column: GridColumn, rows: Ints) -> list[str]:
    return _aligned(column.text(rows)) if column.is_number else column.text(rows)


def _width(column: GridColumn, cells: list[str]) -> int:
    return min(max(map(width_of, (column.name, column.caption[0], *cells))), _MOST_WIDTH)


def _aligned(cells: list[str]) -> list[str]:
    """With the same number of decimals, so that the points line up."""
    parts = [cell.partition(".") for cell in cells]
    decimals = min(max((len(tail) for _, _, tail in parts if tail.isdigit()), default=0), 6)
    return [
        f"{whole}.{tail.ljust(decimals, '0')}"
        if decimals and (whole + tail).lstrip("-").isdigit()
        else cell
        for cell, (whole, _, tail) in zip(cells, parts, strict=True)
    ]
