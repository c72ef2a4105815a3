"""4 Model: coefficients, odds ratios, tests, effects and diagnostics."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from logit_engine.analysis import Analysis
from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.odds import OddsRow
from logit_engine.results.parts import Col, Listing, text_of
from logit_engine.support.notices import Refusal
from logit_tui.drawing.text import Line, line_width
from logit_tui.explorer.dialogs.ask import Ask
from logit_tui.explorer.dialogs.rows import row_dialog
from logit_tui.explorer.keys import Command
from logit_tui.explorer.panes.base import Pane, Views
from logit_tui.explorer.panes.toggles import Move, Out, Toggles, name_of
from logit_tui.explorer.state import edits
from logit_tui.explorer.widgets.listview import ListView, still
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph
from logit_tui.views import inference
from logit_tui.views.coefficients import coefficient_listing, odds_listing
from logit_tui.views.overview import fit_facts, inference_note, model_text
from logit_tui.views.sentences import read_coefficient, read_odds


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


_TOGGLING = ("Coefficients", "Odds", "Tests", "VIF")
_FIGURES = ("Deviance", "AIC", "BIC", "McFadden R²", "Model p", "Nagelkerke R²", "Null deviance")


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
        self._toggles = Toggles()
        self._shown: tuple[Listing, Listing] | None = None

    @property
    def _list(self) -> ListView:
        return self._lists[self._views.current]

    def _listing(self) -> Listing:
        view, analysis = self._views.current, self.bench.fitted()
        ranking = [True] if self._ranked and view == "Coefficients" else []
        plain = self.bench.need(_LISTINGS[view], *ranking)
        if self._shown is None or self._shown[0] is not plain:
            marked = self._toggles.marked(plain, view, analysis) if view in _TOGGLING else plain
            self._shown = plain, marked
        self._list.load(self._shown[1])
        return self._shown[1]

    def draw(self) -> None:
        view = self._views.current
        self._tabs.show(self._views.content())
        self._table.display, self._chart.display = (
            view != "Residuals",
            view in ("Curves", "Residuals"),
        )
        self._table.set_class(view == "Curves", "names")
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
            return self.charted(self.bench.need(inference.residual_chart))
        self._listing()
        item, variables = self._list.item, self.bench.fitted().fitted.recipe.variables
        block = getattr(item, "block", None)
        if (name := block.parts[0] if block else name_of(item)) not in variables:
            return centred("Move to a variable to see the probability across its values.")
        return self.charted(self.bench.need(inference.curve_chart, name))

    def _sentence_content(self) -> Content:
        view, analysis = self._views.current, self.bench.fitted()
        if view == "Residuals":
            note = self.bench.need(inference.residual_chart).note
            return paragraph(
                (f"Observed less predicted, in bins of predicted probability. {note}", "")
            )
        listing, item = self._listing(), self._list.item
        text, hint = listing.note, ""
        if isinstance(item, Out):
            text = f"{item.name} is out of the model. Space puts it back."
        elif isinstance(item, Coefficient | OddsRow):
            text = (
                read_coefficient(analysis, item)
                if isinstance(item, Coefficient)
                else read_odds(analysis, item)
            )
            hint = inference_note(analysis)
        elif view == "Curves" and item:
            text = self.bench.need(inference.curve_chart, item).note
        hint = self._toggles.caveat(view, analysis) or hint
        return paragraph((text, ""), hint=hint)

    def _facts_content(self) -> Content:
        listing = self.bench.need(fit_facts)
        return still(replace(listing, note=model_text(self.bench.fitted()) + "."))

    def _figures_content(self) -> Content:
        figures = {text_of(name): text_of(value) for name, value in self.bench.need(fit_facts).rows}

        def draw(width: int, height: int) -> list[Line]:
            line: Line = []
            for name in _FIGURES:
                more: Line = [(f"{name} ", "muted"), (figures.get(name, ""), ""), ("  ", "")]
                line += more if name in figures and line_width(line + more) <= width + 2 else []
            return [line[:-1]]

        return Content(draw)

    def _toggle(self, name: str) -> None:
        analysis, view = self.bench.fitted(), self._views.current
        names = [name_of(item) for item in self._listing().items]
        assert self._shown is not None
        spec = self._toggles.toggled(analysis, self.bench.exact_spec, name)
        self._list.cursor = names.index(name)
        move = Move(view, self._shown[0], analysis.row_counts.train, spec)
        self._toggles.note(name, self._list.cursor, move)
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

    def _open_row(self, row: int) -> None:
        self.explorer.open(row_dialog(self.bench.table, row))

    def _rank(self) -> None:
        self._ranked = not self._ranked

    def commands(self) -> list[Command]:
        view, item = self._views.current, self._list.item
        commands = [*self._views.commands(), *self._list.commands()]
        name = name_of(item)

        if name and view in _TOGGLING:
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
                ask = partial(self._ask_unit, name)
                commands.append(
                    Command("n", ask, "Choose this number's unit, such as per 10", "unit")
                )
            profile, robust = (
                partial(self._flip, "ci", "profile"),
                partial(self._flip, "se", "robust"),
            )
            commands.append(
                Command("i", profile, "Wald or profile-likelihood intervals", "interval")
            )
            commands.append(Command("s", robust, "Model or robust (HC0) standard errors", "robust"))
        if view == "Influence" and item is not None:
            commands.append(
                Command("enter", partial(self._open_row, item), "Open this row", "open row")
            )
        return commands
