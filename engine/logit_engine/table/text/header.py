"""Finds the column names among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from math import prod

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Notice, Refusal, Severity
from logit_engine.table.names import folded
from logit_engine.table.reading import DEFAULT_MARKERS
from logit_engine.table.types.column_notices import quoted
from logit_engine.table.types.numerals import is_number

Row = Sequence[str]
HEAD_ROWS = 200
CHOOSE_HEADER = Fix.choose("header", "choose the line of the header")
_ROWS_JUDGED, COLUMNS_JUDGED = 30, 40
_BY_CHANCE = 0.002


def is_word(cell: str) -> bool:
    return bool(cell) and cell not in DEFAULT_MARKERS and not is_number(cell)


class Head:
    """The first rows, and what their columns usually hold."""

    def __init__(self, rows: Sequence[Row]) -> None:
        width = min(max(map(len, rows), default=0), COLUMNS_JUDGED)
        self.rows = [[cell.strip() for cell in [*row, *[""] * width][:width]] for row in rows]
        used = [row for row in self.rows if any(row)]
        last = used[len(used) // 2 :][-_ROWS_JUDGED:]
        body = list(zip(*last, strict=True))
        self.live = [k for k, cells in enumerate(body) if any(cells)]
        self.numeric = [k for k in self.live if _mostly_numbers(body[k])]
        self._usually_filled = sorted(map(self._filled, last))[len(last) // 2] if last else 0
        self._counts = [Counter(cells) for cells in zip(*used, strict=True)]

    def header(self) -> int:
        """The first row that spans the table, unless a better one comes before the data."""
        used = [k for k, row in enumerate(self.rows) if any(row)]
        best = next((k for k in used if self._spans(self.rows[k])), used[0])
        run = 0
        for k in (k for k in used if k > best):
            row, held = self.rows[k], self.rows[best]
            # Export details such as "Rows, 240" look like data too, but are narrower.
            run = run + (self._filled(row) >= self._usually_filled) if self._is_data(row) else 0
            if run == 3:
                break
            if self.is_labels(row) and self._filled(row) >= self._filled(held):
                set_off = not any(self.rows[k - 1])
                fuller = self._filled(row) > self._filled(held)
                detail = held[0].endswith(":") or held[0].startswith("#") or self._is_data(held)
                if fuller or (self.numeric and (set_off or detail)):
                    best = k
        return best

    def _filled(self, row: Row) -> int:
        # Row names have no header, so the first cell always counts.
        return sum(bool(row[k]) or k == 0 for k in self.live)

    def _spans(self, row: Row) -> bool:
        return 2 * self._filled(row) > len(self.live)

    def _recurs(self, row: Row, column: int) -> bool:
        return self._counts[column][row[column]] > 1

    def _is_data(self, row: Row) -> bool:
        if not self.numeric:
            return any(row[k] and self._recurs(row, k) for k in self.live)
        return 2 * sum(not is_word(row[k]) for k in self.numeric) > len(self.numeric) and (
            self._spans(row)
        )

    def is_labels(self, row: Row) -> bool:
        """Names or units: words where numbers belong, and no level of any text column."""
        if any(is_number(row[k]) for k in self.numeric):
            return False
        if self.numeric and not any(is_word(row[k]) for k in self.numeric):
            return False
        return not any(row[k] and self._recurs(row, k) for k in self.live if k not in self.numeric)

    def is_question_row(self, position: int) -> bool:
        """Labels above words. Each cell is alone of its kind, where the rows below seldom are."""
        row, below = self.rows[position], self.rows[position + 1 :]
        if any(map(is_number, row)) or any(row[k] and self._recurs(row, k) for k in self.live):
            return False
        if sum(cell.startswith('{"ImportId"') for cell in row) > 1:
            return True
        alone = (sum(self._counts[k][each[k]] == 1 for each in below) for k in self.live if row[k])
        return prod((count + 1) / (len(below) + 1) for count in alone) < _BY_CHANCE

    def lacks_names(self, position: int) -> bool:
        """Whether the best header is itself a row of data."""
        row = self.rows[position]
        if len(self.rows) < position + 3 or any(is_word(row[k]) for k in self.numeric):
            return False
        if not self.numeric:
            # Names never turn up as values, unless the whole header is repeated.
            others = [other for other in self.rows[position:] if other != row]
            return all(any(other[k] == row[k] for other in others) for k in self.live)
        numbers = [row[k] for k in self.numeric if row[k]]
        # Years, or the 0, 1, 2 of a data frame without names.
        counting = all(map(str.isdecimal, numbers)) and all(
            int(later) == int(earlier) + 1 for earlier, later in pairwise(numbers)
        )
        if not numbers or (counting and len(numbers) > 2):
            return False
        texts = [k for k in self.live if k not in self.numeric]
        dated = any(row[k][:1].isdigit() for k in texts)
        return not texts or dated or any(row[k] and self._recurs(row, k) for k in texts)


def _mostly_numbers(cells: Sequence[str]) -> bool:
    cells = [cell for cell in cells if cell and cell not in DEFAULT_MARKERS]
    return sum(map(is_number, cells)) > 0.6 * len(cells)


def locate(
    rows: Sequence[Row], lines: Sequence[int], spec: Spec, word: str, known: Collection[str]
) -> tuple[int | None, int, tuple[Notice, ...]]:
    """The header's position if there is one, that of the first data row, and what to tell."""
    if (asked := spec.header) == 0:
        return None, 0, ()
    if asked is not None:
        position = max(k for k, line in enumerate(lines) if line <= asked)
        if not "".join(rows[position]).strip():
            text = f"There are no column names on {word} {asked}. Give --header another."
            raise Refusal(text, CHOOSE_HEADER)
        return position, position + 1, ()
    head = Head(rows)
    position = head.header()
    named = _holding(known, rows, position)
    position = position if named is None else named
    line, notices = lines[position], []
    above = [" ".join(filter(None, row)) for row in head.rows[:position] if any(row)]
    if above:
        text = f"The table starts on {word} {line}. Skipped above it: {quoted(above, 2)}."
        notices.append(Notice(text))
    if named is not None or not head.lacks_names(position):
        return position, position + 1, tuple(notices)
    text = f"There seems to be no header, as {word} {line} looks like data. Columns are V1, V2, …"
    fix = Fix(f"take {word} {line} as the header", {"header": line})
    return None, position, (*notices, Notice(text, Severity.CAUTION, (fix,)))


def _holding(names: Collection[str], rows: Sequence[Row], likeliest: int) -> int | None:
    """The row that has all these names."""
    if names and set(names) <= set(rows[likeliest]):  # spares folding 100,000 names
        return likeliest
    wanted, tried = set(map(folded, names)), (likeliest, *range(likeliest))
    return next((k for k in tried if wanted and wanted <= set(map(folded, rows[k]))), None)


def made_up_names(width: int) -> list[str]:
    return [f"V{position}" for position in range(1, width + 1)]
