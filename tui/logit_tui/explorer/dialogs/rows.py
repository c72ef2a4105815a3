"""Rows of the file, opened from a figure that they are behind."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from logit_engine.support.arrays import Ints
from logit_engine.table.columns import Kind, Table
from logit_tui.drawing.text import Line, fitted, width_of, wrapped
from logit_tui.explorer.dialogs.base import Dialog
from logit_tui.explorer.dialogs.read import Read
from logit_tui.explorer.keys import Command
from logit_tui.explorer.widgets.gridview import GridColumn, GridView
from logit_tui.explorer.widgets.panel import Content

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer


def row_dialog(table: Table, row: int) -> Dialog:
    """One row, with a line for each column."""
    cells = {name: column.text(np.array([row]))[0] for name, column in table.columns.items()}

    def lines(width: int) -> list[Line]:
        names = min(max(map(width_of, cells)), width // 2)
        return [
            [(fitted("" if at else name, names) + "  ", "muted"), *line]
            for name, cell in cells.items()
            for at, line in enumerate(
                wrapped([(cell[:2000] or "(missing)", "" if cell else "faint")], width - names - 2)
            )
        ]

    return Read(f"Row {row + 1:,}", lines, 56)


class Rows(Dialog):
    def __init__(
        self, explorer: "Explorer", title: str, rows: Ints, first: Sequence[GridColumn]
    ) -> None:
        self._explorer, self._title, self._table = explorer, title, explorer.bench.table
        columns = [
            GridColumn(name, (column.kind, "muted"), column.kind is Kind.NUMBER, column.text)
            for name, column in self._table.columns.items()
        ]
        self._grid = GridView()
        self._grid.load([*first, *columns], len(rows), rows)

    def content(self) -> Content:
        return Content(self._grid.lines, self._title, self._grid.position, active=True)

    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        return room[0], self._grid.count + 2

    def commands(self) -> list[Command]:
        def open_row() -> None:
            self._explorer.open(row_dialog(self._table, self._grid.row))

        return [
            *self._grid.commands(),
            Command("enter", open_row, label="whole row"),
            Command("q", self.close),
        ]
