"""The list behind `!`: what the engine found, with a fix on enter."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from logit_engine.analysis import Analysis
from logit_engine.spec.options import DEFAULTS, Spec
from logit_engine.support.notices import Fix, Notice, Severity
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.dialogs.base import Dialog
from logit_tui.explorer.dialogs.target import pick_target
from logit_tui.explorer.keys import Command
from logit_tui.explorer.panes.prepare import PreparePane
from logit_tui.explorer.state.edits import mended, with_option
from logit_tui.explorer.widgets.form import Field, open_field
from logit_tui.explorer.widgets.listview import Scroller
from logit_tui.explorer.widgets.panel import Content, centred
from logit_tui.views.overview import SEVERITIES
from logit_tui.views.remedies import Remedy, remedies_in, without_flags

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer

_UNDER_PREPARE = {
    "drop": "take columns out with space",
    "use": "put columns in with space",
    "numeric": "change a type with c",
    "spline": "change a spline with s",
    "interact": "change an interaction with i",
    "merge": "merge levels with m",
    "reference": "choose a reference level with f",
    "event": "choose the event",
    "order": "put the classes in order",
}


def notices_of(analysis: Analysis) -> list[Notice]:
    return analysis.notices


@dataclass(frozen=True)
class _Finding:
    text: str
    severity: Severity
    fixes: list[Command]


class Notices(Dialog):
    def __init__(self, explorer: "Explorer") -> None:
        self._explorer, self._scroller = explorer, Scroller()
        self._findings: list[_Finding] = []

    def _find(self) -> list[_Finding]:
        """Where there is no model, the reason is the one finding."""
        bench = self._explorer.bench
        if refusal := bench.refusal:
            notices = [Notice(f"No model: {refusal}", Severity.ALARM)]
        else:
            notices = bench.need(notices_of)
        findings = []
        for notice in notices:
            fixes = [self._fix(fix) for fix in notice.fixes]
            if not notice.fixes:
                fixes = [self._remedy(remedy) for remedy in remedies_in(notice.text)]
            findings.append(_Finding(without_flags(notice.text), notice.severity, fixes))
        return findings

    def _editing(self, label: str, change: Callable[[Spec], Spec]) -> Command:
        def apply() -> None:
            self._explorer.edit(change(self._explorer.bench.exact_spec))
            self._explorer.say(f"Done: {label}. Press u to undo, or ! for what is left.")

        return Command("", apply, label)

    def _fix(self, fix: Fix) -> Command:
        return self._editing(fix.label, partial(mended, edit=dict(fix.edit)))

    def _remedy(self, remedy: Remedy) -> Command:
        explorer, option, words = self._explorer, remedy.option, remedy.words
        if remedy.value:
            in_use = getattr(explorer.bench.spec, option) == remedy.value
            value = DEFAULTS[option] if in_use else remedy.value
            label = f"leave out {words}" if in_use else f"use {words}"
            return self._editing(label, partial(with_option, name=option, value=value))
        if option == "target":
            return Command("", partial(pick_target, explorer), "choose the target")
        if option in _UNDER_PREPARE:
            go = partial(explorer.turn_to, PreparePane)
            return Command("", go, f"go to Prepare, to {_UNDER_PREPARE[option]}")
        field = Field(option, words.capitalize())
        return Command("", partial(open_field, explorer, field), f"set {words}")

    @property
    def _stops(self) -> list[tuple[int, int]]:
        """Where the cursor can be: on each fix, or on a notice that has none."""
        return [
            (number, at)
            for number, finding in enumerate(self._findings)
            for at in range(len(finding.fixes) or 1)
        ]

    def _lines(self, width: int) -> tuple[list[Line], range]:
        """All the lines, and those of the focused notice."""
        lines: list[Line] = []
        focused, focus = self._stops[self._scroller.cursor], range(0)
        for number, finding in enumerate(self._findings):
            start, (word, tone) = len(lines), SEVERITIES[finding.severity]
            here = number == focused[0]
            text = wrapped([(finding.text, "" if here else "muted")], width - 10)
            for at, line in enumerate(text):
                sign = "▸ " if here and not at and not finding.fixes else "  "
                lines.append([(("" if at else word).ljust(8), tone), (sign, "key"), *line])
            for at, fix in enumerate(finding.fixes):
                sign, tone = ("▸ ", "cursor") if (number, at) == focused else ("", "accent")
                label = f"→ {fix.help[0].upper()}{fix.help[1:]}"
                lines.append([(sign.rjust(10), "key"), (label, tone)])
            focus = range(start, len(lines)) if here else focus
            lines.append([])
        return lines[:-1], focus

    def _draw(self, width: int, height: int) -> list[Line]:
        lines, focus = self._lines(width)
        top = self._scroller.top = max(0, min(self._scroller.top, focus.start), focus.stop - height)
        return lines[top:]

    def content(self) -> Content:
        self._findings, self._scroller.count = [], 0  # nothing stale is left if the next line waits
        self._findings = self._find()
        if not self._findings:
            text = "Nothing to report: the data and the fit passed every check."
            return centred(text, title="Notices")
        self._scroller.count = len(self._stops)
        self._scroller.go_to(self._scroller.cursor)
        position = f"{self._stops[self._scroller.cursor][0] + 1} of {len(self._findings)}"
        return Content(self._draw, "Notices, worst first", position, active=True)

    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        width = min(room[0], 96)
        return width, len(self._lines(width)[0]) if self._findings else 5

    def _apply(self, fix: Command) -> None:
        self.close()
        fix.run()

    def commands(self) -> list[Command]:
        commands = [*self._scroller.commands(), Command("! q", self.close)]
        if self._findings:
            number, at = self._stops[self._scroller.cursor]
            if fixes := self._findings[number].fixes:
                apply = partial(self._apply, fixes[at])
                commands.insert(0, Command("enter", apply, label="apply this fix"))
        return commands
