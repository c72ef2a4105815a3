"""All that an expression must know of the columns to be checked. No row is needed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from logit_engine.expressions.functions import WEEKDAYS
from logit_engine.expressions.tree import Call, Constant, Expression, Field, Type
from logit_engine.expressions.writing import name_of
from logit_engine.support.records import record
from logit_engine.table.buffers import sample_rows, strings
from logit_engine.table.columns import Column, Kind
from logit_engine.table.types import dates, numerals
from logit_engine.table.types.spellings import in_level_order

MOST_LEVELS_SEARCHED = 5000  # for one that is like what was typed


@record
class Known:
    type: Type
    levels: tuple[str, ...] | None = None  # of text; None if any may occur
    ordered: bool = False  # whether the levels rise
    numeric: bool = False  # whether every level is also a number, as a code or True is


Schema = Mapping[str, Known]


class ColumnSchema(Schema):
    """Looks at a column only when an expression names it."""

    def __init__(
        self, columns: Mapping[str, Column], has_all_levels: Callable[[str], bool] = lambda _: True
    ) -> None:
        self._columns, self._known = columns, dict[str, Known]()
        self._has_all_levels = has_all_levels

    def __getitem__(self, name: str) -> Known:
        if name not in self._known:
            known = known_of_column(self._columns[name])
            self._known[name] = known if self._has_all_levels(name) else replace(known, levels=None)
        return self._known[name]

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def known_of_column(column: Column) -> Known:
    if column.kind is Kind.DATE:
        return Known(Type.DATE)
    if column.kind is Kind.NUMBER:
        return Known(Type.NUMBER)
    numbers = column.numbers
    gaps = 0 if column.missing is None else np.count_nonzero(column.missing)
    numeric = bool(np.count_nonzero(np.isnan(numbers)) == gaps)
    if numeric and column.kind is not Kind.CATEGORY and np.nanmax(numbers, initial=0) < 2**53:
        if column.kind is Kind.IDENTIFIER:
            rows = sample_rows(len(numbers))
        else:
            rows = np.flatnonzero(~np.isnan(numbers))[:1]
        if (cells := column.text(rows)) == list(map(numerals.name_of, numbers[rows])):
            return Known(Type.NUMBER)
        if dates.are_dates(strings(cells)).all():
            return Known(Type.DATE)
    names = column.levels.names
    if ordered := bool(column.order) and set(names) <= set(column.order):
        names = column.order
    return Known(Type.TEXT, names, ordered, numeric)


def known_of(expression: Expression, schema: Schema) -> Known:
    """Of the column that the expression gives. Its levels are all that it could have."""
    match expression:
        case _ if expression.type is not Type.TEXT:
            return Known(Type.DATE if expression.type is Type.DATE else Type.NUMBER)
        case Field(name):
            return schema[name]
        case Constant(value):
            return Known(Type.TEXT, () if value is None else (str(value),))
        case Call("weekday"):
            return Known(Type.TEXT, WEEKDAYS, ordered=True, numeric=True)
        case Call("cut", (_, *breaks)):
            return Known(Type.TEXT, groups_of(breaks), ordered=True)
    assert isinstance(expression, Call)
    yes, no = (known_of(branch, schema) for branch in expression.arguments[1:])
    if yes.levels is None or no.levels is None:
        return Known(Type.TEXT)
    levels = either_levels(yes.levels, no.levels)
    return Known(Type.TEXT, levels, any(k.ordered and k.levels == levels for k in (yes, no)))


def groups_of(breaks: list[Expression]) -> tuple[str, ...]:
    names = [name_of(each) for each in breaks if isinstance(each, Constant)]
    between = (f"{low} to under {high}" for low, high in pairwise(names))
    return (f"under {names[0]}", *between, f"{names[-1]} and over")


def either_levels(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """Levels keep their order unless new ones join them."""
    both = {*one, *other}
    return next((own for own in (one, other) if len(own) == len(both)), None) or tuple(
        in_level_order(both)
    )
