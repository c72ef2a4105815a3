"""How a worker turns a part into shaped rows, with columns that agree with all other parts'."""

from collections.abc import Collection
from dataclasses import field, replace
from typing import NamedTuple

import numpy as np

from logit_engine.distributed.labels import label_column
from logit_engine.expressions.schema import Known
from logit_engine.expressions.tree import Type
from logit_engine.rows.second_file import conformed, lacking
from logit_engine.rows.shaped import Shaped, shaped, with_markers
from logit_engine.rows.shaping import Shaping
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Mask
from logit_engine.support.records import record
from logit_engine.table.columns import MISSING, Column, Table, ValueType
from logit_engine.table.known import columns_as
from logit_engine.table.parts.column_types import ColumnType, CountedType, MeasuredType
from logit_engine.table.parts.files import changed
from logit_engine.table.parts.part import Part, named_cells
from logit_engine.table.parts.stacking import stored_as
from logit_engine.table.types.number_column import recoded
from logit_engine.table.types.text_column import TextColumn
from logit_engine.table.types.typed import type_grid


class FilePart(NamedTuple):
    part: Part
    row_count: int | None  # before any filter; None for a part of the test file


@record
class PartReader:
    reading: Spec
    types: dict[str, ColumnType]  # of the file's columns that are read
    shaping: Shaping = field(default_factory=Shaping)
    known: dict[str, Known] = field(default_factory=dict)  # of those that an expression or test has
    test_reading: Spec = field(default_factory=Spec)
    test_types: dict[str, ValueType] = field(default_factory=dict)  # how the test file is read
    settled: dict[str, CountedType] = field(default_factory=dict)  # whose levels shaping changed
    labels: Collection[str] = ()  # that are read as levels, however many those are

    def columns(self, own: FilePart) -> Table:
        """As they are in the file, whose notices they have."""
        if own.row_count is None:
            grid = own.part.read(self.test_reading)
            table = type_grid(grid) if grid.row_count else Table(grid.name, {}, 0)
            found, count = columns_as(self.test_types, table), table.row_count
            return Table(grid.name, {n: found.get(n) or lacking(count) for n in self.types}, count)
        grid = own.part.read(self.reading, self.types)
        cells = named_cells(grid)
        if grid.row_count != own.row_count or not cells.keys() >= self.types.keys():
            raise changed(grid.name)
        columns: dict[str, Column] = {}
        for name, kind in self.types.items():
            is_text = name in self.known and self.known[name].type is Type.TEXT
            if name in self.labels and isinstance(kind, MeasuredType):
                columns[name] = label_column(name, cells[name], self.reading)
            elif is_text and isinstance(kind, MeasuredType):
                reading = replace(kind.reading, places=grid.reading.places)
                columns[name] = TextColumn(name, stored_as(cells[name], kind.stored, name), reading)
            else:
                columns[name] = kind.column(cells[name], grid)
        return Table(grid.name, columns, own.row_count)

    def shaped(self, own: FilePart, table: Table) -> Shaped:
        count, is_second = table.row_count, own.row_count is None
        if is_second:
            alike = {n: conformed(column, n, self.known[n]) for n, column in table.columns.items()}
            table = Table(table.name, alike, count)
        return shaped(with_markers(table, self.shaping.markers), self.shaping, count * is_second)

    def rows(self, own: FilePart, names: list[str]) -> tuple[Table, Mask | None]:
        """With the chosen test rows, if this part can have any."""
        found = self.shaped(own, self.columns(own))
        table = found.table
        columns = {name: self._settled(name, table.columns[name]) for name in names}
        return Table(table.name, columns, table.row_count), found.is_test

    def _settled(self, name: str, column: Column) -> Column:
        if (kind := self.settled.get(name)) is None:
            return column
        place = {level: at for at, level in enumerate(kind.levels.names)}
        lookup = np.array([place.get(level, MISSING) for level in column.levels.names], np.int32)
        return kind.held(recoded(column.levels.codes, lookup))
