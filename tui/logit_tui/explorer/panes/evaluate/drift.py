"""The Drift view of the Evaluate pane: every variable's shift, and the focused one's bands."""

from textual.app import ComposeResult
from textual.containers import Vertical

from logit_tui.explorer.panes.evaluate.views import DRIFT, TABLES
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.listview import ListView, still
from logit_tui.explorer.widgets.panel import Content, Panel, paragraph
from logit_tui.views.shifts import bands_listing

_ROOM_FOR_THE_REST = 21  # lines: the bars, the note, and a number's ten bands


class DriftView(Vertical):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self.list = bench, ListView()
        self._bands, self._note = Panel(), Panel("reading", False)

    def compose(self) -> ComposeResult:
        yield from (self.list, self._bands, self._note)

    def draw(self, is_tall: bool) -> None:
        self.list.fill(self._bench, self._list_content)
        self._note.show(paragraph((self.list.listing.note, "muted")))
        self._note.styles.height = 2 if self.app.size.width >= 100 else 3
        self._bands.display = is_tall and bool(self.list.count)
        height = min(self.list.count + 3, self.app.size.height - _ROOM_FOR_THE_REST)
        self.list.styles.height = height if self._bands.display else "1fr"
        if self._bands.display:
            self._bands.fill(self._bench, self._bands_content, quiet=True)

    def _list_content(self) -> Content:
        self._bench.fitted()
        listing = self._bench.need(TABLES[DRIFT])
        assert listing
        return self.list.content(listing)

    def _bands_content(self) -> Content:
        return still(bands_listing(self.list.item, self._bench.fitted().titles))
