"""4 Model: coefficients, odds ratios, tests, effects and diagnostics."""

from collections.abc import Callable
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal

from logit_engine.analysis import Analysis
from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.odds import OddsRow
from logit_engine.results import inference
from logit_engine.results.contents import views
from logit_engine.results.overview import fit_facts, inference_note, model_text
from logit_engine.results.parts import Chart, Col, Listing, text_of
from logit_engine.results.section import EFFECTS, MODEL
from logit_engine.results.sentences import read_coefficient, read_odds
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_tui.drawing.text import Line, line_width
from logit_tui.explorer.panes.base import PaneOfViews
from logit_tui.explorer.panes.toggles import Move, Out, Toggles, name_of
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.rows import show_row
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import ListView, still
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph


def _variables(analysis: Analysis) -> Listing:
    names = list(analysis.fitted.recipe.variables)
    return Listing(
        "Variable",
        [Col("", "text")],
        [[analysis.titles.variable(name)] for name in names],
        "The model has no variables.",
        names,
    )


_DECLARED = views(MODEL, EFFECTS)
_OWN: dict[str, Callable[[Analysis], Listing | None]] = {
    "Curves": _variables,
    "Influence": inference.influence_listing,
}
_ORDER = (
    "Coefficients",
    "Odds",
    "Groups",
    "Tests",
    "Effects",
    "Curves",
    "VIF",
    "Residuals",
    "Influence",
)
_NOT_FOR = {
    "clustered": ("Groups",),
    "random": ("Residuals", "Influence"),
    "matched": ("Effects", "Residuals", "Influence"),
}
_NOTHING = Listing("", [], [], "This model has nothing to show here.")
_TOGGLING = ("Coefficients", "Odds", "Tests", "VIF")
_FIGURES = ("Deviance", "AIC", "BIC", "McFadden R²", "Model p", "Nagelkerke R²", "Null deviance")


