"""A random sample of a table that need not fit in memory. Needs no Dask."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Notice
from logit_engine.table.buffers import Cells, picked
from logit_engine.table.columns import Table
from logit_engine.table.parts.files import files_of, is_parts
from logit_engine.table.parts.listing import grids_of
from logit_engine.table.parts.part import named_cells, row_count
from logit_engine.table.parts.stacking import Heading, no_rows, stacked
from logit_engine.table.reading import Places
from logit_engine.table.types.typed import Grid, type_grid

__all__ = ["is_parts", "read_sample"]

_MOST_CELLS = 40_000_000


class _Reservoir:
    """Every row draws a lot, and those with the lowest lots stay, in the table's order."""

    def __init__(self, names: list[str], size: int, seed: int) -> None:
        self._size, self._random = size, np.random.default_rng(seed)
        self._lots: list[Floats] = []
        self._pieces: dict[str, list[pa.Array]] = {name: [] for name in names}
        self._bar = 1.0

    def offer(self, cells: dict[str, Cells], count: int) -> None:
        lots = self._random.random(count)
        rows = np.flatnonzero(lots < self._bar)
        self._lots.append(lots[rows])
        for name, pieces in self._pieces.items():
            pieces.append(picked(cells[name], rows))
        if sum(map(len, self._lots)) > 2 * self._size:
            self.drawn()

    def drawn(self) -> dict[str, pa.Array]:
        lots = np.concatenate(self._lots)
        if len(lots) > self._size:
            self._bar = float(np.partition(lots, self._size)[self._size])
        rows = np.flatnonzero(lots < self._bar)
        self._lots = [lots[rows]]
        for name, pieces in self._pieces.items():
            pieces[:] = [picked(stacked(pieces, name), rows)]
        return {name: pieces[0] for name, pieces in self._pieces.items()}


def read_sample(source: str, spec: Spec, rows: int = 200_000) -> tuple[Table, int]:
    """At most `rows` rows, fewer of a very wide table, and how many the source has."""
    name = Path(source).name or source
    grids = filter(row_count, grids_of(files_of(source), spec, f"Sampling {name}"))
    heading, reservoir, total = None, None, 0
    for grid in grids:
        if heading is None or reservoir is None:
            heading = Heading(grid)
            size = min(rows, _MOST_CELLS // len(heading.names))
            reservoir = _Reservoir(heading.names, size, spec.seed)
        else:
            heading.add(Heading(grid))
        reservoir.offer(named_cells(grid), row_count(grid))
        total += row_count(grid)
    if heading is None or reservoir is None:
        raise no_rows(source)
    return _typed(name, heading, reservoir.drawn(), total), total


def _typed(name: str, heading: Heading, drawn: dict[str, pa.Array], total: int) -> Table:
    cells = [heading.in_declared_order(*column) for column in drawn.items()]
    notices, count = heading.notices, len(cells[0])
    if count < total:
        heading.reading.places = Places("sample row")
        text = f"All that is shown comes from a random sample: {count:,} of {total:,} rows."
        notices = (Notice(text), *notices)
    table = type_grid(Grid(name, heading.names, cells, heading.reading, heading.read_as, notices))
    for column in table.columns.values():
        heading.mark_counter(column)
    pa.default_memory_pool().release_unused()
    return table
