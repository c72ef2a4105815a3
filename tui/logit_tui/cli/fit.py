"""`logit-tui fit`: results go to standard output, notices to standard error."""

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from logit_engine.spec.declared import Topic
from logit_engine.spec.options import Spec
from logit_engine.support.wording import listed
from logit_engine.table.outputs import check_outputs
from logit_engine.table.read import read_table
from logit_tui.cli.console import Console
from logit_tui.cli.hurry import importing, making_lasting_objects
from logit_tui.cli.streams import print_bytes, tell
from logit_tui.export.files import check_kind, check_model, files_for, unnamed_files, write_export

if TYPE_CHECKING:
    from logit_engine.analysis import Analysis


def fit(source: str, spec: Spec, options: argparse.Namespace) -> None:
    inputs, reports = [source, *filter(None, [spec.test])], list(dict.fromkeys(options.report))
    for path in reports:
        check_kind(path, bool(options.cluster))
        check_model(path.suffix, spec)
    outputs = [*filter(None, [options.save]), *chain(*map(files_for, reports))]
    check_outputs(outputs, inputs, chain(*map(unnamed_files, reports)), prints=True)
    results, messages = Console(sys.stdout, options.ascii), Console(sys.stderr, options.ascii)
    written: list[Path] = []
    try:
        with messages.progress(), _analysing(source, spec, options.cluster) as analysis:
            from logit_tui.cli.summary import held_rows_lines, notice_lines, summary_lines

            if options.json:
                data, lines = analysis.to_dict(), []
            else:
                data, lines = None, list(summary_lines(analysis, results.width))
            said = [
                line for each in analysis.notices for line in notice_lines(each, messages.width)
            ]
            if options.save:
                messages.write(held_rows_lines(analysis, messages.width))
                analysis.predictor.save(options.save)
                written.append(options.save)
            for path in reports:
                write_export(analysis, path, source)
                written += files_for(path)
        if data:
            from logit_engine.support.json_text import json_file

            print_bytes(json_file(data))
        results.write(lines)
        messages.write([[], *said] if said and lines else said)
    finally:
        if written:
            tell(f"Wrote {listed(written, len(written))}.")


def _analysing(source: str, spec: Spec, cluster: str | None) -> AbstractContextManager["Analysis"]:
    if cluster:
        from logit_engine.analysis import analyze_on_cluster

        return analyze_on_cluster(source, spec, cluster)
    with making_lasting_objects(), importing("logit_tui.cli.summary") as start:
        table = read_table(source, spec.about(Topic.READING), beside_parser=start)
    from logit_engine.analysis import Analysis
    from logit_engine.rows.source import InMemory

    return nullcontext(Analysis(InMemory(source, read=table), spec))
