"""A Forest as a picture."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from logit_engine.results.parts import Forest, Interval
from logit_tui.export.pictures.canvas import COLOURS, INK, MUTED, Medium, Picture, canvas_of

_FARTHEST = math.log(1000)
_TICKS = (
    (1.01, 1.02, 1.05),
    (1.1, 1.2, 1.5),
    (1.25, 1.5, 2),
    (2, 3, 5),
    (2, 5, 10, 20, 50),
    (10, 100, 1000),
)


def forest_picture(forest: Forest, medium: Medium) -> Picture:
    series = {name: intervals for name, intervals in forest.series.items() if any(intervals)}
    limits = _limits([each for own in series.values() for each in own if each], forest.as_ratios)
    count, gap = len(forest.labels), 0.17 * (len(series) > 1)
    looks = [(-gap, COLOURS[0], COLOURS[0]), (gap, "#77818d", "white")]
    width, line = (
        (9.3, 0.27) if medium == "page" else (6.5, min(0.27, max(7.2 / (count or 1), 0.16)))
    )
    with canvas_of(width, 1.0 + line * count, medium) as canvas:
        axes = canvas.axes
        axes.axvline(0, color=MUTED, linewidth=0.9)
        keys = [_plot(axes, own, limits, *looks[at]) for at, own in enumerate(series.values())]
        axes.set(xlim=limits, ylim=(count - 0.4, -0.6))
        axes.set_yticks(range(count), [canvas.label(label, 48) for label in forest.labels])
        for at, label in enumerate(axes.get_yticklabels()):
            label.set_fontweight("bold" if at in forest.headings else "normal")
        axes.tick_params("y", length=0, labelcolor=INK, pad=8)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        axes.set_xlabel(canvas.label(forest.x_label))
        if forest.as_ratios:
            _ratio_ticks(axes, limits)
        if any(series):
            names = map(canvas.label, series)
            axes.legend(keys, names, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
        return canvas.picture(forest.title, forest.note)


def _ends(effect: Interval) -> tuple[float, float]:
    """A profile interval can be open at one end."""
    if effect.low is None and effect.high is None:
        return effect.value, effect.value
    return (
        -math.inf if effect.low is None else effect.low,
        math.inf if effect.high is None else effect.high,
    )


def _limits(effects: list[Interval], as_ratios: bool) -> tuple[float, float]:
    places = [0, *(x for e in effects for x in (e.value, *_ends(e)) if math.isfinite(x))]
    low, high = min(places), max(places)
    if as_ratios:
        low, high = max(low, -_FARTHEST), min(high, _FARTHEST)
    margin = 0.04 * (high - low) or 0.1
    return low - margin, high + margin


def _plot(
    axes: Axes,
    effects: Sequence[Interval | None],
    limits: tuple[float, float],
    offset: float,
    colour: str,
    filling: str,
) -> Line2D:
    placed = [(at + offset, effect) for at, effect in enumerate(effects) if effect]
    heights, (left, right) = [y for y, _ in placed], limits
    lows, highs = zip(*(_ends(effect) for _, effect in placed), strict=True)
    starts, ends = [max(low, left) for low in lows], [min(high, right) for high in highs]
    axes.hlines(heights, starts, ends, color=colour, linewidth=1.4)
    for y, low, high in zip(heights, lows, highs, strict=True):
        for beyond, edge, arrow in ((low < left, left, "<"), (high > right, right, ">")):
            if beyond:
                axes.plot(edge, y, arrow, color=colour, markersize=5, clip_on=False)
    values = [effect.value for _, effect in placed]
    return axes.plot(values, heights, "o", color=colour, markerfacecolor=filling, markersize=5)[0]


def _ratio_ticks(axes: Axes, limits: tuple[float, float]) -> None:
    reach = max(map(abs, limits))
    above = next((ticks for ticks in _TICKS if math.log(ticks[-1]) * 1.4 >= reach), _TICKS[-1])
    ratios = [1, *above, *(1 / ratio for ratio in above)]
    shown = sorted(ratio for ratio in ratios if limits[0] <= math.log(ratio) <= limits[1])
    labels = [f"{ratio:.2g}" if ratio < 1 else f"{ratio:g}" for ratio in shown]
    axes.set_xticks([math.log(ratio) for ratio in shown], labels)
