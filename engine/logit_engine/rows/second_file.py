"""The columns of a second file, read as those of the first, and stacked below them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from logit_engine.expressions.computed import ComputedNumbers, LevelColumn
from logit_engine.expressions.schema import Known
from logit_engine.expressions.tree import Type
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.table.columns import MISSING, UNSEEN, Column, Kind, Levels, Table, ValueType
from logit_engine.table.known import namesakes, read_as
from logit_engine.table.types.number_column import recoded


def lacking(row_count: int) -> Column:
    """Stands in for a column that the second file does not have."""
    return ComputedNumbers("", np.broadcast_to(np.nan, row_count))


def conformed(column: Column, name: str, known: Known) -> Column:
    """With the known levels, or as the numbers or dates that it was read as."""
    if known.type is Type.TEXT:
        return LevelColumn(name, _levels_among(column, known.levels or ()), source=column)
    return ComputedNumbers(name, column.numbers, known.type is Type.DATE)


def _levels_among(column: Column, names: Sequence[str]) -> Levels:
    """With these names first, and then those that only this column has."""
    codes = column.codes_for(tuple(names))
    if not (unseen := codes == UNSEEN).any():
        return Levels(codes, tuple(names))
    own = column.levels
    others, places = np.unique(own.codes[unseen], return_inverse=True)
    known = others >= 0  # a word among numbers is no level
    codes = codes.copy()
    codes[unseen] = np.where(known, len(names) + np.cumsum(known) - 1, -1)[places]
    return Levels(codes, (*names, *(own.names[code] for code in others[known])))


class Stacked(Column):
    """It has the kind of its upper part."""

    def __init__(self, upper: Column, lower: Column | None, edge: int, second: Table) -> None:
        self.name, self.kind, self.order = upper.name, upper.kind, upper.order
        self.declared = upper.declared
        self._upper, self._edge, self._file = upper, edge, second.name
        self._lower = lower or lacking(second.row_count)

    @lazy
    def _like_upper(self) -> Column:
        return read_as(self._lower, self._upper.number_type)

    @lazy
    def numbers(self) -> Floats:
        return np.concatenate([self._upper.numbers, self._like_upper.numbers])

    @property
    def number_type(self) -> ValueType:
        return self._upper.number_type

    @lazy
    def levels(self) -> Levels:
        upper = self._upper.levels
        lower = _levels_among(self._lower, upper.names)
        return Levels(np.concatenate([upper.codes, lower.codes]), lower.names)

    @lazy
    def missing(self) -> Mask | None:
        is_measured = self.kind in (Kind.NUMBER, Kind.DATE)
        gaps: Mask = np.isnan(self.numbers) if is_measured else self.levels.codes < 0
        return gaps if gaps.any() else None

    @lazy
    def limits(self) -> Levels | None:
        names = tuple(dict.fromkeys((*self._upper.limit_cells, *self._lower.limit_cells)))

        def codes(side: Column) -> Ints:
            if not side.limits:
                return np.full(len(side.numbers), MISSING, np.int32)
            return recoded(side.limits.codes, np.array([*map(names.index, side.limit_cells)]))

        return Levels(np.append(codes(self._upper), codes(self._lower)), names) if names else None

    def text(self, rows: Ints) -> list[str]:
        below = rows >= self._edge
        sides = (
            iter(self._upper.text(rows[~below])),
            iter(self._lower.text(rows[below] - self._edge)),
        )
        return [next(sides[side]) for side in below.tolist()]

    def codes_for(self, names: Sequence[str]) -> Ints:
        own = self.levels
        if names == own.names:
            return own.codes
        return LevelColumn(self.name, own).codes_for(names)

    @property
    def notices(self) -> tuple[Notice, ...]:
        lower = self._like_upper if self.kind in (Kind.NUMBER, Kind.DATE) else self._lower
        return (*self._upper.notices, *of_file(self._file, lower.notices))

    def number_notices(self, with_words: bool) -> tuple[Notice, ...]:
        lower = of_file(self._file, self._like_upper.number_notices(with_words))
        return (*self._upper.number_notices(with_words), *lower)


def of_file(file: str, notices: Iterable[Notice]) -> tuple[Notice, ...]:
    return tuple(replace(notice, text=f"{file}: {notice.text}") for notice in notices)


def stacked(first: Table, second: Table) -> Table:
    lower = namesakes(first.columns, second)
    return replace(
        first,
        columns={
            name: Stacked(column, lower.get(name), first.row_count, second)
            for name, column in first.columns.items()
        },
        row_count=first.row_count + second.row_count,
        notices=(*first.notices, *of_file(second.name, second.notices)),
    )
