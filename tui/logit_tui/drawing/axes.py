"""The axes of a chart, with round ticks."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_engine.results.parts import Chart
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record
from logit_engine.support.rounding import ratio_ticks, round_step
from logit_tui.drawing.text import Line, fitted, width_of


@record
class Axis:
    low: float
    high: float
    ticks: list[tuple[float, str]]

    def share(self, values: Floats | float) -> Floats:
        return np.asarray((np.asarray(values, float) - self.low) / (self.high - self.low))

    def cell(self, value: float, cells: int) -> int:
        share = (value - self.low) / (self.high - self.low)
        return int(min(max(share, 0), 1) * (cells - 1) + 0.5)


def _axis(
    values: list[Floats], fixed: tuple[float, float] | None, most: int, least_step: float = 0
) -> Axis:
    known = np.concatenate([[], *values]) if fixed is None else np.array(fixed)
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    if high - low <= 1e-9 * max(abs(high), 1e-100):
        low, high = low - (abs(low) * 0.05 or 0.5), high + (abs(high) * 0.05 or 0.5)
    step = max(round_step(high - low, most), least_step)
    if fixed is None:
        low, high = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    elif math.floor(high / step + 1e-9) - math.ceil(low / step - 1e-9) < 1:
        step = max(round_step(high - low, 2.5 * most), least_step)
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    size = max(abs(low), abs(high))
    style = (
        f"z.{decimals}f"
        if size < 1e7 and decimals < 6
        else f"z.{round(math.log10(size / step)) + 2}g"
    )
    return Axis(
        low, high, [(n * step, format(n * step, style)) for n in steps] or [(low, f"{low:.3g}")]
    )


def x_axis(chart: Chart, columns: int) -> Axis:
    if chart.x_names:
        return _named(chart.x_names)
    least = 1 if chart.x_whole or chart.x_powers else 0
    axis = _axis([series.x for series in chart.series], chart.x_range, max(2, columns // 8), least)
    return _in_powers(axis) if chart.x_powers else axis


def x_lines(chart: Chart, x: Axis, gutter: int, columns: int) -> list[Line]:
    rule, labels, used = ["─"] * columns, "", 0
    room = max(columns // len(x.ticks) - 1, 3) if chart.x_names else columns
    for value, label in x.ticks:
        label = fitted(label, min(width_of(label), room))
        cell, size = x.cell(value, columns), width_of(label)
        start = max(min(gutter + 1 + cell - size // 2, gutter + 1 + columns - size), 0)
        if start > used or not labels:
            rule[cell] = "┬"
            labels, used = labels + " " * (start - used) + label, start + size
    indent = " " * (gutter + 1 + max(columns - width_of(chart.x_label), 0) // 2)
    return [
        [(" " * gutter + "└" + "".join(rule), "faint")],
        [(labels, "muted")],
        [(indent + chart.x_label, "muted")],
    ]


def y_axis(chart: Chart, rows: int) -> Axis:
    if chart.y_names:
        return _named(chart.y_names)
    values = [each for series in chart.series for each in (series.y, *(series.band or ()))]
    most = max(2, rows * 2 // 5)
    if chart.y_powers:
        axis = _in_powers(_axis(values, chart.y_range, most, 1))
        return replace(axis, ticks=ratio_ticks(axis.low, axis.high, most) or axis.ticks)
    return _axis(values, chart.y_range, most)


def _named(names: Sequence[str]) -> Axis:
    return Axis(-0.5, len(names) - 0.5, [(float(n), name) for n, name in enumerate(names)])


def _in_powers(axis: Axis) -> Axis:
    return Axis(axis.low, axis.high, [(power, f"{10**power:g}") for power, _ in axis.ticks])
