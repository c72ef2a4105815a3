"""What whole Parquet files and their parts share: their size, and their declared categories."""

import base64
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from logit_engine.table.buffers import Cells
from logit_engine.table.formats.arrow_cells import as_category, as_meant, repeated_text

# The timestamps of Spark and Hive would wrap around after 2262 as nanoseconds.
OLD_STAMPS = "us"
_SMALL = 32 * 2**20  # a bound below this is not worth refining


def cell_count(file: ParquetFile) -> int:
    """Each item of a list counts."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    lists = [k for k, leaf in enumerate(file.schema) if leaf.max_repetition_level]
    items = sum(group.column(k).num_values for group in groups for k in lists)
    return int(file.metadata.num_rows * file.metadata.num_columns + items)


def stored_bytes(file: ParquetFile) -> list[int]:
    """Of each row group once it is decompressed. A text that repeats is stored only once."""
    return [file.metadata.row_group(k).total_byte_size for k in range(file.num_row_groups)]


def repeated_bytes(source: pa.NativeFile | str, file: ParquetFile) -> Iterator[int]:
    """What each row group grows by, at most, when its repeated texts are written out."""
    leaves = list(file.schema)
    texts = [k for k, leaf in enumerate(leaves) if leaf.physical_type == "BYTE_ARRAY"]
    paths = [leaves[k].path for k in texts]
    coded = ParquetFile(
        source, metadata=file.metadata, read_dictionary=paths, pre_buffer=False, buffer_size=2**16
    )
    for group in range(file.num_row_groups):
        chunks = (file.metadata.row_group(group).column(k) for k in texts)
        yield sum(_grown(coded, group, chunk) for chunk in chunks if _has_dictionary(chunk))


def _has_dictionary(chunk: "pa.parquet.ColumnChunkMetaData") -> bool:
    # Arrow cannot read a chunk as codes if it goes on in one of the delta encodings.
    encodings = " ".join(chunk.encodings)
    return "DICTIONARY" in encodings and "DELTA" not in encodings


def _grown(coded: ParquetFile, group: int, chunk: "pa.parquet.ColumnChunkMetaData") -> int:
    def batches(rows: int) -> Iterator[pa.RecordBatch]:
        yield from coded.iter_batches(rows, [group], [chunk.path_in_schema], use_threads=False)

    first = next(batches(1), None)
    if first is None or not first.num_columns:
        return 0
    # The first row brings the whole dictionary, whose longest text mostly settles the matter.
    if pa.types.is_dictionary(first[0].type):
        longest = pc.max(pc.binary_length(first[0].dictionary)).as_py() or 0
        if longest and (longest <= 64 or longest * chunk.num_values <= _SMALL):
            return int(longest * chunk.num_values)
    return sum(repeated_text(batch[0]) for batch in batches(2**18))


def with_categories(file: ParquetFile, cells: pa.Table | pa.RecordBatch) -> list[Cells]:
    """The columns. Arrow restores a category of texts by itself, but not one of numbers."""
    written = (file.metadata.metadata or {}).get(b"ARROW:schema")
    fields = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written))) if written else ()
    declared = {field.name: field.type for field in fields if pa.types.is_dictionary(field.type)}
    return [
        as_category(column, declared[field.name].ordered)
        if field.name in declared and not pa.types.is_dictionary(column.type)
        else as_meant(column, field)
        for field, column in zip(cells.schema, cells.columns, strict=True)
    ]
