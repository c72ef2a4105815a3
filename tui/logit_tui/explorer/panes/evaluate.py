"""5 Evaluate: the confusion matrix, its rates, the curves and the threshold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.benchmark.contest import Benchmark
from logit_engine.evaluate.confusion import SHARES, Cell, Confusion
from logit_engine.evaluate.scores import Scores
from logit_engine.results import evaluation
from logit_engine.results.concordance import concordance_facts
from logit_engine.results.contents import views
from logit_engine.results.curves import MARKED
from logit_engine.results.decision import DECISION, READING, read_benefit
from logit_engine.results.numbers import fixed
from logit_engine.results.parts import Chart, Listing
from logit_engine.results.section import EVALUATION
from logit_engine.spec.options import USUAL_DRAWS
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import counted
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.panes import scores as by_class
from logit_tui.explorer.panes.base import PaneOfViews, starters
from logit_tui.explorer.panes.explained import pick_view
from logit_tui.explorer.panes.matrix import Matrix
from logit_tui.explorer.panes.threshold import Threshold
from logit_tui.explorer.prompts.options import Field, choose_option
from logit_tui.explorer.prompts.rows import Rows
from logit_tui.explorer.state.binning import may_have_points, near_at_hand
from logit_tui.explorer.state.edits import mended
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.gridview import GridColumn
from logit_tui.explorer.widgets.keys import bindings, key, pair, sideways
from logit_tui.explorer.widgets.listview import following, still
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph

_CURVES, _DECLARED = {curve.name: curve for curve in (*MARKED, DECISION)}, views(EVALUATION)
_ORDER = ("ROC", "Precision", "Threshold", "Scores", "Gains", "Lift", "Classes", "Calibration")
_WITHIN_SETS, _BOOTSTRAP, _BENCHMARK = "Within sets", "Bootstrap", "Benchmark"
_TABLES = {name: section.table for name, section in _DECLARED.items() if section.table}
_TABLES[_WITHIN_SETS] = concordance_facts
_UNCHARTED = {_WITHIN_SETS, *(name for name, section in _DECLARED.items() if not section.chart)}
_FOR_SETS = (_WITHIN_SETS, *(name for name, section in _DECLARED.items() if section.for_sets))
_NOTHING = "This model has nothing to show here."
_TO_BOOTSTRAP = (
    "b",
    f"Bootstrap, with {USUAL_DRAWS} draws",
    "Each draw of the rows repeats the whole pipeline. That tells how much the model's own rows "
    "flatter its AUC, calibration slope and Brier score, with no row held out.",
)
_TO_BENCHMARK = (
    "enter",
    "Fit gradient boosting on the same rows",
    "Its AUC tells what a simple model gives up. If that is much, the curves and interactions "
    "that win it back are sought on the training rows.",
)


def _benchmark(analysis: Analysis) -> Benchmark:
    return analysis.benchmark


def _curve_scores(analysis: Analysis) -> Scores:
    """With all that a mark reads within one frame."""
    scores = analysis.curve_scores
    scores.roc.at(0.5)
    return scores


class EvaluatePane(PaneOfViews):
    TITLE = "Evaluate"
    ABOUT = (
        "How well the model does on rows that it never saw. The event is predicted where its "
        "probability is above the threshold. A threshold found by rule is chosen on the training "
        "rows, and only judged here."
    )
    VIEWS = tuple(dict.fromkeys((*_ORDER, *_CURVES, *_DECLARED, _WITHIN_SETS)))
    BINDINGS = bindings(
        pair("up k", "down j", "move", "Move among the cells and the rates", "cell", "↑↓"),
        key("enter", "list_rows", "List the rows in this cell", "rows"),
        sideways("move_across", "Move along a row of the matrix"),
        key("enter", "benchmark", "Fit gradient boosting, then add what was found", "run, add"),
        key("n", "number", "Choose the number of folds or draws", "number"),
        key("b", "bootstrap", "Bootstrap: correct the figures for optimism"),
        key("s", "shrink", "Shrink the model by the bootstrap's slope, or undo that", "shrink"),
        key("/", "pick_view", "Go to a view by name"),
    )
    first_keys = "right v down"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._tabs, self._reading = Panel("views", False), Panel("reading", False)
        self._chart, self._second, self._slider = Panel("chart"), Panel("second"), Threshold(bench)
        self._matrix, self._rates, self._report = Matrix(bench.ascii_only), Panel(), Panel()
        self._table = Panel("table")
        self._left = Vertical(self._matrix, self._rates, self._report, self._table)
        self._right = Vertical(self._chart, self._second)
        self._focus: Cell | str = (1, 0)  # the missed events; or the key of a figure
        self._class_count = 2

    def compose(self) -> ComposeResult:
        yield from (self._tabs, Horizontal(self._left, self._right), self._slider, self._reading)

    @property
    def views(self) -> Sequence[str]:
        if (spec := self.bench.spec).grouping == "matched":
            return _FOR_SETS
        left = [view for view in self.VIEWS[:-1] if view != "Bands" or may_have_points(spec)]
        return near_at_hand("Bands", left, spec)

    @property
    def _has_draws(self) -> bool:
        return bool(self.bench.spec.bootstrap or self.bench.spec.shrink)

    @property
    def _awaits_draws(self) -> bool:
        """They may take long, so merely passing the view starts none."""
        return self.view == _BOOTSTRAP and not self._has_draws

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
            self._class_count, self._focus = count, (1, 0)
        return analysis.scores.confusion(analysis.threshold)

    @property
    def _has_table(self) -> bool:
        """Whether the view's own table takes the place of the matrix."""
        return self.view in _TABLES

    def draw(self) -> None:
        self._tabs.show(self.view_names())
        self._table.display, self._matrix.display = self._has_table, not self._has_table
        has_chart = self.view not in _UNCHARTED and not self._awaits_draws
        self._right.display = self._reading.display = has_chart
        if self._has_table:
            self.fill(self._table, self._table_content, quiet=self._right.display)
        else:
            self.fill(self._matrix, self._matrix_content, quiet=True)
        if self._right.display:
            self.fill(self._chart, partial(self._view_content, self.view))
        self._lay_out()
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
        self._left.styles.width = side if self._right.display else "1fr"

    def _chart_of(self, view: str) -> Chart | None:
        self.bench.fitted()
        make = _CURVES[view].chart if view in _CURVES else _DECLARED[view].chart
        chart = self.bench.need(make) if make else None
        return chart if isinstance(chart, Chart) else None

    def _view_content(self, view: str) -> Content:
        if view in _TABLES:  # which says what rows it is of, and needs no probabilities
            return self.charted(chart) if (chart := self._chart_of(view)) else centred(_NOTHING)
        analysis = self.bench.fitted()
        threshold, rows = analysis.threshold, evaluation.judged_rows(analysis.scores)
        if view == "Classes":
            return replace(self._classes_content(), hint=rows)
        if view == "Scores":
            content = by_class.scores_content(analysis.scores, analysis.class_titles, threshold)
            event = analysis.class_titles[-1] if threshold is not None else "its own class"
            return replace(content, hint=f"predicted P({event})")
        if (chart := self._chart_of(view)) is None:
            return centred(_NOTHING)
        mark = _CURVES[view].mark if view in _CURVES else None
        scores = self.bench.need(_curve_scores)
        marks = [mark(scores.roc, threshold)] if mark and threshold is not None else []
        content = self.charted(chart, marks, evaluation.judged_rows(scores))
        is_short = view == "ROC" and not self.is_wide  # its tab names it
        return replace(content, title=chart.title.removeprefix("ROC · " * is_short))

    def _table_content(self) -> Content:
        self.bench.fitted()
        if self._awaits_draws:
            return starters(_BOOTSTRAP, [_TO_BOOTSTRAP])
        if self.view == _BENCHMARK and "benchmark" not in self.bench.spec.show:
            return starters(_BENCHMARK, [_TO_BENCHMARK])
        listing = self.bench.need(_TABLES[self.view])
        return still(listing) if listing else centred(_NOTHING)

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

    def _note(self) -> str:
        if self.view == "Classes":
            return "Each class in turn is taken as the event, and set against the rest."
        if self.view == "Scores":
            return by_class.NOTE if self._class_count == 2 else by_class.NOTE_FOR_MANY
        return chart.note if (chart := self._chart_of(self.view)) else ""

    def _reading_content(self) -> Content:
        if self.view in _DECLARED and (self._has_table or self._focus == (1, 0)):
            return paragraph((self._note(), ""))
        analysis, confusion, focus = self.bench.fitted(), self._confusion(), self._focus
        if self.view == DECISION.name and focus == (1, 0) and analysis.threshold is not None:
            told = read_benefit(self.bench.need(_curve_scores).roc, analysis.threshold)
            return paragraph((f"{told} ", ""), (READING, "muted"))
        name = analysis.titles.variable(analysis.outcome.name)
        overall = evaluation.read_confusion(confusion, analysis)
        classes = [f"{name} = {c}" if c[:1].isdigit() else c for c in analysis.class_titles]
        if isinstance(focus, str):
            first = (
                evaluation.read_rate(confusion, classes, focus) or "Press ? to have it explained."
            )
        else:
            first = evaluation.read_cell(confusion, classes, *focus)
        second = (overall if self.view == "ROC" else self._note(), "muted")
        if warning := self._slider.warning():
            second = warning, "warn"

        def draw(width: int, height: int) -> list[Line]:
            drawn = wrapped([(first, "")], width)
            return [*drawn, [second]] if len(drawn) <= height else [[(first, "")]]

        return Content(draw)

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
        field = Field("bootstrap", "Draws") if self.view == _BOOTSTRAP else Field("cv", "Folds")
        choose_option(self.bench, field.option, field)

    def action_bootstrap(self) -> None:
        self._position = self.VIEWS.index(_BOOTSTRAP)
        if not self._has_draws:
            self.bench.edit(self.bench.spec.but(bootstrap=USUAL_DRAWS))

    def action_benchmark(self) -> None:
        if "benchmark" not in (spec := self.bench.spec).show:
            self.bench.edit(spec.but(show=(*spec.show, "benchmark")))
        elif fix := self.bench.need(_benchmark).fix:
            self.bench.edit(mended(self.bench.exact_spec, dict(fix.edit)))
            self.bench.say("Added to the model. Press u to undo.")
        else:
            raise Refusal("Nothing was found that is worth adding.")

    def action_pick_view(self) -> None:
        pick_view(self)

    def action_shrink(self) -> None:
        choose_option(self.bench, "shrink")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        offered = {
            "turn_view": True,
            "pick_view": True,
            "bootstrap": True,
            "benchmark": self.view == _BENCHMARK,
            "number": self.view in ("Folds", _BOOTSTRAP),
            "shrink": self.view == _BOOTSTRAP and self._has_draws,
            "list_rows": not (self._has_table or isinstance(self._focus, str)),
        }
        return offered.get(action, not self._has_table)
