"""What every pane has in common."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.widget import Widget

from logit_engine.results.parts import Chart, Mark
from logit_tui.drawing.charts import Motion, chart_lines, frozen
from logit_tui.drawing.palettes import has_shades
from logit_tui.drawing.text import Line, line_width, wrapped
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import Focusable, bindings, key, pair
from logit_tui.explorer.widgets.listview import WIDEST_PROSE
from logit_tui.explorer.widgets.panel import Content, Panel, centred
from logit_tui.views.glossary import glossary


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
        for name, (letter, _, about) in zip(names, ways, strict=True):
            indent = " " * (len(letter) + 2)
            body = wrapped([(about, "muted")], min(width, WIDEST_PROSE) - len(indent))
            told += [name, *([(indent, ""), *line] for line in body)]
        return told if len(told) <= height else names

    return Content(draw, title)


def term_key(pane: Pane, view: str) -> str:
    return f"{pane.TITLE}/{view}" if view else pane.TITLE


class PaneOfViews(Pane):
    """Several views on one key."""

    BINDINGS = bindings(
        pair("V", "v", "turn_view", "Show the next view (V for the one before)", "view"),
        key("/", "pick_view", "Go to a view by name"),
    )
    VIEWS: ClassVar[Sequence[str]]
    _position = 0

    @property
    def views(self) -> Sequence[str]:
        """Those that the present choices leave."""
        return self.VIEWS

    @property
    def idle_views(self) -> Sequence[str]:
        """Those among them that can only say what they need. They are shown if asked for."""
        return ()

    @property
    def view(self) -> str:
        chosen = self.VIEWS[self._position]
        return chosen if chosen in self.views else self.views[0]

    @property
    def _views_in_turn(self) -> list[str]:
        idle = {*self.idle_views} - {self.view}
        return [view for view in self.views if view not in idle]

    def show_view(self, view: str) -> None:
        self._position = self.VIEWS.index(view)

    def action_turn_view(self, step: int) -> None:
        views = self._views_in_turn
        self.show_view(views[(views.index(self.view) + step) % len(views)])

    def action_pick_view(self) -> None:
        """By its name, or by the words that explain it."""
        terms = {view: glossary().get(term_key(self, view)) for view in self.views}
        choices = [Choice(v, v, t.title, t.words) if t else Choice(v, v) for v, t in terms.items()]
        Pick(f"Views of {self.TITLE}", choices, self.show_view, self.view).open()

    def view_names(self) -> Content:
        def draw(width: int, height: int) -> list[Line]:
            views = self._views_in_turn
            return [_tab_line(views, views.index(self.view), width)]

        return Content(draw)


def _tab_line(names: Sequence[str], place: int, width: int) -> Line:
    """Whole names only. Where not all fit, they scroll to keep the next one in sight."""
    tabs: Line = [(f" {n} ", "row key" if at == place else "muted") for at, n in enumerate(names)]

    def line(start: int, stop: int) -> Line:
        more: Line = [("… ", "muted"), ("/", "key"), (" more", "muted")]
        before: Line = [("…", "muted")] if start else []
        return [*before, *tabs[start:stop], *(more if stop < len(tabs) else [])]

    start, stop = 0, min(place + 2, len(tabs))
    while start < place and line_width(line(start, stop)) > width:
        start += 1
    fitting = (end for end in range(stop, len(tabs) + 1) if line_width(line(start, end)) <= width)
    return line(start, max(fitting, default=stop))
