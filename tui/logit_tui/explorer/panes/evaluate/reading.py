"""What the Evaluate pane says under its chart."""

from collections.abc import Callable

from logit_engine.evaluate.confusion import Cell, Confusion
from logit_engine.results.judging import evaluation
from logit_engine.results.judging.decision import DECISION, READING, read_benefit
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.panes.evaluate import scores as by_class
from logit_tui.explorer.panes.evaluate.views import DECLARED, chart_of, curve_scores
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.panel import Content, paragraph

MISSED: Cell = (1, 0)  # the missed events, where the focus starts


def note(bench: Workbench, view: str) -> str:
    if view == "Classes":
        return "Each class in turn is taken as the event, and set against the rest."
    if view == "Scores":
        return by_class.NOTE if bench.fitted().scores.class_count == 2 else by_class.NOTE_FOR_MANY
    return chart.note if (chart := chart_of(bench, view)) else ""


def of_focus(
    bench: Workbench,
    view: str,
    confusion: Confusion,
    focus: Cell | str,
    warning_of: Callable[[], str],
) -> Content:
    if view in DECLARED and focus == MISSED:
        return paragraph((note(bench, view), ""))
    analysis = bench.fitted()
    if view == DECISION.name and focus == MISSED and analysis.threshold is not None:
        told = read_benefit(bench.need(curve_scores).roc, analysis.threshold)
        return paragraph((f"{told} ", ""), (READING, "muted"))
    name = analysis.titles.variable(analysis.outcome.name)
    overall = evaluation.read_confusion(confusion, analysis)
    classes = [f"{name} = {c}" if c[:1].isdigit() else c for c in analysis.class_titles]
    if isinstance(focus, str):
        first = evaluation.read_rate(confusion, classes, focus) or "Press ? to have it explained."
    else:
        first = evaluation.read_cell(confusion, classes, *focus)
    second = (overall if view == "ROC" else note(bench, view), "muted")
    if warning := warning_of():
        second = warning, "warn"

    def draw(width: int, height: int) -> list[Line]:
        drawn = wrapped([(first, "")], width)
        return [*drawn, [second]] if len(drawn) <= height else [[(first, "")]]

    return Content(draw)
