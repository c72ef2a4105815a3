"""Recognises the rows that people add to their data: units, totals and footnotes."""

import re
from collections.abc import Sequence

import numpy as np

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.table.buffers import Cells, matching, picked
from logit_engine.table.text.header import COLUMNS_JUDGED, Head, Row, is_word
from logit_engine.table.types import numerals
from logit_engine.table.types.vocabulary import trimmed

_EDGE, _MOST_LABEL_ROWS = 30, 2
_SUMMARY = re.compile(
    r"(?i)((grand|sub|column)[- ]?)?(totals?|totale|totaal|sum|summe|gesamt|mean|average|avg|"
    r"median|stdev|overall|합계|총계|소계|평균|계|合計|итого)( ?[:(].*)?|total .*"
)
# Max may be a person and SD a state, so these count only below another summary or a gap.
_FURTHER_SUMMARY = re.compile(r"(?i)min|max|sd|se|n|count")
_SUBTOTAL = "(?i)total *$|^소계$"
_MOST_ROWS_WITH_SUBTOTALS = 100_000  # they are made in spreadsheets


def read_rows(cells: Sequence[Cells], rows: Ints) -> list[Row]:
    columns = [trimmed(picked(column, rows)).to_pylist() for column in cells[:COLUMNS_JUDGED]]
    return list(zip(*columns, strict=True))


class AddedRows:
    """Judges by the first and the last rows. `keep` follows what the caller leaves out."""

    def __init__(self, cells: Sequence[Cells], keep: Mask, short: set[int], empty: set[int]):
        self._cells, self._keep, self._short, self._empty = cells, keep, short, empty
        used = np.flatnonzero(keep)
        self._rows: Ints = np.concatenate([used[:_EDGE], used[_EDGE:][-_EDGE:]])
        self._head = Head(read_rows(cells, self._rows))

    def labels(self) -> Ints:
        count = 0
        while count < _MOST_LABEL_ROWS and self._are_labels(count):
            count += 1
        return self._rows[:count]

    def _are_labels(self, k: int) -> bool:
        head, row = self._head, self._head.rows[k]
        words = [row[column] for column in head.numeric if is_word(row[column])]
        if not words:
            return head.is_question_row(k)
        # A dash says that there is no unit, but a question mark is a missing value.
        return head.is_labels(row) and any(re.search(r"[^\W\d_]|[-–%°$€£]", w) for w in words)

    def footer(self) -> Ints:
        start = len(self._rows)
        while start > 3 and (self._is_note(start - 1) or self._is_summary(start - 1)):
            start -= 1
        # Below an empty row, whatever has words for numbers throughout is a footer too.
        for k in range(start - 1, max(3, start - 10), -1):
            if not self._is_remark(k):
                break
            if self._rows[k] - 1 in self._empty:
                start = k
        return self._rows[start:]

    def subtotals(self) -> Ints:
        """Total may also be a level, as of an operation, so here the sums must bear it out."""
        none = self._rows[:0]
        if len(self._keep) > _MOST_ROWS_WITH_SUBTOTALS:
            return none
        labelled = matching(self._cells[0].cast("string"), _SUBTOTAL) & self._keep
        rows, others = np.flatnonzero(labelled), np.flatnonzero(self._keep & ~labelled)
        for column in self._head.numeric if 0 < 2 * len(rows) <= len(others) else ():
            claimed, values = self._numbers(column, rows), self._numbers(column, others)
            groups = np.searchsorted(rows, others)
            sums = np.bincount(groups, np.nan_to_num(values), len(rows) + 1).astype(float)
            fits = _agree(claimed, sums[:-1]) | _agree(claimed, sums.sum())
            if (fits & (claimed != 0)).mean() > 0.8:
                return rows
        return none

    def _numbers(self, column: int, rows: Ints) -> Floats:
        mark = numerals.proven_mark(row[column] for row in self._head.rows) or "point"
        return numerals.parse(trimmed(picked(self._cells[column], rows)), mark)

    def _is_lone(self, k: int, column: int) -> bool:
        cell = self._head.rows[k][column]
        return sum(row[column] == cell for row in self._head.rows) == 1

    def _is_remark(self, k: int) -> bool:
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

    def _is_summary(self, k: int) -> bool:
        row = self._head.rows[k]
        words = [column for column, cell in enumerate(row) if is_word(cell) and cell != "-"]
        if not all(self._is_lone(k, column) for column in words):
            return False
        label = row[words[0]] if words else ""
        if _SUMMARY.fullmatch(label):
            return len(words) > 1 or label.lower() == "median" or not self._is_ordinary(k)
        if _FURTHER_SUMMARY.fullmatch(label):
            return self._rows[k] - 1 in self._empty or (k > 3 and self._is_summary(k - 1))
        # Without such a label, a row of totals is known by its sums.
        summed = [column for column in self._head.numeric if numerals.is_number(row[column])]
        if k < 8 or not summed or not all(self._is_lone(k, column) for column in summed):
            return False
        return all(self._is_sum(k, column) for column in summed[:2])

    def _is_ordinary(self, k: int) -> bool:
        """A full row like the others, even in a column of two classes. Total is a firm too."""
        head, has_classes = self._head, False
        if self._rows[k] - 1 in self._empty or not all(head.rows[k][c] for c in head.live):
            return False
        for column in head.live:
            few = len({row[column] for row in head.rows[:k]}) <= 2
            if few and self._is_lone(k, column):
                return False
            has_classes |= few
        sizes = (np.abs(self._numbers(column, self._rows[: k + 1])) for column in head.numeric)
        return has_classes and not any(size[-1] > 2 * np.fmax.reduce(size[:-1]) for size in sizes)

    def _is_sum(self, k: int, column: int) -> bool:
        near = self._numbers(column, self._rows[: k + 1])
        if not near[-1] > 0.999 * np.nansum(near[:-1]) > 0 or (near < 0).any():
            return False
        above = self._numbers(column, np.flatnonzero(self._keep[: self._rows[k]]))
        return bool(_agree(near[-1:], np.nansum(above))[0])


def _agree(claimed: Floats, sums: Floats | np.floating) -> Mask:
    """The cells may be rounded, and their total made before that."""
    return np.isclose(claimed, sums, rtol=1e-3)
