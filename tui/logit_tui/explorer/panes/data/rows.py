"""The Rows view of the Data pane: the table itself, with the target always in sight."""

from functools import partial

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.browse.rows import matches, next_match, sorted_rows
from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.wording import counted
from logit_engine.table.columns import Kind
from logit_tui.drawing.text import Span, shortened
from logit_tui.drawing.upright import spark
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.column_menu import ColumnMenu
from logit_tui.explorer.prompts.pick import Choice, pick_command
from logit_tui.explorer.prompts.rows import show_row
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.gridview import GridColumn, GridView, natural_width
from logit_tui.explorer.widgets.keys import bindings, key, pair
from logit_tui.explorer.widgets.panel import Content
from logit_tui.views.browsing import Overview, overview_of
from logit_tui.views.columns import Standing, standings

_USUAL = ("", "CSV", "utf-8", "comma")
_CAPTIONS = {"target": "accent", "weights": "accent", "in": "muted"}
_WIDEST_TERMINAL = 500


def _order(analysis: Analysis, name: str, descending: bool) -> Ints | None:
    column = analysis.table.columns.get(name)
    return None if column is None else sorted_rows(column, descending)


def _matches(analysis: Analysis, typed: str) -> dict[int, Mask]:
    return matches(analysis.table, typed)


def grid_columns(analysis: Analysis) -> tuple[dict[str, Standing], list[GridColumn], int]:
    """Also the width that they need."""
    found = standings(analysis)
    captions = {"in": "", "unusable": "", "out": "out"}
    columns = [
        GridColumn(
            each.name,
            (
                each.marked(captions.get(each.part, each.part) or each.kind),
                _CAPTIONS.get(each.part, "faint"),
            ),
            each.column.kind is Kind.NUMBER,
            each.text,
            is_pinned=each.part == "target",
        )
        for each in found
    ]
    width = natural_width(columns, analysis.table.row_count, _WIDEST_TERMINAL)
    return {each.name: each for each in found}, columns, width


def _picture(overview: Overview | None, position: int, width: int) -> Span:
    if overview is None:
        return "", ""
    standing, outline = overview.columns[position]
    tone = "focus" if standing.part in _CAPTIONS else "edge"
    return spark(outline.histogram(width).tolist(), width).rstrip(), tone


class RowsView(GridView):
    BINDINGS = bindings(
        pair("[", "]", "sort", "Sort up or down by this column; again to stop", "sort", "[ ]"),
        key("/", "search", "Search the cells", "find"),
        pair("N", "n", "search_on", "Go to the next match (N for the one before)"),
        key("p", "what_if", "Ask “what if” of this row, under Predict"),
        key(
            "enter",
            "list_actions",
            "Show the whole row, or filter and derive from this cell",
            "more",
        ),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__("rows")
        self._bench, self._query = bench, ""
        self._sort: tuple[str, bool] | None = None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.count) or self.is_waiting

    def _load(self) -> None:
        found, columns, _ = self._bench.need(grid_columns, browsing=True)
        order = self._bench.need(_order, *self._sort, browsing=True) if self._sort else None
        if not self.columns:  # not on a date or an identifier
            parts = [each.part for each in found.values()]
            self.column = parts.index("in") if "in" in parts else 0
        self.load(columns, self._bench.table.row_count, order, self._bench.analysis.row_names)

    def view_content(self) -> Content:
        self._load()
        self.picture = partial(_picture, self._overview()) if self.app.size.height >= 34 else None
        # Plain CSV goes without saying.
        table = self._bench.table
        how = [part for part in table.read_as.split(" · ") if part not in _USUAL]
        title = " · ".join([shortened(table.name, 40 - len(" · ".join(how))), *how])
        if self._sort:
            title = f"Sorted by {self._sort[0]} {'↓' if self._sort[1] else '↑'}"
        return self.content(title)

    def _overview(self) -> Overview | None:
        """The rows do not wait for it, and it waits for the model."""
        try:
            _ = self._bench.refusal or self._bench.fitted()
            return self._bench.need(overview_of, browsing=True)
        except Waiting:
            return None

    def column_name(self) -> str:
        self._load()
        return self.columns[self.column].name

    def show_column(self, name: str) -> None:
        self._load()
        self.go_to_column([column.name for column in self.columns].index(name))

    def action_sort(self, direction: int) -> None:
        wanted = self.column_name(), direction > 0
        self._sort, self.cursor = None if wanted == self._sort else wanted, 0

    def action_search(self) -> None:
        def search(typed: str) -> None:
            self._query = typed
            self.action_search_on(0)

        prompt = "Text to find in any cell, or an exact number."
        Ask("Search", prompt, str, search, self._query).open()

    def action_search_on(self, step: int) -> None:
        """From the row that is `step` away."""
        if not self._query:
            return
        self._load()
        if not (found := self._bench.need(_matches, self._query, browsing=True)):
            return self._bench.say(f"No cell holds “{self._query}”.", "warn")
        order = np.arange(self.count) if self.order is None else self.order
        self.cursor, self.column, count = next_match(found, order, self.cursor + step, step < 0)
        self._bench.say(
            f"“{self._query}” is in {counted(count, 'row')}. n finds the next, N the one before."
        )

    async def action_what_if(self) -> None:
        self._load()
        await self.run_action(f"screen.what_if({self.row})")

    def action_list_actions(self) -> None:
        name, bench = self.column_name(), self._bench
        menu = ColumnMenu(bench, bench.need(grid_columns, browsing=True)[0][name])
        whole = Choice("Show the whole row", partial(show_row, bench.analysis, self.row))
        pick_command(name, [], [whole, *menu.for_cell(self.row), *menu.for_column(), menu.title])
