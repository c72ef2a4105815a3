"""Finds the rows that repeat an earlier one in every column."""

from functools import partial

import numpy as np

from logit_engine.expressions.schema import known_of_column
from logit_engine.expressions.tree import Type
from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.progress import report
from logit_engine.support.threads import for_columns
from logit_engine.table.columns import Column, Kind, Table

_Hashes = np.typing.NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SIEVED_EVERY = 4  # columns
_COSTLY = (Kind.DATE, Kind.IDENTIFIER)
_FEW_ROWS = 50_000


def repeated_rows(table: Table) -> Mask:
    return np.not_equal(first_alike(table), np.arange(table.row_count))


def first_alike(table: Table) -> Ints:
    """For each row, the first that equals it. Hashes propose it, and the cells are compared."""
    # Measurements tell most rows apart, which spares looking at dates and free text.
    turns = dict.fromkeys(Kind, 1) | dict.fromkeys(_COSTLY, 2) | {Kind.NUMBER: 0}
    columns = sorted(table.columns.values(), key=lambda column: turns[column.kind])
    firsts = np.arange(table.row_count)
    rows, hashes = _suspects(columns, table.row_count)
    while len(rows):
        leaders = _first_places(hashes)
        same = np.ones(len(rows), bool)
        agreements = for_columns(partial(_agrees, rows, leaders), columns, len(rows))
        for done, agrees in enumerate(agreements, 1):
            report("Comparing rows", done, len(columns))
            same &= agrees
        firsts[rows[same]] = rows[leaders[same]]
        rows, hashes = rows[~same], hashes[~same]  # only where hashes have collided
    return firsts


def _suspects(columns: list[Column], row_count: int) -> tuple[Ints, _Hashes]:
    """The rows that may have a like, with their hashes."""
    rows, hashes = np.arange(row_count), np.zeros(row_count, np.uint64)
    done, batch = 0, _SIEVED_EVERY
    while done < len(columns) and len(rows):
        for keys in for_columns(partial(_keys, rows), columns[done : done + batch], len(rows)):
            done += 1
            report("Comparing rows", done, len(columns))
            hashes ^= keys.view(np.uint64)
            hashes ^= hashes >> np.uint64(32)
            hashes *= _MIXER
        leaders = _first_places(hashes)
        alike = np.bincount(leaders)[leaders] > 1
        if alike.all():  # a sieve that holds nothing back is tried less often
            batch *= 2
        else:
            rows, hashes = rows[alike], hashes[alike]
    return rows, hashes


def _first_places(hashes: _Hashes) -> Ints:
    """By their high bits. The low ones carry the places, as sorting is quicker than ranking."""
    bits = len(hashes).bit_length()
    packed = np.sort(hashes >> bits << bits | np.arange(len(hashes), dtype=np.uint64))
    order, ordered = packed.view(np.int64) & (2**bits - 1), packed >> bits
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    firsts = np.empty(len(hashes), np.intp)
    firsts[order] = np.repeat(order[starts], np.diff(starts, append=len(order)))
    return firsts


def _agrees(rows: Ints, leaders: Ints, column: Column) -> Mask:
    keys = _keys(rows, column)
    return np.equal(keys, keys.take(leaders))


def _keys(rows: Ints, column: Column) -> Ints:
    """Whole numbers that are equal where the cells are."""
    if column.kind in _COSTLY and len(rows) < _FEW_ROWS:
        seen: dict[str, int] = {}
        return np.array([seen.setdefault(cell, len(seen)) for cell in column.text(rows)], np.int64)
    if known_of_column(column).type is Type.TEXT:
        return column.levels.codes.take(rows).astype(np.int64)
    values = column.numbers.take(rows)
    values += 0  # makes -0.0 into 0.0
    np.copyto(values, np.nan, where=np.isnan(values))
    return values.view(np.int64)
