"""A report of an analysis, or of a validation, that was made in Python."""

import os

from logit_engine.analysis import Analysis
from logit_engine.external import Validated
from logit_engine.rows.source import TEST_FRAME
from logit_engine.support.writing import ending_of, expanded
from logit_tui.export.files import REPORTS, write_export
from logit_tui.export.validation import write_validation


def write_report(analysis: Analysis | Validated, path: "str | os.PathLike[str]") -> None:
    """As `--report` does. No command can repeat the analysis of a DataFrame."""
    out = expanded(os.fspath(path))
    if isinstance(analysis, Validated):
        return write_validation(analysis, out)
    data = analysis.source.data
    ending_of(out, REPORTS)
    if isinstance(data, str | os.PathLike) and analysis.spec.test != TEST_FRAME:
        return write_export(analysis, out, os.fspath(data))
    write_export(analysis, out, "")
