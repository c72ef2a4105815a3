"""The Missing view of the Data pane: which columns are missing together, and where."""

import math
from functools import partial

import numpy as np

from logit_engine.browse.gaps import Gaps
from logit_engine.results.numbers import percent, rough_count
from logit_engine.support.arrays import Floats
from logit_engine.support.wording import counted, listed
from logit_tui.drawing.text import Line, Span, fitted, middled, shortened, width_of
from logit_tui.drawing.upright import upright_bars
from logit_tui.explorer.panes.data.basis import rests_on
from logit_tui.explorer.prompts.rows import Rows
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.panel import Content, centred, lines, paragraph
from logit_tui.explorer.widgets.tiles import Tiles, TileView
from logit_tui.views.browsing import Target, gaps_of
from logit_tui.views.likenesses import gaps_chart, patterns_listing


def _lacked(found: Gaps, pattern: int) -> list[str]:
    return [found.names[at] for at in np.flatnonzero(found.lacks[:, pattern])]


class GapsView(TileView):
    BINDINGS = bindings(key("enter", "list_rows", "List the rows with this pattern", "rows"))

    def __init__(self, bench: Workbench) -> None:
        super().__init__("gaps")
        self._bench, self.column = bench, -1

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.count) or self.is_waiting

    def _found(self) -> tuple[Gaps, Target]:
        found, target = self._bench.need(gaps_of, browsing=True)
        if self.column < 0 and found.names:  # the commonest pattern that lacks something
            self.column = int(found.lacks.any(axis=0).argmax())
        self.load(len(found.names), len(found.sizes))
        return found, target

    def _names_width(self, found: Gaps) -> int:
        return min(max(7, *map(width_of, found.names[:200])), self.app.size.width // 5)

    @property
    def height_wanted(self) -> int:
        return self.count + self._bar_lines + 5

    @property
    def _bar_lines(self) -> int:
        return max(0, min((self.app.size.height - 12 - self.count) // 3, 8))

    def view_content(self) -> Content:
        (found, target), rows = self._found(), self._bench.table.row_count
        title = f"Missing values · {rests_on(self._bench)}"
        if not found.names:
            return centred("No value is missing.", title=title)
        names = self._names_width(found)
        counts = max(len(f"{found.counts[0]:,}"), 3)
        margin = 2 + names + 1 + counts + 7 + 1

        def name(row: int) -> Line:
            tone = "key" if row == self.cursor else ""
            return [
                (fitted(shortened(found.names[row], names), names + 1), tone),
                (f"{found.counts[row]:>{counts},}", "muted"),
                (f"{percent(found.counts[row] / rows):>7}", ""),
            ]

        def tile(row: int, pattern: int) -> Span:
            ground = "row " * (pattern == self.column)
            return (
                ("■", ground + "second") if found.lacks[row, pattern] else ("·", ground + "faint")
            )

        heads = partial(self._heads, found, target, margin)
        tiles = Tiles(margin, name, heads, tile, (6, 10))
        share = percent(1 - found.complete / rows)
        totals = f"{counted(found.pattern_count, 'pattern')} · {share} of rows have a gap"
        table = partial(patterns_listing, title, found, target.event and target.event_text)
        return Content(
            partial(self.lines, tiles), title, partial(self.position, totals), True, table
        )

    def _heads(
        self, found: Gaps, target: Target, margin: int, shown: range, size: int
    ) -> list[Line]:
        def figures(label: str, texts: list[str], tone: str) -> Line:
            cells = [
                (" " + middled(text, size - 1), f"row bold {tone}" if at == self.column else tone)
                for at, text in zip(shown, texts, strict=True)
            ]
            return [(fitted(label, margin - 1, True) + " ", "muted"), *cells]

        # The complete rows would dwarf the others.
        has_gap = np.asarray(found.lacks.any(axis=0))
        largest = found.sizes[has_gap].max(initial=1)
        bars = [
            bar
            for at in shown
            for bar in ((0, 1, ""), (found.sizes[at] / largest * has_gap[at], size - 1, "accent"))
        ]
        drawn: list[Line] = [
            [(" " * margin, ""), *line] for line in upright_bars(bars, self._bar_lines)
        ]
        sizes = [rough_count(found.sizes[at]) for at in shown]
        drawn.append(figures("rows", sizes, ""))
        if target.event:
            rates = [percent(found.event_rates[at]) for at in shown]
            drawn.append(figures(target.event_text, rates, "second"))
        return [*drawn, [(f"  {'column':<{margin - 11}} missing", "heading")]]

    def detail(self) -> Content:
        """Gaps that come in runs tell of a source or a period."""
        found, rows = self._found()[0], self._bench.table.row_count

        def draw(width: int, height: int) -> list[Line]:
            names = self._names_width(found) + 2
            first = max(0, min(self.cursor - height // 2, self.count - height + 1))
            shown = range(first, min(first + height - 1, self.count))
            depth, drawn = min((height - 1) // len(shown), 4), []
            for row in shown:
                shares, is_here = _resampled(found.along[row], width - names), row == self.cursor
                tone = "second" if is_here else "muted"
                bars = upright_bars(
                    [(share * (1 - 1 / 8 / depth), 1, tone) for share in shares], depth
                )
                for at, line in enumerate(bars, 1):
                    name = shortened(found.names[row], names - 2) * (at == depth)
                    label = fitted(name, names), "key" if is_here else ""
                    drawn.append(
                        [
                            label,
                            *(
                                (text, f"band {tone}" if row % 2 else f"row {tone}")
                                for text, _ in line
                            ),
                        ]
                    )
            last = f"row {rows:,}"
            return [
                *drawn,
                [(" " * names + fitted("row 1", width - names - len(last)) + last, "muted")],
            ]

        return Content(
            draw,
            "Where in the table",
            "the share missing in each stretch of rows",
            chart=partial(gaps_chart, found, rows),
        )

    def reading(self) -> Content:
        found, target = self._found()
        if not found.names:
            return lines()
        size, names = int(found.sizes[self.column]), _lacked(found, self.column)
        lack = "lacks" if size == 1 else "lack"
        text = f"{counted(size, 'row')} ({percent(size / self._bench.table.row_count)}) "
        text += f"{lack} only {listed(names, 3)}." if names else f"{lack} nothing."
        if not math.isnan(rate := found.event_rates[self.column]):
            text += f" {target.event_text} in {percent(rate)} of them"
            whole = np.flatnonzero(~found.lacks.any(axis=0))
            if names and len(whole):
                text += f", and in {percent(found.event_rates[whole[0]])} of the complete rows"
            text += "."
        return paragraph((text, ""))

    def column_name(self) -> str | None:
        names = self._found()[0].names
        return names[self.cursor] if names else None

    def action_list_rows(self) -> None:
        found = self._found()[0]
        rows, names = np.flatnonzero(found.pattern_of == self.column), _lacked(found, self.column)
        title = f"Without {listed(names, 3)}" if names else "Complete"
        Rows(self._bench.analysis, f"{title} · {counted(len(rows), 'row')}", rows, []).open()


def _resampled(shares: Floats, count: int) -> list[float]:
    starts = np.arange(count) * len(shares) // count
    lengths = np.diff(starts, append=len(shares)).clip(1)
    return [*(np.add.reduceat(shares, starts) / lengths).tolist()]
