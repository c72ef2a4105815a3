"""The event's rate in each band of a scorecard's scores."""

from dataclasses import replace

from logit_engine.inference import Inference
from logit_engine.results.judging.evaluation import judged_rows
from logit_engine.results.model.sentences import event_text
from logit_engine.results.numbers import count, fixed, percent
from logit_engine.results.parts import (
    BARS,
    Bar,
    Col,
    Columns,
    Listing,
    tabulated,
)
from logit_engine.results.scorecards.bins import rate_text
from logit_engine.results.scorecards.scorecard import is_asked, is_scorecard
from logit_engine.results.section import EVALUATION, Section
from logit_engine.scoring.score_bands import Band


def bands_listing(analysis: Inference) -> Listing:
    counts = analysis.score_counts
    highest = max(band.rate for band in counts.bands) or 1
    columns: Columns[Band] = [
        (Col("score", "label"), lambda b: f"{b.low}" + f" to {b.high}" * (b.high > b.low)),
        (Col("rows"), lambda b: count(b.rows)),
        (Col("events", spare=4), lambda b: count(b.events)),
        (Col("rate"), lambda b: (rate_text(b.rate), "strong")),
        (Col("expected", spare=2), lambda b: (rate_text(b.expected), "muted")),
        (Col("accepted", spare=1), lambda b: percent(b.share_above)),
        (Col("their rate", spare=1), lambda b: rate_text(b.rate_above)),
        (replace(BARS, spare=3), lambda b: Bar(b.rate / highest)),
    ]
    note = (
        f"KS {fixed(counts.roc.ks)} and Gini {fixed(counts.roc.gini)}, of the whole scores. "
        "Accepted are the rows in a band or above it, with their rate of "
        f"{event_text(analysis)}. Expected is the rate that the scale promises."
    )
    if analysis.twin:
        note += " The twin has its own bins and points, on the same scale."
    return tabulated(f"Score bands · {judged_rows(analysis.scores)}", columns, counts.bands, note)


SECTIONS = [
    Section("", EVALUATION, table=bands_listing, view="Bands", when=is_asked, reported="never"),
    Section("", EVALUATION, table=bands_listing, when=is_scorecard, reported="only"),
]
