"""The forest plot: crude and adjusted effects with their intervals."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from logit_engine.explain.odds import Effect, OddsRow
from logit_engine.results.coefficients import odds_label
from logit_tui.export.pictures.canvas import COLOURS, INK, MUTED, Picture, canvas_of
from logit_tui.export.report import clearest

_MOST_ROWS = 45  # what one printed page holds
_FARTHEST = math.log(1000)
_TICKS = ((1.01, 1.02, 1.05), (1.1, 1.2, 1.5), (1.5, 2, 3, 5), (2, 5, 10, 20, 50), (10, 100, 1000))


def forest_picture(all_rows: Sequence[OddsRow], as_odds: bool) -> Picture:
    estimated = [row for row in all_rows if row.adjusted]
    rows = clearest(estimated, _MOST_ROWS)
    crude, adjusted = [row.crude for row in rows], [row.adjusted for row in rows]
    limits = _limits([effect for effect in crude + adjusted if effect], as_odds)
    with canvas_of(9.3, 1.0 + 0.27 * len(rows)) as canvas:
        axes, offset = canvas.axes, 0.17 * any(crude)
        axes.axvline(0, color=MUTED, linewidth=0.9)
        keys = {"adjusted": _plot(axes, adjusted, -offset, limits, COLOURS[0], COLOURS[0])}
        if any(crude):
            keys["crude"] = _plot(axes, crude, offset, limits, "#8b95a1", "white")
        axes.set(xlim=limits, ylim=(len(rows) - 0.4, -0.6))
        axes.set_yticks(range(len(rows)), [canvas.label(odds_label(row), 48) for row in rows])
        axes.tick_params("y", length=0, labelcolor=INK, pad=8)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        axes.set_xlabel("odds ratio (log scale)" if as_odds else "effect on the probit")
        if as_odds:
            _ratio_ticks(axes, limits)
        axes.legend(keys.values(), keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
        svg = canvas.svg()
    note = "Lines are 95% intervals, where there are any. An arrow runs off the axis."
    if len(rows) < len(estimated):
        note += f" These are the {len(rows)} clearest of {len(estimated):,} effects."
    return Picture("Forest plot", note, svg, wide=True)


def _ends(effect: Effect) -> tuple[float, float]:
    """A profile interval can be open at one end."""
    if effect.low is None and effect.high is None:
        return effect.value, effect.value
    return (
        -math.inf if effect.low is None else effect.low,
        math.inf if effect.high is None else effect.high,
    )


def _limits(effects: list[Effect], as_odds: bool) -> tuple[float, float]:
    places = [0, *(x for e in effects for x in (e.value, *_ends(e)) if math.isfinite(x))]
    low, high = min(places), max(places)
    if as_odds:
        low, high = max(low, -_FARTHEST), min(high, _FARTHEST)
    margin = 0.04 * (high - low) or 0.1
    return low - margin, high + margin


def _plot(
    axes: Axes,
    effects: list[Effect | None],
    offset: float,
    limits: tuple[float, float],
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
