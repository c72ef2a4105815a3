"""A wide text's cells as they came, left in its own bytes: an array for each column is too slow."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from logit_engine.support.arrays import Ints
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel
from logit_engine.table.buffers import Cells, chunks_of, to_arrow


@record
class Stretch:
    """Some whole rows of the text."""

    first: int
    count: int
    entries: pa.Array  # row by row: each cell, then the delimiter or the line's end


class WideCells:
    """It answers to `column_names` and `select` as an Arrow table does."""

    def __init__(
        self,
        names: list[str],
        places: Ints,
        stretches: Sequence[Stretch],
        parsed: Sequence[Cells],
    ) -> None:
        """A column's place is its field in the text's rows or, as -1, -2, …, one of `parsed`."""
        self.column_names, self._places, self.stretches = names, places, stretches
        self._row_count = len(parsed[0])
        chunks = (chunk for column in parsed for chunk in chunks_of(column))
        self._parsed = pa.concat_arrays([chunk.cast(pa.large_string()) for chunk in chunks])

    def by_row(self, stretch: Stretch, columns: Ints | slice = slice(None)) -> pa.Array:
        """The cells of its first row, then those of the second."""
        places, entries = self._places[columns], stretch.entries
        rows, is_parsed = np.arange(stretch.count)[:, None], places < 0
        wanted = ~places[is_parsed] * self._row_count + stretch.first + rows
        parsed = self._parsed.take(to_arrow(wanted.ravel())).cast(pa.string())
        picks = rows * (len(entries) // stretch.count) + 2 * places
        picks[:, is_parsed] = len(entries) + np.arange(wanted.size).reshape(wanted.shape)
        return pa.concat_arrays([entries, parsed]).take(to_arrow(picks.ravel()))

    def select(self, positions: Sequence[int]) -> pa.Table:
        columns, count = np.array(positions, np.int64), self._row_count
        parts = in_parallel(lambda each: self.by_row(each, columns), self.stretches)
        cells = pa.concat_arrays([part.cast(pa.large_string()) for part in parts])
        cells = cells.take(to_arrow(np.arange(len(cells)).reshape(count, -1).T.ravel()))
        own = [cells.slice(start, count) for start in range(0, len(cells), count)]
        return pa.Table.from_arrays(own, [self.column_names[at] for at in positions])
