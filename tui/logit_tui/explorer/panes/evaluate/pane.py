"""5 Evaluate: the confusion matrix, its rates, the curves and the threshold."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.evaluate.confusion import SHARES, Cell, Confusion
from logit_engine.results.judging import evaluation
from logit_engine.results.judging.decision import DECISION
from logit_engine.results.numbers import fixed
from logit_engine.results.parts import Listing
from logit_engine.spec.options import USUAL_DRAWS
from logit_engine.stages.benchmark.contest import Benchmark
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import counted
from logit_tui.explorer.panes.base import PaneOfViews
from logit_tui.explorer.panes.evaluate import reading
from logit_tui.explorer.panes.evaluate import scores as by_class
from logit_tui.explorer.panes.evaluate.drift import DriftView
from logit_tui.explorer.panes.evaluate.matrix import Matrix
from logit_tui.explorer.panes.evaluate.reading import MISSED
from logit_tui.explorer.panes.evaluate.threshold import Threshold
from logit_tui.explorer.panes.evaluate.views import (
    BENCHMARK,
    BOOTSTRAP,
    CURVES,
    DRIFT,
    NOTHING,
    TABLES,
    UNCHARTED,
    VIEWS,
    awaits_a_key,
    chart_of,
    curve_scores,
    table_content,
    views_for,
)
from logit_tui.explorer.prompts.options import Field, choose_option
from logit_tui.explorer.prompts.rows import Rows
from logit_tui.explorer.state.binning import may_have_points
from logit_tui.explorer.state.edits import mended
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.gridview import GridColumn
from logit_tui.explorer.widgets.keys import bindings, key, pair, sideways
from logit_tui.explorer.widgets.listview import following
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph


def _benchmark(analysis: Analysis) -> Benchmark:
    return analysis.benchmark


class EvaluatePane(PaneOfViews):
    TITLE = "Evaluate"
    ABOUT = (
        "How well the model does on rows that it never saw. The event is predicted where its "
        "probability is above the threshold. A threshold found by rule is chosen on the training "
        "rows, and only judged here."
    )
    VIEWS = VIEWS
    BINDINGS = bindings(
        pair("up k", "down j", "move", "Move among the cells and the rates", "cell", "↑↓"),
        key("enter", "list_rows", "List the rows in this cell", "rows"),
        sideways("move_across", "Move along a row of the matrix"),
        key("enter", "benchmark", "Fit gradient boosting", "run"),
        key("enter", "add_findings", "Add what was found to the model", "add"),
        key("n", "number", "Choose the number of folds or draws", "number"),
        key("b", "bootstrap", "Bootstrap: correct the figures for optimism"),
        key("s", "shrink", "Shrink the model by the bootstrap's slope, or undo that", "shrink"),
    )
    first_keys = "right v down"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._tabs, self._reading = Panel("views", False), Panel("reading", False)
        self._chart, self._second, self._slider = Panel("chart"), Panel("second"), Threshold(bench)
        self._matrix, self._rates, self._report = Matrix(bench.ascii_only), Panel(), Panel()
        self._table, self._drift = Panel("table"), DriftView(bench)
        self._left = Vertical(self._matrix, self._rates, self._report, self._table)
        self._right = Vertical(self._chart, self._second)
        self._sides = Horizontal(self._left, self._right)
        self._focus: Cell | str = MISSED  # or the key of a figure
        self._class_count, self._found_nothing = 2, False

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._sides, self._drift, self._slider, self._reading)

    @property
    def views(self) -> Sequence[str]:
        return views_for(self.bench.spec)

    @property
    def idle_views(self) -> list[str]:
        spec = self.bench.spec
        applies = {
            DECISION.name: self._class_count == 2,
            "Bands": may_have_points(spec),
            "Classes": self._class_count > 2,  # with two, the rates say the same
            DRIFT: spec.chooses_test_rows,
        }
        return [view for view, does in applies.items() if not does]

    @property
    def terms(self) -> list[str]:
        if self._has_table:
            return []
        if self._class_count > 2:
            return ["confusion"]
        if isinstance(focus := self._focus, str):
            return [focus, *["wilson"] * (focus in SHARES)]
        return [("tn", "fp", "fn", "tp")[2 * focus[0] + focus[1]], "threshold"]

    def _confusion(self) -> Confusion:
        analysis = self.bench.fitted()
        if (count := analysis.scores.class_count) != self._class_count:
            self._class_count, self._focus = count, MISSED
        return analysis.scores.confusion(analysis.threshold)

    @property
    def _has_table(self) -> bool:
        """Whether the view's own table takes the place of the matrix."""
        return self.view in TABLES

    def draw(self) -> None:
        self._drift.display, self._sides.display = self.view == DRIFT, self.view != DRIFT
        if self._drift.display:
            self._slider.display = self._reading.display = False
            self.keyed = self._drift.list
            self._tabs.show(self.view_names())
            return self._drift.draw(self.is_tall)
        self._table.display, self._matrix.display = self._has_table, not self._has_table
        has_chart = self.view not in UNCHARTED and not awaits_a_key(self.bench.spec, self.view)
        self._right.display = self._reading.display = has_chart
        if self._has_table:
            self.fill(
                self._table,
                partial(table_content, self.bench, self.view),
                quiet=self._right.display,
            )
        else:
            self.fill(self._matrix, self._matrix_content, quiet=True)
        if self._right.display:
            self.fill(self._chart, partial(self._view_content, self.view))
        self._found_nothing = False
        if self.view == BENCHMARK and has_chart:
            with suppress(Exception):  # its panel tells of it
                self._found_nothing = not self.bench.need(_benchmark).fix
        self._lay_out()
        self._tabs.show(self.view_names())
        other = "ROC" if self.view == "Scores" else "Scores"
        for panel, make in (
            (self._rates, self._rates_content),
            (self._slider, self._slider.slider),
            (self._report, self._classes_content),
            (self._second, partial(self._view_content, other)),
            (self._reading, self._reading_content),
        ):
            if panel.display:
                self.fill(panel, make, quiet=True)

    def _lay_out(self) -> None:
        count, (width, height) = self._class_count, self.app.size
        has_matrix = self._matrix.display
        self._rates.display = self._slider.display = has_matrix and count == 2
        self.keyed = self._slider if self._slider.display else self
        has_room = height >= 42 if count == 2 else height >= 3 * count + 15
        self._report.display = has_matrix and has_room and self.view != "Classes"
        self._report.styles.height = count + 3
        self._second.display = has_matrix and height >= 2 * count + 30
        self._second.styles.height = max(height // 3, 2 * count + 4)
        least = 44 if count == 2 or not has_matrix else max(7 * count + 24, 46)
        side = min(max(least, min(width * 9 // 20, 84)), width * 2 // 3)
        side = side if has_matrix else min(side, 54)  # a small table leaves the room to its chart
        self._left.styles.width = side if self._right.display else "1fr"

    def _view_content(self, view: str) -> Content:
        if view in TABLES:  # which says what rows it is of, and needs no probabilities
            return (
                self.charted(chart) if (chart := chart_of(self.bench, view)) else centred(NOTHING)
            )
        analysis = self.bench.fitted()
        threshold, rows = analysis.threshold, evaluation.judged_rows(analysis.scores)
        if view == "Classes":
            return replace(self._classes_content(), hint=rows)
        if view == "Scores":
            content = by_class.scores_content(analysis.scores, analysis.class_titles, threshold)
            event = analysis.class_titles[-1] if threshold is not None else "its own class"
            return replace(content, hint=f"predicted P({event})")
        if (chart := chart_of(self.bench, view)) is None:
            return centred(NOTHING)
        mark = CURVES[view].mark if view in CURVES else None
        scores = self.bench.need(curve_scores)
        marks = [mark(scores.roc, threshold)] if mark and threshold is not None else []
        content = self.charted(chart, marks, evaluation.judged_rows(scores))
        figure = chart.title.partition(" · ")[2] * (view in ("ROC", "Precision"))
        if figure and not self.is_wide:  # its tab names it
            return replace(content, title=figure[0].upper() + figure[1:])
        return content

    def _matrix_content(self) -> Content:
        confusion, analysis, focus = self._confusion(), self.bench.fitted(), self._focus
        parts = SHARES.get(focus, ([], [])) if isinstance(focus, str) else ([focus], [])
        rows = evaluation.judged_rows(analysis.scores)
        return self._matrix.content(confusion, analysis.class_titles, parts[0] + parts[1], rows)

    def _figures(self) -> Listing:
        return evaluation.metrics_listing(self._confusion(), self.bench.fitted().scores)

    def _rates_content(self) -> Content:
        listing, confusion = self._figures(), self._confusion()
        keys, height = list(listing.items), self.app.size.height
        shown = min(len(keys), max((height - 16) // 2, 2))
        self._rates.styles.height = shown + 2
        is_here = self._focus in keys
        content = following(listing, keys.index(self._focus) if is_here else None)
        has_intervals = evaluation.rate_interval(confusion, "accuracy", self.bench.fitted().scores)
        title = f"Rates{' · 95% intervals' * bool(has_intervals)}"
        hidden = f"F1 {fixed(confusion.of_class().f1)} · accuracy {fixed(confusion.accuracy)}"
        return replace(content, title=title, hint=hidden * (shown < 6), active=is_here)

    def _classes_content(self) -> Content:
        analysis, confusion = self.bench.fitted(), self._confusion()
        listing = evaluation.class_listing(confusion, analysis.class_titles, analysis.scores)
        has_cursor = self._class_count > 2 and not isinstance(self._focus, str)
        return following(listing, int(self._focus[0]) if has_cursor else None)

    def _reading_content(self) -> Content:
        if self._has_table:
            return paragraph((reading.note(self.bench, self.view), ""))
        confusion = self._confusion()
        return reading.of_focus(self.bench, self.view, confusion, self._focus, self._slider.warning)

    def action_move(self, step: int) -> None:
        self._confusion()
        self.action_move_across(step * (1 if self._class_count == 2 else self._class_count))

    def action_move_across(self, step: int) -> None:
        figures, count = self._figures().items, self._class_count
        stops = [*product(range(count), range(count)), *(figures if count == 2 else ())]
        at = stops.index(self._focus) if self._focus in stops else 0
        self._focus = stops[(at + step) % len(stops)]

    def action_list_rows(self) -> None:
        self._confusion()
        assert not isinstance(self._focus, str)
        analysis, (actual, guess) = self.bench.fitted(), self._focus
        scores, classes = analysis.scores, analysis.class_titles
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

    def action_number(self) -> None:
        field = Field("bootstrap", "Draws") if self.view == BOOTSTRAP else Field("cv", "Folds")
        choose_option(self.bench, field.option, field)

    def action_bootstrap(self) -> None:
        self.show_view(BOOTSTRAP)
        if not self.bench.spec.wants_bootstrap:
            self.bench.edit(self.bench.spec.but(bootstrap=USUAL_DRAWS))

    def action_benchmark(self) -> None:
        self.bench.edit(self.bench.spec.but(show=(*self.bench.spec.show, "benchmark")))

    def action_add_findings(self) -> None:
        if not (fix := self.bench.need(_benchmark).fix):
            raise Refusal("Nothing was found that is worth adding.")
        self.bench.edit(mended(self.bench.exact_spec, dict(fix.edit)))
        self.bench.say("Added to the model. Press u to undo.")

    def action_shrink(self) -> None:
        choose_option(self.bench, "shrink")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        offered = {
            "turn_view": True,
            "pick_view": True,
            "bootstrap": True,
            "benchmark": self.view == BENCHMARK and awaits_a_key(self.bench.spec, BENCHMARK),
            "add_findings": self.view == BENCHMARK and not self._found_nothing,
            "number": self.view in ("Folds", BOOTSTRAP),
            "shrink": self.view == BOOTSTRAP and self.bench.spec.wants_bootstrap,
            "list_rows": not (self._has_table or isinstance(self._focus, str)),
        }
        return offered.get(action, not self._has_table)
