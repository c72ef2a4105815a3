"""Bars that stand up, drawn to an eighth of a line."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from logit_tui.drawing.text import Line, width_of

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def _eighths(share: float, most: int) -> int:
    """Any share above zero shows."""
    return max(round(min(share, 1) * most), 1) if share > 0 else 0


def spark(sizes: Sequence[float], width: int) -> str:
    """Exactly `width` cells. The tallest bar stops short, to keep clear of the line above."""
    if len(sizes) == 0:
        return " " * width
    largest, slot = max(sizes) or 1, min(width // len(sizes), 6)
    bars = [_EIGHTHS[_eighths(size / largest, 6)] for size in sizes]
    if slot > 2:
        return "".join(bar * (slot - 1) + " " for bar in bars).ljust(width)
    return "".join(bars[cell * len(bars) // width] for cell in range(width))


def upright_bars(bars: Sequence[tuple[float, int, str]], height: int) -> list[Line]:
    """Each bar is a share of the height, a width and a tone. A gap is a bar of no height."""
    tops = [(_eighths(share, 8 * height), width, tone) for share, width, tone in bars]
    lines: list[Line] = []
    for floor in range(8 * height - 8, -1, -8):
        cells = [(_EIGHTHS[min(max(top - floor, 0), 8)] * width, tone) for top, width, tone in tops]
        lines.append(
            [
                ("".join(text for text, _ in run), tone)
                for tone, run in groupby(cells, lambda c: c[1])
            ]
        )
    return lines


def ruler(labels: Iterable[tuple[int, str]], width: int) -> str:
    """Each label is centred on its cell, unless it would touch the one before."""
    text = ""
    for cell, label in labels:
        start = max(0, min(cell - width_of(label) // 2, width - width_of(label)))
        if label and (not text or start > width_of(text)):
            text += " " * (start - width_of(text)) + label
    return text
