"""The list behind `r`, and the comparison of two runs."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from logit_tui.drawing.charts import chart_lines
from logit_tui.drawing.tables import table_lines
from logit_tui.drawing.text import Line, clipped, line_width, wrapped
from logit_tui.explorer.dialogs.base import Dialog
from logit_tui.explorer.keys import Command
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import Content, centred
from logit_tui.views.runs import runs_listing, versus

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer


class Runs(Dialog):
    def __init__(self, explorer: "Explorer") -> None:
        self._explorer, self._view = explorer, ListView()
        self._marked: list[int] = []

    def content(self) -> Content:
        journal = self._explorer.journal
        if not journal.runs:
            return centred("No model has been fitted yet.", title="Runs")
        current = journal.position_of(self._explorer.bench.spec)
        listing = runs_listing(journal.runs, current, self._marked)
        if len(listing.rows) != self._view.count:
            self._view.cursor = len(journal.runs) - 1 if current is None else current
        hint = (
            "Change a choice, then come back to compare."
            if len(journal.runs) == 1
            else listing.note
        )
        return self._view.content(listing, hint=hint)

    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        return min(room[0], 110), max(len(self._explorer.journal.runs) + 1, 4)

    def _mark(self) -> None:
        at = self._view.cursor
        self._marked = (
            [m for m in self._marked if m != at] if at in self._marked else [*self._marked[-1:], at]
        )
        if len(self._marked) == 2:
            self._compare()

    def _compare(self) -> None:
        at = self._view.cursor
        chosen = list(dict.fromkeys([*self._marked, at, at - 1 if at else 1]))[:2]
        self._explorer.open(Comparison(self._explorer, min(chosen), max(chosen)))

    def _go_back(self) -> None:
        self.close()
        self._explorer.edit(self._explorer.journal.runs[self._view.cursor].spec)
        self._explorer.say(f"Back at run {self._view.cursor + 1}.")

    def commands(self) -> list[Command]:
        commands = [*self._view.commands(), Command("r q", self.close)]
        if self._view.count:
            commands.append(Command("enter", self._go_back, label="go back to it"))
        if self._view.count > 1:
            other = "the marked" if self._marked else "the one before"
            commands.append(Command("space", self._mark, label="mark two"))
            commands.append(Command("c", self._compare, label=f"compare with {other}"))
        return commands


class Comparison(Dialog):
    def __init__(self, explorer: "Explorer", first: int, second: int) -> None:
        runs = explorer.journal.runs
        self._explorer, self._numbers = explorer, (first + 1, second + 1)
        self._specs = runs[first].spec, runs[second].spec

    def content(self) -> Content:
        found = self._explorer.bench.need(versus, self._specs, self._numbers)

        def draw(width: int, height: int) -> list[Line]:
            side = min(max(34, width // 3), width)
            room = width - side - 3
            right = table_lines(found.figures, side)
            for text in found.findings:
                if height > 18 or text is found.findings[0]:
                    right.append([])
                right += wrapped([(text, "")], side)
            chart = chart_lines(found.chart, room, height - 1, ascii_only=self._explorer.plain)
            if not chart:
                return right
            left = [clipped([(found.chart.title, "title")], room), *chart]
            empty: Line = []
            pairs = zip_longest(left, right, fillvalue=empty)
            return [[*a, (" " * (room + 3 - line_width(a)), ""), *b] for a, b in pairs]

        return Content(draw, "Run {} against run {}".format(*self._numbers), active=True)

    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        return min(room[0], 120), 32

    def commands(self) -> list[Command]:
        return [Command("enter q c", self.close)]
