"""The way in: a file, a database, standard input or a data frame becomes a Table."""

import os
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard

import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.urls import Url, name_of_source, without_password
from logit_engine.table import endings
from logit_engine.table.columns import Table
from logit_engine.table.file_bytes import FileBytes, check_no_database, load
from logit_engine.table.limits import out_of_memory
from logit_engine.table.text.trimming import data_rows, every_row
from logit_engine.table.types.grid import Grid, Verbatim
from logit_engine.table.types.typed import type_grid

if TYPE_CHECKING:
    import pandas as pd


class ArrowStream(Protocol):
    """A frame of polars, DuckDB or Arrow itself."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


TableSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | ArrowStream"
Call: TypeAlias = Callable[[], object]


def _nothing() -> None:
    pass


def snapshot(source: TableSource) -> TableSource:
    """A path as it is, and a frame that later edits cannot reach. No cell is copied."""
    if isinstance(source, str | os.PathLike):
        return without_password(source)
    # pandas copies on write, and an Arrow table never changes.
    return source.copy(deep=False) if _is_pandas(source) else _arrow_table(source)


def read_table(source: TableSource, spec: Spec, beside_parser: Call = _nothing) -> Table:
    """`-` stands for standard input.

    `beside_parser` is called as a text goes to the parser, which leaves the interpreter free.
    """
    with _within_memory(source):
        if _is_pandas(source):
            from logit_engine.table.formats.frames import read_frame

            check_no_database("A data frame", spec)
            return read_frame(source, spec)
        table = type_grid(data_rows(read_grid(source, spec, (), beside_parser)))
    pa.default_memory_pool().release_unused()
    return table


def read_verbatim(
    source: TableSource, spec: Spec, known: Collection[str] = ()
) -> tuple[Table, Verbatim]:
    """Every row as a Table, and with its cells and headers as they came."""
    with _within_memory(source):
        if _is_pandas(source):
            from logit_engine.table.formats.frames import frame_cells

            return read_table(source, spec), frame_cells(source)
        grid = every_row(read_grid(source, spec, known))
        cells = grid.verbatim()
        return type_grid(grid), cells


def read_grid(
    where: TableSource, spec: Spec, known: Collection[str] = (), beside_parser: Call = _nothing
) -> Grid:
    """The untyped cells. Names that are `known` to be there help to find the header."""
    if not isinstance(where, str | os.PathLike):
        from logit_engine.table.formats.columnar import arrow_grid

        check_no_database("A data frame", spec)
        return arrow_grid("DataFrame", _arrow_table(where), spec, "DataFrame")
    # Only the library that the format needs is imported.
    source = _found(where)
    if isinstance(source, Url) or source.suffix in endings.DATABASES:
        from logit_engine.table.databases.fetching import read_database

        return read_database(source, spec)
    check_no_database(source.name, spec)
    if source.suffix in endings.WORKBOOKS:
        from logit_engine.table.formats.workbook import read_workbook

        return read_workbook(source, spec, known)
    if source.suffix in endings.COLUMNAR:
        from logit_engine.table.formats.columnar import read_columnar

        return read_columnar(source, spec)
    if source.suffix in endings.STATISTICAL:
        from logit_engine.table.formats.statistical import read_statistical

        return read_statistical(source, spec)
    from logit_engine.table.text.delimited import read_text

    return read_text(source, spec, known, beside_parser)


def tables_of(database: str) -> dict[str, str]:
    """The title of each table and view, and which of the two it is."""
    from logit_engine.table.databases.fetching import titles_in

    return titles_in(_found(database))


def _found(where: "str | os.PathLike[str]") -> Url | FileBytes:
    where = without_password(where)
    return where if isinstance(where, Url) else load(Path(where))


@contextmanager
def _within_memory(source: TableSource) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        is_named = isinstance(source, str | os.PathLike)
        name = name_of_source(str(without_password(source))) if is_named else "the frame"
        raise out_of_memory(name) from None


def _is_pandas(source: object) -> "TypeGuard[pd.DataFrame]":
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)


def _arrow_table(frame: object) -> pa.Table:
    try:
        return pa.RecordBatchReader.from_stream(frame).read_all()
    except (TypeError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as why:
        cause = "" if isinstance(why, TypeError) else f" ({why})"
        raise Refusal(
            f"A {type(frame).__name__} cannot be read as a table{cause}. Give a path, or a data "
            "frame of pandas, polars or Arrow."
        ) from None
