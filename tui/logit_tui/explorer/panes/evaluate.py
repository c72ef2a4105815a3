"""5 Evaluate: the curves, the confusion matrix and the threshold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.evaluate.confusion import Confusion
from logit_engine.results import evaluation
from logit_engine.results.concordance import concordance_facts
from logit_engine.results.contents import views
from logit_engine.results.curves import MARKED, Curve
from logit_engine.results.numbers import fixed
from logit_engine.results.parts import Chart, Listing
from logit_engine.results.section import EVALUATION
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import counted
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.panes.base import PaneOfViews
from logit_tui.explorer.panes.threshold import Threshold
from logit_tui.explorer.prompts.options import Field, choose_option
from logit_tui.explorer.prompts.rows import Rows
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.gridview import GridColumn
from logit_tui.explorer.widgets.keys import bindings, key, pair, sideways
from logit_tui.explorer.widgets.listview import following, following_cell, still
from logit_tui.explorer.widgets.panel import Content, Panel, paragraph

_DECLARED = [Curve(name, cast(Any, s.chart)) for name, s in views(EVALUATION).items() if s.chart]
_BY_NAME = {curve.name: curve for curve in (*MARKED, *_DECLARED)}
_WITHIN_SETS = "Within sets"


def _folds(analysis: Analysis) -> tuple[Chart, Listing]:
    return _BY_NAME["Folds"].chart(analysis), evaluation.folds_listing(analysis.cross_validation)


class EvaluatePane(PaneOfViews):
    TITLE = "Evaluate"
    ABOUT = (
        "How well the model does on rows that it never saw. The event is predicted where its "
        "probability is above the threshold. A threshold found by rule is chosen on the training "
        "rows, and only judged here."
    )
    VIEWS = (*_BY_NAME, _WITHIN_SETS)
    BINDINGS = bindings(
        key("enter", "list_rows", "List the rows in this cell", "rows"),
        pair("up k", "down j", "move", "Move among the cells of the matrix", "cell", "↑↓"),
        sideways("move_across", "Move along a row of the matrix"),
        key("n", "folds", "Choose the number of folds", "folds"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._tabs, self._reading = Panel("views", False), Panel("reading", False)
        self._chart, self._second, self._slider = Panel("chart"), Panel("second"), Threshold(bench)
        self._matrix, self._metrics, self._report = Panel("matrix"), Panel("metrics"), Panel()
        self._side = Vertical(
            self._matrix, self._metrics, self._report, self._second, classes="side"
        )
        self._cell, self._class_count = (1, 0), 2  # the missed events

    def compose(self) -> ComposeResult:
        yield from (self._tabs, Horizontal(self._chart, self._side), self._slider, self._reading)

    @property
    def views(self) -> Sequence[str]:
        return (_WITHIN_SETS, "Folds") if self.bench.spec.grouping == "matched" else (*_BY_NAME,)

    def _confusion(self) -> Confusion:
        analysis = self.bench.fitted()
        self._class_count = analysis.scores.class_count
        return analysis.scores.confusion(analysis.threshold)

    @property
    def _focus(self) -> tuple[int, int]:
        return self._cell[0] % self._class_count, self._cell[1] % self._class_count

    def draw(self) -> None:
        self._tabs.show(self.view_names())
        self._side.display = self._reading.display = self.view != _WITHIN_SETS
        if self.view == _WITHIN_SETS:
            self._slider.display, self.keyed = False, self
            self.fill(self._chart, lambda: still(self.bench.need(concordance_facts)))
            return
        curve, folding = _BY_NAME[self.view], self.view == "Folds"
        self.fill(
            self._matrix, self._folds_content if folding else self._matrix_content, quiet=True
        )
        self.fill(self._chart, partial(self._chart_content, curve))
        count, (width, height) = self._class_count, self.app.size
        self._metrics.display = self._slider.display = count == 2 and not folding
        self.keyed = self._slider if self._slider.display else self._matrix
        self._report.display = not folding and (height >= 24 or count > 2)
        self._second.display = self.is_tall and not folding and height >= 2 * count + 30
        self._matrix.styles.height = "1fr" if folding else min(count + 3, max(height - 12, 5))
        self._report.styles.height = count + 3 if self._second.display else "1fr"
        least = 36 if self._metrics.display else 44
        least = 52 if self.is_wide else least
        self._side.styles.width = min(max(7 * count + 18, least), width * 3 // 5)
        if self._metrics.display:
            self.fill(self._metrics, self._metrics_content, quiet=True)
            self.fill(self._slider, self._slider.slider, quiet=True)
        if self._report.display:
            self.fill(self._report, self._classes_content, quiet=True)
        if self._second.display:
            other = _BY_NAME["ROC" if curve.name == "Scores" else "Scores"]
            self.fill(self._second, partial(self._chart_content, other), quiet=True)
        self.fill(self._reading, partial(self._reading_content, curve), quiet=True)

    def _chart_of(self, curve: Curve) -> Chart:
        self.bench.fitted()
        if curve.name == "Folds":
            return self.bench.need(_folds)[0]
        return self.bench.need(curve.chart)

    def _chart_content(self, curve: Curve) -> Content:
        chart, analysis = self._chart_of(curve), self.bench.fitted()
        threshold = analysis.threshold
        marks = (
            [curve.mark(self._confusion(), threshold)]
            if curve.mark and threshold is not None
            else []
        )
        return self.charted(
            chart, marks, "" if curve.name == "Folds" else evaluation.judged_rows(analysis.scores)
        )

    def _matrix_content(self) -> Content:
        confusion, classes = self._confusion(), self.bench.fitted().outcome.classes
        listing = evaluation.confusion_listing(confusion, classes, self._focus)
        return following_cell(listing, *self._focus)

    def _metrics_content(self) -> Content:
        listing = evaluation.metrics_listing(self._confusion(), self.bench.fitted().scores)
        # In a low terminal the figures after the first five give way to the classes.
        self._metrics.styles.height = len(listing.rows) + 2 if self.is_tall else 7
        return still(listing if self.is_tall else replace(listing, rows=listing.rows[:5]))

    def _classes_content(self) -> Content:
        analysis = self.bench.fitted()
        classes, scores = analysis.outcome.classes, analysis.scores
        return following(
            evaluation.class_listing(self._confusion(), classes, scores), self._focus[0]
        )

    def _folds_content(self) -> Content:
        self._chart_of(_BY_NAME["Folds"])
        return still(self.bench.need(_folds)[1])

    def _reading_content(self, curve: Curve) -> Content:
        note = self._chart_of(curve).note
        if curve.mark is None:
            return paragraph((note, ""))
        reading = evaluation.read_confusion(self._confusion(), self.bench.fitted())

        def draw(width: int, height: int) -> list[Line]:
            drawn, more = wrapped([(reading, "")], width), wrapped([(note, "muted")], width)
            if len(drawn) > height:
                return [[(reading, "")]]
            return drawn + more if len(drawn + more) <= height else drawn

        return Content(draw)

    def action_move(self, step: int) -> None:
        self.action_move_across(step * (1 if self._class_count == 2 else self._class_count))

    def action_move_across(self, step: int) -> None:
        count, (actual, guess) = self._class_count, self._focus
        self._cell = divmod((actual * count + guess + step) % count**2, count)

    def action_list_rows(self) -> None:
        analysis, (actual, guess) = self.bench.fitted(), self._focus
        scores, classes = analysis.scores, analysis.outcome.classes
        title = f"{classes[actual]}, predicted as {classes[guess]}"
        if not len(found := scores.in_cell(actual, guess, analysis.threshold)):
            raise Refusal(f"No row is {title}.")
        shown = 1 if len(classes) == 2 else guess

        def probabilities(rows: Ints) -> list[str]:
            return [
                fixed(p) for p in scores.probabilities[shown, np.searchsorted(scores.rows, rows)]
            ]

        first = GridColumn(f"P({classes[shown]})", ("predicted", "accent"), True, probabilities)
        title += f" · {counted(len(found), 'row')}"
        Rows(self.bench.analysis, title, scores.rows[found], [first]).open()

    def action_folds(self) -> None:
        choose_option(self.bench, "cv", Field("cv", "Folds"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.view == _WITHIN_SETS:
            return action == "turn_view"
        return action == "turn_view" or (action == "folds") == (self.view == "Folds")
