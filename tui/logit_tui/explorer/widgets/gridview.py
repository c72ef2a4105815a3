"""Rows of a table, of any number. Only the cells that can be seen are ever formatted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from logit_engine.support.arrays import Ints
from logit_tui.drawing.text import Line, Span, fitted, shortened, width_of
from logit_tui.explorer.widgets.keys import bindings, key, sideways
from logit_tui.explorer.widgets.listview import Scroller

_MOST_WIDTH = 24


@dataclass(frozen=True)
class GridColumn:
    name: str
    caption: Span  # under the name
    is_number: bool
    text: Callable[[Ints], list[str]]


class GridView(Scroller):
    BINDINGS = bindings(
        sideways("move_across", "Move between columns (also h, l)", "column"),
        key("0", "jump_across(0)", "Go to the first column"),
        key("$", "jump_across(1)", "Go to the last column"),
    )

    def __init__(self, name: str = "") -> None:
        super().__init__(name)
        self.columns: Sequence[GridColumn] = ()
        self.order: Ints | None = None  # the table's rows, as they are shown
        self.column = self._left = 0
        self._widths: dict[str, int] = {}

    def load(self, columns: Sequence[GridColumn], count: int, order: Ints | None) -> None:
        self.columns, self.count, self.order = columns, count, order
        self.go_to(self.cursor)
        self.go_to_column(self.column)

    def empty(self) -> None:
        self.count = 0

    @property
    def row(self) -> int:
        return self.cursor if self.order is None else int(self.order[self.cursor])

    def go_to_column(self, column: int) -> None:
        self.column = max(0, min(column, len(self.columns) - 1))

    def action_move_across(self, step: int) -> None:
        self.go_to_column(self.column + step)

    def action_jump_across(self, share: int) -> None:
        self.go_to_column(share * len(self.columns))

    def position(self) -> str:
        row = f"row {self.cursor + 1:,} of {self.count:,}"
        return f"{row} · col {self.column + 1:,} of {len(self.columns):,}"

    def lines(self, width: int, height: int) -> list[Line]:
        window = self.window(height - 2)
        rows = (
            np.arange(window.start, window.stop)
            if self.order is None
            else self.order[window.start : window.stop]
        )
        numbers = [f"{row + 1:,}" for row in rows.tolist()]
        gutter = max(3, *map(len, numbers))
        drawn: list[Line] = [[(" " * gutter, "")], [(" " * gutter, "")]]
        drawn += [
            [(n.rjust(gutter), "row key" if at == self.cursor else "faint")]
            for at, n in zip(window, numbers, strict=True)
        ]
        for position, size, cells in self._visible(rows, width - gutter):
            column, focused = self.columns[position], position == self.column
            right = column.is_number
            drawn[0].append(
                (
                    f" {fitted(shortened(column.name, size), size, right)} ",
                    "key" if focused else "title",
                )
            )
            drawn[1].append((f" {fitted(column.caption[0], size, right)} ", column.caption[1]))
            for at, line, cell in zip(window, drawn[2:], cells, strict=True):
                tone = "" if cell else "faint"
                if at == self.cursor:
                    tone = "cursor" if focused else f"row {tone}"
                line.append((f" {fitted(cell or '·', size, right)} ", tone))
        return drawn

    def _visible(self, rows: Ints, room: int) -> list[tuple[int, int, list[str]]]:
        """Each column that fits, with its width and cells. Widths only grow, to keep still."""
        known: dict[int, tuple[int, int, list[str]]] = {}

        def measured(position: int) -> tuple[int, int, list[str]]:
            if position not in known:
                column = self.columns[position]
                cells = _aligned(column.text(rows)) if column.is_number else column.text(rows)
                widest = max(map(width_of, (column.name, column.caption[0], *cells)))
                size = self._widths[column.name] = max(
                    self._widths.get(column.name, 0), min(widest, _MOST_WIDTH)
                )
                known[position] = position, min(size, max(room - 2, 1)), cells
            return known[position]

        first, used = self.column, measured(self.column)[1] + 2
        while first > self._left and (used := used + measured(first - 1)[1] + 2) <= room:
            first -= 1
        self._left, visible, left = first, [], room
        for position in range(first, len(self.columns)):
            _, size, cells = measured(position)
            # A cut number would mislead, but the start of a text need not.
            if size + 2 > left and (self.columns[position].is_number or left < 8):
                break
            visible.append((position, min(size, left - 2), cells))
            left -= size + 2
        return visible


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
