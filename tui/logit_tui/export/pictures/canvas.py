"""A matplotlib figure that becomes part of a web page, an SVG file or a PNG."""

import hashlib
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from threading import Lock
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from logit_engine.support.records import record
from logit_tui.drawing.text import shortened, width_of
from logit_tui.export.pictures.fonts import fonts_for

Medium = Literal["page", "svg", "png"]
DOTS_PER_INCH = 300
INK, MUTED, FAINT, GRID = "#1c2530", "#5d6875", "#b4bcc6", "#e9ecf0"
# After Okabe and Ito, so that colour-blind readers can tell them apart.
COLOURS = ("#0b66a8", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d4a9c")

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "logit-tui",
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,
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
_IN_PRINT: dict[Any, Any] = {
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), INK),
    **dict.fromkeys(("axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
}
_SETTINGS_IN_USE = Lock()  # matplotlib has one set for all threads


@record
class Picture:
    title: str
    note: str
    data: bytes
    inches: float  # its width
    lacking: str = ""  # the characters of a PNG for which this machine has no font

    @property
    def wide(self) -> bool:
        return self.inches > 6

    @property
    def caveat(self) -> str:
        told = f"Boxes stand in for {self.lacking[:8]}, which no font here has. An SVG keeps it."
        return told if self.lacking else ""


class Canvas:
    def __init__(self, width: float, height: float, medium: Medium) -> None:
        self.figure = Figure((width, height), layout="constrained")
        self.axes, self._medium = self.figure.add_subplot(), medium
        self._texts: dict[str, str] = {}

    def label(self, text: str, most: int = 40) -> str:
        """In an SVG, a stand-in about as wide as the text, which later takes its place.

        So matplotlib never misses a glyph that only the reader's machine has.
        """
        text = shortened(text, most)
        stand_in = f"t{len(self._texts)}".ljust(width_of(text), "x")
        self._texts[stand_in] = text
        return text if self._medium == "png" else stand_in

    def picture(self, title: str, note: str) -> Picture:
        inches = self.figure.get_figwidth()
        if self._medium != "png":
            return Picture(title, note, self._svg().encode(), inches)
        families, lacking = fonts_for("".join(self._texts.values()))
        matplotlib.rcParams["font.family"] = families
        for text in self.figure.findobj(Text):
            text.set_fontfamily(families)
        out = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            self.figure.savefig(out, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
        return Picture(title, note, out.getvalue(), inches, lacking)

    def _svg(self) -> str:
        out, in_page = io.StringIO(), self._medium == "page"
        no_metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        self.figure.savefig(out, format="svg", transparent=in_page, metadata=no_metadata)
        svg = _for_page(out.getvalue()) if in_page else out.getvalue()
        return re.sub(r"(?<=>)t\d+x*(?=</text>)", lambda found: escape(self._texts[found[0]]), svg)


def _for_page(svg: str) -> str:
    size, body = svg.split("viewBox=", 1)[1].split(">", 1)
    body = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>|xlink:', "", body)
    # The charts of a page share one space of ids.
    own = hashlib.sha256(body.encode()).hexdigest()[:6]
    body = re.sub(r' id="|href="#|url\(#', rf"\g<0>c{own}", re.sub(r"\s+", " ", body))
    return f"<svg viewBox={size.split(' xmlns')[0]}>{body}"


@contextmanager
def canvas_of(width: float, height: float, medium: Medium) -> Iterator[Canvas]:
    """The size is in inches. A user's own matplotlib settings are set aside meanwhile."""
    with _SETTINGS_IN_USE, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | ({} if medium == "page" else _IN_PRINT))
        yield Canvas(width, height, medium)
