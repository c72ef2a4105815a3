"""The Table 1 view of the Data pane."""

from dataclasses import replace

from logit_engine.analysis import Analysis
from logit_engine.describe.entries import Entry
from logit_engine.results.data.baseline import about_rows, baseline_listing, read_entry
from logit_engine.results.parts import Listing
from logit_engine.support.notices import Refusal
from logit_tui.drawing.tables import natural_widths
from logit_tui.explorer.panes.data.basis import rests_on
from logit_tui.explorer.prompts.baseline import choose_form, choose_groups
from logit_tui.explorer.prompts.column_titles import give_title
from logit_tui.explorer.state.opening import Sample
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import Content, paragraph
from logit_tui.views.columns import Standing, standings


def _listing(analysis: Analysis) -> Listing:
    listing = baseline_listing(analysis)
    natural_widths(listing)  # measured here, so that no key waits for it
    return listing


class BaselineView(ListView):
    BINDINGS = bindings(
        key("b", "by", "Choose the column whose levels are the groups", "by"),
        key("m", "form", "Give this number as a mean, a median or counts", "mean/median"),
        key("n", "title", "Give this column a title, and its codes words"),
        key("p", "test", "Show or hide p-values", "p-values"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__("baseline")
        self._bench = bench

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "form" or self.item is not None or self.is_waiting

    def _load(self) -> Listing:
        self.load(self._bench.need(_listing, browsing=True))
        return self.listing

    def view_content(self) -> Content:
        content = self.content(self._load())
        if isinstance(self._bench.table, Sample):
            return replace(content, title=f"{content.title} · from {rests_on(self._bench)}")
        return content

    def reading(self) -> Content:
        self._load()
        analysis, entry = self._bench.analysis, self.item
        text = read_entry(analysis, entry) if entry else " ".join(about_rows(analysis))
        return paragraph((text, ""))

    def column_name(self) -> str | None:
        """The line of sizes stands for the column that gives the groups."""
        self._load()
        entry: Entry | None = self.item
        name = entry.name if entry else self._bench.analysis.description.by
        return name if name in self._bench.table.columns else None

    def _column(self) -> Standing:
        if (name := self.column_name()) is None:
            raise Refusal("Move to a variable first.")
        return next(
            each for each in self._bench.need(standings, browsing=True) if each.name == name
        )

    def action_by(self) -> None:
        choose_groups(self._bench)

    def action_form(self) -> None:
        choose_form(self._bench, self._column())

    def action_title(self) -> None:
        give_title(self._bench, self._column())

    def action_test(self) -> None:
        spec = self._bench.spec
        self._bench.edit(spec.but(baseline_tests=not spec.baseline_tests))
