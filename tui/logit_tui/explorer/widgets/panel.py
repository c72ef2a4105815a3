"""The one widget: lines of toned text, in a frame or bare. It repaints only what has changed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, cast

from rich.segment import Segment
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from logit_tui.drawing.ascii import to_ascii
from logit_tui.drawing.palettes import style_of
from logit_tui.drawing.text import Line, clipped, line_width, printable, wrapped

Draw = Callable[[int, int], list[Line]]


@dataclass(frozen=True)
class Content:
    draw: Draw  # for a width and a height
    title: str = ""
    hint: str | Callable[[], str] = ""  # in the lower edge; if callable, read after drawing
    active: bool = False


class Host(Protocol):
    """What a panel asks of the app."""

    look: str
    plain: bool

    def explain(self, error: Exception) -> str: ...


def lines(*given: Line) -> Content:
    return Content(lambda width, height: list(given))


HIDDEN = lines()  # not even its frame shows


def paragraph(*spans: tuple[str, str], title: str = "", hint: str = "") -> Content:
    return Content(lambda width, height: wrapped(list(spans), width), title, hint)


def centred(text: str, tone: str = "muted", title: str = "") -> Content:
    def draw(width: int, height: int) -> list[Line]:
        body = wrapped([(text, tone)], min(width, 64))
        indented: list[Line] = [
            [(" " * ((width - line_width(line)) // 2), ""), *line] for line in body
        ]
        return [*[[]] * ((height - len(body)) // 2), *indented]

    return Content(draw, title)


class Panel(Widget):
    def __init__(self, name: str, framed: bool = True, tone: str = "", margin: int = 1) -> None:
        super().__init__(classes=name)
        self._framed, self._tone, self._margin = framed, tone, margin
        self.content = lines()
        self._veiled = False
        self._lines: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_for: tuple[Size, str] | None = None

    @property
    def _host(self) -> Host:
        return cast(Host, self.app)

    def veil(self, veiled: bool) -> None:
        """Fades the panel while a dialog lies over it."""
        if veiled != self._veiled:
            self._veiled, self._strips = veiled, {}
            self.refresh()

    def show(self, content: Content) -> None:
        self.content, before, size = content, self._lines, self.size
        if self._drawn_for != (size, self._host.look) or not size:
            self._drawn_for = None
            # A hidden panel is painted by the layout that reveals it, and once is enough.
            if size:
                self.refresh()
            return
        self._lines = self._draw(size)
        changed = [y for y, line in enumerate(self._lines) if line != before[y]]
        for y in changed:
            self._strips.pop(y, None)
        if changed:
            self.refresh(*(Region(0, y, size.width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        size, look = self.size, self._host.look
        if self._drawn_for != (size, look):
            self._drawn_for, self._lines, self._strips = (size, look), self._draw(size), {}
        for y in crop.line_range:
            if y not in self._strips:
                strip = Strip(self._segments(self._lines[y] if y < size.height else [], look))
                self._strips[y] = strip.adjust_cell_length(size.width, style_of(self._tone, look))
        return [self._strips[y].crop(crop.x, crop.right) for y in crop.line_range]

    def _segments(self, line: Line, look: str) -> list[Segment]:
        runs: list[list[str]] = []
        for text, tone in line:
            tone = "faint" if self._veiled else tone
            # Each change of style costs bytes, and a blank needs none unless it is shaded.
            if runs and (tone == runs[-1][1] or (not text.strip() and _bare(tone + runs[-1][1]))):
                runs[-1][0] += text
            else:
                runs.append([text, tone])
        plain = to_ascii if self._host.plain else str
        return [
            Segment(plain(printable(text)), style_of(f"{self._tone} {tone}", look))
            for text, tone in runs
        ]

    def _draw(self, size: Size) -> list[Line]:
        width, height = size
        inner = (width - 4, height - 2) if self._framed else (width - 2 * self._margin, height)
        if min(inner) < 1 or self.content is HIDDEN:
            return [[]] * height
        try:
            body = self.content.draw(*inner)
        except Exception as error:
            body = wrapped([(self._host.explain(error), "bad")], inner[0])
        body = [clipped(line, inner[0]) for line in body[: inner[1]]]
        body += [[]] * (inner[1] - len(body))
        if not self._framed:
            return [[(" " * self._margin, ""), *line] for line in body]
        edge, hint = "focus" if self.content.active else "edge", self.content.hint
        sides: list[Line] = [
            [
                ("│", edge),
                (" ", ""),
                *line,
                (" " * (inner[0] - line_width(line) + 1), ""),
                ("│", edge),
            ]
            for line in body
        ]
        title = _label(self.content.title, "key" if self.content.active else "title", width)
        foot = _label(hint() if callable(hint) else hint, "muted", width)
        top: Line = [("╭─", edge), *title, ("─" * (width - 3 - line_width(title)) + "╮", edge)]
        bottom: Line = [("╰" + "─" * (width - 3 - line_width(foot)), edge), *foot, ("─╯", edge)]
        return [top, *sides, bottom]


class FloatingPanel(Panel):
    def place(self, wanted: tuple[int, int], room: tuple[int, int]) -> None:
        """A little above the middle, under the tabs. Sizes are those within the frame."""
        width, height = min(wanted[0], room[0]), min(wanted[1], room[1])
        self.styles.width, self.styles.height = width + 4, height + 2
        self.styles.offset = (room[0] - width) // 2, 1 + (room[1] - height) * 2 // 5


def _bare(tone: str) -> bool:
    return "row" not in tone and "cursor" not in tone


def _label(text: str, tone: str, width: int) -> Line:
    return [(" ", ""), *clipped([(text, tone)], width - 6), (" ", "")] if text and width > 8 else []
