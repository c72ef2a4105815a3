"""A Chart as lines of a given size, with its legend."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import cycle, groupby
from operator import itemgetter

from logit_engine.results.parts import SERIES_TONES, Chart, Mark, Regions, Series
from logit_engine.support.records import record
from logit_tui.drawing.axes import x_axis, x_lines, y_axis
from logit_tui.drawing.canvas import GROUND, Canvas, Look, Styled
from logit_tui.drawing.text import Line, clipped, fitted, line_width, shortened, width_of

# Each series has a sign of its own, so that colour is never all that tells them apart.
_SIGNS = "▲■◆▼○×+□△◇"
_ASCII_SIGNS = "*o+x#%&=sv"
MOST_CURVES = 200
_ROOMY = 18


@record
class Motion:
    """What changes from frame to frame over a chart that stays."""

    series: Sequence[Series] = ()  # in the place of the chart's own of the same label
    regions: Regions | None = None
    until: float | None = None  # beyond this x, only guides and faint lines show


@record
class _Drawn:
    styled: list[Styled]
    canvas: Canvas
    heading: list[Line]
    margins: list[Line]  # what is left of each row of the canvas
    rows: list[Line]
    x_lines: list[Line]

    @cached_property
    def backdrop(self) -> Canvas:
        full = self.canvas
        canvas = Canvas.blank(full.x, full.y, full.look, full.columns, full.rows)
        canvas.draw([e for e in self.styled if e.series.kind == "guide" or e.is_faint_line])
        return canvas


def chart_lines(
    chart: Chart,
    width: int,
    height: int,
    marks: Sequence[Mark] = (),
    ascii_only: bool = False,
    shaded: bool = False,
    motion: Motion | None = None,
) -> list[Line]:
    """The chart is drawn once for each size. Marks and motion redo only the rows they are on."""
    if width < 16 or height < 6:
        return []
    drawn = _draw(chart, width, height, Look(ascii_only, shaded and not ascii_only))
    canvas = drawn.canvas.copy()
    if motion:
        _move(canvas, drawn, motion)
    for mark in (*chart.marks, *marks):
        canvas.mark(mark)
    rows = zip(canvas.cells, drawn.canvas.cells, drawn.margins, drawn.rows, strict=True)
    body = [row if now == still else margin + _joined(now) for now, still, margin, row in rows]
    return [*drawn.heading, *body, *drawn.x_lines]


def frozen(chart: Chart, marks: Sequence[Mark], motion: Motion | None) -> Chart:
    """The frame that is on the screen, as a chart that needs nothing else."""
    motion = motion or Motion()
    moved = {series.label: series for series in motion.series}
    series = [
        replace(each, x=now.x, y=now.y)
        if each.kind == "line" and (now := moved.get(each.label))
        else each
        for each in chart.series
        if len(each.x) or each.kind != "guide" or not motion.regions  # the key to guiding regions
    ]
    return replace(
        chart, series=series, marks=[*chart.marks, *marks], regions=motion.regions or chart.regions
    )


def _move(canvas: Canvas, drawn: _Drawn, motion: Motion) -> None:
    if motion.until is not None:
        hidden = canvas.x.cell(motion.until, canvas.columns) + 1
        for cells, behind in zip(canvas.cells, drawn.backdrop.cells, strict=True):
            cells[hidden:] = behind[hidden:]
    if motion.regions:
        canvas.divide(motion.regions)
    styles = {each.series.label: each for each in drawn.styled}
    spared = {each.sign for each in drawn.styled if each.series.kind == "points"}
    canvas.draw([styles[each.label]._replace(series=each) for each in motion.series], spared)


@lru_cache(maxsize=24)
def _draw(chart: Chart, width: int, height: int, look: Look) -> _Drawn:
    styled = _styled(chart.series[:MOST_CURVES], look.ascii_only)
    named = [each for each in styled if each.series.label]
    legend = [each for each in named if not each.is_faint_line]
    heading = _heading(chart, legend, width, min(max(2, height // 8), height - 5), look.ascii_only)
    # Where rows are few, the title may name the x axis for it.
    foot_rows = 2 if height < _ROOMY and f" {chart.x_label}" in chart.title else 3
    rows = height - foot_rows - len(heading)
    y = y_axis(chart, rows)
    gutter = min(max(width_of(label) for _, label in y.ticks), width // 3)
    columns = width - gutter - 1
    x = x_axis(chart, columns)
    canvas = Canvas.blank(x, y, look, columns, rows)
    canvas.draw(styled)
    canvas.share_out([each for each in legend if each.series.kind == "points"])
    lines = [each for each in legend if each.series.kind == "line"]
    if not look.ascii_only and len(lines) > 1:
        canvas.tag(lines)
    canvas.name([each for each in named if each.is_faint_line])
    if chart.regions:
        canvas.divide(chart.regions)
    labels = {rows - 1 - y.cell(value, rows): label for value, label in y.ticks}
    margins: list[Line] = [
        [
            (fitted(labels.get(row, ""), gutter, True), "muted"),
            ("┤" if row in labels else "│", "faint"),
        ]
        for row in range(rows)
    ]
    body = [margin + _joined(cells) for margin, cells in zip(margins, canvas.cells, strict=True)]
    foot = x_lines(chart, x, gutter, columns)[:foot_rows]
    return _Drawn(styled, canvas, heading, margins, body, foot)


def _styled(all_series: Sequence[Series], ascii_only: bool) -> list[Styled]:
    tones, signs, styled = cycle(SERIES_TONES), cycle(_ASCII_SIGNS if ascii_only else _SIGNS), []
    for series in all_series:
        if series.kind == "guide":
            tone, sign = series.tone or "muted", "."
        elif series.tone and (not series.label or (series.tone, series.kind) == ("faint", "line")):
            tone, sign = series.tone, "." if ascii_only else "•"
        else:
            tone, sign = series.tone or next(tones), next(signs)
        styled.append(Styled(series, tone, series.sign or sign))
    return styled


def _heading(
    chart: Chart,
    legend: list[Styled],
    width: int,
    most_lines: int,
    ascii_only: bool,
) -> list[Line]:
    """The name of the y axis and the legend, which runs on to more lines if it must."""
    lone_line = sum(series.kind == "line" for series, _, _ in legend) == 1 and not ascii_only
    lines: list[Line] = [[]]
    for number, (series, tone, sign) in enumerate(legend):
        if series.kind == "guide":
            sign = sign if ascii_only else "┈"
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
    """A blank takes the tone before it where that looks the same, since each change costs bytes."""
    runs: Line = []
    for tone, run in groupby(cells, itemgetter(1)):
        text = "".join([sign for sign, _ in run])
        is_ground = tone.strip() == GROUND and runs and runs[-1][1].startswith(GROUND)
        if is_ground or (runs and tone == runs[-1][1]):
            runs[-1] = runs[-1][0] + text, runs[-1][1]
        else:
            runs.append((text, tone))
    return runs
