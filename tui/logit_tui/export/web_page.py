"""The report as one web page that needs no other file."""

from logit_engine.analysis import Analysis
from logit_engine.results.parts import Forest
from logit_engine.results.section import EFFECTS
from logit_engine.support.progress import step
from logit_tui.drawing.text import printable
from logit_tui.export.pictures.charts import chart_picture
from logit_tui.export.pictures.forest import forest_picture
from logit_tui.export.rendering import render
from logit_tui.export.report import report_of


def html_report(analysis: Analysis, source: str) -> str:
    report = report_of(analysis, source, with_charts=True)
    with step("Drawing the charts", 0, 1):
        pictures = {
            name: [forest_picture(c) if isinstance(c, Forest) else chart_picture(c) for c in charts]
            for name, charts in report.charts.items()
        }
    values = {"report": report, "pictures": pictures, "wide_chapter": EFFECTS}
    return render("report.html.jinja", {"text": printable}, **values)
