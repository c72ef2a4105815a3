"""Reads one sheet of an Excel or OpenDocument workbook."""

import io
from datetime import datetime, time
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Notice, Refusal
from logit_engine.support.wording import listed
from logit_engine.table import names
from logit_engine.table.buffers import strings
from logit_engine.table.file_bytes import Source, damaged
from logit_engine.table.limits import check_memory, check_width
from logit_engine.table.reading import Places, Reading
from logit_engine.table.text import header
from logit_engine.table.text.trimming import data_rows
from logit_engine.table.types import numerals
from logit_engine.table.types.typed import Grid

_MEMORY_PER_CELL = 150


def read_workbook(source: Source, spec: Spec) -> Grid:
    name = source.name
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.take()))
        sheets = tuple(s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
        chosen = _chosen_sheet(name, book, sheets, spec.sheet)
        sheet = book.get_sheet_by_name(chosen, load_merged_cells=False)
        check_width(name, sheet.width)
        check_memory(name, sheet.total_height * sheet.total_width * _MEMORY_PER_CELL)
        stored = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [list(map(_as_text, row)) for row in stored]
    except CalamineError as why:
        raise damaged(name, why) from None
    top = next((k for k, row in enumerate(rows) if "".join(row).strip()), len(rows))
    if max(top + 1, spec.header or 0) > len(rows):
        raise Refusal(
            f"The sheet {chosen} of {name} has no rows there. Check --sheet and --header."
        )
    head = rows[: max(top, spec.header or 0) + header.HEAD_ROWS]
    named_by, first, notices = header.locate(head, range(1, len(head) + 1), spec, "row")
    headers = header.made_up_names(len(rows[0])) if named_by is None else rows[named_by]
    cells = [strings([row[k] for row in rows[first:]]) for k in range(len(headers))]
    if len(sheets) > 1 and spec.sheet is None:
        others = listed((other for other in sheets if other != chosen), last="or")
        notices = (Notice(f"This is the sheet {chosen}. --sheet opens {others}."), *notices)
    reading = Reading(spec.na, spec.decimal, places=Places("row", first + 1))
    return data_rows(
        Grid(name, headers, cells, reading, f"Excel · {chosen}", notices, sheets), spec
    )[0]


def _chosen_sheet(
    name: str, book: CalamineWorkbook, sheets: tuple[str, ...], asked: str | None
) -> str:
    if asked is not None:
        by_number = asked.isdecimal() and asked not in sheets and 0 < int(asked) <= len(sheets)
        return sheets[int(asked) - 1] if by_number else names.find(asked, sheets, "sheet")
    hidden = {s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible}
    *earlier, last = sorted(sheets, key=hidden.__contains__) or [""]
    if not last:
        raise Refusal(f"{name} has no sheet with rows. Choose another file.")
    # A cover sheet with a title or some notes is no table.
    for sheet in (book.get_sheet_by_name(title, load_merged_cells=False) for title in earlier):
        if min(sheet.height, sheet.width) > 1:
            return sheet.name
    return last


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return numerals.name_of(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
