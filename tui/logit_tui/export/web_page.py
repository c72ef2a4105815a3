"""The report as one web page that needs no other file."""

from collections.abc import Callable

from logit_engine.results.section import EFFECTS
from logit_engine.support.progress import step
from logit_tui.drawing.text import printable
from logit_tui.export.pictures.drawn import picture_of
from logit_tui.export.rendering import render
from logit_tui.export.report import Report, for_page, paragraphs_of


def web_page(report: Report) -> str:
    with step("Drawing the charts", 0, 1):
        pictures = {
            chapter: [picture_of(chart, "page") for chart in report.charts.get(chapter, ())]
            for chapter in report.chapters
        }
    values = {"report": report, "pictures": pictures, "wide_chapter": EFFECTS}
    filters: dict[str, Callable[..., object]] = {
        "text": printable,
        "paragraphs": paragraphs_of,
        "for_page": for_page,
    }
    return render("report.html.jinja", filters, **values)
