"""4 Model: coefficients, odds ratios, tests, effects and diagnostics."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from logit_engine.results.effects.across import curve_chart
from logit_engine.results.effects.splines import SplineRow
from logit_engine.results.parts import Chart, Listing
from logit_engine.support.notices import Refusal
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.panes.base import PaneOfViews
from logit_tui.explorer.panes.model import compared
from logit_tui.explorer.panes.model import reading as model_reading
from logit_tui.explorer.panes.model.toggles import Move, Toggles, name_of
from logit_tui.explorer.panes.model.views import DECLARED, OWN, VIEWS, views_for
from logit_tui.explorer.prompts.options import choose_option
from logit_tui.explorer.prompts.rows import show_row
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.binning import may_have_points
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph

_BESIDE_A_CHART = {"Curves": "names", "Splines": "values"}  # with the class of the list
_PROSE = ("Methods", "Equation")
_NOTHING = Listing("", [], [], "This model has nothing to show here.")
_NO_CHART = "There is no chart, since the rows cannot give all of this interaction."
_REPORTED_IF_ASKED = {"Risks": "risks", "Effects": "effects"}
_TOGGLING = ("Coefficients", "Odds", "Tests", "VIF")


class ModelPane(PaneOfViews):
    TITLE = "Model"
    ABOUT = (
        "An odds ratio (OR) above 1 makes the event likelier. In the forest plot, ● marks an "
        "interval that is clear of 1 and ○ one that is not. v steps through crude and adjusted "
        "odds ratios, tests, risks, probability curves and diagnostics, and / goes straight to "
        "one. An interaction adds the view Within, and a spline the view Splines."
    )
    VIEWS = VIEWS
    BINDINGS = bindings(
        key("space", "toggle_variable", "Take this variable out, or put it back", "in/out"),
        key("space", "report", "Put this table in the reports, or take it out", "to report"),
        key("z [ ]", "rank", "Rank by |z|, or keep the file's order"),
        key("n", "unit", "Choose this number's unit, such as per 10", "unit"),
        key("f", "reference", "Choose the value or level to compare with", "reference"),
        key("a", "values", "Choose the values at which this number is shown"),
        key("enter", "compare_with_row", "Compare with the value under the cursor", "against this"),
        key("i", "flip('ci', 'profile')", "Wald or profile-likelihood intervals"),
        key("s", "flip('se', 'robust')", "Model or robust (HC0) standard errors"),
        key("p", "scale_points", "Choose the scale of the points", "scale"),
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
        spec = self.bench.spec
        with suppress(Waiting):
            spec = self.bench.exact_spec if spec.formula else spec
        return views_for(spec)

    @property
    def idle_views(self) -> list[str]:
        return [] if may_have_points(self.bench.spec) else ["Scorecard"]

    def show_view(self, view: str) -> None:
        self._cursors[self.view] = self._list.cursor
        super().show_view(view)
        self._list.empty()
        self._list.cursor = self._cursors.get(self.view, 0)

    def _listing(self) -> Listing:
        view, analysis = self.view, self.bench.fitted()
        ranking = [True] if self._ranked and view == "Coefficients" else []
        table = OWN.get(view) or DECLARED[view].table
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
        self._list.display = view in OWN or DECLARED[view].table is not None
        self.keyed = self._list if self._list.display else self
        self._chart.display = view in _BESIDE_A_CHART or not self._list.display
        for own, name in _BESIDE_A_CHART.items():
            self._list.set_class(view == own, name)
        self._sentence.display = view not in _PROSE
        self._lower.display = self.is_tall and self._sentence.display and not self._chart.display
        self._figures.display = not self._lower.display
        if self._list.display:
            self.fill(self._list, self._list_content)
        if self._chart.display:
            self.fill(self._chart, self._chart_content)
        if self._sentence.display:
            self.fill(self._sentence, self._sentence_content, quiet=True)
        room = self.app.size.height - 8
        self._upper.styles.height = (
            max(min(self._list.count + 3, room - 14), 9) if self._lower.display else "1fr"
        )
        if self._lower.display:
            self.fill(self._curve, self._chart_content, quiet=True)
            self.fill(self._facts, partial(model_reading.facts, self.bench), quiet=True)
        else:
            self.fill(self._figures, partial(model_reading.figures, self.bench), quiet=True)

    def _list_content(self) -> Content:
        listing = self._listing()
        content = self._list.content(listing)
        if self.view != "Splines" or not listing.rows:
            return content

        def draw(width: int, height: int) -> list[Line]:
            """With the knots and tests below, where they fit."""
            lines, note = content.draw(width, height), wrapped([(listing.note, "muted")], width)
            return [*lines, [], *note] if len(lines) + len(note) < height else lines

        return replace(content, draw=draw, title=listing.title.partition(" · ")[0])

    def _own_chart(self) -> Chart | None:
        """The view's own, if it has one that a terminal can draw."""
        section = DECLARED.get("Residuals" if self.view == "Influence" else self.view)
        chart = self.bench.need(section.chart) if section and section.chart else None
        return chart if isinstance(chart, Chart) else None

    def _chart_content(self) -> Content:
        if chart := self._own_chart():
            return self.charted(chart)
        self._listing()
        item, variables = self._list.item, self.bench.fitted().acting.recipe.variables
        if isinstance(item, compared.Compared):
            drawn = compared.chart_of(self.bench, item)
            return self.charted(*drawn) if drawn else centred(_NO_CHART)
        block = getattr(item, "block", None)
        if (name := block.parts[0] if block else name_of(item)) not in variables:
            return centred("Move to a variable to see the probability across its values.")
        return self.charted(self.bench.need(curve_chart, name))

    def _sentence_content(self) -> Content:
        view, analysis = self.view, self.bench.fitted()
        if not self._list.display and (chart := self._own_chart()):
            lead = "Observed less predicted, in bins of predicted probability. "
            return paragraph((lead * (view == "Residuals") + chart.note, ""))
        listing, caveat = self._listing(), self._toggles.caveat(view, analysis)
        return model_reading.sentence(self.bench, view, listing, self._list.item, caveat)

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
        name = self._focused_name()
        prompt = f"Give the effect of {name} per how many of its units? Leave it empty for one."
        if self.view == "Risks":
            prompt = f"Add how much to every row's {name}? Leave it empty to compare quartiles."
        compared.ask_for(self.bench, "unit", name, "Unit", prompt, "10")

    def action_reference(self) -> None:
        self._listing()
        if compared.has_reference(row := self._list.item):
            compared.choose_reference(self.bench, row)

    def action_values(self) -> None:
        self._listing()
        if name := compared.valued(self._list.item):
            compared.choose_values(self.bench, name)

    def action_compare_with_row(self) -> None:
        rows = self._listing().items
        if isinstance(row := self._list.item, SplineRow) and row.point:
            # The old reference may leave the table, and the cursor stays with its value.
            gone = [r for r in rows[: self._list.cursor] if r.variable == row.variable]
            self._list.cursor -= sum(r.is_reference and r.point.is_extra for r in gone)
            spec = edits.with_pair(self.bench.exact_spec, "against", row.variable, row.point.value)
            self.bench.edit(spec)

    def action_flip(self, option: str, other: str) -> None:
        spec = self.bench.spec
        if self.bench.fitted().fit.covariance is None:
            raise Refusal("A penalised or stochastic fit has no standard errors or intervals.")
        if option == "ci" and spec.missing == "multiple":
            raise Refusal("Pooled estimates have no likelihood to profile.")
        self.bench.edit(
            edits.with_option(spec, option, None if getattr(spec, option) == other else other)
        )

    def action_report(self) -> None:
        spec, name = self.bench.spec, _REPORTED_IF_ASKED[self.view]
        others = [each for each in spec.show if each != name]
        self.bench.edit(spec.but(show=others if name in spec.show else [*others, name]))
        self.bench.say(f"This table is {'out of' if name in spec.show else 'in'} the reports.")

    def action_show_row(self) -> None:
        if self._listing().items:
            show_row(self.bench.analysis, self._list.item)

    def action_scale_points(self) -> None:
        self._listing()
        choose_option(self.bench, "points")

    def action_rank(self) -> None:
        self._ranked = not self._ranked

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        view, item = self.view, self._list.item
        has_errors = view in ("Coefficients", "Odds", "Within", "Splines", "Risks", "Effects")
        has_unit = view == "Coefficients" or getattr(item, "unit", None) or compared.has_unit(item)
        offered = {
            "toggle_variable": name_of(item) and view in _TOGGLING,
            "scale_points": view == "Scorecard",
            "report": view in _REPORTED_IF_ASKED,
            "rank": view == "Coefficients",
            "unit": name_of(item) and has_unit,
            "reference": compared.has_reference(item),
            "values": compared.valued(item),
            "compare_with_row": isinstance(item, SplineRow) and item.point,
            "flip": has_errors and not ("se" in parameters and self.bench.spec.models_groups),
            "show_row": view == "Influence" and item is not None,
        }
        return bool(offered.get(action, True))
