"""What every pane has in common."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual.widget import Widget

from logit_engine.results.parts import Chart, Mark
from logit_tui.drawing.charts import chart_lines
from logit_tui.drawing.text import Line, line_width
from logit_tui.explorer.keys import Command, pair
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.panel import Content, centred

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer


class Pane(Widget):
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]

    def __init__(self, explorer: "Explorer") -> None:
        super().__init__()
        self.explorer = explorer
        self.fill = explorer.fill

    @property
    def bench(self) -> Workbench:
        return self.explorer.bench

    @property
    def is_wide(self) -> bool:
        return self.explorer.has_class("wide")

    @property
    def is_tall(self) -> bool:
        return self.explorer.has_class("tall")

    @property
    def moving(self) -> bool:
        """Whether an animation is under way."""
        return False

    def forget(self) -> None:
        """Sets the pane's own state as it is for a newly opened file."""
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError

    def commands(self) -> list[Command]:
        raise NotImplementedError

    def interrupt(self) -> None:
        """A key has been pressed."""

    def charted(self, chart: Chart, marks: Sequence[Mark] = (), hint: str = "") -> Content:
        plain = self.explorer.plain
        too_small = centred("A larger terminal shows this chart.")

        def draw(width: int, height: int) -> list[Line]:
            return chart_lines(chart, width, height, marks, plain) or too_small.draw(width, height)

        return Content(draw, chart.title, hint)


class Views:
    """Several views on one key."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self.position = names, 0

    @property
    def current(self) -> str:
        return self._names[self.position]

    def _turn(self, step: int) -> None:
        self.position = (self.position + step) % len(self._names)

    def commands(self) -> list[Command]:
        return pair("V", "v", self._turn, "Show the next view (V for the one before)", "view")

    def content(self) -> Content:
        def draw(width: int, height: int) -> list[Line]:
            line: Line = [
                (f" {name} ", "row key" if name == self.current else "muted")
                for name in self._names
            ]
            # Where they do not all fit, the names scroll to keep the next one in sight.
            first = 0
            while first < self.position and line_width(line[first : self.position + 2]) >= width:
                first += 1
            return [[("…", "muted"), *line[first:]] if first else line]

        return Content(draw)
