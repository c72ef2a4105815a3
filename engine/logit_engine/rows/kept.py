"""Some rows of a table, as a table. A column is copied only when it is asked for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_engine.expressions.computed import occurring, varies
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.table.columns import Column, Kind, Levels, Table

_GLANCE = 40  # rows


class ColumnView(Column):
    """Fewer values than `whole` has. Levels may vanish, and the column may become constant."""

    def __init__(self, whole: Column, row_count: int) -> None:
        self.whole, self._row_count = whole, row_count
        self.name, self.order, self.declared = whole.name, whole.order, whole.declared

    @lazy
    def kind(self) -> Kind:  # type: ignore[override]
        return self._kind()

    def _kind(self) -> Kind:
        glance = np.linspace(0, self._row_count - 1, min(_GLANCE, self._row_count), dtype=np.intp)
        if len({*self.text(glance)} - {""}) > 1:
            return self.whole.kind
        is_measured = self.whole.kind in (Kind.NUMBER, Kind.DATE)
        varied = varies(self.numbers) if is_measured else len(self.levels.names) > 1
        return self.whole.kind if varied else Kind.CONSTANT

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.whole.notices

    def repeats(self, surely: bool) -> bool:
        return self.whole.repeats(surely) and super().repeats(surely)

    def number_notices(self, with_words: bool) -> tuple[Notice, ...]:
        return self.whole.number_notices(with_words)


class KeptColumn(ColumnView):
    def __init__(self, whole: Column, rows: Ints) -> None:
        super().__init__(whole, len(rows))
        self.rows = rows

    def _kind(self) -> Kind:
        if self.whole.kind is Kind.NUMBER:
            first = self.whole.numbers.take(self.rows[:_GLANCE]).tolist()
            if len({each for each in first if each == each}) > 1:
                return Kind.NUMBER
        return super()._kind()

    @lazy
    def numbers(self) -> Floats:
        return self.whole.numbers.take(self.rows)

    @lazy
    def levels(self) -> Levels:
        return occurring(self.whole.levels.take(self.rows))

    @lazy
    def missing(self) -> Mask | None:
        gaps = None if self.whole.missing is None else self.whole.missing.take(self.rows)
        return gaps if gaps is not None and gaps.any() else None

    def text(self, rows: Ints) -> list[str]:
        return self.whole.text(self.rows[rows])

    def codes_for(self, names: Sequence[str]) -> Ints:
        if self.whole.kind is Kind.CATEGORY and names == self.levels.names:
            return self.levels.codes
        return self.whole.codes_for(names).take(self.rows)


def kept_rows(table: Table, rows: Ints) -> Table:
    columns = {name: KeptColumn(column, rows) for name, column in table.columns.items()}
    return replace(table, columns=dict(columns), row_count=len(rows))


def file_rows(table: Table, rows: Ints) -> Ints:
    """Where these rows stand among all that were read, from 0. People know rows by these."""
    column = next(iter(table.columns.values()))
    while isinstance(column, KeptColumn):
        rows = column.rows[rows]
        column = column.whole
    return rows


def kept_row(table: Table, file_row: int) -> int | None:
    """The reverse of `file_rows`. None for a row that is not kept."""
    column = next(iter(table.columns.values()))
    if not isinstance(column, KeptColumn):
        return file_row if file_row < table.row_count else None
    at = int(np.searchsorted(column.rows, file_row))
    return at if at < table.row_count and column.rows[at] == file_row else None
