"""The list behind `r`, and the comparison of two runs."""

from itertools import zip_longest

from logit_tui.drawing.charts import chart_lines
from logit_tui.drawing.tables import table_lines
from logit_tui.drawing.text import Line, clipped, line_width, wrapped
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import Content, centred
from logit_tui.views.runs import runs_listing, versus


class Runs(Dialog):
    BINDINGS = bindings(
        key("enter", "go_back", label="go back to it"),
        key("space", "mark", label="mark two"),
        key("c", "compare(False)", label="compare with the one before"),
        key("c", "compare(True)", label="compare with the marked"),
        key("r q", "close"),
    )

    def __init__(self, bench: Workbench) -> None:
        self._bench, self._view = bench, ListView()
        super().__init__(panel=self._view)
        self._marked: list[int] = []

    def _content(self) -> Content:
        journal = self._bench.journal
        if not journal.runs:
            return centred("No model has been fitted yet.", title="Runs")
        current = journal.position_of(self._bench.spec)
        listing = runs_listing(journal.runs, current, self._marked, journal.stamp)
        if len(listing.rows) != self._view.count:
            self._view.cursor = len(journal.runs) - 1 if current is None else current
        hint = (
            "Change a choice, then come back to compare."
            if len(journal.runs) == 1
            else listing.note
        )
        return self._view.content(listing, hint=hint)

    def draw(self, width: int, height: int) -> tuple[int, int]:
        self._view.show(self._content())
        return 110, max(self._view.count + 1, 4)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        least_runs = {"go_back": 1, "mark": 2, "compare": 2}.get(action, 0)
        return self._view.count >= least_runs and parameters in ((), (bool(self._marked),))

    def action_mark(self) -> None:
        at = self._view.cursor
        self._marked = (
            [m for m in self._marked if m != at] if at in self._marked else [*self._marked[-1:], at]
        )
        if len(self._marked) == 2:
            self.action_compare(True)

    def action_compare(self, with_marked: bool) -> None:
        at = self._view.cursor
        chosen = list(dict.fromkeys([*self._marked * with_marked, at, at - 1 if at else 1]))[:2]
        Comparison(self._bench, min(chosen), max(chosen)).open()

    def action_go_back(self) -> None:
        self.action_close()
        self._bench.edit(self._bench.journal.runs[self._view.cursor].spec)
        self._bench.say(f"Back at run {self._view.cursor + 1}.")


class Comparison(Dialog):
    BINDINGS = bindings(key("enter q c", "close"))

    def __init__(self, bench: Workbench, first: int, second: int) -> None:
        self._bench, runs = bench, bench.journal.runs
        super().__init__()
        self._numbers = first + 1, second + 1
        self._specs = runs[first].spec, runs[second].spec

    def _content(self) -> Content:
        found = self._bench.need(versus, self._specs, self._numbers)

        def draw(width: int, height: int) -> list[Line]:
            side = min(max(34, width // 3), width)
            room = width - side - 3
            right = table_lines(found.figures, side)
            for text in found.findings:
                if height > 18 or text is found.findings[0]:
                    right.append([])
                right += wrapped([(text, "")], side)
            chart = chart_lines(found.chart, room, height - 1, ascii_only=self._bench.ascii_only)
            if not chart:
                return right
            left = [clipped([(found.chart.title, "title")], room), *chart]
            empty: Line = []
            pairs = zip_longest(left, right, fillvalue=empty)
            return [[*a, (" " * (room + 3 - line_width(a)), ""), *b] for a, b in pairs]

        title = "Run {} against run {}".format(*self._numbers)
        return Content(draw, title, "", True, lambda: found.figures, lambda: found.chart)

    def draw(self, width: int, height: int) -> tuple[int, int]:
        self.panel.fill(self._bench, self._content)
        return 120, 32
