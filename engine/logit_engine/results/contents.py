"""All sections in order. JSON, the summary, the reports and the panes draw from here."""

from collections.abc import Iterator

from logit_engine.inference import Inference
from logit_engine.results.data import baseline, flow, imputation
from logit_engine.results.effects import marginal, odds, risks, splines, within
from logit_engine.results.equation import text as equation
from logit_engine.results.fitting import reduction, selection, training
from logit_engine.results.judging import (
    benchmark,
    calibration,
    concordance,
    curves,
    decision,
    drift,
    evaluation,
    resampling,
)
from logit_engine.results.methods import paragraph as methods
from logit_engine.results.model import coefficients, design, diagnostics, groups, overview, tests
from logit_engine.results.parts import Chart, Forest, Listing
from logit_engine.results.scorecards import bins, score_bands, scorecard
from logit_engine.results.section import Section
from logit_engine.spec.declared import EXTRAS

_TOPICS = (
    design,
    flow,
    baseline,
    imputation,
    bins,
    selection,
    reduction,
    training,
    coefficients,
    odds,
    within,
    splines,
    risks,
    groups,
    marginal,
    tests,
    diagnostics,
    overview,
    scorecard,
    concordance,
    evaluation,
    curves,
    score_bands,
    calibration,
    decision,
    resampling,
    drift,
    benchmark,
    methods,
    equation,
)
SECTIONS: list[Section] = [section for topic in _TOPICS for section in topic.SECTIONS]


def listings(
    analysis: Inference, in_report: bool = False, with_charts: bool = False
) -> Iterator[tuple[str, Listing]]:
    """With their chapters. Without charts, one that --show can ask for is told by its note."""
    for section in SECTIONS:
        form = section.table or (section.name in EXTRAS and not with_charts and section.chart)
        if form and section.belongs(analysis, in_report) and (part := form(analysis)):
            told = part if isinstance(part, Listing) else Listing(part.title, [], [], part.note)
            yield section.chapter, told


def charts(analysis: Inference) -> Iterator[tuple[str, Chart | Forest]]:
    for section in SECTIONS:
        if section.chart and section.belongs(analysis, True) and (chart := section.chart(analysis)):
            yield section.chapter, chart
        if section.charts and section.belongs(analysis, True):
            yield from ((section.chapter, each) for each in section.charts(analysis) or ())


def views(*chapters: str) -> dict[str, Section]:
    return {each.view: each for each in SECTIONS if each.view and each.chapter in chapters}
