"""What every pane has in common."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.widget import Widget

from logit_engine.results.parts import Chart, Mark
from logit_tui.drawing.charts import Motion, chart_lines, frozen
from logit_tui.drawing.palettes import has_shades
from logit_tui.drawing.text import Line, line_width, wrapped
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import Focusable, bindings, pair
from logit_tui.explorer.widgets.panel import Content, Panel, centred


class Pane(Focusable):
    """`draw` shows it anew after each key and each result, from the workbench and its own state.

    An action asks for the results that it needs before it changes anything, since one that
    raises Waiting is run again. `check_action` asks for none.
    """

    BLANK = True  # its panels cover it
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]
    first_keys = ""  # those that lead the footer

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self.keyed: Widget = self  # the part with the focus, whose bindings come before the pane's

    def draw(self) -> None:
        raise NotImplementedError

    @property
    def is_wide(self) -> bool:
        return self.app.size.width >= 120

    @property
    def is_tall(self) -> bool:
        return self.app.size.height >= 34

    @property
    def moving(self) -> bool:
        """Whether an animation is under way."""
        return False

    def fill(self, panel: Panel, make: Callable[[], Content], quiet: bool = False) -> None:
        panel.fill(self.bench, make, quiet)

    def charted(
        self, chart: Chart, marks: Sequence[Mark] = (), hint: str = "", motion: Motion | None = None
    ) -> Content:
        too_small = centred("A larger terminal shows this chart.")

        def draw(width: int, height: int) -> list[Line]:
            ascii_only, shaded = self.bench.ascii_only, has_shades(self.app.theme)
            drawn = chart_lines(chart, width, height, marks, ascii_only, shaded, motion)
            return drawn or too_small.draw(width, height)

        return Content(draw, chart.title, hint, chart=partial(frozen, chart, marks, motion))


def starters(title: str, ways: Sequence[tuple[str, str, str]]) -> Content:
    """Each way's key and name, and what it does where there is room for that."""

    def draw(width: int, height: int) -> list[Line]:
        names: list[Line] = [[(f"{letter}  ", "key"), (name, "")] for letter, name, _ in ways]
        told: list[Line] = []
        for name, (*_, about) in zip(names, ways, strict=True):
            told += [
                name,
                *([("   ", ""), *line] for line in wrapped([(about, "muted")], width - 3)),
            ]
        return told if len(told) <= height else names

    return Content(draw, title)


class PaneOfViews(Pane):
    """Several views on one key."""

    BINDINGS = bindings(
        pair("V", "v", "turn_view", "Show the next view (V for the one before)", "view")
    )
    VIEWS: ClassVar[Sequence[str]]
    _position = 0

    @property
    def views(self) -> Sequence[str]:
        """Those that the present choices leave."""
        return self.VIEWS

    @property
    def view(self) -> str:
        chosen = self.VIEWS[self._position]
        return chosen if chosen in self.views else self.views[0]

    def action_turn_view(self, step: int) -> None:
        views = self.views
        self._position = self.VIEWS.index(views[(views.index(self.view) + step) % len(views)])

    def show_view(self, view: str) -> None:
        self.action_turn_view(self.views.index(view) - self.views.index(self.view))

    def view_names(self) -> Content:
        def draw(width: int, height: int) -> list[Line]:
            line: Line = [(f" {n} ", "row key" if n == self.view else "muted") for n in self.views]
            # Where they do not all fit, the names scroll to keep the next one in sight.
            first, place = 0, self.views.index(self.view)
            while first < place and line_width(line[first : place + 2]) >= width:
                first += 1
            return [[("…", "muted"), *line[first:]] if first else line]

        return Content(draw)
