"""A matplotlib figure that becomes SVG fit to stand inside a web page."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from threading import Lock
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from logit_tui.drawing.text import shortened, width_of

INK, MUTED, FAINT, GRID = "#1c2530", "#5d6875", "#b4bcc6", "#e9ecf0"
# After Okabe and Ito, so that colour-blind readers can tell them apart.
COLOURS = ("#0b66a8", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d4a9c")

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "logit-tui",
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": GRID,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.5,
}
_SETTINGS_IN_USE = Lock()  # matplotlib has one set for all threads


@dataclass(frozen=True)
class Picture:
    title: str
    note: str
    svg: str
    wide: bool = False


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.figure = Figure((width, height), layout="constrained")
        self.axes = self.figure.add_subplot()
        self._texts: dict[str, str] = {}

    def label(self, text: str, most: int = 40) -> str:
        """A stand-in about as wide as the text, which takes its place in the SVG.

        So matplotlib never reads $ or _ as markup, nor misses a glyph that only the browser has.
        """
        text = shortened(text, most)
        stand_in = f"t{len(self._texts)}".ljust(width_of(text), "x")
        self._texts[stand_in] = text
        return stand_in

    def svg(self) -> str:
        out = io.StringIO()
        no_metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        self.figure.savefig(out, format="svg", transparent=True, metadata=no_metadata)
        size, body = out.getvalue().split("viewBox=", 1)[1].split(">", 1)
        body = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>|xlink:', "", body)
        # The charts of a page share one space of ids.
        own = hashlib.sha256(body.encode()).hexdigest()[:6]
        body = re.sub(r' id="|href="#|url\(#', rf"\g<0>c{own}", re.sub(r"\s+", " ", body))
        body = re.sub(r"(?<=>)t\d+x*(?=</text>)", lambda found: escape(self._texts[found[0]]), body)
        return f"<svg viewBox={size.split(' xmlns')[0]}>{body}"


@contextmanager
def canvas_of(width: float, height: float) -> Iterator[Canvas]:
    """The size is in inches. A user's own matplotlib settings are set aside meanwhile."""
    with _SETTINGS_IN_USE, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        yield Canvas(width, height)
