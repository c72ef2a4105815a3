"""A view's Chart as a picture."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from logit_engine.results.parts import SERIES_TONES, Chart, Regions, Series
from logit_engine.support.rounding import ratio_ticks
from logit_tui.drawing.charts import MOST_CURVES
from logit_tui.drawing.text import width_of
from logit_tui.export.pictures.canvas import (
    COLOURS,
    FAINT,
    INK,
    MUTED,
    Canvas,
    Medium,
    Picture,
    canvas_of,
)

_TONES = {**dict(zip(SERIES_TONES, COLOURS, strict=False)), "faint": FAINT, "muted": MUTED}
# Dashes and markers tell series apart on a page printed in grey.
_DASHES = ("-", (0, (5, 1.5)), (0, (4, 1.2, 1, 1.2)), (0, (1, 1)))
_MARKERS = "o^sDv"
_MOST_IN_LEGEND, _MOST_NAMES = 12, 20
_LEGEND_WIDTH, _MOST_LETTERS = 56, 36


def chart_picture(chart: Chart, medium: Medium) -> Picture:
    with canvas_of(4.5, 3.6, medium) as canvas:
        axes, turns, shown = canvas.axes, count(), chart.series[:MOST_CURVES]
        lines = [_plot(axes, series, next(turns) if _takes_turn(series) else 0) for series in shown]
        for mark in chart.marks:
            if mark.y is None:
                axes.axvline(mark.x, color=INK, linestyle=":", linewidth=1.2)
            else:
                axes.plot(mark.x, mark.y, "o", color=COLOURS[1], mec="white", ms=9, clip_on=False)
        _frame(canvas, chart)
        if chart.regions:
            _divide(axes, chart, chart.regions)
        _legend(canvas, shown, lines)
        left_out = f" Only {len(shown)} of its {len(chart.series):,} curves are drawn."
        return canvas.picture(chart.title, chart.note + left_out * (len(chart.series) > len(shown)))


def _takes_turn(series: Series) -> bool:
    """Whether it needs dashes or a marker of its own."""
    is_ground = series.kind == "guide" or series.tone == "faint"
    return not is_ground and bool(series.label or not series.tone)


def _divide(axes: Axes, chart: Chart, regions: Regions) -> None:
    """A class's region ends where its lead over the best of the others does."""
    scores = np.asarray(regions.scores)
    x = np.linspace(*(chart.x_range or axes.get_xlim()), scores.shape[2])
    y = np.linspace(*(chart.y_range or axes.get_ylim()), scores.shape[1])
    if chart.x_names:
        x = np.linspace(*axes.get_xlim(), len(x))
    if chart.y_names:
        y = np.linspace(*axes.get_ylim(), len(y))
    for number in range(1, len(scores)):
        lead = scores[number] - np.delete(scores, number, 0).max(axis=0)
        if lead.min() < 0 < lead.max():
            axes.contour(x, y, lead, [0], colors=FAINT if regions.is_guide else INK, linewidths=1.2)


def _plot(axes: Axes, series: Series, turn: int) -> Line2D:
    (line,) = axes.plot(
        series.x, series.y, color=_TONES.get(series.tone, COLOURS[turn % len(COLOURS)])
    )
    if series.band:
        axes.fill_between(series.x, *series.band, color=line.get_color(), alpha=0.15, linewidth=0)
    if series.kind == "guide":
        line.set(
            color=line.get_color() if series.tone in SERIES_TONES else MUTED,
            linestyle="--",
            linewidth=0.9,
        )
    elif series.kind == "specks":
        line.set(linestyle="", marker=".", markersize=3, markeredgewidth=0)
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
    if chart.y_powers:
        axes.set_yticks([power for power, _ in ratio_ticks(*axes.get_ylim(), 8)])
    for axis, in_powers, names, set_limits in (
        (axes.xaxis, chart.x_powers, chart.x_names, axes.set_xlim),
        (axes.yaxis, chart.y_powers, chart.y_names, axes.set_ylim),
    ):
        if in_powers:
            axis.set_major_formatter(lambda power, _: f"{10**power:.3g}")
        elif names:
            places = range(0, len(names), len(names) // _MOST_NAMES + 1)
            axis.set_ticks(places, [canvas.label(names[at], 18) for at in places])
            set_limits(-0.5, len(names) - 0.5)
    if sum(width_of(name) + 2 for name in chart.x_names) > _LEGEND_WIDTH:
        axes.tick_params("x", labelrotation=90)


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
