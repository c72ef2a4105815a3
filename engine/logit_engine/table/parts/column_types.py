"""How a worker turns a part's cells into columns, once their types are settled."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.support.records import record
from logit_engine.table.buffers import Cells, to_numpy, whole
from logit_engine.table.columns import UNSEEN, Column, Kind, Levels, ValueType
from logit_engine.table.known import read_as
from logit_engine.table.parts.files import changed
from logit_engine.table.parts.stacking import stored_as
from logit_engine.table.reading import Reading
from logit_engine.table.types.grid import Grid
from logit_engine.table.types.number_column import NumberColumn, recoded
from logit_engine.table.types.typed import column_of


@record
class CountedType:
    """What each distinct cell of the whole column means."""

    name: str
    kind: Kind
    cells: pa.Array
    numbers: Floats
    levels: Levels
    missing: Mask
    limits: Levels | None = None

    @classmethod
    def of(cls, column: Column, cells: pa.Array, rows: Ints) -> Self:
        """`rows` tells where each of the cells is in the column."""
        levels, limits = column.levels.take(rows), column.limits and column.limits.take(rows)
        missing = np.zeros(len(rows), bool) if column.missing is None else column.missing[rows]
        return cls(column.name, column.kind, cells, column.numbers[rows], levels, missing, limits)

    def column(self, cells: Cells, grid: Grid) -> "LookedUp":
        cells = whole(cells)
        is_coded = pa.types.is_dictionary(cells.type) and not cells.null_count
        values = stored_as(cells.dictionary if is_coded else cells, self.cells.type, self.name)
        entries = pc.index_in(values, self.cells)
        entries = entries.take(cells.indices) if is_coded else entries
        if entries.null_count:
            raise changed(grid.name)
        return self.held(to_numpy(entries))

    def held(self, values: Ints) -> "LookedUp":
        return LookedUp(self, values)


class LookedUp(Column):
    """Its levels are the whole table's, whether or not these rows have them."""

    def __init__(self, meanings: CountedType, entries: Ints) -> None:
        self.name, self.kind = meanings.name, meanings.kind
        self._meanings, self.entries = meanings, entries

    @lazy
    def numbers(self) -> Floats:
        return self._meanings.numbers.take(self.entries)

    @lazy
    def levels(self) -> Levels:
        return self._meanings.levels.take(self.entries)

    @lazy
    def missing(self) -> Mask | None:
        missing = self._meanings.missing
        return missing.take(self.entries) if missing.any() else None

    @property
    def limits(self) -> Levels | None:
        limits = self._meanings.limits
        return limits and limits.take(self.entries)

    def codes_for(self, names: Sequence[str]) -> Ints:
        levels, places = self._meanings.levels, {name: at for at, name in enumerate(names)}
        lookup = np.array([places.get(name, UNSEEN) for name in levels.names], np.int32)
        return recoded(levels.codes, lookup).take(self.entries)


@record
class MeasuredType:
    """A column too varied to count, which can only be used as numbers."""

    name: str
    kind: Kind
    stored: pa.DataType
    reading: Reading  # with the column's decimal mark
    number_type: ValueType = ValueType.NUMBER

    def column(self, cells: Cells, grid: Grid) -> Column:
        cells = stored_as(cells, self.stored, self.name)
        reading = replace(self.reading, places=grid.reading.places)
        own = column_of(cells, self.name, reading, False)
        if own.kind is self.kind is Kind.NUMBER:
            return own
        known = read_as(own, self.number_type)
        return self.held(known.numbers, known.notices)

    def held(self, values: Floats, notices: tuple[Notice, ...] = ()) -> Column:
        column = NumberColumn(self.name, values, Reading(), known=notices)
        column.kind = Kind.NUMBER
        return column


ColumnType: TypeAlias = CountedType | MeasuredType
