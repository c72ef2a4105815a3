"""A run of a file's rows that one worker can read by itself."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.support.records import record
from logit_engine.table.buffers import Cells
from logit_engine.table.names import unique_names
from logit_engine.table.parts.files import PartFile
from logit_engine.table.text.trimming import data_rows, every_row
from logit_engine.table.types.grid import Grid


@record
class Part(ABC):
    file: PartFile
    about_rows: int  # lines, in a text file
    parts_skipped: int  # how many must be unpacked and thrown away to reach this one

    @abstractmethod
    def _grid(self, spec: Spec, names: Collection[str] | None) -> Grid: ...

    def head(self, spec: Spec, rows: int) -> Grid | None:
        """The first rows, if the format allows reading the rest of only some columns."""
        return None

    def read(self, spec: Spec, names: Collection[str] | None = None) -> Grid:
        """With `names`, other columns may be left unread."""
        with self.file.reading():
            return with_folder_cells(data_rows(self._grid(spec, names)), self.file)

    def read_every_row(self, spec: Spec) -> Grid:
        with self.file.reading():
            return with_folder_cells(every_row(self._grid(spec, None)), self.file)


def named_cells(grid: Grid) -> dict[str, Cells]:
    return dict(zip(unique_names(grid.headers), grid.cells, strict=True))


def with_folder_cells(grid: Grid, file: PartFile) -> Grid:
    added = {name: cell for name, cell in file.folder_cells.items() if name not in grid.headers}
    cells = [pa.repeat(cell, grid.row_count) for cell in added.values()]
    return replace(
        grid,
        headers=[*grid.headers, *added],
        cells=[*grid.cells, *cells],
        written=grid.written and [*grid.written, *cells],
    )
