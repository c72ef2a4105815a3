"""The list behind `!`: what the engine found, with a fix on enter."""

from functools import partial

from logit_engine.analysis import Analysis
from logit_engine.findings.threshold import with_few_caught
from logit_engine.results.model.overview import SEVERITIES
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import upper_first
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.prompts.options import choose_option
from logit_tui.explorer.state.edits import mended
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import Scroller
from logit_tui.explorer.widgets.panel import Content, centred
from logit_tui.views.remedies import without_flags


def _findings(analysis: Analysis) -> tuple[list[Notice], float | None]:
    return analysis.findings, analysis.better_threshold


def notices_of(bench: Workbench) -> list[Notice]:
    """Only the threshold's own is made anew when that moves, and no key waits for it."""
    findings, better = bench.need(_findings)
    return with_few_caught(findings, bench.fitted(), better)


def apply_fix(bench: Workbench, fix: Fix) -> None:
    if fix.edit:
        bench.edit(mended(bench.exact_spec, fix.edit))
    if fix.asks:
        choose_option(bench, fix.asks)
    else:
        bench.say(f"Done: {fix.label}. Press u to undo, or ! for what is left.")


class Notices(Dialog):
    BINDINGS = bindings(key("enter", "apply", label="apply this fix"), key("! q", "close"))

    def __init__(self, bench: Workbench) -> None:
        self._bench, self._view = bench, Scroller()
        super().__init__(panel=self._view)
        self._notices: list[Notice] = []
        shown = filter(None, [bench.view_refusal])
        self._of_view = [Notice(str(each), Severity.CAUTION, each.fixes) for each in shown]

    @property
    def _stops(self) -> list[tuple[Notice, Fix | None]]:
        """Where the cursor can be: on each fix, or on a notice that has none."""
        return [(notice, fix) for notice in self._notices for fix in notice.fixes or [None]]

    def _lines(self, width: int) -> tuple[list[Line], range]:
        """All the lines, and those of the focused notice."""
        lines: list[Line] = []
        (focused, focused_fix), focus = self._stops[self._view.cursor], range(0)
        for notice in self._notices:
            start, (word, tone), here = len(lines), SEVERITIES[notice.severity], notice is focused
            text = wrapped([(without_flags(notice.text), "" if here else "muted")], width - 10)
            for at, line in enumerate(text):
                sign = "▸ " if here and not at and not notice.fixes else "  "
                lines.append([(("" if at else word).ljust(8), tone), (sign, "key"), *line])
            for fix in notice.fixes:
                sign, tone = ("▸ ", "cursor") if here and fix is focused_fix else ("", "accent")
                label = f"→ {upper_first(fix.label)}"
                lines.append([(sign.rjust(10), "key"), (label, tone)])
            focus = range(start, len(lines)) if here else focus
            lines.append([])
        return lines[:-1], focus

    def _window(self, width: int, height: int) -> list[Line]:
        lines, focus = self._lines(width)
        top = self._view.top = max(0, min(self._view.top, focus.start), focus.stop - height)
        return lines[top:]

    def _content(self) -> Content:
        """Where there is no model, the reason is the one notice."""
        self._notices = []  # nothing stale is left if the next lines wait
        if refusal := self._bench.refusal:
            self._notices = [Notice(f"No model: {refusal}", Severity.ALARM, refusal.fixes)]
        else:
            self._notices = [*self._of_view, *notices_of(self._bench)]
        if not self._notices:
            text = "Nothing to report: the data and the fit passed every check."
            return centred(text, title="Notices")
        self._view.count = len(self._stops)
        self._view.go_to(self._view.cursor)
        number = self._notices.index(self._stops[self._view.cursor][0]) + 1
        position = f"{number} of {len(self._notices)}"
        return Content(self._window, "Notices, worst first", position, active=True)

    def draw(self, width: int, height: int) -> tuple[int, int]:
        self._view.fill(self._bench, self._content)
        width = min(width, 96)
        return width, len(self._lines(width)[0]) if self._notices else 5

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "apply" or bool(self._notices and self._stops[self._view.cursor][1])

    def action_apply(self) -> None:
        if fix := self._stops[self._view.cursor][1]:
            self.action_close(partial(apply_fix, self._bench, fix))
