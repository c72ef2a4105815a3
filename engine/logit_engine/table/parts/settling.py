"""Types each column once for all parts, so that no part is read in a way of its own.

The reader types a stand-in for each column: its distinct cells in their true proportions or, if
they are too varied to count, a sample. Workers then look their cells up in the result.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Notice
from logit_engine.support.records import record
from logit_engine.support.wording import listed
from logit_engine.table.buffers import is_text, picked, to_numpy
from logit_engine.table.columns import Column, Table
from logit_engine.table.parts.census import Census, ColumnCensus
from logit_engine.table.parts.column_types import ColumnType, CountedType, MeasuredType
from logit_engine.table.parts.stacking import stacked
from logit_engine.table.reading import Places
from logit_engine.table.types.typed import column_of
from logit_engine.table.types.vocabulary import Vocabulary

STAND_IN_ROWS = 14_000
_ROWS_A_CELL = 25  # enough for the reader to see that a level recurs


@record
class _FirstSeen(Places):
    """A stand-in's rows have no lines, but each cell's first file is known."""

    files: Sequence[str] = ()
    are_all_rows: bool = True

    def counted(self, rows: int) -> str:
        return super().counted(rows) if self.are_all_rows else ""

    def told(self, rows: Ints) -> str:
        names = dict.fromkeys(self.files[at] for at in sorted(set(self.of(rows).tolist())))
        return f"first seen in {listed(names, 2)}"


class Outline:
    """`table` holds the stand-ins. They differ in length, and have no rows in common."""

    def __init__(self, name: str, census: Census, files: Sequence[str]) -> None:
        self._census, self._files = census, files
        self._cells: dict[str, pa.Array] = {}
        heading = census.heading
        columns = {column: self._typed(column, own) for column, own in census.columns.items()}
        self.table = Table(name, columns, census.row_count, heading.notices, heading.read_as)

    def _typed(self, name: str, own: ColumnCensus) -> Column:
        heading, counted, rows = self._census.heading, own.counted, self._census.row_count
        cells = stacked(own.sample, name)
        if len(cells) < rows and counted:
            shrink = min(max(STAND_IN_ROWS, _ROWS_A_CELL * len(counted.cells)) / rows, 1)
            repeats = np.ceil(counted.counts * shrink).astype(np.int64)
            cells = picked(counted.cells, np.repeat(np.arange(len(repeats)), repeats))
        elif len(cells) < rows:
            cells = stacked([cells, *own.telling], name)
        places: Places = Places()
        if counted:
            origins = counted.origins[to_numpy(pc.index_in(cells, counted.cells), 0)]
            places = _FirstSeen(numbers=origins, files=self._files, are_all_rows=len(cells) == rows)
        self._cells[name] = cells
        reading = replace(heading.reading, places=places)
        column = column_of(
            heading.as_declared(name, cells), name, reading, name == heading.names[0]
        )
        heading.reading.na_among_numbers |= reading.na_among_numbers
        if len(cells) < rows:
            heading.mark_counter(column)
        return column

    def cells(self, name: str) -> pa.Array:
        """Those of the stand-in."""
        return self._cells[name]

    def is_counted(self, name: str) -> bool:
        return self._census.columns[name].counted is not None

    def notices(self, name: str) -> tuple[Notice, ...]:
        """Of a counted column. Parts give their own for the others."""
        return self.table.columns[name].notices if self.is_counted(name) else ()

    def type_of(self, name: str) -> ColumnType:
        own, column = self._census.columns[name], self.table.columns[name]
        cells, reading = self._cells[name], self._census.heading.reading
        if own.counted:
            rows = to_numpy(pc.index_in(own.counted.cells, cells), 0)
            return CountedType.of(column, own.counted.cells, rows)
        if is_text(cells.type):
            reading = replace(reading, decimal=Vocabulary(cells, reading).mark)
        return MeasuredType(name, column.kind, own.stored, reading, column.number_type)
