"""The reports as text, without a file."""

from logit_tui.export.markdown import markdown
from logit_tui.export.report import report_of
from logit_tui.export.web_page import web_page


def markdown_report(analysis, source):
    return markdown(report_of(analysis, source))


def html_report(analysis, source):
    return web_page(report_of(analysis, source, with_charts=True))
