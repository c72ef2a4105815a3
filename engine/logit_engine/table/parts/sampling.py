"""A random sample of a table that need not fit in memory. Needs no Dask."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Notice
from logit_engine.table.buffers import Cells, picked
from logit_engine.table.columns import Table
from logit_engine.table.formats.arrow_cells import repeated_text
from logit_engine.table.limits import TooLarge, rows_within
from logit_engine.table.parts.files import NotInParts, files_of, is_parts
from logit_engine.table.parts.listing import grids_of
from logit_engine.table.parts.part import named_cells
from logit_engine.table.parts.stacking import Heading, no_rows, stacked
from logit_engine.table.reading import Places
from logit_engine.table.types.grid import Grid
from logit_engine.table.types.typed import type_grid

_MOST_CELLS, _MOST_BYTES = 40_000_000, 400 * 2**20


class _Reservoir:
    """Every row draws a lot, and those with the lowest lots stay, in the table's order."""

    def __init__(self, names: list[str], size: int, seed: int) -> None:
        self.size, self._random = size, np.random.default_rng(seed)
        self._lots: list[Floats] = []
        self._pieces: dict[str, list[pa.Array]] = {name: [] for name in names}
        self._bar = 1.0

    def offer(self, cells: dict[str, Cells], count: int) -> None:
        lots = self._random.random(count)
        self._lower_bar(lots)
        rows = np.flatnonzero(lots < self._bar)
        self._lots.append(lots[rows])
        for name, pieces in self._pieces.items():
            pieces.append(picked(cells[name], rows))
        if sum(map(len, self._lots)) > 2 * self.size:
            self.drawn()

    def _lower_bar(self, lots: Floats) -> None:
        if np.count_nonzero(lots < self._bar) > self.size:
            self._bar = float(np.partition(lots, self.size)[self.size])

    def drawn(self) -> dict[str, pa.Array]:
        lots = np.concatenate(self._lots)
        self._lower_bar(lots)
        rows = np.flatnonzero(lots < self._bar)
        self._lots = [lots[rows]]
        for name, pieces in self._pieces.items():
            pieces[:] = [picked(stacked(pieces, name), rows)]
        return {name: pieces[0] for name, pieces in self._pieces.items()}


def read_sample(source: str, spec: Spec, rows: int = 200_000) -> tuple[Table, int]:
    """At most `rows` rows, fewer if they are very wide or long, and how many the source has."""
    name = Path(source).name or source
    try:
        files = files_of(source)
    except NotInParts as why:
        raise (
            why if is_parts(source) else TooLarge(f"{name} is too large for memory. {why}")
        ) from None
    grids = (grid for grid in grids_of(files, spec, f"Sampling {name}") if grid.row_count)
    heading, reservoir, total, seen = None, None, 0, 0
    for grid in grids:
        if heading is None or reservoir is None:
            heading = Heading(grid)
            size = min(rows, _MOST_CELLS // len(heading.names))
            reservoir = _Reservoir(heading.names, size, spec.seed)
        else:
            heading.add(Heading(grid))
        total, seen = total + grid.row_count, seen + sum(map(_bytes, grid.cells))
        if seen > _MOST_BYTES:
            reservoir.size = min(reservoir.size, rows_within(name, _MOST_BYTES, seen / total))
        reservoir.offer(named_cells(grid), grid.row_count)
    if heading is None or reservoir is None:
        raise no_rows(source)
    return _typed(name, heading, reservoir.drawn(), total), total


def _bytes(cells: Cells) -> int:
    return int(cells.nbytes) + repeated_text(cells)


def _typed(name: str, heading: Heading, drawn: dict[str, pa.Array], total: int) -> Table:
    cells = [heading.as_declared(*column) for column in drawn.items()]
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
