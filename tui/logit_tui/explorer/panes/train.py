"""3 Train: the solver and penalty, and the loss as it falls."""

import time

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.fitter import Training
from logit_engine.results.parts import Chart
from logit_engine.results.training import (
    gap_chart,
    loss_chart,
    path_chart,
    strength_chart,
    training_facts,
)
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.panes.form import Form
from logit_tui.explorer.prompts.options import Field
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, Panel, paragraph

_REPLAY_SECONDS = 1.5
_OTHER_CHARTS = "the distance from the optimum, or how λ was chosen"
_EPOCHS = (None, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 20_000)
_RATES = (None, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_STRENGTHS = (None, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)


def _optimum(analysis: Analysis) -> float | None:
    if analysis.spec.solver == "newton":
        return None
    analysis.check()
    return analysis.optimum.deviance / 2 / analysis.likelihood.design.total_weight


def _training(analysis: Analysis) -> Training:
    return analysis.training


class TrainPane(Pane):
    TITLE = "Train"
    ABOUT = (
        "Newton's method finds the exact optimum in a few steps. SGD and the textbook single layer "
        "approach it one row at a time: t trains and draws their loss against it. Escape stops a "
        "long run and keeps it. A ridge or lasso shows its coefficient path here."
    )
    BINDINGS = bindings(
        key("t", "train", "Train with SGD, or show the run again", "train"),
        key("v V", "flip", f"Show the other chart: {_OTHER_CHARTS}", "view"),
    )
    first_keys = "t v"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._form, self._facts = Form(bench, "Solver"), Panel("facts")
        self._chart, self._lower = Panel("chart"), Panel("lower")
        self._reading = Panel("reading", False)
        self._seen: object = None  # the choices whose run has been watched
        self._replay_began: float | None = None
        self._flipped = self._has_two_charts = False
        self._drawn: tuple[Training, int | None, list[Chart]] | None = None
        self.keyed = self._form

    def compose(self) -> ComposeResult:
        side = Vertical(self._form, self._facts, classes="side")
        yield from (Horizontal(side, Vertical(self._chart, self._lower)), self._reading)

    @property
    def moving(self) -> bool:
        return self._replay_began is not None

    def interrupt(self) -> None:
        self._replay_began = None

    def action_train(self) -> None:
        spec, self._seen = self.bench.spec, None
        self.bench.paused = False
        if spec.solver == "newton":
            self.bench.edit(with_option(spec, "solver", "sgd"))

    def _run(self) -> tuple[Training, float | None, int | None]:
        """The run, live or finished, the optimum, and how many of its epochs to show."""
        key = self.bench.spec.model_choices
        optimum = self.bench.need(_optimum)
        try:
            training = self.bench.need(_training)
        except Waiting:
            live, job = self.bench.partial_result, self.bench.running
            if not (isinstance(live, Training) and job and time.monotonic() - job.started > 0.3):
                raise
            self._seen = key if len(live.fit.loss) > 1 else self._seen
            return live, optimum, None
        if optimum is not None and self._seen != key and self.screen.is_active:
            self._seen, self._replay_began = key, time.monotonic()
        began = self._replay_began
        if began is None or (share := (time.monotonic() - began) / _REPLAY_SECONDS) >= 1:
            self._replay_began = None
            return training, optimum, None
        return training, optimum, round(len(training.fit.loss) ** share)

    def draw(self) -> None:
        spec = self.bench.spec
        exact, shrunk = spec.solver == "newton", spec.penalty in ("ridge", "lasso")
        textbook = spec.solver == "single-layer"
        fields = [
            Field("solver", "Solver"),
            Field("epochs", "Epochs", "500" if textbook else "auto", _EPOCHS, idle=exact),
            Field("learning_rate", "Rate", "1" if textbook else "auto", _RATES, idle=exact),
            Field("early_stopping", "Stop early", idle=exact),
            Field("penalty", "Penalty", idle=not exact),
            Field("strength", "λ", "by folds", _STRENGTHS, idle=not shrunk),
            Field("link", "Link"),
        ]
        self._form.show(self._form.filled(fields))
        self._has_two_charts = not exact or (shrunk and spec.strength is None)
        self._lower.display = self._has_two_charts and self.is_tall
        self.fill(self._chart, self._chart_content)
        if self._lower.display:
            self.fill(self._lower, lambda: self.charted(self._charts()[-1]), quiet=True)
        self.fill(self._facts, lambda: still(training_facts(*self._run())), quiet=True)
        self.fill(self._reading, self._reading_content, quiet=True)

    def _charts(self) -> list[Chart]:
        if self.bench.spec.penalty in ("ridge", "lasso"):
            folds = self.bench.need(strength_chart)
            return [self.bench.need(path_chart), *filter(None, [folds])]
        training, optimum, shown = self._run()
        if self._drawn is None or self._drawn[0] is not training or self._drawn[1] != shown:
            charts = [loss_chart(training, optimum, shown)]
            if optimum is not None:
                charts.append(gap_chart(training, optimum, shown))
            self._drawn = training, shown, charts
        return self._drawn[2]

    def _main_chart(self) -> Chart:
        return self._charts()[-1 if self._flipped and not self._lower.display else 0]

    def _chart_content(self) -> Content:
        chart = self._main_chart()
        return self.charted(chart, hint="any key skips" if self.moving else "")

    def _reading_content(self) -> Content:
        note = self._main_chart().note
        if self.moving or self.bench.partial_result:
            note = ""
        return paragraph((note + " ", ""), (self._form.help if self._form.cursor else "", "muted"))

    def action_flip(self) -> None:
        self._flipped = not self._flipped

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "flip" or (self._has_two_charts and not self._lower.display)
