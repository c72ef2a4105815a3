"""Takes out what is no data: empty rows and columns, units, repeated headers, totals, footers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.notices import Notice, Severity
from logit_engine.table.buffers import Cells, among, is_numeric, picked, to_arrow, to_numpy
from logit_engine.table.text.added_rows import AddedRows, read_rows
from logit_engine.table.types.column_notices import quoted
from logit_engine.table.types.grid import Grid, Untrimmed
from logit_engine.table.types.vocabulary import trimmed


def data_rows(grid: Grid) -> Grid:
    """Without empty rows, or those that people add to their data."""
    if not (untrimmed := grid.untrimmed):
        return grid
    grid, _, is_data = _judged(_without_margins(grid), untrimmed, "Left out as")
    return _keeping(grid, untrimmed, is_data)


def every_row(grid: Grid) -> Grid:
    """For scoring, where each row keeps its place. Only a blank line is no row."""
    if not (untrimmed := grid.untrimmed):
        return grid
    grid, empty, is_data = _judged(_without_margins(grid), untrimmed, "Kept, though it looks like")
    keep = np.ones_like(is_data)
    keep[untrimmed.blank_among(empty)] = False
    return _keeping(grid, untrimmed, keep)


def _judged(grid: Grid, untrimmed: Untrimmed, fate: str) -> tuple[Grid, Ints, Mask]:
    """The grid with notices of the added rows; the empty rows; and which rows are data."""
    cells, notices = grid.written or grid.cells, []
    is_data = np.ones(grid.row_count, bool)
    # In a file of one column, an empty line is the only way to write a missing value.
    empty = _rows_equal_to(cells, [""] * len(cells)) if len(cells) > 1 else np.arange(0)
    is_data[empty] = False

    def tell(rows: Ints, what: str) -> None:
        if len(rows):
            is_data[rows] = False
            first = " ".join(filter(None, read_rows(cells, rows[:1])[0]))
            text = f"{fate} {what}: {grid.reading.places.told(rows)}, {quoted([first])}."
            notices.append(Notice(text, Severity.CAUTION))

    if any(names := [header.strip() for header in grid.headers]):
        tell(_rows_equal_to(cells, names), "a repeated header")
    if untrimmed.has_edges and np.count_nonzero(is_data) > 3 and len(cells) > 1:
        added = AddedRows(cells, is_data, {*untrimmed.short.tolist()}, {*empty.tolist()})
        tell(added.labels(), "units or labels")
        tell(added.footer(), "totals or a footer")
        tell(added.subtotals(), "totals")
    return replace(grid, notices=(*grid.notices, *notices)), empty, is_data


def _keeping(grid: Grid, untrimmed: Untrimmed, keep: Mask) -> Grid:
    places = grid.reading.places
    told = (
        Notice(text.format(places.told(kept)), Severity.CAUTION)
        for rows, text in untrimmed.misfits
        if len(rows) and grid.cells and len(kept := rows[keep[rows]])
    )
    grid = replace(grid, notices=(*grid.notices, *told), untrimmed=None)
    if keep.all():
        return grid
    chosen = to_arrow(keep)
    return replace(
        grid,
        cells=[column.filter(chosen) for column in grid.cells],
        numbers={k: numbers[keep] for k, numbers in grid.numbers.items()},
        written=grid.written and [column.filter(chosen) for column in grid.written],
        bulk=grid.bulk and replace(grid.bulk, values=[own[keep] for own in grid.bulk.values]),
        reading=replace(grid.reading, places=places.keeping(np.flatnonzero(keep))),
    )


def _holds(column: Cells, wanted: tuple[str, ...]) -> Mask:
    if is_numeric(column.type):  # of a database
        return to_numpy(column.is_null()) if "" in wanted else np.zeros(len(column), bool)
    if not pa.types.is_dictionary(column.type):
        return among(trimmed(column), wanted)
    found = _holds(column.dictionary, wanted)
    return found[to_numpy(column.indices)] if found.any() else np.zeros(len(column), bool)


def _rows_equal_to(cells: Sequence[Cells], texts: Sequence[str]) -> Ints:
    # An encoded column answers from its dictionary, and few rows are left for the others.
    pairs = sorted(zip(cells, texts, strict=True), key=lambda p: p[0].type == pa.string())
    rows = np.flatnonzero(_holds(pairs[0][0], (pairs[0][1],)))
    for column, text in pairs[1:]:
        if not len(rows):
            break
        rows = rows[_holds(picked(column, rows), (text,))]
    return rows


def _without_margins(grid: Grid) -> Grid:
    """A trailing delimiter or a sheet's margin makes a column with no name and no cells."""
    cells = grid.written or grid.cells
    unnamed = (k for k, name in enumerate(grid.headers) if not name.strip())
    filled = {k: np.flatnonzero(~_holds(cells[k], ("",))) for k in unnamed}
    kept = [k for k in range(len(cells)) if k not in filled or len(filled[k])]
    notices = grid.notices
    if kept and kept[-1] in filled and 5 * len(stray := filled[kept[-1]]) < len(cells[0]):
        where = grid.reading.places.told(stray)
        text = f"Cells go past the last named column on {where}: check that none has slipped."
        notices += (Notice(text, Severity.CAUTION),)
    return replace(
        grid,
        headers=[grid.headers[k] for k in kept],
        cells=[grid.cells[k] for k in kept],
        numbers={at: grid.numbers[k] for at, k in enumerate(kept) if k in grid.numbers},
        written=grid.written and [grid.written[k] for k in kept],
        bulk=grid.bulk and replace(grid.bulk, after=np.searchsorted(kept, grid.bulk.after)),
        notices=notices,
    )
