"""`logit-tui fit`: results go to standard output, notices to standard error."""

import argparse
import json
import sys
from contextlib import AbstractContextManager, nullcontext

from logit_engine.analysis import Analysis
from logit_engine.spec.options import Spec
from logit_engine.support.compiled import expect_few_fits
from logit_engine.support.writing import check_output
from logit_tui.cli.console import consoles
from logit_tui.cli.summary import notice_lines, summary_lines
from logit_tui.drawing.text import wrapped
from logit_tui.export.files import check_kind, files_for, write_export
from logit_tui.views.overview import held_rows_text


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
            data, lines = None, list(summary_lines(analysis, results.width))
        said = [
            line for notice in analysis.notices for line in notice_lines(notice, messages.width)
        ]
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
