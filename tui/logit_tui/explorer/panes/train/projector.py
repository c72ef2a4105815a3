"""Keeps the run that Train shows, live or finished, and draws each view of a frame of it."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from logit_engine.fit.sgd import planned_epochs
from logit_engine.fit.training import Training
from logit_engine.results.fitting import learning
from logit_engine.results.fitting import training as charts
from logit_engine.results.parts import Chart, Mark
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import counted
from logit_tui.drawing.charts import Motion
from logit_tui.explorer.panes.train.earlier_runs import EarlierRun, EarlierRuns
from logit_tui.explorer.panes.train.playhead import Playhead
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.film import Film, Path, course_of, setting_of

LOSS, CURVE, BOUNDARY, DISTANCE, RUNNING = "Loss", "Curve", "Boundary", "Distance", "Running mean"
PATH, FOLDS = "Path", "Choosing λ"
VIEWS = LOSS, PATH, FOLDS, CURVE, BOUNDARY, DISTANCE, RUNNING
_VARIABLES = {CURVE: 1, BOUNDARY: 2}  # that a view over the rows needs


class Picture(NamedTuple):
    chart: Chart
    marks: list[Mark]
    motion: Motion | None


def views_for(spec: Spec) -> list[str]:
    has_probabilities = spec.grouping != "matched"
    offered = {
        LOSS: not spec.is_shrunk,
        PATH: spec.is_shrunk,
        FOLDS: spec.is_tuned,
        CURVE: has_probabilities,
        BOUNDARY: has_probabilities,
        DISTANCE: spec.is_stochastic,
        RUNNING: spec.solver == "single-layer",
    }
    return [view for view in VIEWS if offered[view]]


class Projector:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.playhead = Playhead()
        self.replays = False  # the next run is to be played, even if it has been seen
        self.log_scale = False
        self.earlier: dict[str, EarlierRun] = {}
        self._finished = EarlierRuns()
        self._film: Film | None = None
        self._spec, self._choices = bench.spec, bench.spec.model_choices  # of the film
        self._charts: dict[tuple[str, bool], Chart] = {}
        self._axes: list[str | None] = [None, None]

    def film(self) -> Film:
        bench, film = self._bench, self._film
        setting = bench.need(setting_of, browsing=bench.spec.is_stochastic)  # beside the run
        choices = self._choices if bench.spec is self._spec else bench.spec.model_choices
        try:
            course, is_live = bench.need(course_of), False
        except Waiting:
            if isinstance(live := bench.partial_result, Training):
                course, is_live = live, True
            elif film and film.is_live and choices == self._choices:
                course, is_live = film.course, True
            else:
                raise
        is_same = film and (film.setting, film.course, film.is_live) == (setting, course, is_live)
        if not (film and is_same and bench.spec is self._spec):
            film = self._load(Film(setting, course, is_live), choices)
        if self.replays:
            self.replays = False
            self.playhead.restart()
        return film

    def _load(self, film: Film, choices: Spec) -> Film:
        before, course = self._film, film.course
        goes_on = before and choices == self._choices and film.last >= before.last
        if not goes_on:
            self.playhead.rest()
            was_stopped = before and before.course is course
            is_new = not was_stopped and choices not in self._finished
            self.replays |= is_new and choices.is_stochastic
        if isinstance(course, Training) and not film.is_live:
            self._finished.add(choices, film.setting, course)
        self._film, self._spec, self._choices, self._charts = film, self._bench.spec, choices, {}
        self.earlier = self._finished.beside(choices, film.setting)
        return film

    def forget_earlier(self) -> None:
        self._finished.clear()
        self._load(self.film(), self._choices)

    def frame(self) -> tuple[Film, int]:
        film, at = self.film(), self.playhead.at
        return film, film.kept if at is None else at

    def parameters(self) -> tuple[Film, Floats]:
        film, at = self.frame()
        return film, film.course.trail[at]

    def planned(self, film: Film) -> int:
        """The epochs that a live run will have, if that is known."""
        return (planned_epochs(self._spec.solver, self._spec.epochs) or 0) if film.is_live else 0

    def axes(self) -> list[str]:
        """The variables across and up: as chosen, or else those that tell most."""
        names = self._bench.need(learning.variables_to_draw, browsing=True)
        spare = iter([name for name in names if name not in self._axes])
        found = (name if name in names else next(spare, None) for name in self._axes)
        return [name for name in found if name] or names[:1]

    def turn_axis(self, axis: int, step: int, skips_other: bool) -> None:
        names, axes = self._bench.need(learning.variables_to_draw, browsing=True), self.axes()
        if len(axes) < 2:
            return
        at = names.index(axes[axis]) + step
        at += step * (skips_other and len(names) > 2 and names[at % len(names)] in axes)
        if (name := names[at % len(names)]) in axes:
            axes.reverse()
        axes[axis] = name
        self._axes = [*axes]

    def can_draw(self, view: str) -> bool:
        """False once the model is known to have too few variables for it."""
        with suppress(Waiting, Refusal):
            return view not in _VARIABLES or len(self.axes()) >= _VARIABLES[view]
        return True

    def picture(self, view: str) -> Picture:
        film, at = self.frame()
        if view in _VARIABLES:
            return self._over_rows(view, film.course.trail[at])
        if isinstance(film.course, Path):
            chart = self._bench.need(charts.path_chart if view == PATH else charts.strength_chart)
            assert chart
            here = Mark(math.log10(film.course.strengths[at]), tone="key")
            return Picture(chart, [here] * (at != film.kept), None)
        return self._over_epochs(view, film, film.course, at)

    def _over_rows(self, view: str, parameters: Floats) -> Picture:
        axes, need = self.axes(), self._bench.need
        if len(axes) < _VARIABLES[view]:
            wanted = counted(_VARIABLES[view], "variable")
            raise Refusal(f"A {view.lower()} needs {wanted} in the model.")
        if view == CURVE:
            scene = need(learning.curve_scene, axes[0], browsing=True)
            return Picture(scene.chart, [], Motion(scene.curves(parameters)))
        scene = need(learning.boundary_scene, *axes, browsing=True)
        return Picture(scene.chart, [], Motion(regions=scene.regions(parameters)))

    def _over_epochs(self, view: str, film: Film, training: Training, at: int) -> Picture:
        if (view, self.log_scale) not in self._charts:
            chart = self._by_epoch(view, film, training)
            self._charts[view, self.log_scale] = (
                charts.on_log_scale(chart) if self.log_scale else chart
            )

        def across(frame: int) -> float:
            epoch = frame + training.first
            return math.log10(max(epoch, 1)) if self.log_scale else epoch

        x, train = across(at), training.train_loss[at]
        if view == DISTANCE:
            train = float(charts.gaps([train], film.setting.least_loss or 0)[0])
        marks = [Mark(x, train, "accent")]
        if view == LOSS and training.test_loss:
            marks.insert(0, Mark(x, training.test_loss[at], "second"))
        elif view == RUNNING and at:
            marks.insert(0, Mark(x, training.fit.loss[at - 1], "third"))
        if at < film.last and not self.playhead.is_playing:
            marks.append(Mark(x, tone="muted"))
        furthest = self.playhead.furthest
        motion = None if furthest is None else Motion(until=across(furthest))
        return Picture(self._charts[view, self.log_scale], marks, motion)

    def _by_epoch(self, view: str, film: Film, training: Training) -> Chart:
        optimum, planned, runs = film.setting.least_loss, self.planned(film), self.earlier.items()
        if view == LOSS or optimum is None:
            faint = [replace(run.loss, label=label) for label, run in runs]
            return charts.loss_chart(training, optimum, faint, planned)
        if view == DISTANCE:
            faint = [replace(run.gap, label=label) for label, run in runs]
            return charts.gap_chart(training, optimum, faint, planned)
        return charts.running_mean_chart(training, optimum, planned)
