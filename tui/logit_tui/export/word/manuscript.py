"""A report in the order of a paper: methods, main results, the equation, and a supplement."""

from dataclasses import replace

from logit_engine.results.parts import Listing
from logit_engine.results.section import DATA, EVALUATION, MODEL, ROUTE
from logit_engine.support.progress import report as report_progress
from logit_tui.export.report import Report
from logit_tui.export.word.writer import Writer

MOST_ROWS = 300  # of one table: about eight pages
MOST_TERMS = 2500  # of an equation: about fifteen
_WHOLE = "The HTML report has it whole."
_HEADINGS = {DATA: "Data", EVALUATION: "Performance"}
_IN_SUPPLEMENT = (MODEL, ROUTE)


def manuscript(report: Report) -> bytes:
    title = f"Logistic regression: {report.title}"
    writer = Writer(title, report.names)
    writer.text(title, "Title")
    writer.text(f"{report.model}. {report.verdict}.", "Subtitle")
    writer.heading("To settle before these results are used", 1)
    for severity, notice in report.notices:
        if severity != "note":
            writer.text(notice, "List Bullet", f"{severity.capitalize()}.")
    if report.methods:
        writer.heading("Methods", 1)
        writer.text(report.methods)
    writer.heading("Results", 1)
    _results(writer, report, is_supplement=False)
    if report.equation:
        writer.heading("Equation", 2)
        if (terms := len(report.equation.rows)) <= MOST_TERMS:
            writer.passage(report.equation)
        else:
            writer.text(f"With about {terms:,} terms it is too long for these pages. {_WHOLE}")
    writer.heading("Supplement", 1)
    writer.series = "S"
    _results(writer, report, is_supplement=True)
    writer.heading("Notes on the data and the fit", 2)
    for severity, notice in report.notices:
        if severity == "note":
            writer.text(notice, "List Bullet")
    if report.command:
        writer.heading("To repeat this", 2)
        writer.text(report.command, "Command")
        writer.text(f"Made with logit-tui {report.version}.", "Table Note")
    return writer.saved()


def _results(writer: Writer, report: Report, is_supplement: bool) -> None:
    for done, chapter in enumerate(report.chapters):
        writer.heading(_HEADINGS.get(chapter, chapter), 2)
        is_minor = chapter in _IN_SUPPLEMENT
        for listing in report.listings.get(chapter, ()):
            if ((is_minor and not listing.is_main) or listing.is_detail) == is_supplement:
                writer.table(_cut(listing))
        for chart in report.charts.get(chapter, ()):
            if (is_minor or chart.is_detail) == is_supplement:
                report_progress("Drawing the charts", done, len(report.chapters))
                writer.figure(chart)


def _cut(listing: Listing) -> Listing:
    if len(listing.rows) <= MOST_ROWS:
        return listing
    told = f"These are the first {MOST_ROWS} of {len(listing.rows):,} rows. {_WHOLE}"
    return replace(listing, rows=listing.rows[:MOST_ROWS], note=f"{told} {listing.note}".strip())


def single_table(listing: Listing) -> bytes:
    writer = Writer(listing.title)
    writer.table(listing)
    return writer.saved()
