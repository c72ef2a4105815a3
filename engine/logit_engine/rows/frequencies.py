"""Recognises a frequency table: each row a different combination, with a column of counts."""

import math
import operator
import re
from collections.abc import Iterable
from itertools import accumulate, islice

import numpy as np

from logit_engine.rows.target import distinct_at_least
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Ints
from logit_engine.table.batches import MANY
from logit_engine.table.columns import Column, Kind, Table
from logit_engine.table.types.kinds import distinct, named_like, names_a_measurement

_COUNTS = re.compile(r"n|freq(uency|uencies)?|counts?|cnt|number|n obs|anzahl|빈도|도수|인원|건수")
_MOST_LEVELS = 150  # enough for single years of age
_FEW_LEVELS = 10
_ROUNDING = 0.005  # of the largest value
_MOST_CELLS = 10_000
_EXPECTED_COPIES = 3  # of which none at all is one chance in twenty


def count_column(spec: Spec, *tables: Table) -> str | None:
    """Unless an option has given it, or the weights, another part.

    Give the file before the shaped table, whose rows may no longer all differ.
    """
    return next(filter(None, (_counts_in(table, spec) for table in tables)), None)


def restates(column: Column, counts: Column) -> bool:
    """Whether it has the counts again, as shares or as a running total."""
    if column.kind is not Kind.NUMBER or len(column.numbers) != len(counts.numbers):
        return False
    own, sizes = np.nan_to_num(column.numbers), np.nan_to_num(counts.numbers)
    if len(distinct(sizes)) < 3:
        return False
    return any(
        np.abs(own / top - each / each.max()).max() < _ROUNDING
        for each in (sizes, sizes.cumsum())
        if (top := own.max()) > 0 and each.max() > 0
    )


def _counts_in(table: Table, spec: Spec) -> str | None:
    taken = {spec.target, *spec.use, *spec.drop, *spec.numeric, *spec.categorical}
    taken |= {spec.group, spec.strata, spec.offset}
    # So many columns are never all crossed.
    if spec.weights or spec.trials or len(table.columns) >= MANY:
        return None
    named = named_like(_COUNTS, table.columns)
    for name in dict.fromkeys([*named, *islice(reversed(table.columns), 1)]):
        column, is_named = table.columns[name], name in named
        if name not in taken and (is_named or _ends_a_grid(column, table)) and _are_counts(column):
            crossed = _crossed_beside(column, table)
            if len(crossed) > 1 and _differ_by_design(crossed, table.row_count):
                return name
    return None


def _ends_a_grid(column: Column, table: Table) -> bool:
    """With one row for each combination, outcome and all, only counts can tell anything."""
    if column.kind is not Kind.NUMBER or table.row_count > _MOST_CELLS:
        return False
    # Small numbers may be the outcome of an experiment with one run of each kind.
    if names_a_measurement(column.name) or not (column.numbers > _FEW_LEVELS).any():
        return False
    cells = 1
    for other in _crossed_beside(column, table):
        if distinct_at_least(other) > _FEW_LEVELS or len(other.levels.names) > _FEW_LEVELS:
            return False
        cells *= len(other.levels.names)
    return cells == table.row_count


def _are_counts(column: Column) -> bool:
    """An empty cell may be left blank."""
    if column.kind is not Kind.NUMBER:
        return False
    return not ((column.numbers < 0) | (column.numbers % 1 > 0)).any()


def _crossed_beside(counts: Column, table: Table) -> list[Column]:
    """R writes a table with its row numbers, which are no part of the combinations."""
    kinds = (Kind.CATEGORY, Kind.NUMBER, Kind.DATE)
    others = [each for each in table.columns.values() if each is not counts and each.kind in kinds]
    is_short = table.row_count <= _MOST_CELLS
    return [each for each in others if not (is_short and restates(each, counts))]


def _differ_by_design(columns: list[Column], row_count: int) -> bool:
    """Whether all rows differ, where rows of single subjects would have had copies."""
    if any(distinct_at_least(column) > _MOST_LEVELS for column in columns):
        return False
    codes = [column.levels.codes + 1 for column in columns]
    # On a cluster, a long table's columns are stand-ins that have no rows in common.
    if any(len(own) != row_count for own in codes):
        return False
    is_full = 2 * row_count > math.prod(len(column.levels.names) for column in columns)
    is_dense = is_full or chance_gives(_EXPECTED_COPIES, codes, row_count)
    return is_dense and len(np.unique(codes, axis=1).T) == row_count


def chance_gives(copies: float, codes: Iterable[Ints], row_count: int) -> bool:
    """Whether so many pairs of rows would agree in every column, were the columns independent."""
    agreeing = (float(np.square(np.bincount(own) / row_count).sum()) for own in codes)
    pairs = accumulate(agreeing, operator.mul, initial=row_count * (row_count - 1) / 2)
    return all(left >= copies for left in pairs)
