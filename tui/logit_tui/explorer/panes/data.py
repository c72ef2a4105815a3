"""1 Data: the rows, and a profile of the focused column."""

import numpy as np
from textual.app import ComposeResult

from logit_engine.analysis import Analysis
from logit_engine.browse.rows import matches, next_match, sorted_rows
from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.wording import counted
from logit_engine.table.columns import Kind
from logit_tui.drawing.text import shortened
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.panes.columns import TARGET, TOGGLE, toggle_column
from logit_tui.explorer.panes.profile import profile_content
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.options import set_option
from logit_tui.explorer.prompts.rows import show_row
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.gridview import GridColumn, GridView
from logit_tui.explorer.widgets.keys import bindings, key, pair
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
    BINDINGS = bindings(
        pair("[", "]", "sort", "Sort up or down by this column; again to stop", "sort", "[ ]"),
        key("/", "search", "Search the cells", "find"),
        pair("N", "n", "search_on", "Go to the next match (N for the one before)"),
        TOGGLE,
        TARGET,
        key("p", "what_if", "Ask “what if” of this row, under Predict", "what if"),
        key("enter", "show_row", "Show this whole row"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._grid, self._profile = GridView("rows"), Panel("profile")
        self._sort: tuple[str, bool] | None = None
        self._query = ""
        self.keyed = self._grid

    def compose(self) -> ComposeResult:
        yield from (self._grid, self._profile)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._grid.count) or self._grid.is_waiting

    def draw(self) -> None:
        self.first_keys = "right T" if self.bench.spec.target is None else ""
        self.fill(self._grid, self._rows_content)
        self.fill(self._profile, self._profile_content, quiet=True)

    def _rows_content(self) -> Content:
        table = self.bench.table
        columns = self.bench.need(_grid_columns, browsing=True)[1]
        order = self.bench.need(_order, *self._sort, browsing=True) if self._sort else None
        self._grid.load(columns, table.row_count, order)
        # Plain CSV goes without saying.
        how = [part for part in table.read_as.split(" · ") if part not in _USUAL]
        title = " · ".join([shortened(table.name, 40 - len(" · ".join(how))), *how])
        if self._sort:
            title = f"Sorted by {self._sort[0]} {'↓' if self._sort[1] else '↑'}"
        return Content(self._grid.lines, title, self._grid.position, active=True)

    def action_search_on(self, step: int) -> None:
        """From the row that is `step` away."""
        if not self._query:
            return
        grid, found = self._loaded(), self.bench.need(_matches, self._query, browsing=True)
        if not found:
            self.bench.say(f"No cell holds “{self._query}”.", "warn")
            return
        order = np.arange(grid.count) if grid.order is None else grid.order
        grid.cursor, grid.column, count = next_match(found, order, grid.cursor + step, step < 0)
        self.bench.say(
            f"“{self._query}” is in {counted(count, 'row')}. n finds the next, N the one before."
        )

    def _loaded(self) -> GridView:
        self._rows_content()
        return self._grid

    def _focused(self) -> Standing:
        found = self.bench.need(_grid_columns, browsing=True)[0]
        return found[min(self._grid.column, len(found) - 1)]

    def _profile_content(self) -> Content:
        return profile_content(self.bench, self._focused(), self.app.size.height - 3)

    def action_sort(self, direction: int) -> None:
        wanted = self._focused().name, direction > 0
        self._sort, self._grid.cursor = None if wanted == self._sort else wanted, 0

    def action_search(self) -> None:
        def search(typed: str) -> None:
            self._query = typed
            self.action_search_on(0)

        Ask(
            "Search", "Text to find in any cell, or an exact number.", str, search, self._query
        ).open()

    def action_toggle_column(self) -> None:
        toggle_column(self.bench, self._focused())

    def action_make_target(self) -> None:
        set_option(self.bench, "target", self._focused().name)

    async def action_what_if(self) -> None:
        await self.run_action(f"screen.what_if({self._loaded().row})")

    def action_show_row(self) -> None:
        show_row(self.bench.table, self._loaded().row)
