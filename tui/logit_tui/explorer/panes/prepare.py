"""2 Prepare: the columns, the rows, the choices, and what they do to real rows."""

from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Horizontal

from logit_engine.results.flow import flow_listing
from logit_engine.results.parts import Listing
from logit_engine.support.notices import Refusal
from logit_tui.drawing.text import Line, clipped, line_width, wrapped
from logit_tui.explorer.panes.base import PaneOfViews
from logit_tui.explorer.panes.columns import Columns
from logit_tui.explorer.panes.form import Form
from logit_tui.explorer.panes.profile import profile_content
from logit_tui.explorer.prompts.options import Field, outcome_of
from logit_tui.explorer.prompts.shaping import choose_test_rows, formula_text
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph
from logit_tui.views.columns import Standing, columns_listing, standings
from logit_tui.views.preview import preview_listing

_IMPUTATIONS = (5, 10, 20, 50, 100, 200)
_TEST_SIZES = (None, 0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5)
_TWIN = (
    "With “twin”, the model is fitted on all rows. It is judged by a twin: the same choices, "
    "fitted on 70% of the rows and tested on the rest. With a number, that share of the rows is "
    "kept from the model itself, and tests it."
)
_FILTER = (
    "Keep only the rows for which an expression is true. Enter adds, changes or removes a filter, "
    "as w does in every pane. Under Data, enter on a cell filters without typing."
)
_DISTINCT = "Of rows that are the same in every column, keep only the first."
_TEST_ROWS = (
    "The rows that judge the model: drawn at random, chosen by a rule such as later dates or "
    "another site, or those of a second file. Every view under Evaluate is of these rows."
)


class PreparePane(PaneOfViews):
    TITLE = "Prepare"
    ABOUT = (
        "Choose the target, the columns and how they are encoded. Every change refits the model. "
        "Scaling, imputation and levels are learned on the training rows alone. v turns to the "
        "rows: which are kept, which are lost, and which test the model."
    )
    VIEWS = ("Columns", "Rows")
    BINDINGS = bindings(
        key("tab shift+tab", "switch(True)", "Move to the choices", "choices"),
        key("tab shift+tab", "switch(False)", "Move to the columns", "columns"),
        key("right l", "switch(True)"),
    )
    first_keys = "tab v space enter"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._list, self._form = Columns(bench), Form(bench, "Choices")
        self._preview, self._profile = Panel("preview"), Panel("profile")
        self._top, self._flow = Panel("views", False), Panel("flow")
        self._formula, self._in_form = "", False
        self.keyed = self._list

    def compose(self) -> ComposeResult:
        yield self._top
        yield Horizontal(self._list, self._flow, self._form)
        yield Horizontal(self._preview, self._profile, classes="lower")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "switch" or (self.view == "Columns" and parameters != (self._in_form,))

    def action_switch(self, to_form: bool) -> None:
        self._in_form = to_form

    def action_turn_view(self, step: int) -> None:
        super().action_turn_view(step)
        self._form.cursor = 0

    def _listing(self) -> Listing:
        return self.bench.need(columns_listing, browsing=True)

    def draw(self) -> None:
        of_rows = self.view == "Rows"
        self.keyed = self._form if of_rows or self._in_form else self._list
        self._list.display, self._flow.display = not of_rows, of_rows
        self._profile.display = self.is_tall and self.is_wide
        if of_rows:
            self.fill(self._flow, self._flow_content)
            self._form.show(self._form.filled(self._row_fields()))
        else:
            self.fill(self._list, lambda: self._list.content(self._listing(), not self._in_form))
            self.fill(self._form, self._form_content)
        self.fill(self._preview, self._preview_content)
        self._top.show(self._views_and_formula())
        if self._profile.display:
            self.fill(
                self._profile, self._model_content if of_rows else self._profile_content, quiet=True
            )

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

    def _flow_content(self) -> Content:
        self.bench.fitted()
        return still(self.bench.need(flow_listing))

    def _model_content(self) -> Content:
        texts = [(formula_text(self.bench), ""), ("", "")]
        texts += [(f"{n} = {text}", "muted") for n, text in self.bench.spec.derive if text not in n]
        return Content(
            lambda width, _: [line for text in texts for line in wrapped([text], width)],
            "Formula",
            "~ changes it",
        )

    def _test_size(self) -> Field:
        spec = self.bench.spec
        unset = "chosen" if spec.chooses_test_rows else "auto" if spec.is_stochastic else "twin"
        about = _TWIN + " Training by SGD keeps 30% from the model." * spec.is_stochastic
        return Field(
            "test_size", "Test size", unset, _TEST_SIZES, idle=spec.chooses_test_rows, about=about
        )

    def _missing(self) -> list[Field]:
        count = Field("imputations", "Imputations", steps=_IMPUTATIONS)
        return [Field("missing", "Missing"), *[count] * (self.bench.spec.missing == "multiple")]

    def _row_fields(self) -> list[Field]:
        spec = self.bench.spec
        source = Path(spec.test).name if spec.test else "at random"
        return [
            Field("where", "Filter", "none", about=_FILTER),
            Field("distinct", "Distinct rows", about=_DISTINCT),
            *self._missing(),
            Field("test_where", "Test rows", source, about=_TEST_ROWS, choose=choose_test_rows),
            self._test_size(),
            Field("seed", "Seed", steps=range(max(spec.seed - 1, 0), spec.seed + 2)),
            Field("stratify", "Stratify", idle=spec.chooses_test_rows),
        ]

    def _focused(self) -> Standing:
        self._list.load(self._listing())
        focused: Standing = self._list.item
        return focused

    def _form_content(self) -> Content:
        """The choices stay within reach when the file or the model is refused."""
        outcome, sheets, counts = None, tuple[str, ...](), "none"
        try:
            sheets = self.bench.table.sheets
            found = self.bench.need(standings, browsing=True)
            counts = next((each.name for each in found if each.part == "weights"), counts)
            outcome = self.bench.need(outcome_of, browsing=True)
        except Refusal:
            if not (self._list.count or self._list.is_waiting):
                self.keyed, self._in_form = self._form, True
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
            *self._missing(),
            self._test_size(),
            Field("weights", "Weights", counts),
            *([Field("sheet", "Sheet", sheets[0], sheets, start=sheets[0])] if sheets else []),
            Field("na", "NA markers", "usual"),
            Field("header", "Header line"),
            Field("encoding", "Encoding"),
            Field("delimiter", "Delimiter"),
            Field("decimal", "Decimal"),
        ]
        return self._form.filled(fields, self.keyed is self._form)

    def _preview_content(self) -> Content:
        field = self._form.item if self.keyed is self._form else None
        if field and (field.about or self.view == "Rows"):
            about = field.about or self._form.help.partition(": ")[2]
            return paragraph((about[0].upper() + about[1:], ""), title=field.label)
        listing = self.bench.need(preview_listing, self._focused().name, browsing=True)
        content = (
            still(listing, cut=True) if listing.rows else centred(listing.note, title=listing.title)
        )
        return Content(
            content.draw, content.title, self._form.help if self.keyed is self._form else ""
        )
