"""A Listing as a Word table with three rules.

It is written as XML, since python-docx's own cells take about a millisecond each.
"""

from collections.abc import Sequence
from html import escape
from typing import Any

from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml

from logit_engine.results.parts import Cell, Listing, is_heading, is_level, text_of
from logit_tui.export.word.styles import TABLE_POINTS
from logit_tui.export.word.widths import INDENT, PADDING

_TWIPS = 20  # to a point
_KEPT_TOGETHER = 25  # rows


def table_element(listing: Listing, widths: dict[int, float], size: float) -> Any:
    """Of the columns that have a width."""
    twips = {at: int(width * _TWIPS) for at, width in widths.items()}
    headers: list[Cell] = [column.header for column in listing.columns]
    has_header, last = any(map(text_of, headers)), len(listing.rows) - 1

    def row(cells: Sequence[Cell], is_header: bool, keeps: bool) -> str:
        marks = "<w:cantSplit/>" + "<w:tblHeader/>" * is_header
        drawn = (
            _cell(cells[at], width, listing.columns[at].kind == "number", size, is_header, keeps)
            for at, width in twips.items()
        )
        return f"<w:tr><w:trPr>{marks}</w:trPr>{''.join(drawn)}</w:tr>"

    rows = [row(headers, True, True)] if has_header else []
    for at, cells in enumerate(listing.rows):
        # No page ends on a heading, between a table and its note, or within a short table.
        keeps = last < _KEPT_TOGETHER or at == last - 1 or is_heading(cells[0])
        rows.append(row(cells, False, bool(listing.note) if at == last else keeps))
    margins = (f'<w:{side} w:w="{PADDING * _TWIPS}" w:type="dxa"/>' for side in ("left", "right"))
    grid = (f'<w:gridCol w:w="{width}"/>' for width in twips.values())
    return parse_xml(
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(twips.values())}" w:type="dxa"/>'
        f"<w:tblBorders>{_rule('top', 8)}{_rule('bottom', 8)}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{"".join(margins)}</w:tblCellMar>'
        f'<w:tblCaption w:val="{escape(listing.title[:255])}"/></w:tblPr>'
        f"<w:tblGrid>{''.join(grid)}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _rule(side: str, eighths: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="0" w:color="000000"/>'


def _cell(cell: Cell, width: int, right: bool, size: float, is_header: bool, keeps: bool) -> str:
    under = f'<w:tcBorders>{_rule("bottom", 4)}</w:tcBorders><w:vAlign w:val="bottom"/>'
    place = "<w:keepNext/>" * keeps + f'<w:ind w:left="{INDENT * _TWIPS}"/>' * is_level(cell)
    place += '<w:jc w:val="right"/>' * right
    look = "<w:b/>" * (is_header or is_heading(cell))
    look += f'<w:sz w:val="{size * 2:.0f}"/>' * (size != TABLE_POINTS)
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{under * is_header}</w:tcPr>'
        f'<w:p><w:pPr><w:pStyle w:val="TableText"/>{place}</w:pPr><w:r><w:rPr>{look}</w:rPr>'
        f'<w:t xml:space="preserve">{escape(text_of(cell))}</w:t></w:r></w:p></w:tc>'
    )
