"""A Listing as lines of a given width."""

import re
from functools import lru_cache

from logit_engine.results.parts import (
    Bar,
    Cell,
    Graphic,
    Interval,
    Listing,
    Push,
    Scale,
    Spark,
    indented,
    is_level,
    text_of,
    tone_of,
)
from logit_tui.drawing.text import Line, bar, fitted, gauge, shortened, width_of, wrapped
from logit_tui.drawing.upright import spark
from logit_tui.views.likenesses import LateRows

_LEAST_TEXT = 14
_ROWS_MEASURED = 200
_LEAST_GRAPHIC = 7
_LEAST_FOREST = 11
_MOST_GRAPHIC = 61
_SETTING = re.compile(r"(:| =) [^:=]{1,14}$")


class TableLayout:
    """Spare columns go first where room is short, then the widest text is cut."""

    def __init__(self, listing: Listing, width: int, fill: bool = True) -> None:
        self._listing, columns = listing, listing.columns
        self._widths = widths = dict(enumerate(natural_widths(listing)))
        texts = [at for at, column in enumerate(columns) if column.kind == "text"]

        self._gap = 1 if listing.tight and sum(widths.values()) + 2 * len(widths) - 2 > width else 2

        def excess(cap: int = 10**6) -> int:
            used = sum(min(w, cap) if at in texts else w for at, w in widths.items())
            return used + self._gap * (len(widths) - 1) - width

        for at in sorted(widths, key=lambda at: -columns[at].spare):
            if (
                columns[at].spare
                and excess(9 if listing.tight else max(_LEAST_TEXT, width // 4)) > 0
            ):
                del widths[at]
        texts = [at for at in texts if at in widths]
        while excess() > 0 and texts and widths[widest := max(texts, key=widths.__getitem__)] > 3:
            widths[widest] -= max(1, min(excess(), widths[widest] // 8))
        graphics = [at for at in widths if columns[at].kind == "graphic"]
        for done, at in enumerate(graphics):
            widths[at] = min(
                widths[at] + max(-excess(), 0) // (len(graphics) - done), _MOST_GRAPHIC
            )
        if fill and excess() < 0:
            # Figures stay near their names, however wide the table is.
            last = list(widths)[-1]
            if columns[last].kind == "number":
                names = [at for at in widths if columns[at].kind in ("text", "label")]
                widths[(texts or names or [last])[0]] += min(-excess(), 24)

    @property
    def has_header(self) -> bool:
        return any(column.header for column in self._listing.columns)

    def header(self) -> Line:
        headers = [column.header for column in self._listing.columns]
        return self._line([(h, "heading") if isinstance(h, str) else h for h in headers], False)

    def row(self, position: int) -> Line:
        return self._line(list(self._listing.rows[position]), True)

    def _line(self, cells: list[Cell], keep_ends: bool) -> Line:
        line: Line = []
        for at, width in self._widths.items():
            line += [(" " * self._gap, "")] if line else []
            cell = cells[at]
            if isinstance(cell, str | tuple):
                text, tone = (cell, "") if isinstance(cell, str) else cell
                indent = "  " * is_level(cell)
                text = indent + (
                    shortened(text, width - len(indent)) if keep_ends and _is_name(text) else text
                )
                line.append((fitted(text, width, self._listing.columns[at].kind == "number"), tone))
            else:
                line += _graphic(cell, width)
        return line


def _is_name(text: str) -> bool:
    """Its end tells it from others, as in `Weight, kg = 60`. A sentence can spare its end."""
    is_word = text.count(" ") < 2 or width_of(text.rpartition(" ")[2]) > _LEAST_TEXT
    return is_word or bool(_SETTING.search(text))


@lru_cache(maxsize=32)
def natural_widths(listing: Listing) -> list[int]:
    widths, rows = [], listing.rows
    if isinstance(rows, LateRows):  # too many to write, so some from all over speak for them
        rows = [*rows[:_ROWS_MEASURED], *rows[:: -(len(rows) // _ROWS_MEASURED + 1)]]
    for at, column in enumerate(listing.columns):
        texts = [text_of(column.header), *(indented(row[at]) for row in rows)]
        least = _LEAST_GRAPHIC if column.kind == "graphic" else 0
        least = _LEAST_FOREST if isinstance(column.header, Scale) else least
        widths.append(max(least, *map(width_of, texts)))
    return widths


@lru_cache(maxsize=4)
def prose_lines(listing: Listing, width: int) -> list[Line]:
    lines: list[Line] = []
    for (cell,) in listing.rows:
        indent, tone = "    " * is_level(cell), tone_of(cell)
        lines += [[]] * bool(lines and not indent)
        lines += [
            [(indent, ""), *line] for line in wrapped([(text_of(cell), tone)], width - len(indent))
        ]
    return lines


def table_lines(listing: Listing, width: int, fill: bool = True) -> list[Line]:
    if listing.is_prose:
        return prose_lines(listing, width)
    layout = TableLayout(listing, width, fill)
    rows = [layout.row(position) for position in range(len(listing.rows))]
    return [layout.header(), *rows] if layout.has_header and rows else rows


def _graphic(cell: Graphic, width: int) -> Line:
    if isinstance(cell, Spark):
        return [(spark(cell.sizes(width), width), cell.tone)]
    if isinstance(cell, Bar):
        return (
            gauge(cell.share, width, cell.tone)
            if cell.of_whole
            else [(bar(cell.share, width), cell.tone)]
        )
    half = (width - 1) // 2
    padding = (" " * (width - 2 * half - 1), "")
    if isinstance(cell, Push):
        filled = "▆" * min(round(abs(cell.share) * half), half)
        left, right = (filled, "") if cell.share < 0 else ("", filled)
        return [
            (left.rjust(half), "second"),
            ("│", "faint"),
            (right.ljust(half), "accent"),
            padding,
        ]
    if isinstance(cell, Scale):
        low, middle, high = cell.labels
        if max(len(low), len(high)) >= half:
            low = high = ""
        return [(low.ljust(half) + middle + high.rjust(half), "heading"), padding]
    return [*_forest(cell, half), padding]


def _forest(interval: Interval, half: int) -> Line:
    def place(position: float) -> int:
        return half + round(max(-1, min(1, position)) * half)

    low = interval.value if interval.low is None else interval.low
    high = interval.value if interval.high is None else interval.high
    clear = low > 0 or high < 0
    tone = "accent" if clear else "muted"
    cells = [(" ", "")] * (2 * half + 1)
    cells[half] = ("│", "faint")
    for at in range(place(low), place(high) + 1):
        cells[at] = ("┼" if at == half else "─", tone)
    cells[place(interval.value)] = ("●" if clear else "○", tone)
    if low < -1:
        cells[0] = ("◂", tone)
    if high > 1:
        cells[-1] = ("▸", tone)
    return cells
