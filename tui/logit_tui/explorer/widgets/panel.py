"""Lines of toned text, in a frame or bare. A panel repaints only what has changed."""

from collections.abc import Callable
from itertools import takewhile

from rich.segment import Segment
from textual.color import TRANSPARENT
from textual.geometry import Region, Size
from textual.strip import Strip

from logit_engine.results.parts import Chart, Forest, Listing
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_tui.drawing.palettes import shows_when_blank, style_of
from logit_tui.drawing.text import Line, clipped, line_width, printable, wrapped
from logit_tui.explorer.state.faults import explain
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import Focusable
from logit_tui.explorer.widgets.looks import AsciiOnly

Draw = Callable[[int, int], list[Line]]


@record
class Content:
    draw: Draw  # for a width and a height
    title: str = ""
    hint: str | Callable[[], str] = ""  # in the lower edge; if callable, read after drawing
    active: bool = False
    # What it shows, whole, for those who copy or save it.
    table: Callable[[], Listing] | None = None
    chart: Callable[[], Chart | Forest] | None = None


def lines(*shown: Line) -> Content:
    return Content(lambda width, height: list(shown))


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


def strip_of(line: Line, width: int, theme: str, ground: str = "") -> Strip:
    runs: list[list[str]] = []
    for text, tone in line:
        # Each change of style costs bytes, and a blank needs none unless it is shaded.
        if runs and (
            tone == runs[-1][1]
            or not (text.strip() or shows_when_blank(f"{tone} {runs[-1][1]}", theme))
        ):
            runs[-1][0] += text
        else:
            runs.append([text, tone])
    strip = Strip(Segment(printable(t), style_of(f"{ground} {tone}", theme)) for t, tone in runs)
    return strip.adjust_cell_length(width, style_of(ground, theme))


class Panel(Focusable):
    """`name` is its class in the style sheet. Under a dialog it `fades`."""

    def __init__(
        self,
        name: str = "",
        framed: bool = True,
        tone: str = "",
        margin: int = 1,
        fades: bool = True,
    ) -> None:
        super().__init__(classes=name)
        self._framed, self._tone, self._margin, self._fades = framed, tone, margin, fades
        self.content_shown, self.is_waiting = lines(), False
        self._lines: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_for: Size | None = None
        self._painted_as: tuple[str, bool] | None = None

    def fill(self, bench: Workbench, make: Callable[[], Content], quiet: bool = False) -> None:
        """Shows what `make` gives, or why it cannot yet. A `quiet` panel then stays blank."""
        self.is_waiting = False
        try:
            return self.show(make())
        except Waiting:
            self.is_waiting = True
            if bench.grace and self._lines:
                return
            progress = bench.progress
            content = lines() if quiet else centred(f"{progress.task if progress else 'Working'}…")
        except Exception as error:
            text = explain(error)
            if isinstance(error, Refusal) and error.fixes and not quiet:
                text, bench.view_refusal = f"{text} Press ! to mend this.", error
            content = HIDDEN if quiet else centred(text, "warn")
        self.empty()
        self.show(content)

    def empty(self) -> None:
        """What it listed is no longer there to act on."""

    def show(self, content: Content) -> None:
        self.content_shown, before, size = content, self._lines, self.size
        if self._drawn_for != size or not size:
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
            self.refresh(*(_changed(before[y], self._lines[y], y, size.width) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        size, theme, faded = self.size, self.app.theme, self._fades and not self.screen.is_active
        if self._drawn_for != size:
            self._drawn_for, self._lines, self._strips = size, self._draw(size), {}
        if self._painted_as != (theme, faded):
            self._painted_as, self._strips = (theme, faded), {}
        for y in crop.line_range:
            if y not in self._strips:
                line = self._lines[y] if y < size.height else []
                line = [("".join(text for text, _ in line), "faint")] if faded else line
                strip = strip_of(line, size.width, theme, self._tone)
                for line_filter in self.get_line_filters():
                    if isinstance(line_filter, AsciiOnly):
                        strip = strip.apply_filter(line_filter, TRANSPARENT)
                self._strips[y] = strip
        return [self._strips[y].crop(crop.x, crop.right) for y in crop.line_range]

    def _draw(self, size: Size) -> list[Line]:
        width, height = size
        inner = (width - 4, height - 2) if self._framed else (width - 2 * self._margin, height)
        if min(inner) < 1 or self.content_shown is HIDDEN:
            return [[]] * height
        try:
            body = self.content_shown.draw(*inner)
        except Exception as error:
            body = wrapped([(explain(error), "bad")], inner[0])
        body = [clipped(line, inner[0]) for line in body[: inner[1]]]
        body += [[]] * (inner[1] - len(body))
        if not self._framed:
            return [[(" " * self._margin, ""), *line] for line in body]
        edge, hint = "focus" if self.content_shown.active else "edge", self.content_shown.hint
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
        title = _label(
            self.content_shown.title, "key" if self.content_shown.active else "title", width
        )
        foot = _label(hint() if callable(hint) else hint, "muted", width)
        top: Line = [("╭─", edge), *title, ("─" * (width - 3 - line_width(title)) + "╮", edge)]
        bottom: Line = [("╰" + "─" * (width - 3 - line_width(foot)), edge), *foot, ("─╯", edge)]
        return [top, *sides, bottom]


def _changed(old: Line, new: Line, y: int, width: int) -> Region:
    """Without the spans that are alike at either end."""
    alike = list(takewhile(lambda spans: spans[0] == spans[1], zip(old, new, strict=False)))
    start, end = line_width(span for span, _ in alike), max(line_width(old), line_width(new))
    if line_width(old) == line_width(new):
        backwards = zip(old[::-1], reversed(new[len(alike) :]), strict=False)
        end -= line_width(a for a, _ in takewhile(lambda spans: spans[0] == spans[1], backwards))
    return Region(start, y, min(end, width) - start, 1)


def _label(text: str, tone: str, width: int) -> Line:
    return [(" ", ""), *clipped([(text, tone)], width - 6), (" ", "")] if text and width > 8 else []
