"""Which export a file's ending stands for, and writing it. Heavy libraries are imported late."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.writing import ANYONE, ending_of, replacing
from logit_engine.table.outputs import check_outputs, most_open
from logit_tui.drawing.text import printable

if TYPE_CHECKING:
    from logit_engine.analysis import Analysis
    from logit_engine.results.parts import Listing
    from logit_tui.export.report import Report

# On import it would remark on its font cache, in the middle of the screen.
logging.getLogger("matplotlib").setLevel(logging.ERROR)

REPORTS = (".html", ".docx", ".md")
CODE = (".sql", ".py")
KINDS = {
    ".html": "Report, as a web page",
    ".docx": "Report, for Word",
    ".md": "Report, as Markdown",
    ".csv": "Coefficient table",
    ".R": "R script, with the prepared rows",
    ".sql": "The model, as SQL",
    ".py": "The model, as Python",
}


def check_kind(path: Path, on_cluster: bool = False) -> None:
    if ending_of(path, KINDS) == ".r" and on_cluster:
        raise Refusal("The R export needs the rows at hand. Leave out --cluster.")


def check_model(ending: str, spec: Spec) -> None:
    """Refuses, before it is fitted, a model that cannot be written so."""
    if ending.lower() in CODE:
        from logit_engine.scoring.code.export import check_writable

        check_writable(spec)


def files_for(path: Path) -> list[Path]:
    """Every file that `write_export` writes for this path. Those after the first hold rows."""
    if path.suffix.lower() == ".r":
        return [path, path.with_name(f"{path.stem}-rows.csv")]
    return [path]


def unnamed_files(path: Path) -> list[Path]:
    """What this export would replace beside `path`, unless it is as the same export left it."""
    from logit_tui.export.r.checksum import belong_together

    return [
        rows for rows in files_for(path)[1:] if rows.exists() and not belong_together(path, rows)
    ]


def write_export(
    analysis: "Analysis",
    path: Path,
    source: str,
    confirmed: bool = False,
    more: Sequence["Listing"] = (),
) -> None:
    """`confirmed` tells that the user has agreed to replace each of `files_for(path)`.

    A report has `more` among its effects.
    """
    check_kind(path, not analysis.source.has_all_rows)
    check_model(path.suffix, analysis.spec)
    paths, inputs = files_for(path), [source, *filter(None, [analysis.spec.test])]
    check_outputs(paths, inputs, [] if confirmed else unnamed_files(path))
    analysis.check()
    contents = _contents(analysis, paths, source, more)
    # A script and its rows belong together, so neither is replaced until both are written.
    with ExitStack() as drafts:
        for each, content in zip(paths, contents, strict=True):
            rights = ANYONE if each == path else most_open(each, inputs)
            file = drafts.enter_context(replacing(each, rights))
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()


def _contents(
    analysis: "Analysis", paths: list[Path], source: str, more: Sequence["Listing"]
) -> list[str | bytes]:
    kind = paths[0].suffix.lower()
    if kind == ".csv":
        from logit_engine.results.model.coefficients import FIELDS, coefficient_records
        from logit_engine.scoring.csv_text import csv_bytes

        records = coefficient_records(analysis.coefficient_rows)
        rows = [[printable(c) if isinstance(c, str) else c for c in r.values()] for r in records]
        return [csv_bytes(list(next(iter(records), FIELDS)), rows)]
    if kind in CODE:
        from logit_engine.scoring.code.export import code_of

        return [code_of(analysis.predictor, kind)]
    if kind == ".r":
        from logit_tui.export.r.script import script_and_rows

        return [*script_and_rows(analysis, source, paths[1].name)]
    from logit_engine.results.section import EFFECTS
    from logit_tui.export.report import report_of

    report = report_of(analysis, source, with_charts=kind != ".md")
    report.listings[EFFECTS] += more
    return [report_bytes(report, kind)]


def report_bytes(report: "Report", ending: str) -> bytes:
    """The ending is one of REPORTS."""
    if ending == ".docx":
        from logit_tui.export.word.manuscript import manuscript

        return manuscript(report)
    if ending == ".md":
        from logit_tui.export.markdown import markdown

        return markdown(report).encode(errors="replace")
    from logit_tui.export.web_page import web_page

    return web_page(report).encode(errors="replace")
