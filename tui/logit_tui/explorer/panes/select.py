"""6 Select: a search for the best variables, step by step."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.results.parts import Chart, Mark
from logit_engine.select.search import Search, Step
from logit_engine.support.wording import listed
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.dialogs.pick import Choice, PickMany
from logit_tui.explorer.keys import Command
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.state.workbench import Waiting
from logit_tui.explorer.widgets.form import Field, Form
from logit_tui.explorer.widgets.listview import EMPTY, ListView, still
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph
from logit_tui.views.selection import criterion_chart, shares_listing, steps_listing

_METHODS = {
    "backward": "starts from all variables and drops the weakest",
    "forward": "starts from none and adds the strongest",
    "stepwise": "starts from none, and may add or drop",
    "genetic": "breeds whole subsets, and can find what the others miss",
}


def _search(analysis: Analysis) -> Search | None:
    return analysis.search


def _candidates(analysis: Analysis) -> list[str]:
    recipe = analysis.recipe if analysis.spec.extract else analysis.base_recipe
    return [block.name for block in recipe.blocks if block.names]


class SelectPane(Pane):
    TITLE = "Select"
    ABOUT = (
        "Searches for the variables with the lowest AIC or BIC, on the training rows. Enter adopts "
        "any step's model. Escape stops a search and keeps its best so far. P-values after a "
        "search are optimistic."
    )

    def compose(self) -> ComposeResult:
        self._choices, self._steps, self._chart = Panel("choices"), Panel("steps"), Panel("chart")
        self._shares, self._reading = Panel("shares"), Panel("reading", False)
        yield Horizontal(
            Vertical(self._choices, self._steps, classes="side"),
            Vertical(self._chart, self._shares),
        )
        yield self._reading

    def forget(self) -> None:
        self._form, self._list = Form(self.explorer, "Search"), ListView()
        self._in_form = True
        self._last: tuple[object, Search] | None = None  # with the choices that it is for
        self._drawn: tuple[tuple[Step, ...], Chart] | None = None

    def _search(self) -> Search:
        """Finished, under way, or as it was when it was stopped."""
        spec = self.bench.spec
        key = spec.model_choices.but(adopt=None)
        try:
            if spec.adopt is not None and self._last and self._last[0] == key:
                return self._last[1]
            search = self.bench.need(_search)
        except Waiting:
            live = self.bench.partial_result
            if not (isinstance(live, Search) and live.steps):
                raise
            search = live
        assert search is not None
        self._last = key, search
        return search

    def draw(self) -> None:
        spec = self.bench.spec
        self._in_form = self._in_form or not spec.select
        fields = [
            Field("select", "Method", "off"),
            Field("criterion", "Criterion", idle=not spec.select),
            Field("keep", "Always keep", "none", open=self._pick_kept, idle=not spec.select),
        ]
        self._choices.show(self._form.filled(fields, spec, self._in_form))
        self._shares.display = spec.select == "genetic"
        if not spec.select:
            self._list.load(EMPTY)
            self._steps.show(Content(self._methods, "Start a search"))
            self._chart.show(
                centred("The criterion is drawn here as the search goes. Lower is better.")
            )
            self._reading.show(
                paragraph(
                    (
                        "AIC keeps what helps to predict. BIC asks for more, and keeps fewer.",
                        "muted",
                    )
                )
            )
            return
        self.fill(self._steps, self._steps_content, self._list)
        self.fill(self._chart, self._chart_content, quiet=True)
        if self._shares.display:
            self.fill(self._shares, lambda: still(shares_listing(self._search())), quiet=True)
        self.fill(self._reading, self._reading_content, quiet=True)

    @staticmethod
    def _methods(width: int, height: int) -> list[Line]:
        lines: list[Line] = []
        for method, about in _METHODS.items():
            lines.append([(f"{method[0]}  ", "key"), (method.capitalize(), "")])
            lines += [[("   ", ""), *line] for line in wrapped([(about, "muted")], width - 3)]
        return lines

    def _steps_content(self) -> Content:
        search, adopted = self._search(), self.bench.spec.adopt
        if len(search.steps) != self._list.count:
            self._list.cursor = len(search.steps) - 1
        listing = steps_listing(search, search.variables if adopted is None else adopted)
        return self._list.content(listing, not self._in_form)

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

    def _pick_kept(self) -> None:
        spec = self.bench.spec
        choices = [Choice(name, name) for name in self.bench.need(_candidates, browsing=True)]

        def keep(names: tuple[str, ...]) -> None:
            self.explorer.edit(with_option(spec, "keep", names))

        self.explorer.open(PickMany("Always keep", choices, keep, spec.keep))

    def _begin(self, method: str | None) -> None:
        self.explorer.edit(self.bench.spec.but(select=method, adopt=None))
        self._in_form = method is None

    def _adopt(self) -> None:
        self.explorer.edit(self.bench.spec.but(adopt=self._list.item.variables))
        self.explorer.say("This step's model is now in use. Press 4 to read it.")

    def _switch(self) -> None:
        self._in_form = not self._in_form

    def commands(self) -> list[Command]:
        spec = self.bench.spec
        commands = self._form.commands() if self._in_form else self._list.commands()
        if spec.select:
            label = "steps" if self._in_form else "choices"
            commands.append(
                Command(
                    "tab shift+tab", self._switch, "Move between the choices and the steps", label
                )
            )
            if not self._in_form and self._list.item:
                commands.append(Command("enter", self._adopt, "Use this step's model", "adopt"))
            commands.append(
                Command("x", partial(self._begin, None), "Use all variables again", "no search")
            )
        starts = [
            Command(m[0], partial(self._begin, m), f"{m.capitalize()} search: {about}", m)
            for m, about in _METHODS.items()
        ]
        return [*commands, *starts] if spec.select else [*starts, *commands]
