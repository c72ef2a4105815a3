"""A Chart as lines of a given size, with its legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, groupby

import numpy as np

from logit_engine.results.parts import SERIES_TONES, Chart, Mark, Series
from logit_engine.support.arrays import Floats
from logit_tui.drawing.axes import Axis, x_axis, x_lines, y_axis
from logit_tui.drawing.plotter import Canvas, plot
from logit_tui.drawing.text import Line, clipped, fitted, line_width, shortened, width_of

# Each series has a sign of its own, so that colour is never all that tells them apart.
_SIGNS = "▲■◆▼○×+□△◇"
_ASCII_SIGNS = "*o+x#%&=sv"
_MOST_CURVES = 200
_MARKERS = {"line": "braille", "guide": "braille", "area": "hd"}  # in plotext's words


@dataclass(frozen=True)
class _Drawn:
    x: Axis
    y: Axis
    canvas: Canvas
    margins: list[Line]  # what is left of each row of the canvas
    lines: list[Line]  # a heading, the rows of the canvas, and the x axis


def chart_lines(
    chart: Chart, width: int, height: int, marks: Sequence[Mark] = (), ascii_only: bool = False
) -> list[Line]:
    """The curves are drawn once for each size. Moving a mark redoes only the rows that it is on."""
    if width < 16 or height < 6:
        return []
    drawn = _draw(chart, width, height, ascii_only)
    rows, columns = len(drawn.canvas), len(drawn.canvas[0])
    changed: dict[int, Line] = {}
    for mark in (*chart.marks, *marks):
        if not math.isfinite(mark.x + (mark.y or 0)):
            continue
        across = drawn.x.cell(mark.x, columns)
        for row in range(rows) if mark.y is None else [rows - 1 - drawn.y.cell(mark.y, rows)]:
            cells = changed.setdefault(row, drawn.canvas[row][:])
            if mark.y is not None:
                cells[across] = ("●", "mark")
            elif cells[across][0] == " ":
                cells[across] = ("┊", "mark")
    lines = drawn.lines[:]
    for row, cells in changed.items():
        lines[row - rows - 3] = drawn.margins[row] + _joined(cells)
    return lines


@lru_cache(maxsize=24)
def _draw(chart: Chart, width: int, height: int, ascii_only: bool) -> _Drawn:
    styled = _styled(chart.series, ascii_only)
    legend = [entry for entry in styled if entry[0].label]
    heading = _heading(chart, legend, width, min(max(2, height // 8), height - 5), ascii_only)
    rows = height - 3 - len(heading)
    y = y_axis(chart, rows)
    gutter = min(max(len(label) for _, label in y.ticks), width // 3)
    columns = width - gutter - 1
    x = x_axis(chart, columns)
    curves = []
    for series, tone, sign in sorted(styled, key=lambda each: each[0].kind != "guide"):
        across, up = x.share(series.x), y.share(series.y)
        if series.kind == "guide":
            across, up = _dotted(across, up, columns, rows)
        elif series.kind == "area":
            across, up = _filled(across, up, float(y.share(0)), columns, rows)
        marker = sign if ascii_only else _MARKERS.get(series.kind, sign)
        curves.append((across, up, marker, series.kind == "line", tone))
    canvas = plot(curves[:_MOST_CURVES], columns, rows)
    _share_out(canvas, [entry for entry in legend if entry[0].kind == "points"], x, y)
    if not ascii_only and sum(series.kind == "line" for series, _, _ in legend) > 1:
        _tag(canvas, [entry for entry in legend if entry[0].kind == "line"], x, y)
    labels = {
        rows - 1 - y.cell(value, rows): label.lstrip("-") if chart.y_mirrored else label
        for value, label in y.ticks
    }
    margins: list[Line] = [
        [
            (fitted(labels.get(row, ""), gutter, True), "muted"),
            ("┤" if row in labels else "│", "faint"),
        ]
        for row in range(rows)
    ]
    body = [margin + _joined(cells) for margin, cells in zip(margins, canvas, strict=True)]
    lines = [*heading, *body, *x_lines(chart, x, gutter, columns)]
    return _Drawn(x, y, canvas, margins, lines)


def _styled(all_series: Sequence[Series], ascii_only: bool) -> list[tuple[Series, str, str]]:
    tones, signs, styled = cycle(SERIES_TONES), cycle(_ASCII_SIGNS if ascii_only else _SIGNS), []
    for series in all_series:
        if series.kind == "guide":
            styled.append((series, series.tone or "muted", "."))
        elif series.tone and not series.label:
            styled.append((series, series.tone, "." if ascii_only else "•"))
        else:
            styled.append((series, series.tone or next(tones), next(signs)))
    return styled


def _dotted(x: Floats, y: Floats, columns: int, rows: int) -> tuple[Floats, Floats]:
    keep = np.isfinite(x + y)
    x, y = x[keep].clip(-2, 3), y[keep].clip(-2, 3)
    if not len(x):
        return x, y
    along = np.append(0, np.cumsum(np.hypot(np.diff(x) * columns, np.diff(y) * 2 * rows)))
    stops = np.linspace(0, along[-1], int(along[-1] / 1.5) + 2)
    return np.interp(stops, along, x), np.interp(stops, along, y)


def _filled(x: Floats, y: Floats, base: float, columns: int, rows: int) -> tuple[Floats, Floats]:
    """A point for every dot between the line and zero."""
    across, up = np.meshgrid(np.linspace(0, 1, 4 * columns), np.linspace(0, 1, 8 * rows))
    heights = np.interp(across, x, y) - base
    # The sides of zero keep a little apart, so that they do not share a cell.
    inside = ((up - base) * np.sign(heights) > 0.5 / rows) & (
        np.abs(up - base) <= np.abs(heights) + 0.7 / rows
    )
    inside &= np.abs(heights) > 1e-9
    return across[inside], up[inside]


def _share_out(canvas: Canvas, groups: list[tuple[Series, str, str]], x: Axis, y: Axis) -> None:
    """A crowded cell shows the group with the largest share of its points there, not the last."""
    if len(groups) < 2:
        return
    rows, columns = len(canvas), len(canvas[0])
    edges = [(np.arange(cells + 1) - 0.5) / max(cells - 1, 1) for cells in (rows, columns)]
    shares = np.array(
        [
            np.histogram2d(y.share(series.y), x.share(series.x), edges)[0] / max(len(series.x), 1)
            for series, _, _ in groups
        ]
    )
    for row, column in np.argwhere(np.count_nonzero(shares, axis=0) > 1):
        _, tone, sign = groups[shares[:, row, column].argmax()]
        canvas[rows - 1 - row][column] = sign, tone


def _tag(canvas: Canvas, lines: list[tuple[Series, str, str]], x: Axis, y: Axis) -> None:
    """Puts each line's sign on it, at different places along the chart."""
    rows, columns = len(canvas), len(canvas[0])
    for number, (series, tone, sign) in enumerate(lines):
        if len(series.x):
            target = 0.2 + 0.65 * (number + 0.5) / len(lines)
            at = int(np.nan_to_num(np.abs(x.share(series.x) - target), nan=9).argmin())
            if math.isfinite(series.x[at] + series.y[at]):
                row = rows - 1 - y.cell(series.y[at], rows)
                canvas[row][x.cell(series.x[at], columns)] = sign, tone


