"""What every worker knows of an analysis: enough to read any part, and to split it."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logit_engine.distributed.part_store import shelf_named
from logit_engine.rows.plan import Plan
from logit_engine.rows.split import Rows, held_out, usable_rows
from logit_engine.support.arrays import Ints, Mask
from logit_engine.table.columns import Table
from logit_engine.table.parts.column_types import ColumnType, LookedUp
from logit_engine.table.parts.files import changed
from logit_engine.table.parts.part import Part, named_cells, row_count

# Up to here the split is the in-memory one, which takes a shuffle of all rows in one process.
MOST_ROWS_SHUFFLED = 1_000_000

_BYTES_PER_CELL = 12
Picked: TypeAlias = dict[str, NDArray[Any]]  # a few rows, in the form that travels best


@dataclass(frozen=True)
class PlacedPart:
    part: Part
    position: int
    first_row: int
    row_count: int


def shared_split(table: Table, plan: Plan) -> NDArray[np.uint8] | None:
    """The test rows as bits, unless each part is to be split by itself."""
    if not plan.spec.test_share or plan.spec.stratify or table.row_count > MOST_ROWS_SHUFFLED:
        return None
    return np.packbits(held_out(table, plan))


@dataclass(frozen=True)
class Job:
    plan: Plan
    types: dict[str, ColumnType]  # of the columns that are used
    split: NDArray[np.uint8] | None
    shelf: str
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def read_and_keep(self, placed: PlacedPart) -> tuple[Table, Rows]:
        """Where the worker has memory to spare, the next `read` of the part costs nothing."""
        found = self.read(placed)
        size = _BYTES_PER_CELL * placed.row_count * (len(self.types) + 1)
        shelf_named(self.shelf).put_aside((self.key, placed.position), found, size)
        return found

    def read(self, placed: PlacedPart) -> tuple[Table, Rows]:
        kept: tuple[Table, Rows] | None = shelf_named(self.shelf).claim((self.key, placed.position))
        if kept:
            return kept
        grid = placed.part.read(self.plan.spec, self.types)
        cells = named_cells(grid)
        if row_count(grid) != placed.row_count or not cells.keys() >= self.types.keys():
            raise changed(grid.name)
        columns = {name: kind.column(cells[name], grid) for name, kind in self.types.items()}
        table = Table(grid.name, columns, placed.row_count)
        weights = columns[self.plan.spec.weights].numbers if self.plan.spec.weights else None
        if weights is not None and not np.nan_to_num(weights).any():
            return table, Rows(np.arange(0), np.arange(0), weights)
        return table, usable_rows(table, self.plan, self._is_test(placed, table))

    def _is_test(self, placed: PlacedPart, table: Table) -> Mask:
        spec, count = self.plan.spec, placed.row_count
        if self.split is not None:
            return np.unpackbits(self.split).view(bool)[placed.first_row :][:count]
        is_test = np.zeros(count, bool)
        if not spec.test_share:
            return is_test
        random = np.random.default_rng([spec.seed, placed.position, 1])
        groups = [np.arange(count)]
        if spec.stratify:
            classes = table.columns[self.plan.target].levels
            groups = [np.flatnonzero(classes.codes == k) for k in range(len(classes.names))]
        for rows in groups:
            # Rounding at random keeps the share true over many small parts.
            size = int(len(rows) * spec.test_share + random.random())
            is_test[random.choice(rows, size, replace=False, shuffle=False)] = True
        return is_test

    def gathered(self, name: str, pieces: Sequence[Picked]) -> Table:
        columns = {
            column: kind.held(np.concatenate([piece[column] for piece in pieces]))
            for column, kind in self.types.items()
        }
        return Table(name, columns, sum(len(piece[self.plan.target]) for piece in pieces))

    @property
    def numeric(self) -> Collection[str]:
        return [role.name for role in self.plan.predictors if not role.categorical]


def pick(table: Table, rows: Ints) -> Picked:
    return {
        name: (column.entries if isinstance(column, LookedUp) else column.numbers)[rows]
        for name, column in table.columns.items()
    }
