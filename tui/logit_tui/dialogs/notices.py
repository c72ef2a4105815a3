"""The list behind `!`: what the engine found, with a fix on enter."""

from typing import TYPE_CHECKING

from logit_engine.analysis import Analysis
from logit_engine.notices import Notice
from logit_engine.spec import Stage
from logit_tui.dialogs.base import Dialog
from logit_tui.drawing.text import Line, wrapped
from logit_tui.keys import Command
from logit_tui.state.edits import mended
from logit_tui.views.overview import SEVERITIES
from logit_tui.widgets.listview import Scroller
from logit_tui.widgets.panel import Content, centred

if TYPE_CHECKING:
    from logit_tui.explorer import Explorer


def notices_of(analysis: Analysis) -> list[Notice]:
    return analysis.notices


class Notices(Dialog):
    def __init__(self, explorer: "Explorer") -> None:
        self._explorer, self._scroller = explorer, Scroller()
        self._notices: list[Notice] = []

    @property
    def _stops(self) -> list[tuple[int, int]]:
        """Where the cursor can be: on each fix, or on a notice that has none."""
        return [
            (n, f) for n, notice in enumerate(self._notices) for f in range(len(notice.fixes) or 1)
        ]

    def _lines(self, width: int) -> tuple[list[Line], range]:
        """All the lines, and those of the focused notice."""
        lines: list[Line] = []
        focused, focus = self._stops[self._scroller.cursor], range(0)
        for number, notice in enumerate(self._notices):
            start, (word, tone) = len(lines), SEVERITIES[notice.severity]
            here = number == focused[0]
            for at, line in enumerate(
                wrapped([(notice.text, "" if here else "muted")], width - 10)
            ):
                sign = "▸ " if here and not at and not notice.fixes else "  "
                lines.append([(("" if at else word).ljust(8), tone), (sign, "key"), *line])
            for at, fix in enumerate(notice.fixes):
                chosen = (number, at) == focused
                label = f"{fix.label[0].upper()}{fix.label[1:]}"
                lines.append(
                    [
                        (" " * 8, ""),
                        ("▸ " if chosen else "  ", "key"),
                        (f"→ {label}", "cursor" if chosen else "accent"),
                    ]
                )
            focus = range(start, len(lines)) if here else focus
            lines.append([])
        return lines[:-1], focus

    def _draw(self, width: int, height: int) -> list[Line]:
        lines, focus = self._lines(width)
        top = self._scroller.top = max(0, min(self._scroller.top, focus.start), focus.stop - height)
        return lines[top:]

    def content(self) -> Content:
        self._notices, self._scroller.count = [], 0
        self._notices = self._explorer.bench.need(Stage.FIT, notices_of)
        if not self._notices:
            return centred(
                "Nothing to report: the data and the fit passed every check.", title="Notices"
            )
        self._scroller.count = len(self._stops)
        self._scroller.go_to(self._scroller.cursor)
        position = f"{self._stops[self._scroller.cursor][0] + 1} of {len(self._notices)}"
        return Content(self._draw, "Notices, worst first", position, active=True)

    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        width = min(room[0], 96)
        return width, len(self._lines(width)[0]) if self._notices else 5

    def commands(self) -> list[Command]:
        commands = [*self._scroller.commands(), Command("! q", self.close)]
        if self._notices:
            number, at = self._stops[self._scroller.cursor]
            if fixes := self._notices[number].fixes:

                def apply() -> None:
                    self.close()
                    self._explorer.edit(
                        mended(self._explorer.bench.exact_spec, dict(fixes[at].edit))
                    )
                    self._explorer.say(
                        f"Done: {fixes[at].label}. Press u to undo, or ! for what is left."
                    )

                commands.insert(0, Command("enter", apply, label="apply this fix"))
        return commands
