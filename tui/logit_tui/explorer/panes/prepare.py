"""2 Prepare: the columns, the choices, and what they do to real rows."""

from textual.app import ComposeResult
from textual.containers import Horizontal

from logit_engine.results.parts import Listing
from logit_engine.support.notices import Refusal
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.panes.columns import Columns
from logit_tui.explorer.panes.form import Form
from logit_tui.explorer.panes.profile import profile_content
from logit_tui.explorer.prompts.options import Field, outcome_of
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, Panel, centred
from logit_tui.views.columns import Standing, columns_listing
from logit_tui.views.preview import preview_listing

_TEST_SIZES = (None, 0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5)


class PreparePane(Pane):
    TITLE = "Prepare"
    ABOUT = (
        "Choose the target, the columns and how they are encoded. Every change refits the model. "
        "Scaling, imputation and levels are learned on the training rows alone."
    )
    BINDINGS = bindings(
        key("tab shift+tab", "switch(True)", "Move to the choices", "choices"),
        key("tab shift+tab", "switch(False)", "Move to the columns", "columns"),
        key("right l", "switch(True)"),
    )
    first_keys = "tab"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._list, self._form = Columns(bench), Form(bench, "Choices")
        self._preview, self._profile = Panel("preview"), Panel("profile")
        self.keyed = self._list

    def compose(self) -> ComposeResult:
        yield Horizontal(self._list, self._form)
        yield Horizontal(self._preview, self._profile, classes="lower")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return parameters != (self.keyed is self._form,)

    def action_switch(self, to_form: bool) -> None:
        self.keyed = self._form if to_form else self._list

    def _listing(self) -> Listing:
        return self.bench.need(columns_listing, browsing=True)

    def draw(self) -> None:
        self.fill(self._list, lambda: self._list.content(self._listing(), self.keyed is self._list))
        self.fill(self._form, self._form_content)
        self.fill(self._preview, self._preview_content)
        self._profile.display = self.is_tall and self.is_wide
        if self._profile.display:
            rows = (self.app.size.height - 3) // 2
            self.fill(
                self._profile,
                lambda: profile_content(self.bench, self._focused(), 48, rows),
                quiet=True,
            )

    def _focused(self) -> Standing:
        self._list.load(self._listing())
        focused: Standing = self._list.item
        return focused

    def _form_content(self) -> Content:
        """The choices stay within reach when the file or the model is refused."""
        spec, outcome, sheets = self.bench.spec, None, tuple[str, ...]()
        try:
            sheets = self.bench.table.sheets
            outcome = self.bench.need(outcome_of, browsing=True)
        except Refusal:
            if not (self._list.count or self._list.is_waiting):
                self.keyed = self._form
        except Waiting:
            if self.bench.grace and self._form.count:
                raise
        family = outcome.family if outcome else "auto"
        ordinal = family == "ordinal"
        fields = [
            Field("target", "Target", outcome.name if outcome else "choose one"),
            Field(
                "event", "Event", (outcome and outcome.event) or "none", idle=family != "binomial"
            ),
            Field("family", "Family", family),
            Field("order", "Order", "known" if ordinal else "none", idle=not ordinal),
            Field("categories", "Categories"),
            Field("scale", "Scale"),
            Field("missing", "Missing"),
            Field("test_size", "Test size", "auto" if spec.is_stochastic else "twin", _TEST_SIZES),
            Field("seed", "Seed", steps=range(max(spec.seed - 1, 0), spec.seed + 2)),
            Field("stratify", "Stratify"),
            Field("weights", "Weights", "none"),
            *([Field("sheet", "Sheet", sheets[0], sheets, start=sheets[0])] if sheets else []),
            Field("na", "NA markers", "usual"),
            Field("header", "Header line"),
            Field("encoding", "Encoding"),
            Field("delimiter", "Delimiter"),
            Field("decimal", "Decimal"),
        ]
        return self._form.filled(fields, self.keyed is self._form)

    def _preview_content(self) -> Content:
        listing = self.bench.need(preview_listing, self._focused().name, browsing=True)
        content = (
            still(listing, cut=True) if listing.rows else centred(listing.note, title=listing.title)
        )
        return Content(
            content.draw, content.title, self._form.help if self.keyed is self._form else ""
        )
