"""Reads Parquet and Arrow files, and frames that offer Arrow's stream interface."""

import struct
import warnings

import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.table.buffers import Cells
from logit_engine.table.file_bytes import FileBytes, unreadable
from logit_engine.table.formats.arrow_cells import as_meant, repeated_text
from logit_engine.table.formats.arrow_sizes import unpacked_size
from logit_engine.table.limits import check_memory, check_width
from logit_engine.table.reading import Reading
from logit_engine.table.types.grid import Grid

_MEMORY_PER_CELL, _MEMORY_PER_BYTE = 16, 2


def read_columnar(source: FileBytes, spec: Spec) -> Grid:
    try:
        with source.open() as file:
            if source.suffix == ".parquet":
                return _grid(source.name, *_parquet(source.name, file), spec, "Parquet")
            return arrow_grid(source.name, _arrow(source, file), spec, "Arrow")
    except (OSError, OverflowError, UnicodeError, struct.error, pa.ArrowException) as why:
        raise unreadable(source.name, why) from None


def arrow_grid(name: str, table: pa.Table, spec: Spec, read_as: str) -> Grid:
    check_width(name, table.num_columns)
    _check_size(name, table.num_rows * table.num_columns, sum(map(repeated_text, table.columns)))
    cells = list(map(as_meant, table.columns, table.schema))
    return _grid(name, table.column_names, cells, spec, read_as)


def _grid(name: str, headers: list[str], cells: list[Cells], spec: Spec, read_as: str) -> Grid:
    return Grid(name, headers, cells, Reading(spec.na, spec.decimal, has_types=True), read_as)


def _check_size(name: str, cells: int, size: int) -> None:
    check_memory(name, max(cells * _MEMORY_PER_CELL, size * _MEMORY_PER_BYTE))


def _arrow(source: FileBytes, file: pa.NativeFile) -> pa.Table:
    if source.suffix == ".feather":  # version 1, which is never compressed
        from pyarrow import feather

        _check_size(source.name, 0, file.size())
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return feather.read_table(file)
    is_stream = source.suffix == ".arrows"
    reader = pa.ipc.open_stream(file) if is_stream else pa.ipc.open_file(file)
    position = file.tell()
    _check_size(source.name, *unpacked_size(file, is_stream))
    file.seek(position)
    return reader.read_all()


def _parquet(name: str, data: pa.NativeFile) -> tuple[list[str], list[Cells]]:
    # `read_table` would import pandas.
    from pyarrow.parquet import ParquetFile

    from logit_engine.table.formats import parquet

    file = ParquetFile(data, coerce_int96_timestamp_unit=parquet.OLD_STAMPS)
    check_width(name, file.metadata.num_columns)
    cells, size = parquet.cell_count(file), sum(parquet.stored_bytes(file))
    _check_size(name, cells, size)
    _check_size(name, cells, size + sum(parquet.repeated_bytes(data, file)))
    table = file.read()
    return table.column_names, parquet.with_categories(file, table)
