"""Whether a workbook will fit in memory, found out before Calamine spreads it there."""

import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import fromstring

import numpy as np

from logit_engine.table.limits import MEMORY_PER_BYTE, TooLarge, check_memory, fits

_MEMORY_PER_CELL = 150
_BLOCK = 16 * 2**20
_TEXTS, _BOOK, _PLACES = "xl/sharedStrings.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_SHORTEST_CELL = len('<c t="s"><v>0</v></c>')
_SHARED = re.compile(rb't="s"[^>]*><v>(\d+)<')
_DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[vif]')


def check_unpacked(name: str, archive: zipfile.ZipFile) -> None:
    """An .xlsx or .ods is a zip archive, which tells the size of each member."""
    check_memory(name, sum(member.file_size for member in archive.infolist()) * MEMORY_PER_BYTE)


def check_span(name: str, cells: int) -> None:
    """The whole rectangle is held, however empty it is."""
    if not fits(cells * _MEMORY_PER_CELL):
        raise too_many_cells(name)


def too_many_cells(name: str) -> TooLarge:
    return TooLarge(
        f"A sheet of {name} spans too many cells to hold in memory. Delete any stray cells far "
        "from the table, or save it as CSV."
    )


def check_xlsx_sheet(name: str, archive: zipfile.ZipFile, title: str) -> None:
    """Its cells are looked at only where a rough bound leaves doubt."""
    if (member := _member(archive, title)) is None:
        return

    def blocks(size: int = _BLOCK) -> Iterator[bytes]:
        with archive.open(member) as cells:
            yield from iter(lambda: cells.read(size), b"")

    # The declared corner also takes in cells that only have a format.
    if not fits(_span(_DECLARED_CORNER.findall(next(blocks(4096), b""))) * _MEMORY_PER_CELL):
        for block in blocks():
            check_span(name, _span(_FILLED.findall(block)))
    # A text is stored once, and then copied for each cell that shows it.
    texts = archive.read(_TEXTS).split(b"</si>") if _TEXTS in archive.namelist() else [b""]
    lengths, letters = np.array(list(map(len, texts))), 0
    if not fits(member.file_size / _SHORTEST_CELL * lengths.max() * MEMORY_PER_BYTE):
        for block in blocks():
            used = np.array(list(map(int, _SHARED.findall(block))), np.int64)
            letters += lengths.take(used, mode="clip").sum()
            check_memory(name, letters * MEMORY_PER_BYTE)


def _member(archive: zipfile.ZipFile, title: str) -> zipfile.ZipInfo | None:
    members = {member.filename: member for member in archive.infolist()}
    if not {_BOOK, _PLACES} <= members.keys():
        return None
    sheets = fromstring(archive.read(_BOOK)).iterfind(".//{*}sheet")
    keys = {
        value for sheet in sheets if sheet.get("name") == title for value in sheet.attrib.values()
    }
    places = (
        each.get("Target", "")
        for each in fromstring(archive.read(_PLACES))
        if each.get("Id") in keys
    )
    return members.get(f"xl/{next(places, '').removeprefix('/xl/')}")


def _span(places: list[tuple[bytes, bytes]]) -> int:
    """From A1 to the furthest of places such as (b"AB", b"12")."""
    if not places:
        return 0
    letters = max((column for column, _ in places), key=lambda column: (len(column), column))
    width = sum((letter - ord("@")) * 26**k for k, letter in enumerate(reversed(letters)))
    return int(width * max(int(row) for _, row in places))
