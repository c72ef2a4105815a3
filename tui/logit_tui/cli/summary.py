"""An analysis and its notices as lines for an ordinary terminal."""

import shlex
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from logit_engine.analysis import Analysis
from logit_engine.results.contents import listings
from logit_engine.results.judging.evaluation import verdict
from logit_engine.results.model.overview import (
    SEVERITIES,
    file_text,
    held_rows_text,
    model_text,
    outcome_text,
    rows_text,
)
from logit_engine.results.parts import Listing
from logit_engine.results.section import EVALUATION
from logit_engine.spec.options import arguments, flag
from logit_engine.support.notices import Notice, Severity
from logit_engine.support.wording import listed
from logit_tui.drawing.tables import table_lines
from logit_tui.drawing.text import Line, wrapped


def summary_lines(analysis: Analysis, width: int) -> Iterator[Line]:
    analysis.check()
    for text, tone in (
        (outcome_text(analysis.outcome, analysis.titles), "title"),
        (model_text(analysis), ""),
        (f"{file_text(analysis)} · {rows_text(analysis)}", "muted"),
    ):
        yield from wrapped([(text, tone)], width)
    for chapter, own in groupby(listings(analysis), itemgetter(0)):
        if chapter == EVALUATION:
            yield from ([], [(verdict(analysis), "title")])
        for _, listing in own:
            yield from listing_lines(listing, width)


def held_rows_lines(analysis: Analysis, width: int) -> list[Line]:
    held = analysis.predictor.rows_held
    return wrapped([(held_rows_text(held), "warn")], width) if held else []


def listing_lines(listing: Listing, width: int) -> Iterator[Line]:
    yield from ([], [(listing.title, "strong")])
    narrow = len(listing.columns) <= 3 and not listing.is_prose
    lines = table_lines(listing, min(width - 2, 50 if narrow else 200), fill=False)
    notes = wrapped([(listing.note, "muted")], width - 2) if listing.note else []
    yield from ([("  ", ""), *line] for line in lines + notes)


def notice_lines(notice: Notice, width: int) -> Iterator[Line]:
    word, tone = SEVERITIES[notice.severity]
    lines = wrapped([(notice.text, "muted" if notice.severity is Severity.NOTE else "")], width - 9)
    for fix in notice.fixes:
        words = [*arguments(fix.edit), *([flag(fix.asks)] if fix.asks else [])]
        told = shlex.join(words) or f"leave out {listed(map(flag, fix.edit))}"
        lines.append([(f"To {fix.label}: ", "muted"), (told, "accent")])
    for number, line in enumerate(lines):
        yield [(("" if number else word).ljust(9), tone), *line]
