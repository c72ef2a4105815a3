"""Rows of the file, opened from a figure that they are behind."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.results.parts import facts
from logit_engine.support.arrays import Ints
from logit_engine.table.columns import Kind
from logit_tui.drawing.text import Line, fitted, width_of, wrapped
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.prompts.read import Read
from logit_tui.explorer.widgets.gridview import GridColumn, GridView
from logit_tui.explorer.widgets.keys import bindings, key


def show_row(analysis: Analysis, row: int) -> None:
    """One row, with a line for each column."""
    rows = np.array([row])
    cells = {name: column.text(rows)[0] for name, column in analysis.table.columns.items()}

    def lines(width: int) -> list[Line]:
        names = min(max(map(width_of, cells)), width // 2)
        return [
            [(fitted("" if at else name, names) + "  ", "muted"), *line]
            for name, cell in cells.items()
            for at, line in enumerate(
                wrapped([(cell[:2000] or "(missing)", "" if cell else "faint")], width - names - 2)
            )
        ]

    title = f"Row {analysis.row_names(rows)[0]}"
    table = partial(facts, title, list(cells.items()))
    Read(title, lines, 56, table).open()


class Rows(Dialog):
    BINDINGS = bindings(key("enter", "show_row", label="whole row"), key("q", "close"))

    def __init__(
        self, analysis: Analysis, title: str, rows: Ints, first: Sequence[GridColumn]
    ) -> None:
        self._title, self._analysis, self._grid = title, analysis, GridView()
        super().__init__(panel=self._grid)
        columns = [
            GridColumn(name, (column.kind, "muted"), column.kind is Kind.NUMBER, column.text)
            for name, column in analysis.table.columns.items()
        ]
        self._grid.load([*first, *columns], len(rows), rows, analysis.row_names)

    def draw(self, width: int, height: int) -> tuple[int, int]:
        self._grid.show(self._grid.content(self._title))
        return width, self._grid.count + 2

    def action_show_row(self) -> None:
        show_row(self._analysis, self._grid.row)
