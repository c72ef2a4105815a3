"""Saving the model, exporting, and scoring another file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from logit_engine.analysis import Analysis
from logit_engine.results.model.overview import held_rows_text
from logit_engine.spec.options import Spec
from logit_engine.support.wording import listed
from logit_tui.explorer.prompts.databases import with_rows
from logit_tui.explorer.prompts.files import ask_output, pick_table, stem_of
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.prompts.read import Read, paragraphs
from logit_tui.explorer.state.opening import Sample
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.export.command import command_for
from logit_tui.export.files import KINDS, REPORTS, check_kind, check_model, files_for, write_export
from logit_tui.views.runs import side_by_side

_ENDINGS = dict.fromkeys(REPORTS, "-report") | {".csv": "-coefficients"}


def save_model(bench: Workbench) -> None:
    extraction = bench.fitted().recipe.extraction
    prompt = "The model is saved as JSON, for logit-tui predict. It holds none of your rows."
    if extraction and extraction.landmarks:
        prompt = held_rows_text(len(extraction.landmarks.rows))

    def save(path: Path, analysis: Analysis) -> list[str]:
        analysis.predictor.save(path)
        return [f"Saved {path}. To score a file: logit-tui predict {path} FILE"]

    name = f"{stem_of(bench.source, bench.spec.table)}-model.json"
    ask_output("Save the model", prompt, name, partial(_write, bench, save), bench.inputs)


def _write(bench: Workbench, work: Callable[[Path, Analysis], list[str]], path: Path) -> None:
    bench.write(str(path), partial(work, path))


def export(bench: Workbench, copy: Callable[[str], None], more: Sequence[Choice]) -> None:
    """The values of `more` are called."""
    marked = bench.journal.marked

    def checked(path: Path) -> list[Path]:
        check_kind(path)
        return files_for(path)

    def write(path: Path, analysis: Analysis) -> list[str]:
        has_models = len(marked) > 1 and path.suffix.lower() in REPORTS
        models = [side_by_side(analysis, marked)] if has_models else []
        write_export(analysis, path, bench.source, confirmed=True, more=models)
        return [f"Wrote {listed(files_for(path))}."]

    def choose(ending: str | Callable[[], None]) -> None:
        if callable(ending):
            return ending()
        if ending == "command":
            return show_command(bench, copy)
        if ending == ".json":
            return save_model(bench)
        check_model(ending, bench.spec)
        name = stem_of(bench.source, bench.spec.table) + _ENDINGS.get(ending, "-model") + ending
        name = name.replace("-", "_") if ending == ".py" else name  # so that it can be imported
        start = partial(_write, bench, write)
        ask_output(KINDS[ending], "The file to write.", name, start, bench.inputs, checked)

    choices = [Choice(label, ending, ending) for ending, label in KINDS.items()]
    choices += [
        Choice("The model, for scoring", ".json", ".json"),
        Choice("The command that repeats this", "command", "copied"),
        *more,
    ]
    Pick("Export", choices, choose).open()


def show_command(bench: Workbench, copy: Callable[[str], None]) -> None:
    command = command_for(bench.spec, bench.source)
    about = "It gives the same numbers."
    if isinstance(bench.table, Sample):
        command += " --cluster local"
        about = "It fits all the rows, of which the explorer shows a sample."
    if bench.look_at_files():
        about = "The data has changed on disk, so its numbers may differ. L loads it again."
    copy(command)
    note = (
        f"{about} It is on your clipboard, if your terminal allows that "
        "(in tmux: set -g set-clipboard on)."
    )
    Read("Command", paragraphs((command, "accent"), (note, "muted"))).open()


def score_another_file(bench: Workbench) -> None:
    def score(source: str, reading: Spec, path: Path, analysis: Analysis) -> list[str]:
        from logit_engine.scoring.new_rows import score_file

        scored = score_file(analysis.predictor, source, reading)
        scored.write(path, source)
        return [f"Wrote {path}.", *scored.summary]

    def name_output(source: str, table: str | None, query: str | None) -> None:
        write = partial(_write, bench, partial(score, source, Spec(table=table, query=query)))
        prompt = "The file's rows are written here, with a probability, a prediction and a note."
        name = f"{stem_of(source)}-scored.csv"
        ask_output("Score a file", prompt, name, write, [*bench.inputs, source])

    pick_table("Score a file", lambda own: with_rows(bench, own, partial(name_output, own)))
