"""Choosing a file to read, and naming one to write."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.support.writing import check_output
from logit_engine.table.endings import SUFFIXES
from logit_tui.explorer.dialogs.ask import Ask
from logit_tui.explorer.dialogs.pick import Choice, Pick
from logit_tui.samples import SAMPLES, sample_path

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer


def pick_table(
    explorer: "Explorer", title: str, choose: Callable[[str], object], folder: Path = Path()
) -> None:
    def take(path: Path | None) -> None:
        if path is None:
            explorer.open(Ask(title, "The path of a file, or of a folder of parts.", typed))
        elif path.is_dir():
            pick_table(explorer, title, choose, Path(os.path.normpath(path)))
        else:
            choose(str(path))

    def typed(text: str) -> None:
        if not text:
            raise Refusal("Type a path, or press escape.")
        choose(os.path.expanduser(text))  # noqa: PTH111  Path would raise for an unknown ~user.

    tables, folders = _entries(folder)
    samples = [
        Choice(name, sample_path(name), f"sample: {about}") for name, about in SAMPLES.items()
    ]
    others = [Choice("../", folder / "..", "folder"), Choice("type a path", None)]
    explorer.open(Pick(title, [*tables, *samples, *folders, *others], take, start=folder))


def _entries(folder: Path) -> tuple[list[Choice], list[Choice]]:
    tables, folders = [], []
    with suppress(OSError):
        for path in sorted(folder.iterdir(), key=lambda path: path.name.casefold()):
            if path.name.startswith((".", "~$")):
                continue
            if path.is_dir():
                folders.append(Choice(f"{path.name}/", path, "folder"))
            elif path.suffix.lower() in SUFFIXES and path.is_file():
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
    explorer: "Explorer",
    title: str,
    prompt: str,
    suggestion: str,
    write: Callable[[Path], object],
    files_for: Callable[[Path], list[Path]] = lambda path: [path],
    inputs: tuple[str, ...] = (),
) -> None:
    """Never writes over an input, and asks before it writes over anything else."""

    def accept(text: str) -> None:
        if not text:
            raise Refusal("Type a file's name, or press escape.")
        path = Path(os.path.expanduser(text))  # noqa: PTH111
        try:
            path = path if path.suffix else path.with_name(path.name + Path(suggestion).suffix)
            for each in files_for(path):
                check_output(each, explorer.bench.source, *inputs)
            existing = [each for each in files_for(path) if each.exists()]
        except (OSError, ValueError) as error:
            raise Refusal(str(error)) from None
        if not existing:
            write(path)
            return
        choices = [Choice("No, keep it", False), Choice("Yes, replace it", True)]
        question = f"{listed(existing)} is already there. Replace it?"
        explorer.open(
            Pick(title, choices, lambda replace: replace and write(path), prompt=question)
        )

    explorer.open(Ask(title, prompt, accept, suggestion))


def stem_of(source: str) -> str:
    return Path(source).name.partition(".")[0].strip("*?") or "table"
