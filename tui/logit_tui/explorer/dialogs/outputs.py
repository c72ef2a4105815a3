"""Saving the model, exporting, and scoring another file."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from logit_engine.analysis import Analysis
from logit_engine.spec.options import Spec
from logit_engine.support.writing import replacing
from logit_tui.explorer.dialogs.files import ask_output, pick_table, stem_of
from logit_tui.explorer.dialogs.pick import Choice, Pick
from logit_tui.explorer.dialogs.read import Read, paragraphs
from logit_tui.explorer.state.opening import Sample
from logit_tui.export.command import command_for
from logit_tui.export.files import KINDS, check_kind, files_for, write_export
from logit_tui.views.overview import held_rows_text

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer

_ENDINGS = {".html": "-report", ".md": "-report", ".csv": "-coefficients", ".R": "-model"}


def save_model(explorer: "Explorer") -> None:
    bench = explorer.bench
    extraction = bench.fitted().recipe.extraction
    prompt = "The model is saved as JSON, for logit-tui predict. It holds none of your rows."
    if extraction and extraction.landmarks:
        prompt = held_rows_text(len(extraction.landmarks.rows))

    def write(path: Path) -> None:
        done = f"Saved {path}. To score a file: logit-tui predict {path} FILE"
        bench.start(lambda analysis: analysis.predictor.save(path), lambda _: explorer.say(done))

    ask_output(explorer, "Save the model", prompt, f"{stem_of(bench.source)}-model.json", write)


def export(explorer: "Explorer") -> None:
    bench = explorer.bench

    def checked(path: Path) -> list[Path]:
        check_kind(path)
        return files_for(path)

    def write(path: Path) -> None:
        done = f"Wrote {' and '.join(map(str, files_for(path)))}."
        bench.start(
            lambda analysis: write_export(analysis, path, bench.source),
            lambda _: explorer.say(done),
        )

    def choose(ending: str) -> None:
        if ending == "command":
            return show_command(explorer)
        if ending == ".json":
            return save_model(explorer)
        name = stem_of(bench.source) + _ENDINGS[ending] + ending
        ask_output(explorer, KINDS[ending], "The file to write.", name, write, checked)

    choices = [Choice(label, ending, ending) for ending, label in KINDS.items()]
    choices += [
        Choice("The model, for scoring", ".json", ".json"),
        Choice("The command that repeats this", "command", "copied"),
    ]
    explorer.open(Pick("Export", choices, choose))


def show_command(explorer: "Explorer") -> None:
    bench = explorer.bench
    command = command_for(bench.spec, bench.source)
    about = "It gives the same numbers."
    if isinstance(bench.table, Sample):
        command += " --cluster local"
        about = "It fits all the rows, of which the explorer shows a sample."
    explorer.host.copy_to_clipboard(command)
    note = (
        f"{about} It is on your clipboard, if your terminal allows that "
        "(in tmux: set -g set-clipboard on)."
    )
    explorer.open(Read("Command", paragraphs((command, "accent"), (note, "muted"))))


def score_another_file(explorer: "Explorer") -> None:
    def score(source: str, path: Path, analysis: Analysis) -> list[str]:
        from logit_engine.scoring.csv_text import for_spreadsheets
        from logit_engine.scoring.new_rows import score_file

        scored = score_file(analysis.predictor, source, Spec())
        with replacing(path) as file:
            file.writelines(for_spreadsheets(scored.csv_chunks()))
        return [f"Wrote {path}.", *scored.summary]

    def name_output(source: str) -> None:
        def write(path: Path) -> None:
            explorer.bench.start(
                partial(score, source, path),
                lambda said: explorer.open(Read("Scored", paragraphs(*said))),
            )

        prompt = "The file's rows are written here, with a probability, a prediction and a note."
        ask_output(
            explorer,
            "Score a file",
            prompt,
            f"{stem_of(source)}-scored.csv",
            write,
            inputs=(source,),
        )

    pick_table(explorer, "Score a file", name_output)
