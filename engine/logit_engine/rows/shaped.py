"""A table with its derived columns and without the rows that are filtered out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import field, replace
from weakref import WeakValueDictionary

import numpy as np

from logit_engine.expressions.computed import Computed, computed, tested
from logit_engine.expressions.computing import Undefined
from logit_engine.expressions.tree import Expression, columns_in
from logit_engine.rows.kept import kept_rows
from logit_engine.rows.markers import MarkedColumn
from logit_engine.rows.shaping import Derivation, Shaping
from logit_engine.support.arrays import Mask
from logit_engine.support.records import record
from logit_engine.table.columns import Table

# While any analysis holds a derived column, one that adds a second need not compute it again.
_derived: WeakValueDictionary[object, Computed] = WeakValueDictionary()


@record
class Tallies:
    """What became of the rows, in counts that add across the parts of a table."""

    read: int = 0
    from_test_file: int = 0
    repeated: int = 0
    chosen: int = 0  # as test rows
    removed: Counter[Expression] = field(default_factory=Counter)  # by each filter
    unknown: Counter[Expression] = field(default_factory=Counter)  # where a test is missing
    # By the column's name or the test, and by the part of it that had no value.
    undefined: Counter[tuple[str | Expression, Expression]] = field(default_factory=Counter)

    def plus(self, other: "Tallies") -> "Tallies":
        return Tallies(*(mine + vars(other)[name] for name, mine in vars(self).items()))


@record
class Shaped:
    table: Table
    shaping: Shaping
    tallies: Tallies
    is_test: Mask | None = None  # where test rows are chosen, and the rows are at hand
    before: Table = field(kw_only=True)


def with_markers(table: Table, markers: Iterable[tuple[str, Sequence[str]]]) -> Table:
    own = table.columns
    marked = {name: MarkedColumn(own[name], values) for name, values in markers if name in own}
    return replace(table, columns=own | marked) if marked else table


def with_columns(table: Table, steps: Iterable[Derivation]) -> Table:
    """A column that is replaced keeps its place."""
    for step in steps:
        key = step, table.row_count, *(table.columns[name] for name in columns_in(step.expression))
        column = _derived.get(key) or computed(step.name, step.expression, step.known, table)
        _derived[key] = column
        table = replace(table, columns=table.columns | {step.name: column})
    return table


def shaped(
    table: Table, shaping: Shaping, from_test_file: int = 0, repeated: Mask | None = None
) -> Shaped:
    """`table` has its markers, and ends with the rows of the test file if there is one."""
    before, count, undefined = table, table.row_count, list[tuple[str | Expression, Undefined]]()
    for step in shaping.derivations:
        table = with_columns(table, [step])
        if isinstance(column := table.columns[step.name], Computed):
            undefined += ((step.name, each) for each in column.undefined)
    kept = np.ones(count, bool) if repeated is None else ~repeated
    tallies = Tallies(count, from_test_file, count - _count(kept))
    is_test = np.arange(count) >= count - from_test_file if from_test_file else None
    for position, test in enumerate(shaping.tests):
        holds, unknown, own = tested(test, table)
        tallies.unknown[test] += _count(unknown & kept)
        tallies.undefined.update({(test, each.part): _count(each.rows & kept) for each in own})
        if position < len(shaping.filters):
            tallies.removed[test] += _count(kept & ~holds)
            kept &= holds
        else:
            is_test = holds
    for name, each in undefined:
        tallies.undefined[name, each.part] = _count(each.rows & kept)
    if not kept.all():
        rows = np.flatnonzero(kept)
        table, is_test = kept_rows(table, rows), None if is_test is None else is_test[rows]
    chosen = 0 if is_test is None else _count(is_test)
    return Shaped(table, shaping, replace(tallies, chosen=chosen), is_test, before=before)


def _count(rows: Mask) -> int:
    return int(np.count_nonzero(rows))
