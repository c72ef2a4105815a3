"""Takes out what is no data: empty rows and columns, units, repeated headers, totals, footers."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from logit_engine.arrays import Ints, Mask
from logit_engine.notices import Notice, Severity
from logit_engine.table import numerals
from logit_engine.table.buffers import Cells, among, picked, to_arrow, to_numpy
from logit_engine.table.findings import quoted
from logit_engine.table.header import Head, Row, is_word
from logit_engine.table.typed import Grid
from logit_engine.table.vocabulary import trimmed

_EDGE = 30
_SUMMARY = re.compile(
    r"(?i)((grand|sub|column)[- ]?)?(totals?|totale|totaal|sum|summe|gesamt|mean|average|avg|"
    r"median|min|max|sd|stdev|count|overall|합계|총계|소계|평균|계|合計|итого)( ?[:(].*)?|total .*"
)
_SUBTOTALS = ("Subtotal", "subtotal", "SUBTOTAL", "Sub-total", "Sub Total", "소계")
_NO_ROWS = np.zeros(0, np.int64)


def data_rows(grid: Grid, edges: bool = True, short: Ints = _NO_ROWS) -> tuple[Grid, Mask]:
    """The grid of text cells without them, and which of its rows are kept."""
    keep = np.ones(len(grid.cells[0]), bool)
    grid = _without_margins(grid)
    cells = grid.written or grid.cells
    if not cells or not len(keep):
        return grid, keep
    places = grid.reading.places
    empty = _rows_equal_to(cells, [""] * len(cells))
    keep[empty] = False
    notices = []

    def leave_out(rows: Ints, what: str) -> None:
        if len(rows):
            keep[rows] = False
            first = " ".join(filter(None, _read(cells, rows[:1])[0]))
            text = f"Left out as {what}: {places.told(rows)}, {quoted([first])}."
            notices.append(Notice(text, Severity.CAUTION))

    if any(names := [header.strip() for header in grid.headers]):
        leave_out(_rows_equal_to(cells, names), "a repeated header")
    leave_out(np.flatnonzero(_holds(cells[0], _SUBTOTALS, trim=False)), "subtotals")
    used = np.flatnonzero(keep)
    if edges and len(used) > 3 and len(cells) > 1:
        ends = np.concatenate([used[:_EDGE], used[_EDGE:][-_EDGE:]])
        edge = _Edges(cells, ends, {*short.tolist()}, {*empty.tolist()})
        leave_out(edge.labels(), "units or labels")
        leave_out(edge.footer(keep), "totals or a footer")
    if keep.all():
        return grid, keep
    chosen = to_arrow(keep)
    return replace(
        grid,
        cells=[column.filter(chosen) for column in grid.cells],
        written=grid.written and [column.filter(chosen) for column in grid.written],
        reading=replace(grid.reading, places=places.keeping(np.flatnonzero(keep))),
        notices=(*grid.notices, *notices),
    ), keep


def _holds(column: Cells, wanted: tuple[str, ...], trim: bool = True) -> Mask:
    if not pa.types.is_dictionary(column.type):
        return among(trimmed(column) if trim else column, wanted)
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
        written=grid.written and [grid.written[k] for k in kept],
        notices=notices,
    )


def _read(cells: Sequence[Cells], rows: Ints) -> list[Row]:
    columns = [trimmed(picked(column, rows)).to_pylist() for column in cells[:40]]
    return list(zip(*columns, strict=True))


class _Edges:
    """The first and the last rows, where people put what is no data."""

    def __init__(self, cells: Sequence[Cells], rows: Ints, short: set[int], empty: set[int]):
        self._cells, self._rows, self._short, self._empty = cells, rows, short, empty
        self._head = Head(_read(cells, rows))

    def labels(self) -> Ints:
        head, count = self._head, 0
        while count < 2 and head.numeric and head.is_labels(row := head.rows[count]):
            # A dash says that there is no unit, but a question mark is a missing value.
            words = [row[k] for k in head.numeric if is_word(row[k])]
            if not any(re.search(r"[^\W\d_]|[-–%°$€£]", word) for word in words):
                break
            count += 1
        return self._rows[:count]

    def footer(self, keep: Mask) -> Ints:
        start = len(self._rows)
        while start > 3 and (self._is_note(start - 1) or self._is_summary(start - 1, keep)):
            start -= 1
        # Below an empty row, whatever has words for numbers throughout is a footer too.
        for k in range(start - 1, max(3, start - 10), -1):
            if not self._is_aside(k):
                break
            if self._rows[k] - 1 in self._empty:
                start = k
        return self._rows[start:]

    def _is_lone(self, k: int, column: int) -> bool:
        cell = self._head.rows[k][column]
        return sum(row[column] == cell for row in self._head.rows) == 1

    def _is_aside(self, k: int) -> bool:
        row = self._head.rows[k]
        sparse = self._rows[k] in self._short or 2 * sum(map(bool, row)) <= len(row)
        return sparse and is_word(row[0]) and self._is_lone(k, 0)

    def _is_note(self, k: int) -> bool:
        """A single remark, such as the source or a count of the rows."""
        filled = [column for column, cell in enumerate(self._head.rows[k]) if cell]
        cell = self._head.rows[k][filled[0]] if filled else ""
        if len(filled) != 1 or not is_word(cell) or not self._is_lone(k, filled[0]):
            return False
        others = sum(" " in row[filled[0]] for row in self._head.rows)
        wordy = " " in cell and 2 * others < len(self._rows)
        return wordy or filled[0] in self._head.numeric or self._rows[k] in self._short

    def _is_summary(self, k: int, keep: Mask) -> bool:
        row = self._head.rows[k]
        words = [column for column, cell in enumerate(row) if is_word(cell) and cell != "-"]
        labelled = len(words) == 1 and _SUMMARY.fullmatch(row[words[0]])
        if labelled and self._is_lone(k, words[0]):
            return True
        # Without such a label, a row of totals is known by its sums.
        summed = [column for column in self._head.numeric if numerals.is_number(row[column])]
        if len(words) > 1 or not summed or not all(self._is_lone(k, c) for c in summed):
            return False
        return all(self._is_sum(k, column, keep) for column in summed[:2])

    def _is_sum(self, k: int, column: int, keep: Mask) -> bool:
        cells = self._cells[column]
        mark = numerals.proven_mark(row[column] for row in self._head.rows) or "point"
        near = numerals.parse(trimmed(picked(cells, self._rows[: k + 1])), mark)
        if k < 8 or not near[-1] > 0.999 * np.nansum(near[:-1]) > 0 or (near < 0).any():
            return False
        above = np.flatnonzero(keep[: self._rows[k]])
        values = numerals.parse(trimmed(picked(cells, above)), mark)
        return bool(np.isclose(np.nansum(values), near[-1], rtol=1e-3))
