"""A Listing that scrolls, with a cursor."""

from collections.abc import Callable
from functools import partial
from typing import Any

from logit_engine.results.parts import Listing
from logit_tui.drawing.tables import TableLayout, prose_lines, table_lines
from logit_tui.drawing.text import Line, line_width, wrapped
from logit_tui.explorer.widgets.keys import bindings, pair
from logit_tui.explorer.widgets.panel import Content, Draw, Panel, centred
from logit_tui.views.forests import forest_in, has_forest

_EMPTY = Listing("", [], [])
WIDEST_PROSE = 100


def _of(
    listing: Listing, draw: Draw, hint: str | Callable[[], str] = "", active: bool = False
) -> Content:
    table = (lambda: listing) if listing.rows else None
    chart = partial(forest_in, listing) if has_forest(listing) else None
    return Content(draw, listing.title, hint, active, table, chart)


def pointed_at(line: Line, width: int) -> Line:
    """A row with the cursor on it."""
    line = [("▸ ", "key"), *line, (" " * (width - 2 - line_width(line)), "")]
    return [(text, f"row {tone}") for text, tone in line]


class Scroller(Panel):
    """A cursor among `count` rows, and the window that follows it."""

    BINDINGS = bindings(
        pair("up k", "down j", "move", "Move up or down (also j, k)", sign="↑↓"),
        pair("pageup", "pagedown", "turn_page", "Move by a page", sign="pgup pgdn"),
        pair("home g", "end G", "jump", "Go to the first or last row (also g, G)", sign="home end"),
    )
    cursor = top = count = 0
    _page = 10

    def empty(self) -> None:
        self.count = 0

    def go_to(self, row: int) -> None:
        if self.count:
            self.cursor = max(0, min(row, self.count - 1))

    def window(self, height: int) -> range:
        self._page = height = max(height, 1)
        self.top = max(0, min(self.top, self.cursor, self.count - height), self.cursor - height + 1)
        return range(self.top, min(self.top + height, self.count))

    def action_move(self, step: int) -> None:
        self.go_to(self.cursor + step)

    def action_turn_page(self, direction: int) -> None:
        self.top += direction * self._page
        self.action_move(direction * self._page)

    def action_jump(self, direction: int) -> None:
        self.go_to(direction * self.count)


class ListView(Scroller):
    listing = _EMPTY

    def empty(self) -> None:
        self.load(_EMPTY)

    @property
    def item(self) -> Any:
        items = self.listing.items
        return items[self.cursor] if self.cursor < len(items) else None

    def load(self, listing: Listing) -> None:
        if not (listing.is_prose and listing is self.listing):
            self.listing, self.count = listing, len(listing.rows)
        self.go_to(self.cursor)

    def content(self, listing: Listing, active: bool = True, hint: str = "") -> Content:
        self.load(listing)
        if not listing.rows:
            return centred(listing.note or "Nothing to list.", title=listing.title)
        if listing.is_prose:
            return _of(
                listing,
                self._prose,
                lambda: "C copies" + " · ↓ more" * (self.cursor < self.count - 1),
                active,
            )
        return _of(listing, partial(self.lines, active=active), lambda: self.position(hint), active)

    def _prose(self, width: int, height: int) -> list[Line]:
        """The cursor is the first line in sight."""
        drawn = prose_lines(self.listing, min(width, WIDEST_PROSE))
        self.count, self._page = max(len(drawn) - height, 0) + 1, height
        self.go_to(self.cursor)
        return drawn[self.cursor : self.cursor + height]

    def position(self, hint: str = "") -> str:
        where = f"{self.cursor + 1:,} of {self.count:,}" if self.count > self._page else ""
        return " · ".join(filter(None, [hint, where]))

    def lines(self, width: int, height: int, active: bool = True) -> list[Line]:
        if not self.count:  # it was emptied while its successor is on its way
            return []
        layout = TableLayout(self.listing, width - 2)
        drawn: list[Line] = [[("  ", ""), *layout.header()]] if layout.has_header else []
        for row in self.window(height - len(drawn)):
            line = layout.row(row)
            if row != self.cursor:
                drawn.append([("  ", ""), *line])
            elif active:
                drawn.append(pointed_at(line, width))
            else:
                drawn.append([("▸ ", "faint"), *line])
        return drawn


def still(listing: Listing, cut: bool = False) -> Content:
    """A Listing without a cursor. Rows that do not fit are counted, or simply `cut`."""

    def draw(width: int, height: int) -> list[Line]:
        drawn = table_lines(listing, width, fill=not cut)
        if len(drawn) > height > 1 and not cut:
            return [*drawn[: height - 1], [(f"and {len(drawn) - height + 1:,} more", "muted")]]
        note = wrapped([(listing.note, "muted")], width)
        return [*drawn, [], *note] if len(drawn) + len(note) < height else drawn

    return _of(listing, draw)


def following(listing: Listing, row: int | None) -> Content:
    """A Listing that marks a row, which another widget has chosen, and keeps it in sight."""
    hint = ""

    def draw(width: int, height: int) -> list[Line]:
        nonlocal hint
        layout, count = TableLayout(listing, width - 2), len(listing.rows)
        drawn: list[Line] = [[("  ", ""), *layout.header()]] if layout.has_header else []
        room = max(1, min(height - len(drawn), count))
        start = max(0, min((row or 0) - room // 2, count - room))
        hint = f"{start + 1}–{start + room} of {count}" if room < count else ""
        for at in range(start, min(start + room, count)):
            line = layout.row(at)
            drawn.append(pointed_at(line, width) if at == row else [("  ", ""), *line])
        return drawn

    return _of(listing, draw, lambda: hint)
