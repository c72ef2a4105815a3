"""`logit-tui fit`: results go to standard output, notices to standard error."""

import argparse
import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

from logit_engine.analysis import Analysis
from logit_engine.spec.options import Spec, arguments
from logit_engine.support.compiled import expect_few_fits
from logit_engine.support.notices import Notice, Severity
from logit_engine.support.writing import check_output
from logit_tui.cli.console import consoles
from logit_tui.drawing.tables import table_lines
from logit_tui.drawing.text import Line, wrapped
from logit_tui.export.files import check_kind, files_for, write_export
from logit_tui.views import summary
from logit_tui.views.evaluation import auc_text, judged_rows
from logit_tui.views.overview import SEVERITIES, held_rows_text, model_text, outcome_text, rows_text
from logit_tui.views.parts import Listing


def fit(source: str, spec: Spec, options: argparse.Namespace) -> None:
    for path in options.report:
        check_kind(path, bool(options.cluster))
    for path in [*filter(None, [options.save]), *(f for p in options.report for f in files_for(p))]:
        check_output(path, source)
    results, messages = consoles(options.ascii)
    with messages.progress(), _analysing(source, spec, options.cluster) as analysis:
        if options.json:
            data, lines = analysis.to_dict(), []
        else:
            data, lines = None, list(_summary(analysis, results.width))
        said = [line for notice in analysis.notices for line in _notice(notice, messages.width)]
        if options.save:
            if held := analysis.predictor.rows_held:
                messages.write(wrapped([(held_rows_text(held), "warn")], messages.width))
            analysis.predictor.save(options.save)
        for path in options.report:
            write_export(analysis, path, source)
    if data:
        sys.stdout.buffer.write(
            json.dumps(data, indent=2, ensure_ascii=False).encode(errors="replace") + b"\n"
        )
        sys.stdout.flush()
    results.write(lines)
    messages.write([[], *said] if said and lines else said)


def _analysing(source: str, spec: Spec, cluster: str | None) -> AbstractContextManager[Analysis]:
    if cluster:
        from logit_engine.distributed.session import analyze_on_cluster

        return analyze_on_cluster(source, spec, cluster)
    expect_few_fits()
    return nullcontext(Analysis(source, spec))


def _summary(analysis: Analysis, width: int) -> Iterator[Line]:
    analysis.check()
    table, scores, extras = analysis.table, analysis.scores, analysis.spec.show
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


def _notice(notice: Notice, width: int) -> Iterator[Line]:
    word, tone = SEVERITIES[notice.severity]
    lines = wrapped([(notice.text, "muted" if notice.severity is Severity.NOTE else "")], width - 9)
    for fix in notice.fixes:
        lines.append([(f"To {fix.label}: ", "muted"), (shlex.join(arguments(fix.edit)), "accent")])
    for number, line in enumerate(lines):
        yield [(("" if number else word).ljust(9), tone), *line]
