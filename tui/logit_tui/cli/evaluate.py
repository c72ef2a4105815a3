"""`logit-tui predict` where it prints the evaluation or the drift, and not the rows."""

import argparse
import sys
from pathlib import Path

from logit_engine.external import Validated
from logit_engine.results.judging.drift import drift_data, drift_listing
from logit_engine.results.judging.evaluation import scores_verdict
from logit_engine.results.judging.validated import model_text
from logit_engine.results.model.overview import outcome_text
from logit_engine.scoring.new_rows import score_file
from logit_engine.scoring.predictor import Predictor
from logit_engine.spec.options import Spec
from logit_engine.support.json_text import json_file
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table.outputs import check_outputs
from logit_tui.cli.console import Console
from logit_tui.cli.streams import print_bytes, tell
from logit_tui.cli.summary import listing_lines, notice_lines
from logit_tui.drawing.text import Line, wrapped
from logit_tui.export.command import predict_command_for
from logit_tui.export.validation import check_ending, write_validation


def check_request(source: str, options: argparse.Namespace) -> None:
    asked = next(
        f"--{own}" for own in ("drift", "json", "evaluate", "report") if vars(options)[own]
    )
    if options.cluster:
        raise Refusal(f"predict {asked} needs the rows at hand. Leave out --cluster.")
    if options.output == Path("-"):
        raise Refusal(f"With {asked} the rows are not printed. Name a file for them with -o.")
    for path in options.report:
        check_ending(path)
    outputs = [*filter(None, [options.output]), *dict.fromkeys(options.report)]
    check_outputs(outputs, [source, options.model], prints=True)


def evaluate(predictor: Predictor, source: str, spec: Spec, options: argparse.Namespace) -> None:
    results, messages = Console(sys.stdout, options.ascii), Console(sys.stderr, options.ascii)
    command = predict_command_for(str(options.model), source, spec, bool(options.threshold))
    written: list[Path] = []
    try:
        with messages.progress():
            found = Validated(predictor, source, spec)
            lines = [] if options.json else _summary(found, results.width)
            if options.output:
                found.scored.write(options.output, source)
                written.append(options.output)
            for path in dict.fromkeys(options.report):
                write_validation(found, path, [source, options.model], command)
                written.append(path)
        if options.json:
            print_bytes(json_file(found.to_dict()))
        results.write(lines)
        said = [line for each in found.notices for line in notice_lines(each, messages.width)]
        messages.write([[], *said] if lines else said)
    finally:
        if written:
            tell(f"Wrote {listed(written, len(written))}.")


def tell_drift(predictor: Predictor, source: str, spec: Spec, options: argparse.Namespace) -> None:
    results = Console(sys.stdout, options.ascii)
    scored = score_file(predictor, source, spec)
    if options.json:
        print_bytes(json_file(drift_data(scored.drift)))
    else:
        listing = drift_listing(scored.drift, predictor.titles, "Here")
        results.write([*listing_lines(listing, results.width), []])
    for sentence in scored.summary:
        tell(sentence)
    if options.output:
        scored.write(options.output, source)
        tell(f"Wrote {options.output}.")


def _summary(found: Validated, width: int) -> list[Line]:
    headings = (
        (outcome_text(found.outcome, found.titles), "title"),
        (f"{model_text(found.predictor)}, on {found.table.name}", ""),
        (scores_verdict(found.scores), "title"),
    )
    lines = [line for heading in headings for line in wrapped([heading], width)]
    return lines + [line for each in found.listings() for line in listing_lines(each, width)]
