"""Reads one sheet of an Excel or OpenDocument workbook."""

import io
import zipfile
from collections.abc import Collection, Iterable
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.table.buffers import strings
from logit_engine.table.file_bytes import UNPACKING_ERRORS, FileBytes, unreadable
from logit_engine.table.formats import merged_cells, sheets, workbook_sizes
from logit_engine.table.formats.merged_cells import Merge
from logit_engine.table.limits import check_width
from logit_engine.table.reading import Places, Reading
from logit_engine.table.text import header
from logit_engine.table.types import durations, numerals
from logit_engine.table.types.grid import Grid, Untrimmed
from logit_engine.table.unpacking import ZIP

_LONGEST_GAP = 1000
_DAY = timedelta(days=1)
# Excel counts a 29 February 1900, so its days from March on have an earlier origin.
_DAY_ZERO, _MARCH_1900 = datetime(1899, 12, 31), datetime(1900, 3, 1)


def read_workbook(source: FileBytes, spec: Spec, known: Collection[str]) -> Grid:
    name = source.name
    try:
        titles, chosen, rows, merges = _sheet(name, source.take(), spec.sheet)
    except (CalamineError, ExpatError, ParseError, *UNPACKING_ERRORS) as why:
        is_vast = str(why).startswith("Cell limit exceeded")
        raise workbook_sizes.too_many_cells(name) if is_vast else unreadable(name, why) from None
    top = next((k for k, row in enumerate(rows) if "".join(map(str, row)).strip()), len(rows))
    if max(top + 1, spec.header or 0) > len(rows):
        raise Refusal(
            f"The sheet {chosen} of {name} has no rows there. Check --sheet and --header.",
            sheets.CHOOSE_SHEET,
            header.CHOOSE_HEADER,
        )
    head = [
        list(map(_as_text, row)) for row in rows[: max(top, spec.header or 0) + header.HEAD_ROWS]
    ]
    named_by, first, notices = header.locate(head, range(1, len(head) + 1), spec, "row", known)
    headers = header.made_up_names(len(rows[0]))
    if named_by is not None:
        span = merged_cells.header_rows(merges, named_by)
        headers, first = merged_cells.header_of(head, merges, span), span.stop
    merged_cells.spread(rows, merges, first, headers)
    if spec.sheet is None:
        notices = (*sheets.others_told(chosen, titles, "sheet"), *notices)
    used = _without_voids(rows, first)
    reading = Reading(spec.na, spec.decimal, places=Places("row", numbers=np.array(used, int) + 1))
    grid = Grid(
        name, headers, [], reading, f"Excel · {chosen}", notices, titles, untrimmed=Untrimmed()
    )
    body = [rows[k] for k in used]
    for position in range(len(headers)):
        own = [row[position] for row in body]
        if (kinds := set(map(type, own))) & {date, datetime, timedelta}:
            own = _with_durations(own)
        grid.cells.append(strings(own if kinds == {str} else list(map(_as_text, own))))
        if kinds != {str}:
            grid.numbers[position] = np.array(own if kinds == {float} else [*map(_as_number, own)])
    return grid


def _without_voids(rows: list[list[Any]], first: int) -> list[int]:
    """The rows below the header, without most of the empty ones above a stray cell."""
    filled = (k if row.count("") < len(row) else 0 for k, row in enumerate(rows))
    last_filled = list(accumulate(filled, max))
    return [k for k in range(first, len(rows)) if k - last_filled[k] <= _LONGEST_GAP]


def _sheet(
    name: str, data: bytes, asked: str | None
) -> tuple[tuple[str, ...], str, list[list[Any]], list[Merge]]:
    """All titles, and the chosen sheet's title, cells and merged cells."""
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
    if archive:
        workbook_sizes.check_unpacked(name, archive)
    is_ods = archive is not None and "content.xml" in archive.namelist()
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    titles = tuple(s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
    if not titles:
        raise Refusal(f"{name} has no sheet with rows. Choose another file.")
    hidden = {s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible}
    chosen = sheets.named(asked, titles, "sheet")

    def loaded(title: str) -> CalamineSheet:
        if archive:
            workbook_sizes.check_xlsx_sheet(name, archive, title)
        return book.get_sheet_by_name(title, load_merged_cells=not is_ods)

    sheet = _likeliest(map(loaded, [chosen] if chosen else sorted(titles, key=hidden.__contains__)))
    check_width(name, sheet.width)
    workbook_sizes.check_span(name, sheet.total_height * sheet.total_width)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if archive and is_ods:
        rows = [list(map(_ods_cell, row)) for row in rows]
        return titles, sheet.name, rows, merged_cells.merges_in_ods(archive, sheet.name)
    merges = [
        Merge(range(top, bottom + 1), range(left, right + 1))
        for (top, left), (bottom, right) in sheet.merged_cell_ranges
    ]
    return titles, sheet.name, rows, merges


def _likeliest(tried: Iterable[CalamineSheet]) -> CalamineSheet:
    """The first table. A cover with a title or some notes is none, unless there is no other."""
    slight = []
    for sheet in tried:
        if min(sheet.height, sheet.width) > 1:
            return sheet
        slight.append(sheet)
    return max(slight, key=lambda sheet: sheet.height)


def _ods_cell(cell: Any) -> Any:
    """Calamine leaves a time of a day or more as it is written in the file."""
    days = durations.days_of_iso(cell) if isinstance(cell, str) else None
    return cell if days is None or abs(days) > timedelta.max.days else days * _DAY


def _with_durations(cells: list[Any]) -> list[Any]:
    """Under a format of hours and minutes, 30 hours come as 6:00 on 1 January 1900."""
    timed = [cell for cell in cells if isinstance(cell, date | time | timedelta)]
    if any(isinstance(cell, date) and cell.year != 1900 for cell in timed):
        return cells
    if all(type(cell) is date for cell in timed):
        return cells
    return [_elapsed(cell) if isinstance(cell, date | time) else cell for cell in cells]


def _elapsed(cell: date | time) -> timedelta:
    if isinstance(cell, time):
        return datetime.combine(_DAY_ZERO, cell) - _DAY_ZERO
    stamp = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
    return stamp - _DAY_ZERO + _DAY * (stamp >= _MARCH_1900)


def _as_number(cell: Any) -> float:
    if type(cell) in (float, int):
        return float(cell)
    return cell / _DAY if isinstance(cell, timedelta) else np.nan


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return numerals.name_of(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        return durations.clock(cell / _DAY)
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
