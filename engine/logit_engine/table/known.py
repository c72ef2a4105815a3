"""A second file's columns, read as the first file's were, whatever its own rows look like."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.table.columns import Column, Kind, Levels, Table, ValueType
from logit_engine.table.names import match
from logit_engine.table.types.column_notices import doubtful_dates


def namesakes(wanted: Iterable[str], table: Table) -> dict[str, Column]:
    """The table's column for each of the names that it has, however it spells them."""
    names = list(wanted)
    found = {name: table.columns[name] for name in names if name in table.columns}
    spare = {name: column for name, column in table.columns.items() if name not in found}
    for name in names:
        if name not in found and (alike := match(name, spare)):
            found[name] = spare.pop(alike)
    return found


def columns_as(types: Mapping[str, ValueType], table: Table) -> dict[str, Column]:
    """Those of the known columns that the table has. Each keeps the table's own name for it."""
    return {name: read_as(own, types[name]) for name, own in namesakes(types, table).items()}


def read_as(column: Column, known: ValueType) -> Column:
    """Levels need no type: `codes_for` finds them among those that were learned."""
    return column if known is ValueType.CATEGORY else _Known(column, known)


class _Known(Column):
    def __init__(self, own: Column, known: ValueType) -> None:
        self.name, self._own, self._known = own.name, own, known
        # A category's labels can still be named as missing.
        usual = own.kind if own.kind is Kind.CATEGORY else Kind.NUMBER
        self.kind = Kind.DATE if known.is_date else usual

    @lazy
    def numbers(self) -> Floats:
        return self._own.numbers_as(self._known)

    @lazy
    def missing(self) -> Mask | None:
        gaps: Mask = np.isnan(self.numbers)
        return gaps if gaps.any() else None

    @property
    def levels(self) -> Levels:
        return self._own.levels

    @property
    def limits(self) -> Levels | None:
        return self._own.limits

    def text(self, rows: Ints) -> list[str]:
        return self._own.text(rows)

    def codes_for(self, names: Sequence[str]) -> Ints:
        return self._own.codes_for(names)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.number_notices(with_words=True)

    def number_notices(self, with_words: bool) -> tuple[Notice, ...]:
        settled = doubtful_dates(self.name) if self._known is ValueType.DAY_FIRST else ()
        return tuple(each for each in self._own.number_notices(with_words) if each not in settled)
