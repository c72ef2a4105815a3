"""Takes out what is no data: empty rows and columns, units, repeated headers, totals, footers."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.notices import Notice, Severity
from logit_engine.table.buffers import Cells, among, picked, to_arrow, to_numpy
from logit_engine.table.reading import ScoringSpec
from logit_engine.table.text.added_rows import Asides, read_rows
from logit_engine.table.types.column_notices import quoted
from logit_engine.table.types.typed import Grid
from logit_engine.table.types.vocabulary import trimmed

_NO_ROWS = np.zeros(0, np.int64)


def data_rows(
    grid: Grid,
    spec: Spec,
    edges: bool = True,
    short: Ints = _NO_ROWS,
    blank_among: Callable[[Ints], Ints] = lambda empty: empty[:0],
) -> tuple[Grid, Mask]:
    """The grid of text cells without them, and which of its rows are kept.

    A file to score loses only its blank lines, which `blank_among` picks from the empty rows.
    """
    is_scored = isinstance(spec, ScoringSpec)
    keep = np.ones(len(grid.cells[0]), bool)
    grid = _without_margins(grid)
    cells = grid.written or grid.cells
    if not cells or not len(keep):
        return grid, keep
    places = grid.reading.places
    empty = _rows_equal_to(cells, [""] * len(cells))
    # In a file of one column, an empty line is the only way to write a missing value.
    keep[empty] = len(cells) == 1
    notices = []

    def leave_out(rows: Ints, what: str) -> None:
        if len(rows):
            keep[rows] = False
            first = " ".join(filter(None, read_rows(cells, rows[:1])[0]))
            fate = "Kept, though it looks like" if is_scored else "Left out as"
            text = f"{fate} {what}: {places.told(rows)}, {quoted([first])}."
            notices.append(Notice(text, Severity.CAUTION))

    if any(names := [header.strip() for header in grid.headers]):
        leave_out(_rows_equal_to(cells, names), "a repeated header")
    if edges and np.count_nonzero(keep) > 3 and len(cells) > 1:
        asides = Asides(cells, keep, {*short.tolist()}, {*empty.tolist()})
        leave_out(asides.labels(), "units or labels")
        leave_out(asides.footer(), "totals or a footer")
        leave_out(asides.subtotals(), "totals")
    if is_scored:
        keep[:] = True
        keep[blank_among(empty)] = len(cells) == 1
    if keep.all():
        return replace(grid, notices=(*grid.notices, *notices)), keep
    chosen = to_arrow(keep)
    return replace(
        grid,
        cells=[column.filter(chosen) for column in grid.cells],
        numbers={k: numbers[keep] for k, numbers in grid.numbers.items()},
        written=grid.written and [column.filter(chosen) for column in grid.written],
        reading=replace(grid.reading, places=places.keeping(np.flatnonzero(keep))),
        notices=(*grid.notices, *notices),
    ), keep


def _holds(column: Cells, wanted: tuple[str, ...]) -> Mask:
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
        notices=notices,
    )
