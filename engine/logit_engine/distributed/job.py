"""What every worker knows of an analysis: enough to read any part, and to split it."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logit_engine.distributed.part_reader import FilePart, PartReader
from logit_engine.distributed.part_store import part_store_named
from logit_engine.rows.dividing import usable_split
from logit_engine.rows.plan import Plan
from logit_engine.rows.split import SplitRule
from logit_engine.rows.subset import Split
from logit_engine.rows.units import Units
from logit_engine.support.arrays import Ints
from logit_engine.support.records import record
from logit_engine.table.columns import Table
from logit_engine.table.parts.column_types import ColumnType, LookedUp
from logit_engine.table.parts.files import changed

# Up to here the split is the in-memory one, which takes a shuffle of all rows in one process.
MOST_ROWS_SHUFFLED = 1_000_000

_BYTES_PER_CELL = 12
Picked: TypeAlias = dict[str, NDArray[Any]]  # a few rows, in the form that travels best


@record
class PlacedPart:
    part: FilePart
    position: int
    first_row: int
    row_count: int


def shared_split(schema: Table, plan: Plan, rule: SplitRule) -> NDArray[np.uint8] | None:
    """The test rows as bits, unless each part is to be split by itself."""
    if plan.study.group or plan.divides_counts:
        return None
    if not rule.share or rule.stratify or schema.row_count > MOST_ROWS_SHUFFLED:
        return None
    return np.packbits(rule.held_out(schema.columns[plan.target].levels, schema.row_count))


@record
class Job:
    reader: PartReader
    plan: Plan
    rule: SplitRule
    types: dict[str, ColumnType]  # of the columns that are used
    split: NDArray[np.uint8] | None
    store_name: str
    units: Units | None
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def read_and_keep(self, placed: PlacedPart) -> Split:
        """Where the worker has memory to spare, the next `read` of the part costs nothing."""
        found = self.read(placed)
        size = _BYTES_PER_CELL * placed.row_count * (len(self.types) + 1)
        part_store_named(self.store_name).put_aside((self.key, placed.position), found, size)
        return found

    def read(self, placed: PlacedPart) -> Split:
        kept: Split | None = part_store_named(self.store_name).claim((self.key, placed.position))
        if kept:
            return kept
        table, is_test = self.reader.rows(placed.part, list(self.types))
        if table.row_count != placed.row_count:
            raise changed(table.name)
        if self.split is not None:
            is_test = np.unpackbits(self.split).view(bool)[placed.first_row :][: table.row_count]
        return usable_split(table, self.plan, self.units, self.rule, is_test, placed.position)

    def gathered(self, name: str, pieces: Sequence[Picked]) -> Table:
        columns = {
            column: kind.held(np.concatenate([piece[column] for piece in pieces]))
            for column, kind in self.types.items()
            if column not in self.reader.labels
        }
        return Table(name, columns, sum(len(piece[self.plan.target]) for piece in pieces))

    @property
    def numeric(self) -> Collection[str]:
        return [role.name for role in self.plan.predictors if not role.categorical]

    def pick(self, table: Table, rows: Ints) -> Picked:
        return {
            name: (column.entries if isinstance(column, LookedUp) else column.numbers)[rows]
            for name, column in table.columns.items()
            if name not in self.reader.labels
        }
