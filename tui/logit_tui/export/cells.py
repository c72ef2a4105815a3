"""A table as plain cells, for the clipboard and for a spreadsheet."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from logit_engine.results.parts import Cell, Listing, is_level, text_of
from logit_engine.scoring.csv_text import without_formulas
from logit_engine.table.buffers import strings
from logit_tui.drawing.text import printable
from logit_tui.export.report import for_page, paragraphs_of

# 100,000 bytes once it is encoded. Terminals drop a longer text without a word, or cut it.
MOST_BYTES = 74_000
_INDENT = "\u2003"  # spreadsheets trim plain spaces
_CELLS_AT_ONCE = 200_000
_NEGATIVE = re.compile(r"[-−]([\d,.]+(?:e[-+]?\d+)?%?)")


def plain_rows(listing: Listing) -> Iterator[list[list[str]]]:
    """In batches, of which the first begins with the header, if there is one."""
    if listing.is_prose:
        yield _guarded([[text.replace("\n    ", " ")] for text, _ in paragraphs_of(listing)])
        return
    step = _CELLS_AT_ONCE // len(listing.columns) + 1
    for start in range(0, len(listing.rows), step):
        part = for_page(replace(listing, rows=listing.rows[start : start + step]))
        header = [printable(text_of(column.header)) for column in part.columns]
        are_numbers = [column.kind == "number" for column in part.columns]
        rows = _guarded([list(map(_plain, row, are_numbers)) for row in part.rows])
        for row, (first, *_) in zip(rows, part.rows, strict=True):
            row[0] = _INDENT * is_level(first) + row[0]
        yield _guarded([header]) + rows if any(header) and not start else rows


def _plain(cell: Cell, is_number: bool) -> str:
    text = printable(text_of(cell))
    if is_number and text.startswith(("-", "−")):
        # A hyphen lets a spreadsheet read a number, but would make a formula of a range.
        return ("-" if _NEGATIVE.fullmatch(text) else "−") + text[1:]
    return text


def _guarded(rows: list[list[str]]) -> list[list[str]]:
    cells = iter(without_formulas(strings([cell for row in rows for cell in row])).to_pylist())
    return [list(islice(cells, len(row))) for row in rows]


def tab_separated(listing: Listing) -> str | None:
    """None if it is too large for a terminal's clipboard."""
    if len(listing.rows) * len(listing.columns) > MOST_BYTES:
        return None
    text = "".join(_line(row) for batch in plain_rows(listing) for row in batch)
    return text if len(text.encode()) <= MOST_BYTES else None


def _line(row: list[str]) -> str:
    # A spreadsheet would take an opening quote as the start of a field, whatever is within.
    return "\t".join("'" * cell.startswith('"') + cell for cell in row) + "\n"
