"""The report of a model that was judged on new rows."""

from collections.abc import Sequence
from pathlib import Path

from logit_engine.external import Validated
from logit_engine.results.equation.text import equation_listing
from logit_engine.results.judging.evaluation import scores_verdict
from logit_engine.results.judging.validated import methods_text, model_text
from logit_engine.results.model.overview import SEVERITIES, outcome_text
from logit_engine.results.numbers import count
from logit_engine.results.parts import Cell
from logit_engine.results.section import DATA, EVALUATION
from logit_engine.support.json_text import json_file
from logit_engine.support.writing import ANYONE, ending_of, replacing
from logit_engine.table.outputs import check_outputs
from logit_tui.export.files import REPORTS, report_bytes
from logit_tui.export.report import Report, described

ENDINGS = (*REPORTS, ".json")


def check_ending(path: Path) -> None:
    ending_of(path, ENDINGS, "how to write the evaluation")


def write_validation(
    found: Validated, path: Path, inputs: Sequence[str] = (), command: str = ""
) -> None:
    """`inputs` are more files that must not be replaced, and `command` repeats it."""
    check_ending(path)
    check_outputs([path], [*inputs, *found.inputs])
    if (ending := path.suffix.lower()) == ".json":
        content = json_file(found.to_dict())
    else:
        content = report_bytes(_report(found, command), ending)
    with replacing(path, ANYONE) as file:
        file.write(content)


def _report(found: Validated, command: str) -> Report:
    rows, outcome = found.row_counts, outcome_text(found.outcome, found.titles)
    pairs: list[tuple[str, Cell]] = [
        ("File", found.table.name),
        *((f"Rows {name}", count(size)) for name, size in rows.items()),
        ("Outcome", outcome),
    ]
    return Report(
        outcome,
        model_text(found.predictor),
        scores_verdict(found.scores),
        [(SEVERITIES[notice.severity][0], notice.text) for notice in found.notices],
        {DATA: [described("Data", pairs)], EVALUATION: found.listings()},
        {EVALUATION: found.charts()},
        command,
        methods_text(found.scores, found.row_counts["judged"]),
        equation_listing(found.predictor),
        names=frozenset([*found.predictor.columns, *found.outcome.classes]),
    )
