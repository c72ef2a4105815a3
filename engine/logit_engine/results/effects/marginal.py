"""Average marginal effects."""

from logit_engine.explain.effects import MarginalEffect
from logit_engine.inference import Inference
from logit_engine.results.model.comparisons import wald_note
from logit_engine.results.model.overview import p_header
from logit_engine.results.model.ratios import forest, p_cell, term_label
from logit_engine.results.numbers import figure, span
from logit_engine.results.parts import (
    Col,
    Columns,
    Listing,
    tabulated,
)
from logit_engine.results.section import EFFECTS, Section


def effects_listing(analysis: Inference) -> Listing:
    effects, many = analysis.effects, len(analysis.outcome.classes) > 2
    scale, place = forest([each.effect for each in effects], as_odds=False)
    columns: Columns[MarginalEffect] = [
        (
            Col("term", "text"),
            lambda e: term_label(analysis, e.term, e.outcome if many else None, e.unit),
        ),
        (Col("effect"), lambda e: figure(e.effect.value, 4)),
        (Col("95% interval", spare=2), lambda e: span(e.effect.low, e.effect.high, 4)),
        (Col(p_header(analysis)), lambda e: p_cell(e.effect.p)),
        (Col(scale, "graphic", 3), lambda e: place(e.effect)),
    ]
    note = f"The change in probability, averaged over the training rows. {wald_note(analysis)}"
    return tabulated("Average marginal effects", columns, effects, note)


SECTIONS = [Section("effects", EFFECTS, lambda a: a.effects, effects_listing, view="Effects")]
