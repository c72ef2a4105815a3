"""The way in: a file, standard input or a DataFrame becomes a Table."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.table import endings
from logit_engine.table.columns import Table
from logit_engine.table.endings import SUFFIXES
from logit_engine.table.file_bytes import load
from logit_engine.table.types.typed import Grid, type_grid

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["SUFFIXES", "TableSource", "read_grid", "read_table", "read_verbatim"]

TableSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"


def read_table(source: TableSource, spec: Spec) -> Table:
    """`-` stands for standard input."""
    if not isinstance(source, str | os.PathLike):
        return _read_frame(source, spec)
    table = type_grid(read_grid(Path(source), spec))
    pa.default_memory_pool().release_unused()
    return table


def read_verbatim(source: TableSource, spec: Spec) -> tuple[Table, pa.Table]:
    """The Table, and the same rows with their cells and headers as they came."""
    if not isinstance(source, str | os.PathLike):
        from logit_engine.table.formats.frames import frame_cells

        return _read_frame(source, spec), frame_cells(source)
    grid = read_grid(Path(source), spec)
    cells = grid.verbatim()
    return type_grid(grid), cells


def read_grid(path: Path, spec: Spec) -> Grid:
    """The untyped cells. Only the library that the format needs is imported."""
    source = load(path)
    if source.suffix in endings.WORKBOOKS:
        from logit_engine.table.formats.workbook import read_workbook

        return read_workbook(source, spec)
    if source.suffix in endings.COLUMNAR:
        from logit_engine.table.formats.columnar import read_columnar

        return read_columnar(source, spec)
    if source.suffix in endings.STATISTICAL:
        from logit_engine.table.formats.statistical import read_statistical

        return read_statistical(source, spec)
    from logit_engine.table.text.delimited import read_text

    return read_text(source, spec)


def _read_frame(frame: "pd.DataFrame", spec: Spec) -> Table:
    import pandas as pd

    from logit_engine.table.formats.frames import read_frame

    if not isinstance(frame, pd.DataFrame):
        raise Refusal(f"A {type(frame).__name__} is no table. Give a path or a pandas DataFrame.")
    return read_frame(frame, spec)
