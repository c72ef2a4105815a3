"""4 Model: coefficients, odds ratios, tests, effects and diagnostics."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal

from logit_engine.analysis import Analysis
from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.effects import MarginalEffect
from logit_engine.explain.odds import OddsRow
from logit_engine.notices import Refusal
from logit_engine.spec import Stage
from logit_tui.dialogs.basic import Ask
from logit_tui.dialogs.rows import row_dialog
from logit_tui.drawing.text import Line, line_width
from logit_tui.keys import Command
from logit_tui.panes.base import Pane, Views
from logit_tui.state import edits
from logit_tui.views import inference
from logit_tui.views.coefficients import coefficient_listing, has_odds, odds_listing, with_movement
from logit_tui.views.overview import fit_facts, inference_note, model_text
from logit_tui.views.parts import Col, Listing, text_of
from logit_tui.views.sentences import read_coefficient, read_odds
from logit_tui.widgets.listview import ListView, still
from logit_tui.widgets.panel import Content, Panel, centred, paragraph


def _variables(analysis: Analysis) -> Listing:
    names = list(analysis.fitted.recipe.variables)
    return Listing(
        "Variable",
        [Col("", "text")],
        [[name] for name in names],
        "The model has no variables.",
        names,
    )


_LISTINGS: dict[str, Callable[[Analysis], Listing]] = {
    "Coefficients": coefficient_listing,
    "Odds": odds_listing,
    "Tests": inference.tests_listing,
    "Effects": inference.effects_listing,
    "Curves": _variables,
    "VIF": inference.inflation_listing,
    "Residuals": inference.influence_listing,
    "Influence": inference.influence_listing,
}


@dataclass(frozen=True)
class _Out:
    """A variable that was taken out here. It stays listed, so that space can put it back."""

    name: str


@dataclass(frozen=True)
class _Move:
    """The table as it was before a variable went out or came back."""

    view: str
    before: Listing
    rows_before: int
    leads_to: object  # the choices for which it holds


def _name_of(item: Any) -> str | None:
    if isinstance(item, Coefficient | OddsRow):
        return item.block.name if item.block else None
    if isinstance(item, MarginalEffect):
        return item.variable
    return item.name if isinstance(item, _Out) else item if isinstance(item, str) else None


class ModelPane(Pane):
    TITLE = "Model"
    ABOUT = (
        "An odds ratio (OR) above 1 makes the event likelier. In the forest plot, ● marks an "
        "interval that is clear of 1 and ○ one that is not. v steps through crude and adjusted "
        "odds ratios, tests, marginal effects, probability curves and diagnostics."
    )

    def compose(self) -> ComposeResult:
        self._tabs, self._table, self._chart = Panel("views", False), Panel("table"), Panel("chart")
        self._curve, self._facts = Panel("curve"), Panel("facts")
        self._sentence, self._figures = Panel("sentence"), Panel("figures", False)
        self._upper, self._lower = (
            Horizontal(self._table, self._chart),
            Horizontal(self._curve, self._facts),
        )
        yield from (self._tabs, self._upper, self._sentence, self._lower, self._figures)

    def forget(self) -> None:
        self._views = Views(list(_LISTINGS))
        self._lists: defaultdict[str, ListView] = defaultdict(ListView)
        self._lists["Coefficients"].cursor = 1
        self._ranked = False
        self._out: dict[str, int] = {}  # the row at which each was taken out
        self._move: _Move | None = None
        self._pairs: set[tuple[str, str]] = set()  # interactions that were taken out
        self._shown: tuple[Listing, Listing] | None = None

    @property
    def _list(self) -> ListView:
        return self._lists[self._views.current]

    def _listing(self) -> Listing:
        view, analysis = self._views.current, self.bench.fitted()
        ranking = [True] * (self._ranked and view == "Coefficients")
        plain = self.bench.need(Stage.EXPLAIN, _LISTINGS[view], *ranking)
        if self._shown is None or self._shown[0] is not plain:
            self._shown = plain, self._decorated(plain, analysis)
        self._list.load(self._shown[1])
        return self._shown[1]

    def _decorated(self, listing: Listing, analysis: Analysis) -> Listing:
        if self._views.current not in ("Coefficients", "Odds", "Tests", "VIF"):
            return listing
        if move := self._present_move():
            listing = with_movement(listing, move.before, has_odds(analysis))
        rows, items = list(listing.rows), list(listing.items)
        present = {block.name for block in analysis.blocks}
        for name, at in sorted(self._out.items(), key=lambda pair: pair[1]):
            if name not in present:
                rows.insert(
                    at, [(name, "muted"), ("out", "warn"), *[""] * (len(listing.columns) - 2)]
                )
                items.insert(at, _Out(name))
        return replace(listing, rows=rows, items=items)

    def _present_move(self) -> _Move | None:
        move = self._move
        holds = move and move.leads_to == self.bench.spec.key(Stage.EXPLAIN)
        return move if move and holds and move.view == self._views.current else None

    def draw(self) -> None:
        view = self._views.current
        self._tabs.show(self._views.content())
        self._table.display, self._chart.display = (
            view != "Residuals",
            view in ("Curves", "Residuals"),
        )
        self._table.set_class(view == "Curves", "narrow")
        self._lower.display = self.is_tall and not self._chart.display
        self._figures.display = not self._lower.display
        if self._table.display:
            self.fill(self._table, lambda: self._list.content(self._listing()), self._list)
        if self._chart.display:
            self.fill(self._chart, self._chart_content)
        self.fill(self._sentence, self._sentence_content, quiet=True)
        room = self.explorer.host.size.height - 8
        self._upper.styles.height = (
            max(min(self._list.count + 3, room - 14), 9) if self._lower.display else "1fr"
        )
        if self._lower.display:
            self.fill(self._curve, self._chart_content, quiet=True)
            self.fill(self._facts, self._facts_content, quiet=True)
        else:
            self.fill(self._figures, self._figures_content, quiet=True)

    def _chart_content(self) -> Content:
        if self._views.current in ("Residuals", "Influence"):
            return self.charted(self.bench.need(Stage.FIT, inference.residual_chart))
        self._listing()
        item, variables = self._list.item, self.bench.fitted().fitted.recipe.variables
        block = getattr(item, "block", None)
        if (name := block.parts[0] if block else _name_of(item)) not in variables:
            return centred("Move to a variable to see the probability across its values.")
        return self.charted(self.bench.need(Stage.EXPLAIN, inference.curve_chart, name))

    def _sentence_content(self) -> Content:
        view, analysis = self._views.current, self.bench.fitted()
        if view == "Residuals":
            note = self.bench.need(Stage.FIT, inference.residual_chart).note
            return paragraph(
                (f"Observed less predicted, in bins of predicted probability. {note}", "")
            )
        listing, item = self._listing(), self._list.item
        text, hint = listing.note, ""
        if isinstance(item, _Out):
            text = f"{item.name} is out of the model. Space puts it back."
        elif isinstance(item, Coefficient | OddsRow):
            text = (
                read_coefficient(analysis, item)
                if isinstance(item, Coefficient)
                else read_odds(analysis, item)
            )
            hint = inference_note(analysis)
        elif view == "Curves" and item:
            text = self.bench.need(Stage.EXPLAIN, inference.curve_chart, item).note
        if (move := self._present_move()) and move.rows_before != analysis.row_counts.train:
            rows = f"{move.rows_before:,} before, {analysis.row_counts.train:,} now"
            hint = f"Part of the move may be the rows: {rows}."
        return paragraph((text, ""), hint=hint)

    def _facts_content(self) -> Content:
        listing = self.bench.need(Stage.FIT, fit_facts)
        return still(replace(listing, note=model_text(self.bench.fitted()) + "."))

    def _figures_content(self) -> Content:
        figures = {
            text_of(name): text_of(value)
            for name, value in self.bench.need(Stage.FIT, fit_facts).rows
        }

        def draw(width: int, height: int) -> list[Line]:
            line: Line = []
            for name in (
                "Deviance",
                "AIC",
                "BIC",
                "McFadden R²",
                "Model p",
                "Nagelkerke R²",
                "Null deviance",
            ):
                more: Line = [(f"{name} ", "muted"), (figures.get(name, ""), ""), ("  ", "")]
                line += more if name in figures and line_width(line + more) <= width + 2 else []
            return [line[:-1]]

        return Content(draw)

    def _toggle(self, name: str) -> None:
        analysis, spec, view = self.bench.fitted(), self.bench.exact_spec, self._views.current
        present = [block.name for block in analysis.blocks]
        pair = next((p for p in (*spec.interact, *self._pairs) if ":".join(p) == name), None)
        if analysis.is_selected or spec.extract:
            blocks = {block.name: block for block in analysis.recipe.blocks}
            if name not in blocks:
                raise Refusal(f"{name} is no longer a candidate. Put it back under Prepare.")
            above = [n for n in present if blocks[n].contains(blocks[name])]
            below = [n for n in blocks if blocks[name].contains(blocks[n])]
            adopt = (
                [n for n in present if n not in (name, *above)]
                if name in present
                else [*present, *below, name]
            )
            spec = spec.but(adopt=adopt)
        elif pair:
            self._pairs.add(pair)
            spec = edits.with_interaction_toggled(spec, *pair)
        else:
            spec = edits.with_column_toggled(spec, name)
        self._listing()
        assert self._shown is not None
        self._out[name] = self._list.cursor = [
            _name_of(item) for item in self._shown[1].items
        ].index(name)
        if view in ("Coefficients", "Odds"):
            self._move = _Move(
                view, self._shown[0], analysis.row_counts.train, spec.key(Stage.EXPLAIN)
            )
        self.explorer.edit(spec)

    def _ask_unit(self, name: str) -> None:
        def accept(typed: str) -> None:
            self.explorer.edit(edits.with_pair(self.bench.exact_spec, "unit", name, typed or None))

        prompt = f"Give the effect of {name} per how many of its units? Leave it empty for one."
        self.explorer.open(Ask("Unit", prompt, accept, placeholder="10"))

    def _flip(self, option: str, other: str) -> None:
        spec = self.bench.spec
        if self.bench.fitted().fit.covariance is None:
            raise Refusal("A penalised or stochastic fit has no standard errors or intervals.")
        self.explorer.edit(
            edits.with_option(spec, option, None if getattr(spec, option) == other else other)
        )

    def _rank(self) -> None:
        self._ranked = not self._ranked

    def commands(self) -> list[Command]:
        view, item = self._views.current, self._list.item
        commands = [*self._views.commands(), *self._list.commands()]
        name = _name_of(item)
        if name and view in ("Coefficients", "Odds", "Tests", "VIF"):
            commands.append(
                Command(
                    "space",
                    partial(self._toggle, name),
                    "Take this variable out, or put it back",
                    "in/out",
                )
            )
        if view == "Coefficients":
            commands.append(
                Command("z [ ]", self._rank, "Rank by |z|, or keep the file's order", "rank")
            )
        if view in ("Coefficients", "Odds", "Effects"):
            if name and (view == "Coefficients" or getattr(item, "unit", None)):
                commands.append(
                    Command(
                        "n",
                        partial(self._ask_unit, name),
                        "Choose this number's unit, such as per 10",
                        "unit",
                    )
                )
            commands.append(
                Command(
                    "i",
                    partial(self._flip, "ci", "profile"),
                    "Wald or profile-likelihood intervals",
                    "interval",
                )
            )
            commands.append(
                Command(
                    "s",
                    partial(self._flip, "se", "robust"),
                    "Model or robust (HC0) standard errors",
                    "robust",
                )
            )
        if view == "Influence" and item is not None:
            commands.append(
                Command(
                    "enter",
                    lambda: self.explorer.open(row_dialog(self.bench.table, item)),
                    "Open this row",
                    "open row",
                )
            )
        return commands
