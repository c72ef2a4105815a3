"""A view's Chart as a picture."""

from collections.abc import Sequence
from itertools import count

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from logit_engine.results.parts import SERIES_TONES, Chart, Series
from logit_tui.drawing.text import width_of
from logit_tui.export.pictures.canvas import COLOURS, FAINT, INK, MUTED, Canvas, Picture, canvas_of

_TONES = {**dict(zip(SERIES_TONES, COLOURS, strict=False)), "faint": FAINT, "muted": MUTED}
# Dashes and markers tell series apart on a page printed in grey.
_DASHES = ("-", (0, (5, 1.5)), (0, (4, 1.2, 1, 1.2)), (0, (1, 1)))
_MARKERS = "o^sDv"
_MOST_IN_LEGEND = 12
_LEGEND_WIDTH, _MOST_LETTERS = 56, 36


def chart_picture(chart: Chart) -> Picture:
    with canvas_of(4.5, 3.6) as canvas:
        axes, turns = canvas.axes, count()
        lines = [
            _plot(axes, series, 0 if series.tone or series.kind == "guide" else next(turns))
            for series in chart.series
        ]
        for mark in chart.marks:
            if mark.y is None:
                axes.axvline(mark.x, color=INK, linestyle=":", linewidth=1.2)
            else:
                axes.plot(mark.x, mark.y, "o", color=COLOURS[1], mec="white", ms=9, clip_on=False)
        _frame(canvas, chart)
        _legend(canvas, chart.series, lines)
        return Picture(chart.title, chart.note, canvas.svg())


def _plot(axes: Axes, series: Series, turn: int) -> Line2D:
    (line,) = axes.plot(
        series.x, series.y, color=_TONES.get(series.tone, COLOURS[turn % len(COLOURS)])
    )
    if series.band:
        axes.fill_between(series.x, *series.band, color=line.get_color(), alpha=0.15, linewidth=0)
    if series.kind == "guide":
        line.set(color=_TONES[series.tone or "muted"], linestyle="--", linewidth=0.9)
    elif series.kind == "points":
        line.set(linestyle="", marker=_MARKERS[turn % len(_MARKERS)], markeredgewidth=0)
        line.set(**({"markersize": 5.5} if series.tone else {"markersize": 4.5, "alpha": 0.7}))
    else:
        thickness = 0.9 if series.tone == "faint" else 1.8
        line.set(linestyle=_DASHES[turn % len(_DASHES)], linewidth=thickness)
    return line


def _frame(canvas: Canvas, chart: Chart) -> None:
    axes = canvas.axes
    axes.grid()
    axes.set(xlabel=canvas.label(chart.x_label), ylabel=canvas.label(chart.y_label))
    for limits, set_limits in ((chart.x_range, axes.set_xlim), (chart.y_range, axes.set_ylim)):
        if limits and (margin := 0.02 * (limits[1] - limits[0])):
            set_limits(limits[0] - margin, limits[1] + margin)
    if chart.x_whole or chart.x_powers:
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    if chart.x_powers:
        axes.xaxis.set_major_formatter(lambda power, _: f"{10**power:.3g}")


def _legend(canvas: Canvas, all_series: Sequence[Series], lines: list[Line2D]) -> None:
    pairs = zip(all_series, lines, strict=True)
    named = [(series.label, line) for series, line in pairs if series.label][:_MOST_IN_LEGEND]
    if named:
        widest = min(max(width_of(label) for label, _ in named), _MOST_LETTERS)
        canvas.figure.legend(
            [line for _, line in named],
            [canvas.label(label, _MOST_LETTERS) for label, _ in named],
            loc="outside upper center",
            ncols=_LEGEND_WIDTH // (widest + 6),
        )
