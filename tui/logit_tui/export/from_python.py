"""A report of an analysis that was made in Python."""

import os

from logit_engine.analysis import Analysis
from logit_engine.rows.source import TEST_FRAME
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.support.writing import expanded
from logit_tui.export.files import REPORTS, write_export


def write_report(analysis: Analysis, path: "str | os.PathLike[str]") -> None:
    """As `fit --report` does. No command can repeat the analysis of a DataFrame."""
    out, data = expanded(os.fspath(path)), analysis.source.data
    if out.suffix.lower() not in REPORTS:
        raise Refusal(
            f"{out.name} must end in {listed(REPORTS, last='or')}, to tell what to write."
        )
    if isinstance(data, str | os.PathLike) and analysis.spec.test != TEST_FRAME:
        return write_export(analysis, out, os.fspath(data))
    write_export(analysis, out, "")