class ModelPane(PaneOfViews):
    TITLE = "Model"
    ABOUT = (
        "An odds ratio (OR) above 1 makes the event likelier. In the forest plot, ● marks an "
        "interval that is clear of 1 and ○ one that is not. v steps through crude and adjusted "
        "odds ratios, tests, marginal effects, probability curves and diagnostics."
    )
    VIEWS = tuple(dict.fromkeys((*_ORDER, *_DECLARED)))
    BINDINGS = bindings(
        key("space", "toggle_variable", "Take this variable out, or put it back", "in/out"),
        key("z [ ]", "rank", "Rank by |z|, or keep the file's order", "rank"),
        key("n", "unit", "Choose this number's unit, such as per 10", "unit"),
        key("i", "flip('ci', 'profile')", "Wald or profile-likelihood intervals", "interval"),
        key("s", "flip('se', 'robust')", "Model or robust (HC0) standard errors", "robust"),
        key("enter", "show_row", "Open this row", "open row"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._tabs, self._list, self._chart = Panel("views", False), ListView(), Panel("chart")
        self._curve, self._facts = Panel("curve"), Panel("facts")
        self._sentence, self._figures = Panel("sentence"), Panel("figures", False)
        self._upper = Horizontal(self._list, self._chart)
        self._lower = Horizontal(self._curve, self._facts)
        self._cursors: dict[str, int] = {}  # of the other views
        self._list.cursor = 1
        self._ranked = False
        self._toggles = Toggles()
        self._shown: tuple[Listing, Listing] | None = None

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._upper, self._sentence, self._lower, self._figures)

    @property
    def views(self) -> list[str]:
        return [view for view in self.VIEWS if view not in _NOT_FOR[self.bench.spec.grouping]]

    def action_turn_view(self, step: int) -> None:
        self._cursors[self.view] = self._list.cursor
        super().action_turn_view(step)
        self._list.empty()
        self._list.cursor = self._cursors.get(self.view, 0)

    def _listing(self) -> Listing:
        view, analysis = self.view, self.bench.fitted()
        ranking = [True] if self._ranked and view == "Coefficients" else []
        table = _OWN.get(view) or _DECLARED[view].table
        unmarked = (table and self.bench.need(table, *ranking)) or _NOTHING
        if self._shown is None or self._shown[0] is not unmarked:
            marked = (
                self._toggles.marked(unmarked, view, analysis) if view in _TOGGLING else unmarked
            )
            self._shown = unmarked, marked
        self._list.load(self._shown[1])
        return self._shown[1]

    def draw(self) -> None:
        view = self.view
        self._tabs.show(self.view_names())
        self._list.display = view in _OWN or _DECLARED[view].table is not None
        self.keyed = self._list if self._list.display else self
        self._chart.display = view == "Curves" or not self._list.display
        self._list.set_class(view == "Curves", "names")
        self._lower.display = self.is_tall and not self._chart.display
        self._figures.display = not self._lower.display
        if self._list.display:
            self.fill(self._list, lambda: self._list.content(self._listing()))
        if self._chart.display:
            self.fill(self._chart, self._chart_content)
        self.fill(self._sentence, self._sentence_content, quiet=True)
        room = self.app.size.height - 8
        self._upper.styles.height = (
            max(min(self._list.count + 3, room - 14), 9) if self._lower.display else "1fr"
        )
        if self._lower.display:
            self.fill(self._curve, self._chart_content, quiet=True)
            self.fill(self._facts, self._facts_content, quiet=True)
        else:
            self.fill(self._figures, self._figures_content, quiet=True)

    def _own_chart(self) -> Chart | None:
        """The view's own, if it has one that a terminal can draw."""
        section = _DECLARED.get("Residuals" if self.view == "Influence" else self.view)
        chart = self.bench.need(section.chart) if section and section.chart else None
        return chart if isinstance(chart, Chart) else None

    def _chart_content(self) -> Content:
        if chart := self._own_chart():
            return self.charted(chart)
        self._listing()
        item, variables = self._list.item, self.bench.fitted().fitted.recipe.variables
        block = getattr(item, "block", None)
        if (name := block.parts[0] if block else name_of(item)) not in variables:
            return centred("Move to a variable to see the probability across its values.")
        return self.charted(self.bench.need(inference.curve_chart, name))

    def _sentence_content(self) -> Content:
        view, analysis = self.view, self.bench.fitted()
        if not self._list.display and (chart := self._own_chart()):
            lead = "Observed less predicted, in bins of predicted probability. "
            return paragraph((lead * (view == "Residuals") + chart.note, ""))
        listing, item = self._listing(), self._list.item
        text, hint = listing.note, ""
        if isinstance(item, Out):
            text = f"{analysis.titles.variable(item.name)} is out of the model. Space puts it back."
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
        if analysis.spec.is_stochastic:
            title = "No p-values from learned weights. Press E for the exact fit"
            why = "standard errors hold only at the exact optimum"
            return paragraph((text, ""), title=title, hint=why)
        return paragraph((text, ""), hint=hint)

    def _facts_content(self) -> Content:
        listing = self.bench.need(fit_facts)
        return still(replace(listing, note=model_text(self.bench.fitted()) + "."))

    def _figures_content(self) -> Content:
        figures = {text_of(name): text_of(value) for name, value in self.bench.need(fit_facts).rows}

        def draw(width: int, height: int) -> list[Line]:
            line: Line = []
            for name in dict.fromkeys((*_FIGURES, *figures)):
                more: Line = [(f"{name} ", "muted"), (figures.get(name, ""), ""), ("  ", "")]
                line += more if name in figures and line_width(line + more) <= width + 2 else []
            return [line[:-1]]

        return Content(draw)

    def _focused_name(self) -> str:
        self._listing()
        if (name := name_of(self._list.item)) is None:
            raise Refusal("Move to a variable first.")
        return name

    def action_toggle_variable(self) -> None:
        name = self._focused_name()
        analysis, view = self.bench.fitted(), self.view
        names = [name_of(item) for item in self._listing().items]
        assert self._shown is not None
        spec = self._toggles.toggled(analysis, self.bench.exact_spec, name)
        self._list.cursor = names.index(name)
        move = Move(view, self._shown[0], analysis.row_counts.fitted, (analysis.source, spec))
        self._toggles.note(name, self._list.cursor, move)
        self.bench.edit(spec)

    def action_unit(self) -> None:
        name, spec = self._focused_name(), self.bench.exact_spec

        def parse(typed: str) -> Spec:
            return edits.with_pair(spec, "unit", name, typed or None)

        prompt = f"Give the effect of {name} per how many of its units? Leave it empty for one."
        Ask("Unit", prompt, parse, self.bench.edit, placeholder="10").open()

    def action_flip(self, option: str, other: str) -> None:
        spec = self.bench.spec
        if self.bench.fitted().fit.covariance is None:
            raise Refusal("A penalised or stochastic fit has no standard errors or intervals.")
        if option == "ci" and spec.missing == "multiple":
            raise Refusal("Pooled estimates have no likelihood to profile.")
        self.bench.edit(
            edits.with_option(spec, option, None if getattr(spec, option) == other else other)
        )

    def action_show_row(self) -> None:
        if self._listing().items:
            show_row(self.bench.analysis, self._list.item)

    def action_rank(self) -> None:
        self._ranked = not self._ranked

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        view, item = self.view, self._list.item
        has_errors = view in ("Coefficients", "Odds", "Effects")
        has_unit = view == "Coefficients" or (has_errors and getattr(item, "unit", None))
        is_modelled = self.bench.spec.grouping != "clustered"
        offered = {
            "toggle_variable": name_of(item) and view in _TOGGLING,
            "rank": view == "Coefficients",
            "unit": name_of(item) and has_unit,
            "flip": has_errors and not ("se" in parameters and is_modelled),
            "show_row": view == "Influence" and item is not None,
        }
        return bool(offered.get(action, True))
