"""The Correlations view of the Data pane: a shaded matrix, and the pair under the cursor."""

import math
from functools import lru_cache, partial

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.results.numbers import NONE, fixed
from logit_engine.results.parts import Cell, Chart, Col, Listing, Push, Series
from logit_tui.drawing.text import Line, Span, fitted, middled, shortened, width_of
from logit_tui.explorer.panes.data.basis import rests_on
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, pair
from logit_tui.explorer.widgets.listview import following
from logit_tui.explorer.widgets.panel import Content, centred, lines, paragraph
from logit_tui.explorer.widgets.tiles import Tiles, TileView
from logit_tui.views.browsing import Correlated, correlations_of
from logit_tui.views.likenesses import correlations_listing

_MOST_PAIRS, _MOST_POINTS, _LEAST_TILE = 100, 600, 5
_SHADES = (0.2, 0.4, 0.6, 0.8)
_STRENGTHS = ("hardly", "weakly", "moderately", "strongly", "very strongly")


def _ranked(analysis: Analysis) -> tuple[Correlated, list[tuple[int, int]], Listing]:
    correlated = correlations_of(analysis)
    pairs, r, labels = (
        correlated.found.strongest(_MOST_PAIRS),
        correlated.found.r,
        correlated.labels,
    )
    rows: list[list[Cell]] = [
        [labels[b], labels[a], fixed(r[a, b], 2), Push(r[a, b])] for a, b in pairs
    ]
    columns = [Col("", "text"), Col("", "text"), Col("r"), Col("", "graphic", 1)]
    return correlated, pairs, Listing("Strongest pairs", columns, rows)


def _shade(r: float) -> int:
    return sum(abs(r) >= least for least in _SHADES)


@lru_cache(maxsize=1)
def _scatter(correlated: Correlated, up: int, across: int) -> Chart:
    values, labels, classes = correlated.found.values, correlated.labels, correlated.rows.classes
    some = np.flatnonzero(~np.isnan(values[up] + values[across]))
    some = some[:: len(some) // _MOST_POINTS + 1]
    levels = correlated.target.levels if len(correlated.target.levels) <= 5 else ()
    groups = {name: some[classes[some] == k] for k, name in enumerate(levels)} or {"": some}
    series = [
        Series(values[across, rows], values[up, rows], name, "points")
        for name, rows in groups.items()
    ]
    title = f"r = {fixed(correlated.found.r[up, across], 2)} · {len(some):,} rows drawn"
    return Chart(title, labels[across], labels[up], series)


class CorrelationsView(TileView):
    BINDINGS = bindings(
        pair(
            "N",
            "n",
            "next_pair",
            "Go to the next strongest pair (N for the one before)",
            "strongest",
        )
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__("correlations")
        self._bench, self.cursor, self._rank = bench, 1, -1

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.count > 1 or self.is_waiting

    def _found(self) -> Correlated:
        correlated = self._bench.need(_ranked, browsing=True)[0]
        self.load(len(correlated.labels), len(correlated.labels))
        return correlated

    def view_content(self) -> Content:
        correlated = self._found()
        title = f"Correlations · {rests_on(self._bench, correlated.rows)}"
        if (paired := len(correlated.labels)) < correlated.offered:
            which = "nearest the target" if len(correlated.target.levels) == 2 else "first"
            title += f" · the {paired:,} {which}, of {correlated.offered:,}"
        if self.count < 2:
            return centred(
                "Correlations need two columns of numbers, or of two levels.", title=title
            )
        table = partial(correlations_listing, title, correlated.labels, correlated.found.r)
        return Content(partial(self._lines_of, correlated), title, self.position, True, table)

    def _lines_of(self, correlated: Correlated, width: int, height: int) -> list[Line]:
        labels, r = correlated.labels, correlated.found.r
        digits = len(str(len(labels)))
        spare = width - 4 - digits - _LEAST_TILE * len(labels)
        names = min(max(map(width_of, labels[:200])), 24, spare if spare >= 11 else 16)
        margin = 2 + digits + 1 + names + 1

        def name(row: int) -> Line:
            tone = "key" if row == self.cursor else ""
            return [(f"{row + 1:>{digits}} ", "faint"), (shortened(labels[row], names), tone)]

        def heads(shown: range, size: int) -> list[Line]:
            def head(at: int) -> Span:
                text = (
                    fitted(f"{at + 1} {labels[at]}", size - 1).rstrip() if size > 7 else str(at + 1)
                )
                return " " + middled(text, size - 1), "key" if at == self.column else "heading"

            return [[(" " * margin, ""), *map(head, shown)]]

        def tile(row: int, column: int) -> Span:
            if row == column or math.isnan(value := float(r[row, column])):
                return "" if row == column else NONE, "faint"
            shade, text = _shade(value), f"{value:z.2f}".replace("0.", ".").replace("1.00", "1.0")
            tone = f"{'cool' if value > 0 else 'warm'}{shade}{' muted' * (not shade)}"
            return text.rjust(4), tone

        tiles = Tiles(margin, name, heads, tile, (_LEAST_TILE, 12), most_height=3)
        return self.lines(tiles, width, height)

    def chart(self) -> Chart:
        return _scatter(self._found(), self.cursor, self.column)

    def pairs(self) -> Content:
        _, pairs, listing = self._bench.need(_ranked, browsing=True)
        cell = max(self.cursor, self.column), min(self.cursor, self.column)
        return following(listing, pairs.index(cell) if cell in pairs else None)

    def reading(self) -> Content:
        correlated = self._found()
        if self.count < 2:
            return lines()
        one, other = correlated.labels[self.cursor], correlated.labels[self.column]
        r = float(correlated.found.r[self.cursor, self.column])
        if one == other:
            return paragraph((f"This is {one} against itself.", "muted"))
        if math.isnan(r):
            return paragraph(
                (f"{one} and {other} do not both vary in the rows that have both.", "")
            )
        way = "rise together" if r > 0 else "move in opposite ways"
        told = f"{way}, {_STRENGTHS[_shade(r)]}" if _shade(r) else "hardly follow a common line"
        text = f"{one} and {other} {told} (r = {fixed(r, 2)})."
        names = (correlated.found.names[at] for at in (self.cursor, self.column))
        if abs(r) >= _SHADES[-1] and correlated.target.name not in names:
            text += " A model can hardly tell their effects apart."
        return paragraph((text, ""))

    def column_name(self) -> str | None:
        names = self._found().found.names
        return names[self.cursor] if names else None

    def action_next_pair(self, step: int) -> None:
        if pairs := self._bench.need(_ranked, browsing=True)[1]:
            self._rank = max(self._rank + step, 0) % len(pairs)
            self.cursor, self.column = pairs[self._rank]
