"""The columns of a second file, read as those of the first, and stacked below them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from logit_engine.expressions.computed import ComputedNumbers, LevelColumn
from logit_engine.expressions.schema import Known, known_of_column
from logit_engine.expressions.tree import Type
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.table.buffers import strings
from logit_engine.table.columns import UNSEEN, Column, Kind, Levels, Table
from logit_engine.table.names import match
from logit_engine.table.types import dates, numerals


def namesakes(wanted: Iterable[str], table: Table) -> dict[str, Column]:
    """The table's column for each of the names that it has, however it spells them."""
    names = list(wanted)
    found = {name: table.columns[name] for name in names if name in table.columns}
    spare = {name: column for name, column in table.columns.items() if name not in found}
    for name in names:
        if name not in found and (alike := match(name, spare)):
            found[name] = spare.pop(alike)
    return found


def lacking(row_count: int) -> Column:
    """Stands in for a column that the second file does not have."""
    return ComputedNumbers("", np.broadcast_to(np.nan, row_count))


def conformed(column: Column, name: str, known: Known) -> Column:
    """Of the type that is known, whatever its own few rows look like, and with the known levels."""
    if known.type is Type.TEXT:
        return LevelColumn(name, _levels_among(column, known.levels or ()), source=column)
    values, is_date = column.numbers, known.type is Type.DATE
    if column.kind is not (Kind.DATE if is_date else Kind.NUMBER):
        own = known_of_column(column).type
        if is_date and own is not Type.DATE:
            are_days = dates.are_yyyymmdd(values) | ((values > 10_000) & (values < 60_000))
            values = dates.days_of_numbers(np.where(are_days, values, np.nan))
        elif not is_date and own is Type.DATE:  # a price such as 20240131
            values = numerals.parse(strings(column.text(np.arange(len(values)))), "point")
    return ComputedNumbers(name, values, is_date)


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
        self._upper, self._edge, self._file = upper, edge, second.name
        self._lower = lower or lacking(second.row_count)

    @lazy
    def _like_upper(self) -> Column:
        return conformed(self._lower, self.name, known_of_column(self._upper))

    @lazy
    def numbers(self) -> Floats:
        return np.concatenate([self._upper.numbers, self._like_upper.numbers])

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
        return (*self._upper.notices, *of_file(self._file, self._lower.notices))

    def number_notices(self, with_words: bool) -> tuple[Notice, ...]:
        lower = of_file(self._file, self._lower.number_notices(with_words))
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
