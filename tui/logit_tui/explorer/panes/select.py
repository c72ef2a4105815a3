"""6 Select: a search for the best variables, step by step."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.results.fitting.selection import criterion_chart, shares_listing, steps_listing
from logit_engine.results.parts import Chart, Mark
from logit_engine.select.search import Search, Step
from logit_engine.support.wording import listed
from logit_tui.explorer.panes.base import Pane, starters
from logit_tui.explorer.panes.form import Form
from logit_tui.explorer.prompts.options import Field
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import ListView, still
from logit_tui.explorer.widgets.panel import Content, Panel, paragraph

_METHODS = {
    "backward": "starts from all variables and drops the weakest",
    "forward": "starts from none and adds the strongest",
    "stepwise": "starts from none, and may add or drop",
    "genetic": "breeds whole subsets, and can find what the others miss",
}


def _search(analysis: Analysis) -> Search | None:
    return analysis.search


class SelectPane(Pane):
    TITLE = "Select"
    ABOUT = (
        "Searches for the variables with the lowest AIC or BIC, on the training rows. Enter adopts "
        "any step's model. Escape stops a search and keeps its best so far. P-values after a "
        "search are optimistic."
    )
    BINDINGS = bindings(
        key("tab shift+tab", "switch(False)", "Move to the steps", "steps"),
        key("tab shift+tab", "switch(True)", "Move to the choices", "choices"),
        key("enter", "adopt", "Use this step's model", "adopt"),
        key("x", "begin(None)", "Use all variables again", "no search"),
        *(
            key(method[0], f"begin({method!r})", f"{method.capitalize()} search: {about}", method)
            for method, about in _METHODS.items()
        ),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._form, self._list, self._chart = Form(bench, "Search"), ListView(), Panel("chart")
        self._shares, self._reading = Panel("shares"), Panel("reading", False)
        self.keyed = self._form
        self._last: tuple[object, Search] | None = None  # with the data and choices that it is for
        self._drawn: tuple[tuple[Step, ...], Chart] | None = None

    def compose(self) -> ComposeResult:
        side = Vertical(self._form, self._list, classes="side")
        yield from (
            Horizontal(side, Vertical(self._chart, self._shares, classes="results")),
            self._reading,
        )

    def _search(self) -> Search:
        """Finished, under way, or as it was when it was stopped."""
        spec = self.bench.spec
        choices = self.bench.analysis.source, spec.model_choices.but(adopt=None)
        try:
            if spec.adopt is not None and self._last and self._last[0] == choices:
                return self._last[1]
            search = self.bench.need(_search)
        except Waiting:
            live = self.bench.partial_result
            if not (isinstance(live, Search) and live.steps):
                raise
            search = live
        assert search is not None
        self._last = choices, search
        return search

    def draw(self) -> None:
        self.first_keys = "" if self.bench.spec.select else "b f s g"
        spec = self.bench.spec
        self.keyed = self.keyed if spec.select else self._form
        fields = [
            Field("select", "Method", "off"),
            Field("criterion", "Criterion", idle=not spec.select),
            Field("keep", "Always keep", "none", idle=not spec.select),
        ]
        self._form.show(self._form.filled(fields, self.keyed is self._form))
        self.set_class(not spec.select, "unstarted")
        self._shares.display = spec.select == "genetic"
        if not spec.select:
            self._list.empty()
            ways = [(name[0], name.capitalize(), about) for name, about in _METHODS.items()]
            self._list.show(starters("Start a search", ways))
            about = "AIC keeps what helps to predict. BIC asks for more, and keeps fewer."
            self._reading.show(paragraph((about, "muted")))
            return
        self.fill(self._list, self._steps_content)
        self.fill(self._chart, self._chart_content, quiet=True)
        if self._shares.display:
            self.fill(self._shares, lambda: still(shares_listing(self._search())), quiet=True)
        self.fill(self._reading, self._reading_content, quiet=True)

    def _steps_content(self) -> Content:
        search, adopted = self._search(), self.bench.spec.adopt
        if len(search.steps) != self._list.count:
            self._list.cursor = len(search.steps) - 1
        listing = steps_listing(search, search.variables if adopted is None else adopted)
        return self._list.content(listing, self.keyed is self._list)

    def _chart_content(self) -> Content:
        search = self._search()
        if self._drawn is None or self._drawn[0] != search.steps:
            self._drawn = search.steps, criterion_chart(search)
        focused = search.steps[min(self._list.cursor, len(search.steps) - 1)]
        return self.charted(self._drawn[1], [Mark(search.steps.index(focused), focused.criterion)])

    def _reading_content(self) -> Content:
        steps = self._search().steps
        variables = steps[min(self._list.cursor, len(steps) - 1)].variables
        return paragraph(
            ("This step has ", "muted"),
            (listed(variables, 14) or "no variables", ""),
            (".", "muted"),
        )

    def action_begin(self, method: str | None) -> None:
        self.bench.edit(self.bench.spec.but(select=method, adopt=None))
        self.action_switch(to_form=method is None)

    def action_adopt(self) -> None:
        self.bench.edit(self.bench.spec.but(adopt=self._list.item.variables))
        self.bench.say("This step's model is now in use. Press 4 to read it.")

    def action_switch(self, to_form: bool) -> None:
        self.keyed = self._form if to_form else self._list

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "adopt":
            return bool(self._list.item) and self.keyed is self._list
        if action == "switch" or parameters == (None,):
            return bool(self.bench.spec.select) and parameters != (self.keyed is self._form,)
        return True
