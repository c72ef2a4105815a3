"""A merged cell's value belongs to all of its cells, though only the first stores it."""

import zipfile
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.parsers import expat


class Merge(NamedTuple):
    rows: range
    columns: range


def header_rows(merges: Sequence[Merge], row: int) -> range:
    """A header is as tall as its tallest cell."""
    own = [merge.rows for merge in merges if row in merge.rows] or [range(row, row + 1)]
    return range(min(rows.start for rows in own), max(rows.stop for rows in own))


def header_of(rows: Sequence[Sequence[str]], merges: Sequence[Merge], span: range) -> list[str]:
    """The lowest row of the header, with the names that reach down into it."""
    names = list(rows[min(span.stop, len(rows)) - 1])
    for merge in merges:
        if span[-1] in merge.rows and merge.columns.start < len(names):
            names[merge.columns.start] = rows[merge.rows.start][merge.columns.start]
    return names


def spread(
    rows: list[list[Any]], merges: Sequence[Merge], first: int, names: Sequence[str]
) -> None:
    """Fills the data rows. A heading or a footnote, being alone in its row, stays one cell.

    So does a cell that is merged with unnamed columns only to be wider.
    """
    for merge in sorted(merges, key=lambda merge: len(merge.columns)):
        top, left = merge.rows.start, merge.columns.start
        if not (first <= top < len(rows) and left < len(names)):
            continue
        named = [k for k in merge.columns[: len(names) - left] if k == left or names[k].strip()]
        for row in rows[top : merge.rows.stop]:
            if any(cell != "" for k, cell in enumerate(row) if k not in merge.columns):
                for column in named:
                    row[column] = rows[top][left]


def merges_in_ods(archive: zipfile.ZipFile, sheet: str) -> list[Merge]:
    """Calamine tells them for Excel's formats only."""
    merges, is_chosen, row, next_row, column = [], False, 0, 0, 0

    def opening(tag: str, attributes: dict[str, str]) -> None:
        nonlocal is_chosen, row, next_row, column

        def count(what: str) -> int:
            return int(attributes.get(f"table:number-{what}", 1))

        if tag == "table:table":
            is_chosen, next_row = attributes.get("table:name") == sheet, 0
        elif tag == "table:table-row":
            row, next_row, column = next_row, next_row + count("rows-repeated"), 0
        elif is_chosen and tag in ("table:table-cell", "table:covered-table-cell"):
            height, width = count("rows-spanned"), count("columns-spanned")
            if height * width > 1:
                merges.append(Merge(range(row, row + height), range(column, column + width)))
            column += count("columns-repeated")

    parser = expat.ParserCreate()
    parser.StartElementHandler = opening
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    return merges
