"""Finds the rows that repeat an earlier one in every column."""

import numpy as np

from logit_engine.expressions.schema import known_of_column
from logit_engine.expressions.tree import Type
from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.progress import report
from logit_engine.table.columns import Column, Kind, Table

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SIEVED_EVERY = 4  # columns
_COSTLY = (Kind.DATE, Kind.IDENTIFIER)
_FEW_ROWS = 50_000


def repeated_rows(table: Table) -> Mask:
    """Hashes sieve out the rows that have no like, and those that remain are compared exactly."""
    rows, hashes = np.arange(table.row_count), np.zeros(table.row_count, np.uint64)
    # Measurements tell most rows apart, which spares looking at dates and free text.
    turns = dict.fromkeys(Kind, 1) | dict.fromkeys(_COSTLY, 2) | {Kind.NUMBER: 0}
    columns = sorted(table.columns.values(), key=lambda column: turns[column.kind])
    for done, column in enumerate(columns, 1):
        report("Comparing rows", done, len(columns))
        hashes ^= _keys(column, rows).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _MIXER
        if done % _SIEVED_EVERY == 0 or done == len(columns):
            alike = _recurring(hashes)
            rows, hashes = rows[alike], hashes[alike]
            if not len(rows):
                break
    repeated = np.zeros(table.row_count, bool)
    while len(rows):
        _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
        same = np.ones(len(rows), bool)
        for column in columns:
            keys = _keys(column, rows)
            same &= keys == keys[firsts][groups]
        repeated[rows[same]] = True
        repeated[rows[firsts]] = False
        rows, hashes = rows[~same], hashes[~same]  # only where hashes have collided
    return repeated


def _recurring(hashes: np.typing.NDArray[np.uint64]) -> Mask:
    """By their high bits. The low ones carry the places, as sorting is quicker than ranking."""
    bits = len(hashes).bit_length()
    packed = np.sort(hashes >> bits << bits | np.arange(len(hashes), dtype=np.uint64))
    order, ordered = packed.view(np.int64) & (2**bits - 1), packed >> bits
    found = np.zeros(len(hashes), bool)
    equal = ordered[1:] == ordered[:-1]
    found[order[1:][equal]] = found[order[:-1][equal]] = True
    return found


def _keys(column: Column, rows: Ints) -> Ints:
    """Whole numbers that are equal where the cells are."""
    if column.kind in _COSTLY and len(rows) < _FEW_ROWS:
        seen: dict[str, int] = {}
        return np.array([seen.setdefault(cell, len(seen)) for cell in column.text(rows)], np.int64)
    if known_of_column(column).type is Type.TEXT:
        return column.levels.codes[rows].astype(np.int64)
    values = column.numbers[rows] + 0  # makes -0.0 into 0.0
    return np.where(np.isnan(values), np.nan, values).view(np.int64)
