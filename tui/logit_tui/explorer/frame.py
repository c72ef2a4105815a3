"""The screen around the panes, and drawing it from the workbench."""

from contextlib import suppress

from textual.app import ComposeResult

from logit_tui.explorer import bars
from logit_tui.explorer.panes.data.pane import DataPane
from logit_tui.explorer.panes.evaluate.pane import EvaluatePane
from logit_tui.explorer.panes.model.pane import ModelPane
from logit_tui.explorer.panes.predict import PredictPane
from logit_tui.explorer.panes.prepare.pane import PreparePane
from logit_tui.explorer.panes.reduce import ReducePane
from logit_tui.explorer.panes.select import SelectPane
from logit_tui.explorer.panes.train.pane import TrainPane
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.state.opening import load_charts
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import Command, QuickScreen, commands_of
from logit_tui.explorer.widgets.panel import Panel, centred, paragraph
from logit_tui.views.runs import run_of

PANES = (
    DataPane,
    PreparePane,
    TrainPane,
    ModelPane,
    EvaluatePane,
    SelectPane,
    ReducePane,
    PredictPane,
)
_LEAST_SIZE = (60, 18)
_ANIMATION_SECONDS, _PROGRESS_SECONDS = 0.05, 0.25


class Frame(QuickScreen, inherit_bindings=False):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench, self.is_stale = bench, True
        self.panes = [kind(bench) for kind in PANES]
        self.pane = self.panes[0]
        self._tabs = Panel("tabs", False, "band", margin=0, fades=False)
        self._status = Panel("status", False, "band", fades=False)
        self._rows = Panel("status", False, "band", fades=False)
        self._footer, self._curtain = Panel("keys", False, fades=False), Panel("curtain", False)
        self._curtain.show(
            centred("Terminal too small: {}×{} is the least.".format(*_LEAST_SIZE), "warn")
        )

    def compose(self) -> ComposeResult:
        yield from (self._tabs, *self.panes, self._rows, self._status, self._footer, self._curtain)

    @property
    def settled(self) -> bool:
        return self.bench.idle and not (self.bench.tasks or self.is_stale or self.pane.moving)

    @property
    def next_change(self) -> float | None:
        """Seconds until the screen is due to change without a key or a result."""
        if self.pane.moving:
            return _ANIMATION_SECONDS
        if self.bench.tasks:
            return _PROGRESS_SECONDS
        return None if self.bench.idle else self.bench.grace

    def greet(self, key: str = "") -> None:
        """Before each key, and whenever there is none."""

    def footer_keys(self) -> list[Command]:
        raise NotImplementedError

    def draw(self) -> None:
        bench, top, (width, height) = self.bench, self.app.screen, self.app.size
        self.is_stale = False
        bench.spell_out()
        self._rows.display = bench.spec.chooses_rows
        if self._rows.display:
            self._rows.show(bars.chosen_rows(bench))
        self.set_class(self.pane.is_wide, "wide")
        self.set_class(self.pane.is_tall, "tall")
        self.set_class(width < 76, "narrow")
        self.set_class(height < 22, "short")
        self._curtain.display = width < _LEAST_SIZE[0] or height < _LEAST_SIZE[1]
        for pane in self.panes:
            pane.display = pane is self.pane and bool(bench.source or top is self)
        with suppress(Waiting), bench.reporting():
            for dialog in self.app.screen_stack:
                if isinstance(dialog, Dialog):
                    dialog.present(dialog is top and not self._curtain.display)
            bench.view_refusal = None
            self.pane.draw()
        self.set_focus(self.pane.keyed, scroll_visible=False)
        with suppress(Exception):  # the status line reports it
            bench.fitted()
            bench.journal.add(bench.need(run_of))
            bench.need(load_charts, browsing=True)
        bench.remember()
        self._tabs.show(bars.tabs([pane.TITLE for pane in self.panes], self.pane.TITLE, bench))
        self._status.fill(bench, lambda: bars.status(bench))
        if bench.message:
            footer = paragraph(bench.message)
        elif top is self:
            footer = bars.keys(self.footer_keys(), bars.offer(bench))
        else:
            footer = bars.keys(commands_of(top))
        self._footer.show(footer)
        self._footer.styles.height = min(len(footer.draw(width - 2, 3)), 3)
