"""The list behind `r`, the comparison of two runs, and any of them side by side."""

from dataclasses import replace
from functools import lru_cache, partial

from logit_engine.results.parts import Listing
from logit_engine.support.wording import counted
from logit_tui.drawing.charts import chart_lines
from logit_tui.drawing.tables import natural_widths, table_lines
from logit_tui.drawing.text import Line, beside, clipped, wrapped
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key, sideways
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import Content, centred
from logit_tui.views.runs import runs_listing, side_by_side, versus

_USUAL_MODELS = 3
_LEAST_NAMES = 14


class Runs(Dialog):
    BINDINGS = bindings(
        key("enter", "go_back", label="go back"),
        key("space", "mark", label="mark"),
        key("s", "side_by_side", label="side by side"),
        key("c", "compare(False)", label="compare with the one before"),
        key("c", "compare(True)", label="compare the marked"),
        key("r q", "close"),
    )

    def __init__(self, bench: Workbench) -> None:
        self._bench, self._view = bench, ListView()
        super().__init__(panel=self._view)

    def _content(self) -> Content:
        journal = self._bench.journal
        if not journal.runs:
            return centred("No model has been fitted yet.", title="Runs")
        current = journal.position_of(self._bench.spec)
        listing = runs_listing(journal.runs, current, journal.marked_positions, journal.stamp)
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
        least_runs = {"go_back": 1, "mark": 2, "compare": 2, "side_by_side": 2}.get(action, 0)
        has_marks = bool(self._bench.journal.marked)
        return self._view.count >= least_runs and parameters in ((), (has_marks,))

    def action_mark(self) -> None:
        self._bench.journal.toggle_mark(self._view.cursor)

    def action_side_by_side(self) -> None:
        """With none marked, it marks the latest few."""
        journal = self._bench.journal
        journal.marked = journal.marked or tuple(run.spec for run in journal.runs[-_USUAL_MODELS:])
        SideBySide(self._bench).open()

    def action_compare(self, with_marked: bool) -> None:
        at, marked = self._view.cursor, self._bench.journal.marked_positions[-2:]
        chosen = list(dict.fromkeys([*marked * with_marked, at, at - 1 if at else 1]))[:2]
        Comparison(self._bench, min(chosen), max(chosen)).open()

    def action_go_back(self) -> None:
        self.action_close()
        self._bench.edit(self._bench.journal.runs[self._view.cursor].spec)
        self._bench.say(f"Back at run {self._view.cursor + 1}.")


class SideBySide(Dialog):
    BINDINGS = bindings(
        sideways("shift", "Show the models to either side"),
        key("enter q s", "close"),
    )

    def __init__(self, bench: Workbench) -> None:
        self._bench, self._view = bench, ListView()
        super().__init__(panel=self._view)
        self._first = 0
        self._wanted = 76, 6

    def _content(self, room: int) -> Content:
        whole = self._bench.need(side_by_side, self._bench.journal.marked)
        names, *widths = natural_widths(whole)
        width = min(room, max(names + sum(widths) + 2 * len(widths) + 2, self._wanted[0]))
        shown = max((width - 2 - _LEAST_NAMES) // (max(widths) + 1), 1)
        hidden = max(len(widths) - shown, 0)
        self._first = min(self._first, hidden)
        listing = _some_models(whole, self._first, shown) if hidden else whole
        hint = f"←→ {counted(hidden, 'more model')}" if hidden else "also in reports"
        table = self._view.content(listing, hint=hint)
        note = wrapped([(whole.note, "muted")], width)
        self._wanted = width, len(whole.rows) + 2 + len(note)

        def draw(width: int, height: int) -> list[Line]:
            return [*table.draw(width, max(height - len(note) - 1, height * 4 // 5)), [], *note]

        return replace(table, draw=draw, table=lambda: whole)

    def draw(self, width: int, height: int) -> tuple[int, int]:
        self._view.fill(self._bench, partial(self._content, width))
        return self._wanted

    def action_shift(self, step: int) -> None:
        self._first = max(self._first + step, 0)


@lru_cache(maxsize=1)
def _some_models(whole: Listing, first: int, count: int) -> Listing:
    own = slice(1 + first, 1 + first + count)
    rows = [[row[0], *row[own]] for row in whole.rows]
    return replace(whole, columns=[whole.columns[0], *whole.columns[own]], rows=rows)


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
            return beside(left, room + 3, right)

        title = "Run {} against run {}".format(*self._numbers)
        return Content(draw, title, "", True, lambda: found.figures, lambda: found.chart)

    def draw(self, width: int, height: int) -> tuple[int, int]:
        self.panel.fill(self._bench, self._content)
        return 120, 32
