"""The report as one web page that needs no other file."""

from collections.abc import Iterator
from dataclasses import replace

from logit_engine.analysis import Analysis
from logit_engine.results import reduction, training
from logit_engine.results.coefficients import has_odds
from logit_engine.results.inference import residual_chart
from logit_engine.results.numbers import fixed
from logit_engine.results.parts import Chart
from logit_engine.results.selection import criterion_chart
from logit_engine.support.progress import step
from logit_tui.drawing.text import printable
from logit_tui.export import report
from logit_tui.export.pictures.charts import chart_picture
from logit_tui.export.pictures.forest import forest_picture
from logit_tui.export.rendering import render
from logit_tui.views import curves


def html_report(analysis: Analysis, source: str) -> str:
    content = report.report_of(analysis, source)
    charts = {
        report.MODEL: [residual_chart(analysis)] if "diagnostics" in analysis.spec.show else [],
        report.ROUTE: [*_search_and_components(analysis), *_penalty_and_loss(analysis)],
        report.EVALUATION: list(_evaluation(analysis)),
    }
    with step("Drawing the charts", 0, 1):
        pictures = {name: list(map(chart_picture, own)) for name, own in charts.items()}
        if analysis.odds:
            pictures[report.EFFECTS] = [forest_picture(analysis.odds, has_odds(analysis))]
    # Its words stand under the calibration chart here.
    content.sections[report.EVALUATION] = [
        listing for listing in content.sections[report.EVALUATION] if listing.rows
    ]
    return render(
        "report.html.jinja",
        {"text": printable},
        report=content,
        pictures=pictures,
        wide_sections=[report.EFFECTS],
    )


def _search_and_components(analysis: Analysis) -> Iterator[Chart]:
    if analysis.spec.adopt is None and analysis.search:
        yield criterion_chart(analysis.search)
    if extraction := analysis.recipe.extraction:
        if len(extraction.names) > 1:
            scatter = reduction.scatter_chart(analysis, extraction, 0, 1)
            yield replace(scatter, title=f"Components · {scatter.title}")
        if extraction.losses is not None:
            yield reduction.network_chart(extraction.losses.tolist())


def _penalty_and_loss(analysis: Analysis) -> Iterator[Chart]:
    # On a cluster, the path would cost fifty more fits of all the rows.
    if analysis.spec.penalty in ("ridge", "lasso") and analysis.source.has_all_rows:
        yield training.path_chart(analysis)
        yield from filter(None, [training.strength_chart(analysis)])
    if analysis.spec.solver != "newton":
        yield training.loss_chart(analysis.training, analysis.optimum.loss[-1])


def _evaluation(analysis: Analysis) -> Iterator[Chart]:
    roc, threshold = curves.roc_chart(analysis), analysis.threshold
    if threshold is not None:
        mark = curves.roc_mark(analysis.scores.confusion(threshold), threshold)
        note = f"{roc.note} The dot is the threshold of {fixed(threshold)}."
        roc = replace(roc, marks=[mark], note=note)
    yield from (roc, curves.calibration_chart(analysis))
    if analysis.spec.cv:
        yield curves.folds_chart(analysis)
