"""Cuts a Parquet file at its row groups, and within a group that is too large."""

from collections.abc import Collection, Iterator
from itertools import islice
from operator import add

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from logit_engine.spec.options import Spec
from logit_engine.support.records import record
from logit_engine.table.formats import parquet
from logit_engine.table.limits import check_width, rows_within
from logit_engine.table.names import unique_names
from logit_engine.table.parts.files import PartFile
from logit_engine.table.parts.part import Part, with_folder_cells
from logit_engine.table.reading import Places, Reading
from logit_engine.table.types.grid import Grid

PART_CELLS = 12_000_000
_MOST_BYTES = 192 * 2**20  # of a part, however few its cells
_BUFFER = 2**16


@record
class ParquetPart(Part):
    groups: tuple[int, ...]
    first_row: int
    batch_rows: int | None = None  # if the part is one batch of a single group

    def _grid(self, spec: Spec, names: Collection[str] | None) -> Grid:
        with _opened(self.file, streamed=self.batch_rows is not None) as file:
            headers = file.schema_arrow.names
            chosen = None
            if names and unique_names(headers) == headers:
                chosen = [header for header in headers if header in names] or None
            if self.batch_rows is None:
                cells = file.read_row_groups(self.groups, chosen, use_threads=False)
            else:
                batches = file.iter_batches(self.batch_rows, self.groups, chosen, use_threads=False)
                cells = next(islice(batches, self.parts_skipped, None))
            return _as_grid(self.file, file, cells, self.first_row, spec)

    def head(self, spec: Spec, rows: int) -> Grid | None:
        if self.parts_skipped or self.about_rows < 4 * rows:
            return None
        with self.file.reading(), _opened(self.file, streamed=True) as file:
            cells = next(file.iter_batches(rows, self.groups, use_threads=False))
            grid = _as_grid(self.file, file, cells, self.first_row, spec)
        return with_folder_cells(grid, self.file)


def parquet_parts(source: PartFile) -> Iterator[ParquetPart]:
    with source.reading(), _opened(source) as file:
        most = _rows_in_a_part(source, file)
        sizes = [file.metadata.row_group(k).num_rows for k in range(file.num_row_groups)]
    runs: list[list[int]] = []
    held = most
    for group, size in enumerate(sizes):
        if size and held + size > most:
            runs.append([])
            held = 0
        if size:
            runs[-1].append(group)
            held += size
    first = 0
    for run in runs:
        rows = sum(sizes[group] for group in run)
        if rows <= 2 * most:
            yield ParquetPart(source, rows, 0, tuple(run), first)
        else:
            for skipped, start in enumerate(range(0, rows, most)):
                size = min(most, rows - start)
                yield ParquetPart(source, size, skipped, tuple(run), first + start, most)
        first += rows


def parquet_grids(source: PartFile, spec: Spec) -> Iterator[tuple[Grid, float]]:
    """All rows in turn, each lot with the share of the file that has been read."""
    with source.reading(), _opened(source, streamed=True) as file:
        done = 0
        for batch in file.iter_batches(_rows_in_a_part(source, file)):
            grid = _as_grid(source, file, batch, done, spec)
            done += batch.num_rows
            yield grid, done / file.metadata.num_rows


def _opened(source: PartFile, streamed: bool = False) -> ParquetFile:
    return ParquetFile(
        source.path,
        buffer_size=_BUFFER if streamed else 0,
        pre_buffer=False,
        coerce_int96_timestamp_unit=parquet.OLD_STAMPS,
        page_checksum_verification=True,
    )


def _rows_in_a_part(source: PartFile, file: ParquetFile) -> int:
    width: int = file.metadata.num_columns
    check_width(source.name, width)
    most = max(PART_CELLS // max(width, 8), 1)
    stored = parquet.stored_bytes(file)
    # Measuring the repeated texts unpacks a page, so the stored sizes are judged first.
    for sizes in (stored, map(add, stored, parquet.repeated_bytes(str(source.path), file))):
        for group, size in enumerate(sizes):
            if size > _MOST_BYTES and (rows := file.metadata.row_group(group).num_rows):
                most = min(most, rows_within(source.name, _MOST_BYTES, size / rows))
    return most


def _as_grid(
    source: PartFile, file: ParquetFile, cells: pa.Table | pa.RecordBatch, first: int, spec: Spec
) -> Grid:
    reading = Reading(spec.na, spec.decimal, places=Places(first=first + 1), has_types=True)
    columns = parquet.with_categories(file, cells)
    return Grid(source.name, cells.column_names, columns, reading, "Parquet")
