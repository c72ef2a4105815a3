"""1 Data: the rows, and a profile of the focused column."""

from contextlib import suppress
from functools import partial

import numpy as np
from textual.app import ComposeResult

from logit_engine.analysis import Analysis
from logit_engine.browse.rows import matches, next_match, sorted_rows
from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.wording import counted
from logit_engine.table.columns import Kind
from logit_tui.drawing.text import shortened
from logit_tui.explorer.dialogs.ask import Ask
from logit_tui.explorer.dialogs.rows import row_dialog
from logit_tui.explorer.keys import Command, pair
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.panes.column_actions import ColumnActions
from logit_tui.explorer.panes.predict import PredictPane
from logit_tui.explorer.panes.profile import profile_content
from logit_tui.explorer.state.workbench import Waiting
from logit_tui.explorer.widgets.gridview import GridColumn, GridView
from logit_tui.explorer.widgets.panel import Content, Panel
from logit_tui.views.columns import Standing, standings

_USUAL = ("", "CSV", "utf-8", "comma")
_CAPTIONS = {"target": "accent", "weights": "accent", "in": "muted"}


def _order(analysis: Analysis, name: str, descending: bool) -> Ints | None:
    column = analysis.table.columns.get(name)
    return None if column is None else sorted_rows(column, descending)


def _matches(analysis: Analysis, typed: str) -> dict[int, Mask]:
    return matches(analysis.table, typed)


def _grid_columns(analysis: Analysis) -> tuple[list[Standing], list[GridColumn]]:
    found = standings(analysis)
    captions = {"in": "", "unusable": "", "out": "out"}
    return found, [
        GridColumn(
            each.name,
            (captions.get(each.part, each.part) or each.kind, _CAPTIONS.get(each.part, "faint")),
            each.column.kind is Kind.NUMBER,
            each.column.text,
        )
        for each in found
    ]


class DataPane(Pane):
    TITLE = "Data"
    ABOUT = (
        "The file as it was read. Beside it: what the focused column holds, and how common the "
        "event is across its values. A model is already being fitted; 4 shows it."
    )

    def compose(self) -> ComposeResult:
        self._rows, self._profile = Panel("rows"), Panel("profile")
        yield from (self._rows, self._profile)

    def forget(self) -> None:
        self._grid = GridView()
        self._standings: list[Standing] = []
        self._sort: tuple[str, bool] | None = None
        self._query = ""
        self._seeking: tuple[int, bool] | None = None  # where a search starts, and its direction

    def draw(self) -> None:
        self.fill(self._rows, self._rows_content)
        self.fill(self._profile, self._profile_content, quiet=True)

    def _rows_content(self) -> Content:
        table = self.bench.table
        self._standings, columns = self.bench.need(_grid_columns, browsing=True)
        order = self.bench.need(_order, *self._sort, browsing=True) if self._sort else None
        self._grid.load(columns, table.row_count, order)
        with suppress(Waiting):
            self._seek()
        # Plain CSV goes without saying.
        how = [part for part in table.read_as.split(" · ") if part not in _USUAL]
        title = " · ".join([shortened(table.name, 40 - len(" · ".join(how))), *how])
        if self._sort:
            title = f"Sorted by {self._sort[0]} {'↓' if self._sort[1] else '↑'}"
        return Content(self._grid.lines, title, self._grid.position, active=True)

    def _seek(self) -> None:
        if self._seeking is None:
            return
        grid, found = self._grid, self.bench.need(_matches, self._query, browsing=True)
        (start, backwards), self._seeking = self._seeking, None
        if not found:
            self.explorer.say(f"No cell holds “{self._query}”.", "warn")
            return
        order = np.arange(grid.count) if grid.order is None else grid.order
        grid.cursor, grid.column, count = next_match(found, order, start, backwards)
        self.explorer.say(
            f"“{self._query}” is in {counted(count, 'row')}. n finds the next, N the one before."
        )

    def _profile_content(self) -> Content:
        focused = self.bench.need(_grid_columns, browsing=True)[0][self._grid.column]
        return profile_content(self.bench, focused, self.explorer.host.size.height - 3)

    def _sort_by(self, direction: int) -> None:
        wanted = self._standings[self._grid.column].name, direction > 0
        self._sort, self._grid.cursor = None if wanted == self._sort else wanted, 0

    def _search(self, typed: str) -> None:
        self._query, self._seeking = typed, (self._grid.cursor, False) if typed else None

    def _search_on(self, direction: int) -> None:
        if self._query:
            self._seeking = self._grid.cursor + direction, direction < 0

    def _predict(self) -> None:
        self.explorer.turn_to(PredictPane).start_from(self._grid.row)

    def commands(self) -> list[Command]:
        table, grid, explorer = self.bench.table, self._grid, self.explorer
        if not self._standings:
            return []
        actions = ColumnActions(explorer, self._standings[grid.column])
        ask = Ask(
            "Search", "Text to find in any cell, or an exact number.", self._search, self._query
        )
        toggle, target = actions.commands()[:2]
        sorting = "Sort up or down by this column; again to stop"
        browsing = [
            *pair("[", "]", self._sort_by, sorting, "sort", "[ ]"),
            Command("/", partial(explorer.open, ask), "Search the cells", "find"),
            *pair("N", "n", self._search_on, "Go to the next match (N for the one before)"),
            toggle,
        ]
        guessed = self.bench.spec.target is None
        return [
            *grid.commands(),
            *([target, *browsing] if guessed else [*browsing, target]),
            Command("p", self._predict, "Ask “what if” of this row, under Predict", "what if"),
            Command(
                "enter", lambda: explorer.open(row_dialog(table, grid.row)), "Show this whole row"
            ),
        ]
