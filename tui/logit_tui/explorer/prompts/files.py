"""Choosing a file to read, and naming one to write."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from logit_engine.support.notices import Refusal
from logit_engine.support.urls import is_url, name_of_source, without_password
from logit_engine.support.wording import listed
from logit_engine.support.writing import expanded
from logit_engine.table.endings import DATABASES, SUFFIXES
from logit_engine.table.outputs import check_outputs
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.entry import Paths
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.samples import SAMPLES, sample_path


def pick_table(
    title: str, choose: Callable[[str], object], folder: Path = Path(), with_samples: bool = True
) -> None:
    def take(path: Path | None) -> object:
        if path is None:
            prompt = "The path of a file or of a folder of parts, or a postgresql:// URL."
            Ask(title, prompt, _typed_path, choose, suggester=Paths()).open()
        elif path.is_dir():
            pick_table(title, choose, Path(os.path.normpath(path)), with_samples)
        else:
            return choose(str(path))  # which may have to be awaited
        return None

    tables, folders = _entries(folder)
    samples = [
        Choice(name, sample_path(name), f"sample: {about}") for name, about in SAMPLES.items()
    ]
    others = [
        Choice("../", folder / "..", "folder"),
        Choice("type a path", None, words="url postgresql database"),
    ]
    Pick(title, [*tables, *samples * with_samples, *folders, *others], take, start=folder).open()


def _typed_path(text: str) -> str:
    if not text:
        raise Refusal("Type a path, or press escape.")
    source = without_password(text)
    return source if is_url(source) else str(expanded(source))


def _entries(folder: Path) -> tuple[list[Choice], list[Choice]]:
    tables, folders = [], []
    with suppress(OSError):
        for path in sorted(folder.iterdir(), key=lambda path: path.name.casefold()):
            if path.name.startswith((".", "~$")):
                continue
            if path.is_dir():
                folders.append(Choice(f"{path.name}/", path, "folder"))
            elif path.suffix.lower() in (*SUFFIXES, *DATABASES) and path.is_file():
                size = path.stat().st_size
                tables.append(
                    Choice(
                        path.name,
                        path,
                        f"{size / 1e6:,.1f} MB" if size > 1e6 else f"{size / 1e3:.0f} kB",
                    )
                )
    return tables, folders


def ask_output(
    title: str,
    prompt: str,
    suggestion: str,
    write: Callable[[Path], None],
    inputs: Sequence[str],
    files_for: Callable[[Path], list[Path]] = lambda path: [path],
) -> None:
    """Never writes over an input, and asks before it writes over anything else."""

    def parse(text: str) -> Path:
        path = Path(_typed_path(text))
        try:
            path = path if path.suffix else path.with_name(path.name + Path(suggestion).suffix)
            check_outputs(files_for(path), inputs)
        except (OSError, ValueError) as error:
            raise Refusal(str(error)) from None
        return path

    def accept(path: Path) -> None:
        if not (existing := [each for each in files_for(path) if each.exists()]):
            return write(path)
        choices = [Choice("No, keep it", False), Choice("Yes, replace it", True)]
        question = (
            f"{listed(existing)} {'is' if len(existing) == 1 else 'are'} already there. Replace?"
        )
        Pick(title, choices, lambda yes: write(path) if yes else None, prompt=question).open()

    Ask(title, prompt, parse, accept, suggestion, suggester=Paths()).open()


def stem_of(source: str, table: str | None = None) -> str:
    """What a database's outputs are about is its table."""
    own = re.sub(r"[^\w-]+", "-", table or "").strip("-")
    return own or name_of_source(source).partition(".")[0].strip("*?") or "table"
