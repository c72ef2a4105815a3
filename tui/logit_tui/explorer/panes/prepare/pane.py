"""2 Prepare: the columns, the rows, the choices, and what they do to real rows."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.results.parts import Listing
from logit_engine.support.notices import Refusal
from logit_tui.drawing.text import Line, clipped, line_width
from logit_tui.explorer.panes.base import PaneOfViews
from logit_tui.explorer.panes.columns import Columns
from logit_tui.explorer.panes.form import Form
from logit_tui.explorer.panes.prepare.bins import BinsView
from logit_tui.explorer.panes.prepare.rows import (
    RowsView,
    explained,
    held_out_field,
    missing_fields,
)
from logit_tui.explorer.panes.profile import profile_content
from logit_tui.explorer.prompts.options import Field, outcome_of
from logit_tui.explorer.prompts.shaping import formula_text
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph
from logit_tui.views.columns import Standing, columns_listing, standings
from logit_tui.views.preview import preview_listing

_FIRST_CHOICES = ("target", "event", "missing", "test_size")
_WHERE_THEY_APPLY = ("imputations", "bin_size", "sheet", "weight_kind", "grouping", "table")
_OF_FAMILY = {"multinomial": ("family",), "ordinal": ("family", "order")}
_BIN_SIZES = (0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2)
_MORE = (
    "Enter lists the family of the model, how categories are encoded, scaling, weights, groups, "
    "and how the file is read."
)
_OF_DATABASES = Field("table", "Table", "none chosen"), Field("query", "Query", "none")
_OF_FILES = (
    Field("header", "Header line"),
    Field("encoding", "Encoding"),
    Field("delimiter", "Delimiter"),
)


class PreparePane(PaneOfViews):
    TITLE = "Prepare"
    ABOUT = (
        "Choose the target, the columns and how they are encoded. Every change refits the model. "
        "Scaling, imputation and levels are learned on the training rows alone. v turns to the "
        "rows: which are kept, which are lost, and which test the model; and then to the "
        "bins, which can be moved, merged and split."
    )
    VIEWS = ("Columns", "Rows", "Bins")
    BINDINGS = bindings(
        key("tab shift+tab", "switch(True)", "Move to the choices", "choices"),
        key("tab shift+tab", "switch(False)", "Move to the columns", "columns"),
        key("right l", "switch(True)"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._list, self._form = Columns(bench), Form(bench, "Choices")
        self._preview, self._profile = Panel("preview"), Panel("profile")
        self._top, self._rows = Panel("views", False), RowsView(bench)
        self._bins = BinsView(bench)
        self._columns = Vertical(
            Horizontal(self._list, self._form),
            Horizontal(self._preview, self._profile, classes="lower"),
        )
        self._formula, self._in_form = "", False
        self.keyed = self._list

    def compose(self) -> ComposeResult:
        yield from (self._top, self._columns, self._rows, self._bins)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "switch" or (self.view == "Columns" and parameters != (self._in_form,))

    def action_switch(self, to_form: bool) -> None:
        self._in_form = to_form

    def _listing(self) -> Listing:
        return self.bench.need(columns_listing, browsing=True)

    def draw(self) -> None:
        for view, part in zip(self.VIEWS, (self._columns, self._rows, self._bins), strict=True):
            part.display = view == self.view
        self._top.show(self._views_and_formula())
        self.first_keys = "enter right tab v" if self._in_form else "space enter tab v"
        if self._bins.display:
            self.first_keys = "tab B right m s v"
            self.keyed = self._bins.keyed
            return self._bins.draw(self)
        if self._rows.display:
            self.first_keys, self.keyed = "enter right v w", self._rows.form
            return self._rows.draw(self.is_tall)
        self.fill(self._list, lambda: self._list.content(self._listing(), not self._in_form))
        self.fill(self._form, self._form_content)
        self.keyed = self._form if self._in_form else self._list
        self.fill(self._preview, self._preview_content)
        self._profile.display = self.is_tall and self.is_wide
        if self._profile.display:
            self.fill(self._profile, self._profile_content, quiet=True)

    def _views_and_formula(self) -> Content:
        try:
            self._formula = formula_text(self.bench)
        except Exception as error:  # the status line tells of it
            self._formula *= isinstance(error, Waiting) and bool(self.bench.grace)
        names, formula = self.view_names(), self._formula

        def draw(width: int, height: int) -> list[Line]:
            (line,) = names.draw(width, height)
            shown = clipped([(formula, "muted")], width - line_width(line) - 2)
            return [[*line, (" " * (width - line_width(line + shown)), ""), *shown]]

        return Content(draw)

    def _profile_content(self) -> Content:
        return profile_content(self.bench, self._focused(), 48, (self.app.size.height - 4) // 2)

    def _focused(self) -> Standing:
        self._list.load(self._listing())
        focused: Standing = self._list.item
        return focused

    def _form_content(self) -> Content:
        """The choices stay within reach when the file or the model is refused."""
        outcome, sheets, roles, kind = None, tuple[str, ...](), dict[str, str](), "frequency"
        is_unread = False
        try:
            sheets = self.bench.table.sheets
            found = self.bench.need(standings, browsing=True)
            roles = {each.role: each.name for each in found if each.role}
            kind = "sampling" if found[0].is_sampled else kind
            outcome = self.bench.need(outcome_of, browsing=True)
        except Refusal:
            if is_unread := not (self._list.count or self._list.is_waiting):
                self._in_form = True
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
            *missing_fields(self.bench.spec),
            held_out_field(self.bench.spec),
            Field("family", "Family", family),
            Field("order", "Order", "known" if ordinal else "none", idle=not ordinal),
            Field("categories", "Categories"),
            *[Field("bin_size", "Least bin", steps=_BIN_SIZES)] * bool(self.bench.spec.bin),
            Field("scale", "Scale"),
            Field("weights", "Weights", roles.get("weights", "none")),
            *[Field("weight_kind", "Weight kind", kind)] * ("weights" in roles),
            Field("group", "Group", roles.get("group", "none")),
            *[Field("grouping", "Grouping")] * ("group" in roles),
            *(Field(own, own.title()) for own in ("strata", "trials", "offset") if own in roles),
            *([Field("sheet", "Sheet", sheets[0], sheets, start=sheets[0])] if sheets else []),
            Field("na", "NA markers", "usual"),
            *(_OF_DATABASES if self.bench.is_database else _OF_FILES),
            Field("decimal", "Decimal"),
        ]
        needed = {*_FIRST_CHOICES, *_WHERE_THEY_APPLY, *roles, *_OF_FAMILY.get(family, ())}
        if is_unread:  # the remedy is likely to be among them
            needed = {field.option for field in fields}
        return self._form.folded(fields, needed, self._in_form)

    def _preview_content(self) -> Content:
        if self._in_form and not self._form.item:
            return paragraph((_MORE, ""), title="More choices")
        if self._in_form and self._form.item and self._form.item.about:
            return explained(self._form.item)
        listing = self.bench.need(preview_listing, self._focused(), browsing=True)
        content = (
            still(listing, cut=True) if listing.rows else centred(listing.note, title=listing.title)
        )
        return replace(content, hint=self._form.help if self._in_form else "")
