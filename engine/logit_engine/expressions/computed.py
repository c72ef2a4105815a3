"""The values of an expression as a column of a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logit_engine.expressions.computing import TRUE, UNKNOWN, Computer, Undefined
from logit_engine.expressions.schema import Known
from logit_engine.expressions.tree import Expression, Field, Type, columns_in
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.records import record
from logit_engine.table.buffers import sample_rows
from logit_engine.table.columns import Column, Kind, Levels, Table
from logit_engine.table.names import as_number
from logit_engine.table.types import dates, kinds, numerals, spellings
from logit_engine.table.types.number_column import MeasuredColumn, recoded


@record
class Origin:
    """By which a column can be computed again, for values that are filled in."""

    expression: Expression
    known: Known
    sources: dict[str, Column]


class Computed(Column):
    origin: Origin | None = None
    undefined: Sequence[Undefined] = ()  # where it is missing because a part of it had no value


def computed(name: str, expression: Expression, known: Known, table: Table) -> Computed:
    computer, count = Computer(table.columns), table.row_count
    column: Computed
    if expression.type is Type.TEXT:
        found = computer.levels(expression)
        levels = occurring(Levels(_spread(found.codes, count), found.names))
        source = None
        if known.numeric:
            source = ComputedNumbers(name, _spread(computer.numbers(expression), count))
        column = LevelColumn(name, levels, (known.ordered and known.levels) or (), source)
    else:
        values = _spread(computer.numbers(expression), count)
        column = ComputedNumbers(name, values, expression.type is Type.DATE)
    if isinstance(expression, Field):
        column.kind = table.columns[expression.name].kind
    column.origin = Origin(expression, known, {n: table.columns[n] for n in columns_in(expression)})
    column.undefined = _costly(computer, column.missing if computer.undefined else None)
    return column


def tested(test: Expression, table: Table) -> tuple[Mask, Mask, list[Undefined]]:
    """Where it is true, where it is missing, and where that is because a part was undefined."""
    computer = Computer(table.columns)
    truths = _spread(computer.truths(test), table.row_count)
    unknown = truths == UNKNOWN
    return truths == TRUE, unknown, _costly(computer, unknown)


def _spread(values: NDArray[Any], count: int) -> NDArray[Any]:
    return values if np.ndim(values) else np.full(count, values)


def _costly(computer: Computer, missing: Mask | None) -> list[Undefined]:
    if missing is None:
        return []
    found = (Undefined(each.part, each.rows & missing) for each in computer.undefined)
    return [each for each in found if each.rows.any()]


def occurring(levels: Levels) -> Levels:
    """Without the names that no row has."""
    count = len(levels.names)
    occurs = np.zeros(count + 1, bool)
    occurs[levels.codes[sample_rows(len(levels.codes))]] = True
    if not occurs[:count].all():
        occurs[levels.codes] = True
    if occurs[:count].all():
        return levels
    names = tuple(name for name, kept in zip(levels.names, occurs, strict=False) if kept)
    return Levels(recoded(levels.codes, np.cumsum(occurs[:count]) - 1), names)


def varies(values: Floats) -> bool:
    """Whether there are two different values, which a sample mostly shows."""
    return any(
        np.fmin.reduce(some, initial=np.nan) < np.fmax.reduce(some, initial=np.nan)
        for some in (values[sample_rows(len(values))], values)
    )


class ComputedNumbers(Computed, MeasuredColumn):
    """Numbers or dates, whatever they look like and whatever they are called."""

    def __init__(self, name: str, values: Floats, are_dates: bool = False) -> None:
        self.name, self._stored = name, values
        self._name_of = dates.name_of_day if are_dates else numerals.name_of
        self.kind = Kind.DATE if are_dates else Kind.NUMBER if varies(values) else Kind.CONSTANT

    @property
    def numbers(self) -> Floats:
        return self._stored


class LevelColumn(Computed):
    """`source` has the rows as numbers, where those are not the levels' names."""

    def __init__(
        self, name: str, levels: Levels, order: Sequence[str] = (), source: Column | None = None
    ) -> None:
        self.name, self.order, self._levels, self._source = name, tuple(order), levels, source
        self.kind = kinds.of_words("value", len(levels.names), len(levels.codes))

    @property
    def levels(self) -> Levels:
        return self._levels

    @lazy
    def _values(self) -> Floats:
        return np.array([*map(as_number, self.levels.names), None], float)

    @lazy
    def numbers(self) -> Floats:
        return self._source.numbers if self._source else self._values.take(self.levels.codes)

    @lazy
    def missing(self) -> Mask | None:
        gaps: Mask = self.levels.codes < 0
        return gaps if gaps.any() else None

    def codes_for(self, names: Sequence[str]) -> Ints:
        own = self.levels
        if names == own.names:
            return own.codes
        return recoded(own.codes, spellings.positions(own.names, self._values[:-1], names))
