"""3 Train: the solver and penalty, and the model as it learns."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.findings.fit import convergence
from logit_engine.findings.settling import unsettled
from logit_engine.spec.options import Spec
from logit_engine.spec.syntax import ONE_SE
from logit_engine.support.notices import Notice
from logit_tui.drawing.text import Line, line_width, width_of, wrapped
from logit_tui.explorer.panes.base import PaneOfViews
from logit_tui.explorer.panes.form import Form
from logit_tui.explorer.panes.train import run_figures
from logit_tui.explorer.panes.train.projector import (
    BOUNDARY,
    CURVE,
    FOLDS,
    PATH,
    VIEWS,
    Projector,
    views_for,
)
from logit_tui.explorer.panes.train.weights import Weights
from logit_tui.explorer.prompts.options import Field
from logit_tui.explorer.state.edits import mended, with_option
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key, pair, sideways
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, Panel

_EPOCHS = (None, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 20_000)
_RATES = (None, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_STRENGTHS = (None, ONE_SE, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_MIXES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9)
_LEAPS = 20  # in a whole run
_CHART_ACTIONS = {  # and the views that they act on
    "turn_x": {CURVE, BOUNDARY},
    "turn_y": {BOUNDARY},
    "rescale": set(VIEWS) - {CURVE, BOUNDARY, PATH, FOLDS},
}


def _trouble(analysis: Analysis) -> Notice | None:
    found = *unsettled(analysis), *convergence(analysis)
    return max(found, key=lambda notice: notice.severity, default=None)


def _fields(spec: Spec) -> list[Field]:
    if not spec.is_stochastic:
        strength = Field("strength", "λ", "by folds", _STRENGTHS, idle=not spec.is_shrunk)
        mix = [Field("mix", "Mix α", "0.5", _MIXES, 0.5)] * (spec.penalty == "elastic")
        own = [Field("penalty", "Penalty"), *mix, strength]
    else:
        textbook = spec.solver == "single-layer"
        own = [
            Field("epochs", "Epochs", "500" if textbook else "auto", _EPOCHS),
            Field("learning_rate", "Rate", "1" if textbook else "auto", _RATES),
            Field("early_stopping", "Stop early"),
        ]
    return [Field("solver", "Solver"), *own, Field("link", "Link")]


def _sentences(text: str, width: int) -> str:
    """As many as fit, and the first in any case."""
    while width_of(text) > width and ". " in text:
        text = text.rpartition(". ")[0] + "."
    return text


class TrainPane(PaneOfViews):
    TITLE = "Train"
    ABOUT = (
        "Newton's method finds the exact optimum in a few steps. SGD and the textbook single layer "
        "approach it one row at a time: t trains, and shows the loss, the weights and the curve "
        "as they move. Pausing and stepping only look at a run; escape stops a long one and keeps "
        "it. A ridge, lasso or elastic net shows its path here."
    )
    VIEWS = VIEWS
    BINDINGS = bindings(
        key("t", "train", "Train with SGD, or show the run again", "train"),
        # Space comes before the choices' own, which enter still opens.
        [replace(b, priority=True) for b in key("space", "play", "Pause or play the run", "play")],
        pair(",", ".", "step", "Go one epoch back or on", "step", ", ."),
        pair("[", "]", "leap", "Go a twentieth of the run back or on", sign="[ ]"),
        pair("0", "$", "wind", "Go to the start of the run, or its end", sign="0 $"),
        sideways("step", ""),
        key("tab shift+tab", "switch", "Between the choices and the weights"),
        key("f", "mend", "Apply the fix for a run that has not settled"),
        pair("X", "x", "turn_x", "Take the next variable across (X for the one before)", "axis"),
        pair("Y", "y", "turn_y", "Take the next variable up (Y for the one before)", "axis"),
        key("s", "rescale", "Put the epochs on a log scale, or take them off it"),
        key("c", "clear", "Clear away the earlier runs"),
    )
    first_keys = "t space v full_stop x y"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._form, self._weights = Form(bench, "Solver"), Weights()
        self._tabs, self._chart = Panel("views", False), Panel("chart")
        self._facts, self._small = Panel("side"), [Panel(), Panel()]
        self._lower = Horizontal(self._facts, *self._small, classes="lower")
        self._timeline, self._reading = Panel("slider", False), Panel("reading", False)
        self._projector = Projector(bench)
        self._playhead, self.keyed = self._projector.playhead, self._form
        self._notice: Notice | None = None
        self._has_film = False

    def compose(self) -> ComposeResult:
        side = Vertical(self._form, self._weights, classes="side")
        upper = Horizontal(side, self._chart, classes="upper")
        yield from (self._tabs, upper, self._lower, self._timeline, self._reading)

    @property
    def views(self) -> list[str]:
        return views_for(self.bench.spec)

    @property
    def moving(self) -> bool:
        return self._playhead.is_playing and self._has_film and self.screen.is_active

    def draw(self) -> None:
        self._notice, self._has_film = None, False
        with suppress(Exception):  # the panels say why
            film, self._has_film = self._projector.film(), True
            if self.screen.is_active:
                self._playhead.advance(film.last, film.is_live)
            self._notice = None if film.is_live else self.bench.need(_trouble)
        fields = _fields(self.bench.spec)
        self._form.styles.height = len(fields) + 2
        self._form.show(self._form.filled(fields, self.keyed is self._form))
        self._tabs.show(self.view_names())
        self.fill(self._chart, partial(self._chart_content, self.view))
        self.fill(self._weights, self._weights_content, quiet=True)
        self.fill(self._timeline, self._timeline_content, quiet=True)
        self.fill(self._reading, self._reading_content, quiet=True)
        self._lower.display, others = self.is_tall, self._other_views()
        if self.is_tall:
            self.fill(self._facts, self._facts_content, quiet=True)
        for at, panel in enumerate(self._small):
            panel.display = at < len(others) and self._projector.can_draw(others[at])
            if panel.display:
                self.fill(panel, partial(self._chart_content, others[at]), quiet=True)

    def _other_views(self) -> list[str]:
        """Those that there is room for under the chosen one."""
        room = self.is_tall * (1 + self.is_wide)
        chosen = self.view
        return [view for view in self.views if view != chosen][:room]

    def _chart_content(self, view: str) -> Content:
        chart, marks, motion = self._projector.picture(view)
        return self.charted(chart, marks, motion=motion)

    def _weights_content(self) -> Content:
        return self._weights.content(*self._projector.parameters(), self.keyed is self._weights)

    def _facts_content(self) -> Content:
        listing = run_figures.frame_facts(*self._projector.frame(), self._projector.earlier)
        return still(replace(listing, note=self._about()))

    def _about(self) -> str:
        """The method. Its first sentence fits one line."""
        spec = self.bench.spec
        method = spec.solver if spec.is_stochastic else self.bench.fitted().fit.method
        return run_figures.ABOUT.get(method, "")

    def _timeline_content(self) -> Content:
        film, at = self._projector.frame()
        sign = "▸" if self._playhead.is_playing else " " if self._playhead.at is None else "║"
        planned = self._projector.planned(film)
        return Content(lambda width, _: [run_figures.timeline(film, at, sign, planned, width)])

    def _reading_content(self) -> Content:
        """How the run went, and under that what has the focus."""
        film, parameters = self._projector.parameters()
        text, tone, offer = run_figures.verdict(film), "", Line()
        if film.is_live or self._playhead.furthest is not None:
            text = self._about()
        elif notice := self._notice:
            text, tone = notice.text, "warn"
            offer = [("  f ", "key"), (notice.fixes[0].label, "")] if notice.fixes else []
        note = ""
        if self.keyed is self._weights and self._weights.count:
            note = self._weights.reading(film, parameters)
        elif self._form.cursor and self.view == self.views[0]:
            note = self._form.help
        else:
            with suppress(Exception):  # the chart says why
                note = self._projector.picture(self.view).chart.note

        def draw(width: int, height: int) -> list[Line]:
            first: Line = [(_sentences(text, width - line_width(offer)), tone)]
            if line_width(first + offer) > width:
                return wrapped(first + offer, width)
            return [first + offer, [(_sentences(note, width), "muted")]]

        return Content(draw)

    def action_train(self) -> None:
        spec, self.bench.paused = self.bench.spec, False
        self._projector.replays = True
        if not spec.is_stochastic:
            self.bench.edit(with_option(spec, "solver", "sgd"))

    def action_play(self) -> None:
        self._playhead.toggle(self._projector.film().last)

    def action_step(self, step: int) -> None:
        film, at = self._projector.frame()
        self._playhead.go_to(at + step, film.last)

    def action_leap(self, direction: int) -> None:
        self.action_step(direction * max(self._projector.film().last // _LEAPS, 1))

    def action_wind(self, direction: int) -> None:
        film = self._projector.film()
        self._playhead.rest()
        if direction < 0:
            self._playhead.go_to(0, film.last)

    def action_switch(self) -> None:
        self.keyed = self._form if self.keyed is self._weights else self._weights

    def action_mend(self) -> None:
        if (notice := self.bench.need(_trouble)) and notice.fixes:
            self.bench.edit(mended(self.bench.exact_spec, notice.fixes[0].edit))

    def action_turn_x(self, step: int) -> None:
        self._projector.turn_axis(0, step, self.view == BOUNDARY)

    def action_turn_y(self, step: int) -> None:
        self._projector.turn_axis(1, step, True)

    def action_rescale(self) -> None:
        self._projector.log_scale = not self._projector.log_scale

    def action_clear(self) -> None:
        self._projector.forget_earlier()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in _CHART_ACTIONS:
            return not _CHART_ACTIONS[action].isdisjoint([self.view, *self._other_views()])
        if action == "mend":  # a key typed ahead waits for the finding
            return bool(self._notice) or not (self._has_film and self.bench.idle)
        return action != "clear" or bool(self._projector.earlier)
