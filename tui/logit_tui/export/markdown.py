"""The report as Markdown, without charts."""

import re
from collections.abc import Callable, Iterable

from logit_engine.results.parts import Cell, Listing, is_heading, is_level, text_of
from logit_tui.drawing.text import printable
from logit_tui.export.rendering import render
from logit_tui.export.report import Report, for_page, paragraphs_of

_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~$&#@^{}]
    | (?<![^\W_])_ | _(?![^\W_])  # inside a word, an underscore is only text
    | :(?=//|\w+:) | (?<=www)\.   # addresses and emoji""",
    re.VERBOSE | re.IGNORECASE,
)
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?= |$)")


def markdown(report: Report) -> str:
    filters: dict[str, Callable[..., object]] = {
        "text": _escaped,
        "table": _table,
        "fenced": _fenced,
        "paragraphs": paragraphs_of,
    }
    return render("report.md.jinja", filters, report=report)


def _escaped(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", printable(text)))


def _cell(cell: Cell) -> str:
    text = _escaped(text_of(cell))
    return f"**{text}**" if text and is_heading(cell) else "&emsp;" * is_level(cell) + text


def _table(listing: Listing) -> str:
    listing = for_page(listing)

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    header = line(_escaped(text_of(column.header)) for column in listing.columns)
    rule = line(":--" if column.kind == "text" else "--:" for column in listing.columns)
    rows = (line(map(_cell, row)) for row in listing.rows)
    return "\n".join([header, rule, *rows])


def _fenced(text: str, language: str = "sh") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
