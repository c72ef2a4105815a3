"""An empty document with a journal's styles, and nothing about who made it or where."""

from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from logit_tui.drawing.text import printable

# The text of an A4 page with these margins also fits US Letter.
PAGE, MARGIN = (Mm(210), Mm(297)), Mm(22)
TABLE_POINTS = 9.5
_SERIF, _MONO = "Times New Roman", "Courier New"
_STYLES = {
    #                size, bold, before, after
    "Normal":       (11,   False, 0,  8),
    "Title":        (18,   True,  0,  4),
    "Subtitle":     (11,   False, 0,  12),
    "Heading 1":    (14,   True,  18, 6),
    "Heading 2":    (12,   True,  14, 4),
    "Caption":      (10,   False, 12, 4),
    "List Bullet":  (11,   False, 0,  4),
    "Footer":       (9,    False, 0,  0),
    "Table Text":   (TABLE_POINTS, False, 1.5, 1.5),
    "Table Note":   (9,    False, 4,  12),
    "Figure":       (11,   False, 12, 0),
    "Equation":     (10.5, False, 0,  6),
    "Command":      (9,    False, 0,  8),
}  # fmt: skip


def blank_document(title: str) -> Document:
    document = docx.Document()
    for name, look in _STYLES.items():
        _set_style(document, name, *look)
    styles = document.styles
    styles["Normal"].paragraph_format.line_spacing = 1.15
    styles["Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles["Figure"].paragraph_format.keep_with_next = True
    styles["Equation"].paragraph_format.left_indent = Mm(8)
    section = document.sections[0]
    section.page_width, section.page_height = PAGE
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = MARGIN
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_field(footer, "PAGE", "1")
    _set_properties(document, title)
    return document


def _set_style(
    document: Document, name: str, size: float, bold: bool, before: float, after: float
) -> None:
    if name not in document.styles:
        added: Any = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        added.base_style = document.styles["Normal"]
    style = document.styles[name]
    # The template's own looks: its theme's fonts, colours and rules.
    for element in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
        element.getparent().remove(element)
    font, spacing = style.font, style.paragraph_format
    font.name, font.size, font.bold = _MONO if name == "Command" else _SERIF, Pt(size), bold
    font.color.rgb = RGBColor(0, 0, 0)
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0


def _set_properties(document: Document, title: str) -> None:
    core = document.core_properties
    core.title, core.author, core.comments = printable(title)[:255], "", ""
    core.created = core.modified = datetime.now(UTC)
    relations = document.part.package.rels
    for key in [k for k, each in relations.items() if each.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del relations[key]
    # Or else Word opens it in compatibility mode.
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")


def add_field(paragraph: Paragraph, code: str, shown: str, bold: bool | None = None) -> None:
    """A number that Word keeps up to date."""
    run = paragraph.add_run(shown)
    run.bold = bold
    field = OxmlElement("w:fldSimple", {qn("w:instr"): code})
    run.element.addprevious(field)
    field.append(run.element)
