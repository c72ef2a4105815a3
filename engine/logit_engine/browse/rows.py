"""Sorting and searching the rows of a table."""

import numpy as np

from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.progress import report
from logit_engine.table.columns import Column, Kind, Table
from logit_engine.table.names import as_number


def sorted_rows(column: Column, descending: bool) -> Ints:
    """Missing values come last, and equal ones stay in the file's order."""
    if column.kind in (Kind.NUMBER, Kind.DATE):
        keys = column.numbers
    else:
        keys = np.where(column.levels.codes < 0, np.nan, column.levels.codes)
    return np.argsort(-keys if descending else keys, kind="stable")


def matches(table: Table, typed: str) -> dict[int, Mask]:
    """By column: the cells that equal a number, or whose text contains `typed` in any case."""
    number, wanted, found = as_number(typed), typed.casefold(), {}
    for position, column in enumerate(table.columns.values()):
        report("Searching", position, len(table.columns))
        if column.kind is Kind.NUMBER:
            hits = column.numbers == (np.nan if number is None else number)
        else:
            levels = column.levels
            hits = np.array([*(wanted in name.casefold() for name in levels.names), False])[
                levels.codes
            ]
        if hits.any():
            found[position] = hits
    return found


def next_match(
    found: dict[int, Mask], order: Ints, start: int, backwards: bool
) -> tuple[int, int, int]:
    """The first matching place in `order` from `start` on, its column, and how many rows match."""
    places = np.flatnonzero(np.logical_or.reduce(list(found.values()))[order])
    at = (
        np.searchsorted(places, start, "right") - 1 if backwards else np.searchsorted(places, start)
    )
    place = int(places[at % len(places)])
    return place, next(column for column, hits in found.items() if hits[order[place]]), len(places)
