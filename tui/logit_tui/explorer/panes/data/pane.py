"""1 Data: the rows, an overview of the columns, the missing values, correlations, Table 1."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container

from logit_engine.support.notices import Refusal
from logit_tui.explorer.panes.base import PaneOfViews
from logit_tui.explorer.panes.columns import TARGET, TOGGLE, toggle_column
from logit_tui.explorer.panes.data.baseline import BaselineView
from logit_tui.explorer.panes.data.correlations import CorrelationsView
from logit_tui.explorer.panes.data.gaps import GapsView
from logit_tui.explorer.panes.data.overview import OverviewView
from logit_tui.explorer.panes.data.rows import RowsView, grid_columns
from logit_tui.explorer.panes.profile import profile_content
from logit_tui.explorer.prompts.targets import make_target
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.panel import HIDDEN, Content, Panel
from logit_tui.views.columns import Standing

_View = RowsView | OverviewView | GapsView | CorrelationsView | BaselineView
_LEAST_BESIDE, _LEAST_BELOW = 48, 8


class DataPane(PaneOfViews):
    TITLE = "Data"
    ABOUT = (
        "The file as it was read, with a profile of the focused column. v turns to an overview of "
        "the columns, the missing values, the correlations and Table 1. A model is already being "
        "fitted; 4 shows it."
    )
    VIEWS = ("Rows", "Columns", "Missing", "Correlations", "Table 1")
    BINDINGS = bindings(
        TOGGLE, TARGET, key("enter", "show_column", "Go to this column among the rows", "rows")
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._rows = RowsView(bench)
        self._views: list[_View] = [
            self._rows,
            OverviewView(bench),
            GapsView(bench),
            CorrelationsView(bench),
            BaselineView(bench),
        ]
        self._tabs, self._reading = Panel("views", False), Panel("reading", False)
        self._detail, self._more = Panel("detail"), Panel("more")
        self._details = Container(self._detail, self._more)
        self._details.display = False
        self._body = Container(*self._views, self._details)
        self.keyed = self._rows

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._body, self._reading)

    @property
    def _shown(self) -> _View:
        return self._views[self._position]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        has_rows = bool(self._shown.count) or self._shown.is_waiting
        return has_rows or action in ("turn_view", "pick_view")

    def draw(self) -> None:
        view = self.keyed = self._shown
        self.first_keys = "v enter " + "T " * (self.bench.spec.target is None) + "w plus"
        self._tabs.show(self.view_names())
        for each in self._views:
            each.display = each is view
        self.fill(view, partial(self._once_read, view.view_content))
        self._reading.display = not isinstance(view, RowsView)
        if not isinstance(view, RowsView):
            self.fill(self._reading, partial(self._once_read, view.reading), quiet=True)
        if not view.is_waiting:
            self._draw_details(view)
        elif not self.bench.grace:  # they keep their room, so that a page stays a page
            self._detail.show(HIDDEN)
            self._more.show(HIDDEN)

    def _once_read(self, make: Callable[[], Content]) -> Content:
        """So that nothing sets off again a reading that was stopped."""
        _ = self.bench.table
        return make()

    def _draw_details(self, view: _View) -> None:
        """They get the room that the view can spare, beside it or else below."""
        width, height = self.app.size.width, self.app.size.height - 4 - 2 * self._reading.display
        beside, below = self._room_for_details(view, width, height) if view.count else (0, 0)
        self._details.display = bool(beside or below)
        self._more.display = isinstance(view, CorrelationsView) and height >= 28
        self._body.styles.layout = "horizontal" if beside else "vertical"
        self._details.styles.layout = "vertical" if beside else "horizontal"
        self._details.styles.width, self._details.styles.height = beside or "1fr", below or "1fr"
        if not self._details.display:
            return
        if isinstance(view, CorrelationsView):
            self.fill(self._detail, view.pairs, quiet=True)
            if self._more.display:
                self.fill(self._more, lambda: self.charted(view.chart()), quiet=True)
        elif isinstance(view, GapsView):
            self.fill(self._detail, view.detail, quiet=True)
        else:
            size = beside or width, below or height
            self.fill(
                self._detail,
                lambda: profile_content(self.bench, self._focused(), *size),
                quiet=True,
            )

    def _room_for_details(self, view: _View, width: int, height: int) -> tuple[int, int]:
        if isinstance(view, RowsView):
            spare = 0
            with suppress(Waiting):
                spare = width - 4 - self.bench.need(grid_columns, browsing=True)[2]
            if spare >= _LEAST_BESIDE:
                return min(spare, width * 3 // 5), 0
            return 0, max(min(_LEAST_BELOW, height - 7), min(height * 2 // 5, 22))
        if isinstance(view, CorrelationsView):
            fits_beside, spare = 5 * view.count + 24 < width * 2 // 3, height - view.count - 3
            if view.count > 1 and not fits_beside and spare >= 14:
                return 0, min(spare, height // 2)
            return (width // 3 if self.is_wide and view.count > 1 else 0), 0
        below = height - (view.height_wanted if isinstance(view, GapsView) else view.count + 3)
        if below >= (min(view.count + 3, 8) if isinstance(view, GapsView) else _LEAST_BELOW):
            return 0, below
        return (_LEAST_BESIDE + 6 if self.is_wide and not isinstance(view, GapsView) else 0), 0

    def _focused(self) -> Standing:
        if (name := self._shown.column_name()) is None:
            raise Refusal("No column has the focus.")
        return self.bench.need(grid_columns, browsing=True)[0][name]

    def action_toggle_column(self) -> None:
        toggle_column(self.bench, self._focused())

    def action_make_target(self) -> None:
        make_target(self.bench, self._focused().name)

    def action_show_column(self) -> None:
        self._rows.show_column(self._focused().name)
        self._position = 0
