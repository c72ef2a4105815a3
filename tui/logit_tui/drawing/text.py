"""Lines of terminal text. Nothing here is markup, so users' text can only ever be text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size

# A tone is a role, such as "muted" or "accent bold". A palette turns it into a style.
Span = tuple[str, str]
Line = list[Span]

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With a visible sign in place of each character that would command the terminal."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: "↵" if found[0] in "\r\n" else "�", text)


@lru_cache(maxsize=8192)
def width_of(text: str) -> int:
    return len(text) if text.isascii() else cell_len(printable(text))


def line_width(line: Iterable[Span]) -> int:
    return sum([width_of(text) for text, _ in line])


def fitted(text: str, width: int, right: bool = False) -> str:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    text = printable(text)
    room = width - width_of(text)
    if room < 0:
        return set_cell_size(text, width - 1) + "…" if width > 0 else ""
    return " " * room + text if right else text + " " * room


def middled(text: str, width: int) -> str:
    """Exactly `width` cells."""
    return fitted(" " * ((width - width_of(text)) // 2) + text, width)


def padded(line: Line, width: int) -> Line:
    """Exactly `width` cells."""
    line = clipped(line, width)
    return [*line, (" " * (width - line_width(line)), "")]


def beside(left: list[Line], width: int, right: list[Line]) -> list[Line]:
    """`right` starts at `width`."""
    return [[*padded(a, width), *b] for a, b in zip_longest(left, right, fillvalue=Line())]


def shortened(text: str, width: int) -> str:
    """Cut in the middle, since names often differ only at their end."""
    text = printable(text)
    if width_of(text) <= width or width < 8:
        return text
    tail = set_cell_size(text[::-1], width * 2 // 5).rstrip()[::-1]
    return set_cell_size(text, width - width_of(tail) - 1) + "…" + tail


def clipped(line: Line, width: int) -> Line:
    """At most `width` cells."""
    if line_width(line) <= width:
        return line
    kept: Line = []
    for text, tone in line:
        if width_of(text) >= width:
            return [*kept, (fitted(text + " ", width), tone)]
        kept.append((text, tone))
        width -= width_of(text)
    return kept


def wrapped(line: Line, width: int) -> list[Line]:
    lines: list[Line] = [[]]
    used, width = 0, max(width, 2)
    for text, tone in line:
        for word in re.findall(r"[^ ]+ *| +", printable(text)):
            for piece in [word] if width_of(word.rstrip()) <= width else chop_cells(word, width):
                if used and used + width_of(piece.rstrip()) > width:
                    lines.append([])
                    used = 0
                last = lines[-1]
                if last and last[-1][1] == tone:
                    last[-1] = (last[-1][0] + piece, tone)
                else:
                    last.append((piece, tone))
                used += width_of(piece)
    return [[*row[:-1], (row[-1][0].rstrip(), row[-1][1])] if row else row for row in lines]


def bar(share: float, width: int) -> str:
    """Exactly `width` cells. Any share above zero shows."""
    cells = round(min(max(share, 0), 1) * width)
    return ("▏" if share > 0 and not cells else "▆" * cells).ljust(width)


def gauge(share: float, width: int, tone: str = "accent") -> Line:
    """A bar on a track, for a share of a whole."""
    halves = round(min(max(share, 0), 1) * width * 2)
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    return [(filled, tone), ("─" * (width - len(filled)), "edge")]
