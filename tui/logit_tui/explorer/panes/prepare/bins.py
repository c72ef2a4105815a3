"""The Bins view of the Prepare pane: the variables by information value, and the bins of one."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.results.parts import Listing
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.panes.columns import BIN, RECODE, TOGGLE, recode, toggle_bins, toggle_column
from logit_tui.explorer.panes.prepare.bin_list import BinList
from logit_tui.explorer.state import binning
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import HIDDEN, Content, Panel, paragraph
from logit_tui.views import bins
from logit_tui.views.columns import Standing


class Ranking(ListView):
    BINDINGS = bindings(
        BIN,
        key("B", "bin_all", "Bin all columns, and use their weights of evidence", "bin all"),
        TOGGLE,
        RECODE,
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__("ranking")
        self._bench, self._last_name = bench, ""

    def current(self) -> Listing:
        """An edit changes the ranks, and the cursor stays with its variable."""
        listing = self._bench.need(bins.ranking_listing, browsing=True)
        if listing is not self.listing:
            name = self.item.name if self.item else self._last_name
            places = (at for at, each in enumerate(listing.items) if each.name == name)
            self.cursor = next(places, self.cursor)
            self.load(listing)
        return listing

    def empty(self) -> None:
        self._last_name = self.item.name if self.item else self._last_name
        super().empty()

    @property
    def column(self) -> Standing | None:
        self.current()
        found: Standing | None = self.item
        return found

    def action_toggle_bins(self) -> None:
        if column := self.column:
            toggle_bins(self._bench, column)

    def action_toggle_column(self) -> None:
        if column := self.column:
            toggle_column(self._bench, column)

    def action_recode(self) -> None:
        if column := self.column:
            recode(self._bench, column)

    def action_bin_all(self) -> None:
        self.current()  # which refuses an outcome of more than two classes
        self._bench.edit(binning.with_all_binned(self._bench.exact_spec))
        self._bench.say("All columns are binned. Their points are under Model, in Scorecard.")


class BinsView(Vertical):
    BINDINGS = bindings(
        key("tab enter right l", "enter(True)", "Move to the bins, to edit them", "edit bins"),
        key("tab shift+tab", "enter(False)", "Move to the variables", "variables"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._ranking, self._bins = bench, Ranking(bench), BinList(bench)
        self._chart, self._reading = Panel(), Panel("reading", False)
        self._in_bins = False

    def compose(self) -> ComposeResult:
        yield from (Horizontal(self._ranking, Vertical(self._bins, self._chart)), self._reading)

    @property
    def keyed(self) -> ListView:
        return self._bins if self._in_bins else self._ranking

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return parameters != (self._in_bins,)

    def action_enter(self, bins: bool) -> None:
        self._focus()
        self._in_bins = bins

    def _focus(self) -> str:
        column = self._ranking.column
        name = column.name if column else ""
        if name != self._bins.variable:
            self._bins.variable, self._bins.cursor = name, 0
        self._bins.is_number = bool(column and not column.is_category)
        return name

    def draw(self, pane: Pane) -> None:
        ranking, bench = self._ranking, self._bench
        ranking.fill(bench, lambda: ranking.content(ranking.current(), not self._in_bins))
        self._bins.fill(bench, self._bins_content, quiet=True)
        room = self.app.size.height - 8 - self._bins.count
        self._chart.display = room >= 10
        self._bins.styles.height = max(self._bins.count + 3, 5) if self._chart.display else "1fr"
        if self._chart.display:
            self._chart.fill(bench, lambda: self._chart_content(pane), quiet=True)
        self._reading.fill(bench, self._reading_content, quiet=True)

    def _bins_content(self) -> Content:
        if not (name := self._focus()):
            return HIDDEN
        listing = self._bench.need(bins.own_bins_listing, name, browsing=True)
        return self._bins.content(listing, self._in_bins)

    def _chart_content(self, pane: Pane) -> Content:
        chart = self._bench.need(bins.own_chart, self._focus(), browsing=True)
        return pane.charted(chart) if chart else HIDDEN

    def _reading_content(self) -> Content:
        name, need = self._focus(), partial(self._bench.need, browsing=True)
        if self._in_bins and (levels := need(bins.levels_in_bin, name, self._bins.item)):
            return paragraph((levels, ""))
        return paragraph(*need(bins.reading, name))
