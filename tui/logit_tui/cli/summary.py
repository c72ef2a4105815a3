"""An analysis and its notices as lines for an ordinary terminal."""

import shlex
from collections.abc import Iterator

from logit_engine.analysis import Analysis
from logit_engine.results.overview import SEVERITIES, model_text, outcome_text, rows_text
from logit_engine.results.parts import Listing
from logit_engine.spec.options import arguments
from logit_engine.support.notices import Notice, Severity
from logit_tui.drawing.tables import table_lines
from logit_tui.drawing.text import Line, wrapped
from logit_tui.views import summary
from logit_tui.views.evaluation import auc_text, judged_rows


def summary_lines(analysis: Analysis, width: int) -> Iterator[Line]:
    analysis.check()
    table, scores, extras = analysis.schema, analysis.scores, analysis.spec.show
    origin = " · ".join(filter(None, [table.name, table.read_as, rows_text(analysis)]))
    for text, tone in (
        (outcome_text(analysis.outcome), "title"),
        (model_text(analysis), ""),
        (origin, "muted"),
    ):
        yield from wrapped([(text, tone)], width)
    for listing in summary.model_tables(analysis, extras):
        yield from _section(listing, width)
    yield from ([], [(f"On {judged_rows(scores)}: {auc_text(scores)}", "title")])
    for listing in summary.evaluation_tables(analysis, extras):
        yield from _section(listing, width)


def _section(listing: Listing, width: int) -> Iterator[Line]:
    yield from ([], [(listing.title, "strong")])
    narrow = len(listing.columns) <= 3
    lines = table_lines(listing, min(width - 2, 50 if narrow else 200), fill=False)
    notes = wrapped([(listing.note, "muted")], width - 2) if listing.note else []
    yield from ([("  ", ""), *line] for line in lines + notes)


def notice_lines(notice: Notice, width: int) -> Iterator[Line]:
    word, tone = SEVERITIES[notice.severity]
    lines = wrapped([(notice.text, "muted" if notice.severity is Severity.NOTE else "")], width - 9)
    for fix in notice.fixes:
        lines.append([(f"To {fix.label}: ", "muted"), (shlex.join(arguments(fix.edit)), "accent")])
    for number, line in enumerate(lines):
        yield [(("" if number else word).ljust(9), tone), *line]