def _heading(
    chart: Chart,
    legend: list[tuple[Series, str, str]],
    width: int,
    most_lines: int,
    ascii_only: bool,
) -> list[Line]:
    """The name of the y axis and the legend, which runs on to more lines if it must."""
    lone_line = sum(series.kind == "line" for series, _, _ in legend) == 1 and not ascii_only
    lines: list[Line] = [[]]
    for number, (series, tone, sign) in enumerate(legend):
        if series.kind == "guide":
            sign = "┈"
        elif series.kind == "line" and lone_line:
            sign = "─"
        key: Line = [(f"  {sign} ", tone), (shortened(series.label, width - 4), "")]
        rest: Line = [(f"  +{len(legend) - number}", "muted")]
        is_last_line = len(lines) >= most_lines
        reserved = rest if is_last_line and number + 1 < len(legend) else []
        if lines[-1] and line_width(lines[-1] + key + reserved) > width:
            if is_last_line:
                lines[-1] += rest
                break
            lines.append([])
        lines[-1] += key
    room = width - line_width(lines[-1])
    if room >= width_of(chart.y_label):
        lines[-1].insert(0, (fitted(chart.y_label, room), "muted"))
    return [[(" " * (width - line_width(line)), ""), *clipped(line, width)] for line in lines]


def _joined(cells: Line) -> Line:
    return [
        ("".join(text for text, _ in run), tone) for tone, run in groupby(cells, lambda c: c[1])
    ]
