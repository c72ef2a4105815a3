"""Adds text, numbered tables and numbered figures to a document."""

import io
from collections import Counter
from dataclasses import replace

from docx.enum.section import WD_ORIENT
from docx.shared import Inches
from docx.text.paragraph import Paragraph

from logit_engine.results.parts import Cell, Chart, Forest, Listing, text_of, tone_of
from logit_engine.support.wording import listed
from logit_tui.drawing.text import printable, shortened
from logit_tui.export.report import for_page, paragraphs_of
from logit_tui.export.word.styles import PAGE, add_field, blank_document
from logit_tui.export.word.tables import table_element
from logit_tui.export.word.typography import capitalised, caption_of, set_figures, set_formula
from logit_tui.export.word.widths import fitting

_LONGEST_CELL = 400  # a row cannot be higher than a page


class Writer:
    def __init__(self, title: str, names: frozenset[str] = frozenset()) -> None:
        """The user's `names` are never capitalised."""
        self._document, self._names = blank_document(title), names
        self._numbers = Counter[str]()
        self._is_sideways = False
        self._headings: list[tuple[str, int]] = []  # they wait, to be on their first item's page
        self.series = ""  # before each number, as S is in a supplement

    def saved(self) -> bytes:
        out = io.BytesIO()
        self._document.save(out)
        return out.getvalue()

    def heading(self, text: str, rank: int) -> None:
        """It is left out if nothing comes under it."""
        self._headings = [*(each for each in self._headings if each[1] < rank), (text, rank)]

    def text(self, text: str, style: str = "Normal", lead: str = "") -> None:
        self._begin()
        paragraph = self._document.add_paragraph(style=style)
        if lead:
            paragraph.add_run(f"{lead} ").bold = True
        paragraph.add_run(printable(text))

    def passage(self, listing: Listing) -> None:
        self._begin()
        for at, (text, is_formula) in enumerate(paragraphs_of(listing)):
            style = "Equation" if is_formula else "Normal"
            added = self._document.add_paragraph(set_formula(text) if is_formula else text, style)
            added.paragraph_format.keep_together = "\n" in text or None
            added.paragraph_format.keep_with_next = not at or None

    def table(self, listing: Listing) -> None:
        if listing.is_prose:
            return self.passage(listing)
        if not listing.rows:
            return self.text(listing.note, lead=f"{caption_of(listing.title)}.")
        listing = self._set(for_page(listing))
        fit = fitting(listing)
        self._begin(fit.is_sideways)
        for at, widths in enumerate(fit.parts):
            if at:
                number = f"Table {self.series}{self._numbers[f'Table{self.series}']}"
                caption = self._document.add_paragraph(f"{number}, continued", "Caption")
            else:
                caption = self._caption("Table", listing.title)
            caption.paragraph_format.keep_with_next = True
            caption.paragraph_format.element.addnext(table_element(listing, widths, fit.size))
        self._document.add_paragraph(printable(listing.note), "Table Note")

    def figure(self, chart: Chart | Forest) -> None:
        from logit_tui.export.pictures.drawn import picture_of

        chart = replace(chart, x_label=capitalised(chart.x_label, self._names))
        if isinstance(chart, Chart):
            chart = replace(chart, y_label=capitalised(chart.y_label, self._names))
        picture = picture_of(chart, "png")
        self._begin()
        run = self._document.add_paragraph(style="Figure").add_run()
        shape = run.add_picture(io.BytesIO(picture.data), Inches(picture.inches))
        caption = self._caption("Figure", chart.title)
        caption.add_run(printable(f". {picture.note} {picture.caveat}".rstrip()))
        caption.paragraph_format.keep_together = True
        # python-docx has no other way to the text that a screen reader speaks.
        shape._inline.docPr.set("descr", printable(_described(chart)))

    def _set(self, listing: Listing) -> Listing:
        def cell(raw: Cell, kind: str) -> Cell:
            text = shortened(text_of(raw), _LONGEST_CELL)
            return set_figures(text) if kind == "number" else text, tone_of(raw)

        headers = (shortened(text_of(column.header), _LONGEST_CELL) for column in listing.columns)
        kinds = [column.kind for column in listing.columns]
        return replace(
            listing,
            title=printable(listing.title),
            columns=[
                replace(column, header=capitalised(header, self._names))
                for column, header in zip(listing.columns, headers, strict=True)
            ],
            rows=[list(map(cell, row, kinds)) for row in listing.rows],
        )

    def _caption(self, kind: str, title: str) -> Paragraph:
        sequence = kind + self.series
        self._numbers[sequence] += 1
        caption = self._document.add_paragraph(style="Caption")
        caption.add_run(f"{kind} {self.series}").bold = True
        add_field(caption, f"SEQ {sequence} \\* ARABIC", str(self._numbers[sequence]), bold=True)
        caption.add_run(". ").bold = True
        caption.add_run(caption_of(title))
        return caption

    def _begin(self, sideways: bool = False) -> None:
        document = self._document
        if sideways != self._is_sideways:
            section = document.add_section() if document.paragraphs else document.sections[0]
            section.orientation = WD_ORIENT.LANDSCAPE if sideways else WD_ORIENT.PORTRAIT
            section.page_width, section.page_height = sorted(PAGE, reverse=sideways)
            self._is_sideways = sideways
        for text, rank in self._headings:
            document.add_heading(text, rank)
        self._headings = []


def _described(chart: Chart | Forest) -> str:
    if isinstance(chart, Forest):
        shows = f"{chart.x_label}, for {listed(chart.labels, 12)}"
    else:
        names = listed((series.label for series in chart.series if series.label), 12)
        shows = f"{chart.y_label} against {chart.x_label}" + f", for {names}" * bool(names)
    return f"{caption_of(chart.title)}. {shows}. {chart.note}".strip()
