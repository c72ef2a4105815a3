"""Reads Parquet and Arrow files."""

import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.table.file_bytes import Source, damaged
from logit_engine.table.limits import check_memory, check_width
from logit_engine.table.reading import Reading
from logit_engine.table.types.typed import Grid

_MEMORY_PER_CELL = 16


def read_columnar(source: Source, spec: Spec) -> Grid:
    data = pa.BufferReader(source.take())
    try:
        if source.suffix == ".parquet":
            read_as, table = "Parquet", _parquet(source.name, data)
        else:
            read_as, table = "Arrow", pa.ipc.open_file(data).read_all()
    except (OSError, pa.ArrowException) as why:
        raise damaged(source.name, why) from None
    reading = Reading(spec.na, spec.decimal)
    return Grid(source.name, table.column_names, table.columns, reading, read_as)


def _parquet(name: str, data: pa.BufferReader) -> pa.Table:
    # `read_table` would import pandas.
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(data)
    check_width(name, file.metadata.num_columns)
    check_memory(name, file.metadata.num_rows * file.metadata.num_columns * _MEMORY_PER_CELL)
    return file.read()
