"""plotext's only importer. It draws the lines and points; axes, fills and marks are ours.

It takes about 30 µs a point, so a curve is first thinned to the points that can be seen.
"""

import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from logit_engine.support.arrays import Floats

Cells = dict[tuple[int, int], str]  # by row, from the top, and column

_PIECES = re.compile(r"\x1b\[38;2;(\d+);0;0m([^\x1b]*)|\x1b\[[\d;]*m|([^\x1b]+)")
_STRAY = 0.4  # of a dot, by which a thinned line may leave its points
_one_figure = threading.Lock()


class Curve(NamedTuple):
    x: Floats  # from 0 to 1
    y: Floats
    marker: str  # a character, or "braille"
    joined: bool


@cache
def figure() -> Any:
    import plotext

    plotext.terminal.limit(False, False)
    plotext.figure.theme("colorless")
    plotext.figure.axes(False)
    for axis in "xy":
        plotext.figure.ruler(axis).lim(0, 1)
        plotext.figure.ruler(axis).ticks([])
        plotext.figure.ruler(axis).alignment(lim="center")
    return plotext.figure


def plot(curves: Sequence[Curve], columns: int, rows: int) -> list[Cells]:
    """The cells of each curve that no later one covers."""
    pieces = [(n, *xy) for n, curve in enumerate(curves) for xy in _thinned(curve, columns, rows)]
    drawn: list[Cells] = [{} for _ in curves]
    if not pieces:
        return drawn
    import plotext

    with _one_figure:
        sheet = figure()
        sheet.clear.data()
        sheet.plot_size(columns, rows)
        for number, x, y in pieces:
            # The red channel carries the curve's number through plotext.
            ink = plotext.pixel(foreground=(number + 1, 0, 0))
            pen = plotext.marker(curves[number].marker, pixel=ink)
            signal = sheet.signal(x.tolist(), y.tolist(), marker=pen)
            sheet.draw(signal.lines() if curves[number].joined else signal)
        lines = sheet.build().string().split("\n")
    for row, line in enumerate(lines[:rows]):
        column = 0
        for red, inked, bare in _PIECES.findall(line):
            for at, sign in enumerate(inked[: columns - column], column):
                drawn[int(red) - 1][row, at] = sign
            column += len(inked or bare)
    return drawn


def _thinned(curve: Curve, columns: int, rows: int) -> Iterator[tuple[Floats, Floats]]:
    """The parts within sight. plotext aborts the process on a NaN or a point far outside."""
    known = np.isfinite(curve.x) & np.isfinite(curve.y)
    points = np.array([curve.x[known], curve.y[known]])
    inside = (np.abs(points - 0.5) <= 0.501).all(axis=0)
    points = points.clip(0, 1)
    is_fine = curve.joined or curve.marker == "braille"
    dots = points * [[(columns - 1) * (1 + is_fine)], [(rows - 1) * (1 + 3 * is_fine)]]
    if curve.joined:
        for start, end in np.flatnonzero(np.diff(inside, prepend=0, append=0)).reshape(-1, 2):
            own = np.arange(max(start - 1, 0), min(end + 1, dots.shape[1]))  # as far as the edge
            x, y = points[:, own[_corners(dots[:, own])]]
            yield x, y
    elif inside.any():
        places = np.round(dots[0, inside]) * 1e4 + np.round(dots[1, inside])
        x, y = points[:, inside][:, np.unique(places, return_index=True)[1]]
        yield x, y


def _corners(dots: Floats) -> list[int]:
    """The points that shape a line, by Douglas and Peucker's method."""
    path, last = dots[0] + 1j * dots[1], dots.shape[1] - 1
    corners, spans = {0, last}, [(0, last)]
    while spans:
        start, end = spans.pop()
        if end - start > 1:
            offsets, chord = path[start:end] - path[start], path[end] - path[start]
            along = (offsets / (chord or 1)).real.clip(0, 1)
            distances = np.abs(offsets - along * chord)
            if distances[furthest := int(distances.argmax())] > _STRAY:
                corners.add(start + furthest)
                spans += [(start, start + furthest), (start + furthest, end)]
    return sorted(corners)
