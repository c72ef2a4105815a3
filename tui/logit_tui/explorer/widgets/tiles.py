"""A grid of shaded cells with a cursor. It scrolls both ways, and draws only what is in sight."""

from collections.abc import Callable

from logit_engine.support.records import record
from logit_tui.drawing.text import Line, Span, middled, padded
from logit_tui.explorer.widgets.keys import bindings, key, sideways
from logit_tui.explorer.widgets.listview import Scroller


@record
class Tiles:
    margin: int  # the width of the rows' names
    name: Callable[[int], Line]
    heads: Callable[[range, int], list[Line]]  # whole lines, for those columns and a tile's width
    tile: Callable[[int, int], Span]
    widths: tuple[int, int]  # of a tile: the least and the most
    most_height: int = 1


class TileView(Scroller):
    BINDINGS = bindings(
        sideways("move_across", "Move along the row (also h, l)"),
        key("0", "jump_across(0)", "Go to the start of the row"),
        key("$", "jump_across(1)", "Go to the end of the row"),
    )
    column = column_count = _left = 0
    hidden = ""

    def load(self, row_count: int, column_count: int) -> None:
        self.count, self.column_count = row_count, column_count
        self.go_to(self.cursor)
        self.action_move_across(0)

    def action_move_across(self, step: int) -> None:
        self.column = max(0, min(self.column + step, self.column_count - 1))

    def action_jump_across(self, share: int) -> None:
        self.action_move_across((2 * share - 1) * self.column_count)

    def position(self, *more: str) -> str:
        return " · ".join(filter(None, [self.hidden, *more]))

    def lines(self, tiles: Tiles, width: int, height: int) -> list[Line]:
        if not self.count:  # it was emptied while its successor is on its way
            return []
        room, (least, most) = width - tiles.margin, tiles.widths
        size = max(least, min(room // self.column_count, most))
        shown = max(1, min(room // size, self.column_count))
        latest = min(self._left, self.column, self.column_count - shown)
        self._left = max(latest, self.column - shown + 1)
        columns = range(self._left, self._left + shown)
        drawn = tiles.heads(columns, size)
        depth = max(1, min((height - len(drawn)) // self.count, tiles.most_height))
        rows = self.window(height - len(drawn))
        for row in rows:
            is_here = row == self.cursor
            name = padded([("▸ " if is_here else "  ", "key"), *tiles.name(row)], tiles.margin)
            blank: Line = [(" " * tiles.margin, "")]
            for column in columns:
                text, tone = tiles.tile(row, column)
                is_focused = is_here and column == self.column
                tone = "pointer" if is_focused else tone
                name.append((("▸" if is_focused else " ") + middled(text, size - 1), tone))
                blank.append((" " * size, tone))
            drawn += [name if at == (depth - 1) // 2 else blank for at in range(depth)]
        spans = ("rows", rows, self.count), ("cols", columns, self.column_count)
        self.hidden = ", ".join(
            f"{noun} {part.start + 1:,}–{part.stop:,} of {whole:,}"
            for noun, part, whole in spans
            if len(part) < whole
        )
        return drawn
