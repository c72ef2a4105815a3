"""The views of the Evaluate pane: which of them a model has, and their tables and charts."""

from collections.abc import Sequence

from logit_engine.analysis import Analysis
from logit_engine.evaluate.scores import Scores
from logit_engine.results.contents import views
from logit_engine.results.judging.concordance import concordance_facts
from logit_engine.results.judging.curves import MARKED
from logit_engine.results.judging.decision import DECISION
from logit_engine.results.parts import Chart
from logit_engine.results.section import EVALUATION
from logit_engine.spec.options import USUAL_DRAWS, Spec
from logit_tui.explorer.panes.base import starters
from logit_tui.explorer.state.binning import near_at_hand
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, centred

CURVES, DECLARED = {curve.name: curve for curve in (*MARKED, DECISION)}, views(EVALUATION)
_ORDER = ("ROC", "Precision", "Threshold", "Scores", "Gains", "Lift", "Classes", "Calibration")
_WITHIN_SETS, BOOTSTRAP, BENCHMARK, DRIFT = "Within sets", "Bootstrap", "Benchmark", "Drift"
TABLES = {name: section.table for name, section in DECLARED.items() if section.table}
TABLES[_WITHIN_SETS] = concordance_facts
UNCHARTED = {_WITHIN_SETS, *(name for name, section in DECLARED.items() if not section.chart)}
_FOR_SETS = (_WITHIN_SETS, *(name for name, section in DECLARED.items() if section.for_sets))
NOTHING = "This model has nothing to show here."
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
VIEWS = tuple(dict.fromkeys((*_ORDER, *CURVES, *DECLARED, _WITHIN_SETS)))


def views_for(spec: Spec) -> Sequence[str]:
    return _FOR_SETS if spec.grouping == "matched" else near_at_hand("Bands", [*VIEWS[:-1]], spec)


def awaits_a_key(spec: Spec, view: str) -> bool:
    """Its work may take long, so merely passing the view starts none."""
    is_asked = {BOOTSTRAP: spec.wants_bootstrap, BENCHMARK: "benchmark" in spec.show}
    return not is_asked.get(view, True)


def curve_scores(analysis: Analysis) -> Scores:
    """With all that a mark reads within one frame."""
    scores = analysis.curve_scores
    scores.roc.at(0.5)
    return scores


def chart_of(bench: Workbench, view: str) -> Chart | None:
    bench.fitted()
    make = CURVES[view].chart if view in CURVES else DECLARED[view].chart
    chart = bench.need(make) if make else None
    return chart if isinstance(chart, Chart) else None


def table_content(bench: Workbench, view: str) -> Content:
    bench.fitted()
    if awaits_a_key(bench.spec, view):
        return starters(view, [_TO_BOOTSTRAP if view == BOOTSTRAP else _TO_BENCHMARK])
    listing = bench.need(TABLES[view])
    return still(listing) if listing else centred(NOTHING)
