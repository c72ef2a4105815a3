"""Which export a file's ending stands for, and writing it."""

from pathlib import Path

from logit_engine.analysis import Analysis
from logit_engine.notices import Refusal

KINDS = {
    ".html": "Report, as a web page",
    ".md": "Report, as Markdown",
    ".csv": "Coefficient table",
    ".R": "R script, with the prepared rows",
}


def check_kind(path: Path) -> None:
    if path.suffix.lower() not in map(str.lower, KINDS):
        raise Refusal(f"{path.name} must end in .html, .md, .csv or .R, to tell what to write.")


def files_for(path: Path) -> list[Path]:
    """Every file that `write_export` writes for this path."""
    return [path]


def write_export(analysis: Analysis, path: Path, source: str) -> None:
    raise Refusal("Exports are not built yet.")
