"""The tables of a finished analysis, in the order in which a summary or a report has them."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from logit_engine.analysis import Analysis
from logit_engine.results import inference
from logit_engine.results.coefficients import coefficient_listing, odds_listing
from logit_engine.results.numbers import fixed
from logit_engine.results.overview import fit_facts
from logit_engine.results.parts import Listing
from logit_engine.results.reduction import variance_listing
from logit_engine.results.selection import steps_listing
from logit_tui.views import evaluation
from logit_tui.views.curves import calibration_chart


def model_tables(analysis: Analysis, extras: Collection[str]) -> Iterator[Listing]:
    """`extras` are among the values of `--show`."""
    spec, extraction = analysis.spec, analysis.recipe.extraction
    if spec.adopt is None and analysis.search:
        yield steps_listing(analysis.search, analysis.search.variables)
    if extraction and extraction.explained is not None:
        yield variance_listing(extraction)
    yield coefficient_listing(analysis)
    if "odds" in extras:
        yield odds_listing(analysis)
    if "effects" in extras:
        yield inference.effects_listing(analysis)
    if spec.tests:
        yield inference.tests_listing(analysis)
    if "diagnostics" in extras:
        inflation = inference.inflation_listing(analysis)
        yield replace(
            inflation,
            note=f"{inflation.note} Binned residuals: {inference.residual_chart(analysis).note}",
        )
        yield inference.influence_listing(analysis, 10)
    yield fit_facts(analysis)


def evaluation_tables(analysis: Analysis, extras: Collection[str]) -> Iterator[Listing]:
    scores, threshold, classes = analysis.scores, analysis.threshold, analysis.outcome.classes
    confusion = scores.confusion(threshold)
    reading = evaluation.read_confusion(confusion, analysis)
    yield replace(evaluation.confusion_listing(confusion, classes), note=reading)
    if threshold is not None:
        title = f"At threshold {fixed(threshold)} ({evaluation.rule_text(analysis.spec.threshold)})"
        yield replace(evaluation.metrics_listing(confusion), title=title)
    yield evaluation.class_listing(confusion, classes, scores)
    if "calibration" in extras:
        yield Listing("Calibration", [], [], calibration_chart(analysis).note)
    if analysis.spec.cv:
        yield evaluation.folds_listing(analysis.cross_validation)
