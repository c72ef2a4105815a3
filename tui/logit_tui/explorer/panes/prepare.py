"""2 Prepare: the columns, the choices, and what they do to real rows."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from logit_engine.analysis import Analysis
from logit_engine.prepare.order import natural_order
from logit_engine.prepare.outcome import Outcome
from logit_engine.results.parts import Listing
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Column, Kind
from logit_tui.explorer.dialogs.pick import Arrange, Choice, Pick
from logit_tui.explorer.dialogs.target import pick_target
from logit_tui.explorer.keys import Command
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.panes.column_actions import ColumnActions, level_choices
from logit_tui.explorer.panes.profile import profile_content
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.state.workbench import Waiting
from logit_tui.explorer.widgets.form import Field, Form
from logit_tui.explorer.widgets.listview import ListView, still
from logit_tui.explorer.widgets.panel import Content, Panel, centred
from logit_tui.views.columns import Standing, columns_listing
from logit_tui.views.preview import preview_listing

_TEST_SIZES = (0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5)
_MOST_CLASSES = 50


def _outcome(analysis: Analysis) -> Outcome:
    return analysis.outcome


class PreparePane(Pane):
    TITLE = "Prepare"
    ABOUT = (
        "Choose the target, the columns and how they are encoded. Every change refits the model. "
        "Scaling, imputation and levels are learned on the training rows alone."
    )

    def compose(self) -> ComposeResult:
        self._columns, self._choices, self._preview = (
            Panel("columns"),
            Panel("choices"),
            Panel("preview"),
        )
        self._profile = Panel("profile")
        yield Horizontal(self._columns, self._choices)
        yield Horizontal(self._preview, self._profile, classes="lower")

    def forget(self) -> None:
        self._list, self._form = ListView(), Form(self.explorer, "Choices")
        self._in_form = False

    def _listing(self) -> Listing:
        return self.bench.need(columns_listing, browsing=True)

    def draw(self) -> None:
        self.fill(
            self._columns,
            lambda: self._list.content(self._listing(), not self._in_form),
            self._list,
        )
        self.fill(self._choices, self._form_content)
        self.fill(self._preview, self._preview_content)
        self._profile.display = self.is_tall and self.is_wide
        if self._profile.display:
            rows = (self.explorer.host.size.height - 3) // 2
            self.fill(
                self._profile,
                lambda: profile_content(self.bench, self._focused(), rows),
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
            outcome = self.bench.need(_outcome, browsing=True)
        except Refusal:
            self._in_form = self._in_form or not self._list.count
        except Waiting:
            if self.explorer.in_grace:
                raise
        family = outcome.family if outcome else "auto"
        fields = [
            Field(
                "target",
                "Target",
                outcome.name if outcome else "choose one",
                open=partial(pick_target, self.explorer),
            ),
            Field(
                "event",
                "Event",
                (outcome and outcome.event) or "none",
                open=self._pick_event,
                idle=family != "binomial",
            ),
            Field("family", "Family", family, open=self._pick_family),
            Field(
                "order",
                "Order",
                "known" if family == "ordinal" else "none",
                open=self._arrange,
                idle=family != "ordinal",
            ),
            Field("categories", "Categories"),
            Field("scale", "Scale"),
            Field("missing", "Missing"),
            Field(
                "test_size", "Test size", f"{spec.test_share:g}", _TEST_SIZES, start=spec.test_share
            ),
            Field("seed", "Seed", steps=range(max(spec.seed - 1, 0), spec.seed + 2)),
            Field("stratify", "Stratify"),
            Field("weights", "Weights", "none", open=self._pick_weights),
            *([Field("sheet", "Sheet", sheets[0], sheets, start=sheets[0])] if sheets else []),
            Field("na", "NA markers", "usual"),
            Field("header", "Header line"),
            Field("encoding", "Encoding"),
            Field("delimiter", "Delimiter"),
            Field("decimal", "Decimal"),
        ]
        return self._form.filled(fields, spec, self._in_form)

    def _preview_content(self) -> Content:
        listing = self.bench.need(preview_listing, self._focused().name, browsing=True)
        content = (
            still(listing, cut=True) if listing.rows else centred(listing.note, title=listing.title)
        )
        return Content(content.draw, content.title, self._form.help if self._in_form else "")

    def _set(self, option: str, value: object) -> None:
        self.explorer.edit(with_option(self.bench.exact_spec, option, value))

    def _target(self) -> Column:
        for each in self._listing().items:
            if each.part == "target" and len(each.column.levels.names) <= _MOST_CLASSES:
                column: Column = each.column
                return column
        raise Refusal("Choose a target with a few classes first.")

    def _pick_weights(self) -> None:
        numbers = [
            name for name, column in self.bench.table.columns.items() if column.kind is Kind.NUMBER
        ]
        choices = [Choice("none", None), *(Choice(name, name) for name in numbers)]
        self.explorer.open(
            Pick(
                "Frequency weights", choices, partial(self._set, "weights"), self.bench.spec.weights
            )
        )

    def _pick_event(self) -> None:
        choices = level_choices(self._target())

        def choose(event: str) -> None:
            family = "binomial" if len(choices) > 2 else None
            self.explorer.edit(self.bench.spec.but(event=event, family=family, order=()))

        prompt = "The event is set against all the other classes." if len(choices) > 2 else ""
        self.explorer.open(
            Pick("Event", choices, choose, self.bench.spec.event or choices[-1].value, prompt)
        )

    def _pick_family(self) -> None:
        def choose(family: str | None) -> None:
            if family == "ordinal":
                self._arrange()
            elif family == "binomial":
                self._pick_event()
            else:
                self._set("family", family)

        choices = [
            Choice("auto", None, "by the number of classes"),
            Choice("binomial", "binomial", "one class against the rest"),
            Choice("multinomial", "multinomial", "each class against a base class"),
            Choice("ordinal", "ordinal", "classes in an order"),
        ]
        self.explorer.open(Pick("Family", choices, choose, self.bench.spec.family))

    def _arrange(self) -> None:
        column, spec = self._target(), self.bench.spec
        try:
            classes = self.bench.need(_outcome, browsing=True).classes
        except (Refusal, Waiting):
            classes = ()
        classes = classes if len(classes) > 2 else column.levels.names
        if len(classes) < 3:
            raise Refusal(f"{column.name} has two classes, and an order needs three.")
        start = classes if spec.order else natural_order(classes, column) or classes

        def accept(order: tuple[str, ...]) -> None:
            self.explorer.edit(with_option(spec, "family", "ordinal").but(order=order))

        self.explorer.open(Arrange(f"Order of {column.name}", start, accept))

    def _switch(self) -> None:
        self._in_form = not self._in_form

    def commands(self) -> list[Command]:
        label = "columns" if self._in_form else "choices"
        switch = Command(
            "tab shift+tab", self._switch, "Move between the columns and the choices", label
        )
        if self._in_form:
            return [switch, *self._form.commands()]
        if not self._list.item:
            return [switch]
        actions = ColumnActions(self.explorer, self._list.item).commands()
        menu = Pick(
            self._list.item.name,
            [Choice(a.help, a.run, a.shown_keys) for a in actions],
            lambda run: run(),
        )
        more = Command(
            "enter",
            partial(self.explorer.open, menu),
            "List what can be done to this column",
            "all actions",
        )
        return [
            switch,
            actions[0],
            more,
            *actions[2:],
            actions[1],
            *self._list.commands(),
            Command("right l", self._switch),
        ]
