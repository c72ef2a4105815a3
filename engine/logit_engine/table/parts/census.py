"""The first pass: each column's distinct cells in all parts, and a few rows of each part."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Ints
from logit_engine.table.buffers import (
    Cells,
    decoded,
    is_text,
    matching,
    picked,
    to_arrow,
    to_numpy,
    whole,
)
from logit_engine.table.parts.part import Part, named_cells
from logit_engine.table.parts.stacking import Heading, common_type, stacked, stored_as
from logit_engine.table.types import numerals

MOST_DISTINCT = 5000  # no model has room for a category with more levels
SAMPLE_ROWS = 10_000
_FRACTION = "^[^a-zA-Z]*[.,][0-9]*[1-9]"
_FIRST_CELLS = 30
_HEAD_ROWS = MOST_DISTINCT + 1000


@dataclass
class CellCounts:
    cells: pa.Array
    counts: Ints
    origins: Ints  # the first part with each cell

    def plus(self, other: "CellCounts", name: str) -> "CellCounts | None":
        both = stacked([self.cells, other.cells], name)
        cells = both.unique()
        if len(cells) > MOST_DISTINCT:
            return None
        places = to_numpy(pc.index_in(both, cells))
        counts = np.bincount(places, np.append(self.counts, other.counts), len(cells))
        origins = np.full(len(cells), np.iinfo(np.int64).max)
        np.minimum.at(origins, places, np.append(self.origins, other.origins))
        return CellCounts(cells, counts.astype(np.int64), origins)


@dataclass
class ColumnCensus:
    counted: CellCounts | None  # None if the cells are too varied to count
    sample: list[pa.Array]
    telling: list[pa.Array]  # rare cells that would change the type of an uncounted column

    def add(self, other: "ColumnCensus", name: str) -> None:
        mine, theirs = self.counted, other.counted
        self.counted = mine.plus(theirs, name) if mine and theirs else None
        self.sample += other.sample
        self.telling += other.telling

    @property
    def stored(self) -> pa.DataType:
        return common_type(piece.type for piece in self.sample)


@dataclass
class Census:
    heading: Heading
    columns: dict[str, ColumnCensus]
    part_rows: list[int]

    @property
    def row_count(self) -> int:
        return sum(self.part_rows)


def _count_part(spec: Spec, seed: int, share: float, numbered: tuple[int, Part]) -> Census | None:
    position, part = numbered
    head = part.head(spec, _HEAD_ROWS)
    first = named_cells(head) if head else {}
    # The first rows tell all that matters of a column of measurements.
    measured = {name: cells for name, cells in first.items() if _are_measurements(cells)}
    grid = part.read(spec, first.keys() - measured.keys())
    if not (count := grid.row_count):
        return None
    random, columns = np.random.default_rng([seed, position]), {}
    for name, cells in (first | named_cells(grid) | measured).items():
        size = min(int(np.ceil(share * count)), len(cells))
        sample = picked(cells, np.sort(random.choice(len(cells), size, replace=False)))
        counted = None if name in measured else _counted(cells, position)
        telling = _telling(counted.cells if counted else decoded(cells))
        columns[name] = ColumnCensus(counted, [sample], [stored_as(telling, sample.type, name)])
    return Census(Heading(head or grid), columns, [count])


def _is_varied(cells: Cells) -> bool:
    return len(cells.slice(0, _HEAD_ROWS).unique()) > MOST_DISTINCT


def _are_measurements(cells: Cells) -> bool:
    return cells.type in (pa.float32(), pa.float64()) and _is_varied(cells)


def _counted(cells: Cells, position: int) -> CellCounts | None:
    try:
        if _is_varied(cells):
            return None
        values, counts = whole(cells).value_counts().flatten()
    except pa.ArrowNotImplementedError:  # lists and the like
        return None
    if len(values) > MOST_DISTINCT:
        return None
    return CellCounts(decoded(values), to_numpy(counts), np.full(len(values), position))


def _telling(cells: Cells) -> pa.Array:
    if not is_text(cells.type):
        return picked(cells, np.arange(0))
    # One fraction makes the column one of measurements, whatever its leading zeros.
    for some in (cells.slice(0, _FIRST_CELLS), cells):
        if (fractions := matching(some, _FRACTION)).any():
            return picked(some, np.flatnonzero(fractions)[:1])
    return whole(cells.filter(to_arrow(matching(cells, numerals.CODE))).slice(0, 1))


def take_census(
    each: Callable[..., Iterable[Census | None]], parts: Sequence[Part], spec: Spec, seed: int
) -> Census | None:
    """`each` is a `map`, wherever it runs. None if no part has a row."""
    work = partial(
        _count_part, spec, seed, SAMPLE_ROWS / max(sum(part.about_rows for part in parts), 1)
    )
    total, part_rows = None, []
    for part in each(work, list(enumerate(parts))):
        part_rows.append(part.row_count if part else 0)
        if total and part:
            total.heading.add(part.heading)
            for name, column in total.columns.items():
                column.add(part.columns[name], name)
        total = total or part
    return total and Census(total.heading, total.columns, part_rows)
