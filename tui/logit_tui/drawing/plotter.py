"""plotext's only importer. It draws the curves; axes and marks are ours."""

import re
import threading
from collections.abc import Sequence

import numpy as np

from logit_engine.support.arrays import Floats
from logit_tui.drawing.text import Span

Canvas = list[list[Span]]  # a character and its tone in each cell

_COLOURED = re.compile(r"(?:\x1b\[38;2;(\d+);0;0m)?([^\x1b]+)")
_one_figure = threading.Lock()


def load() -> None:
    import plotext

    plotext.terminal.limit(False, False)


def plot(
    curves: Sequence[tuple[Floats, Floats, str, bool, str]], width: int, height: int
) -> Canvas:
    """Each curve is x and y from 0 to 1, a marker, whether its points are joined, and a tone."""
    import plotext

    with _one_figure:
        load()
        figure = plotext.figure
        figure.clear()
        figure.plot_size(width, height)
        figure.theme("colorless")
        figure.axes(False)
        for axis in "xy":
            figure.ruler(axis).lim(0, 1)
            figure.ruler(axis).ticks([])
            figure.ruler(axis).alignment(lim="center")
        for number, (x, y, marker, joined, _) in enumerate(curves):
            x, y = _thinned(x, y, width, height, joined)
            if len(x):
                # The red channel carries the curve's number through plotext.
                pen = plotext.marker(marker, pixel=plotext.pixel(foreground=(number + 1, 0, 0)))
                signal = figure.signal(x.tolist(), y.tolist(), marker=pen)
                figure.draw(signal.lines() if joined else signal)
        rows = figure.build().string().split("\n")
    canvas = []
    for row in (rows + [""] * height)[:height]:
        runs = (run for piece in row.split("\x1b[0m") for run in _COLOURED.findall(piece))
        cells = [
            (c, curves[int(number) - 1][4] if number else "") for number, text in runs for c in text
        ]
        canvas.append((cells + [(" ", "")] * width)[:width])
    return canvas


def _thinned(x: Floats, y: Floats, width: int, height: int, joined: bool) -> tuple[Floats, Floats]:
    """One point for each dot. plotext aborts the process on a NaN or a point far outside."""
    keep = np.isfinite(x) & np.isfinite(y)
    if not joined:
        keep &= (np.abs(x - 0.5) <= 0.501) & (np.abs(y - 0.5) <= 0.501)
    x, y = x[keep].clip(0, 1), y[keep].clip(0, 1)
    dots = np.round(x * 2 * width) * 1e4 + np.round(y * 4 * height)
    if joined:
        picks = np.flatnonzero(np.diff(dots, prepend=-1))
    else:
        picks = np.unique(dots, return_index=True)[1]
    return x[picks], y[picks]
