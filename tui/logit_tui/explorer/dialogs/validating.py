"""Judging the model on another file that has the outcome."""

from functools import partial
from pathlib import Path

from logit_engine.analysis import Analysis
from logit_engine.results.judging.evaluation import scores_verdict
from logit_engine.results.numbers import fixed
from logit_engine.spec.options import Spec
from logit_tui.explorer.prompts.databases import with_rows
from logit_tui.explorer.prompts.files import ask_output, pick_table, stem_of
from logit_tui.explorer.state.workbench import Workbench

_TITLE = "Validate on a file"
_PROMPT = "The full evaluation on that file is written here, as .html, .docx, .md or .json."


def validate_on_a_file(bench: Workbench) -> None:
    from logit_engine.external import Validated
    from logit_tui.export.validation import check_ending, write_validation

    def validate(inputs: list[str], reading: Spec, path: Path, analysis: Analysis) -> list[str]:
        found = Validated(analysis.predictor, inputs[-1], reading)
        write_validation(found, path, inputs)
        told = f"{scores_verdict(found.scores)}, Brier score {fixed(found.scores.brier)}"
        if found.scores.class_count == 2:
            told += f", calibration slope {fixed(found.calibrations[0].slope, 2)}"
        return [f"Wrote {path}.", f"{told}.", *(notice.text for notice in found.notices)]

    def checked(path: Path) -> list[Path]:
        check_ending(path)
        return [path]

    def name_output(source: str, table: str | None, query: str | None) -> None:
        inputs, reading = [*bench.inputs, source], Spec(table=table, query=query)

        def write(path: Path) -> None:
            bench.write(str(path), partial(validate, inputs, reading, path))

        ask_output(_TITLE, _PROMPT, f"{stem_of(source)}-validation.html", write, inputs, checked)

    pick_table(_TITLE, lambda own: with_rows(bench, own, partial(name_output, own)))
