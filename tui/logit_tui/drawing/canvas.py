"""What lies within a chart's axes: series, bands and regions, each over those before."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from logit_engine.results.parts import Mark, Regions, Series
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record
from logit_tui.drawing.axes import Axis
from logit_tui.drawing.fills import BRAILLE, HALVES, Pen, Sheet
from logit_tui.drawing.plotter import Cells, Curve, plot
from logit_tui.drawing.text import Span, printable, width_of

_BLANK = (" ", "")
GROUND = "mist"
_DASH = 3  # cells


class Styled(NamedTuple):
    series: Series
    tone: str
    sign: str

    @property
    def is_faint_line(self) -> bool:
        """Such lines look alike, so a label goes beside its line and not in the legend."""
        return self.series.kind == "line" and self.tone == "faint"


@record
class Look:
    ascii_only: bool = False
    shaded: bool = False  # the theme has a colour to lay behind text


@record
class Canvas:
    x: Axis
    y: Axis
    look: Look
    cells: list[list[Span]]  # a character and its tone

    @classmethod
    def blank(cls, x: Axis, y: Axis, look: Look, columns: int, rows: int) -> "Canvas":
        return cls(x, y, look, [[_BLANK] * columns for _ in range(rows)])

    def copy(self) -> "Canvas":
        return Canvas(self.x, self.y, self.look, [row[:] for row in self.cells])

    @property
    def columns(self) -> int:
        return len(self.cells[0])

    @property
    def rows(self) -> int:
        return len(self.cells)

    def draw(self, all_series: Sequence[Styled], spared: Collection[str] = ()) -> None:
        """Named lines that run through the same cells take turns, so that neither hides.

        Cells that hold a `spared` sign stay as they are.
        """
        for series, _, _ in all_series:
            if series.band:
                self._band(series.x, *series.band)
        strokes = sorted(all_series, key=lambda each: each.series.kind != "guide")
        # Dots in one cell share a colour, so a named faint line must not mix with the others.
        behind = [each for each in strokes if each.is_faint_line and each.series.label]
        layers = self._plotted(behind)
        layers += self._plotted([e for e in strokes if not (e.is_faint_line and e.series.label)])
        named = [
            e for e in strokes if e.series.kind == "line" and e.series.label and not e.is_faint_line
        ]
        if len(named) > 1:
            layers += [
                ({at: c for at, c in cells.items() if not at[1] // _DASH % 2}, tone)
                for cells, tone in self._plotted(named[::-1])
            ]
        for cells, tone in layers:
            free = {(r, c): s for (r, c), s in cells.items() if self.cells[r][c][0] not in spared}
            self._put(free, tone)

    def _plotted(self, strokes: Sequence[Styled]) -> list[tuple[Cells, str]]:
        curves = []
        for series, _, sign in strokes:
            x, y = self.x.share(series.x), self.y.share(series.y)
            if series.kind == "guide":
                x, y = _dotted(x, y, self.columns, self.rows)
            marker = sign if self.look.ascii_only or series.kind == "points" else "braille"
            curves.append(Curve(x, y, marker, series.kind == "line"))
        drawn = plot(curves, self.columns, self.rows)
        return [(cells, each.tone) for cells, each in zip(drawn, strokes, strict=True)]

    def _sheet(self, pen: Pen, stand_in: str) -> Sheet:
        return Sheet(self.columns, self.rows, Pen.of(stand_in) if self.look.ascii_only else pen)

    def _put(self, cells: Cells, tone: str) -> None:
        shaded = f"{GROUND} {tone}"
        for (row, column), sign in cells.items():
            line = self.cells[row]
            line[column] = sign, shaded if GROUND in line[column][1] else tone

    def _band(self, x: Floats, low: Floats, high: Floats) -> None:
        """Only where it is wide enough to tell from its line."""
        sheet = Sheet(self.columns, self.rows, HALVES)
        (across, up), order = sheet.shares, np.argsort(x)
        low, high = (
            np.interp(across, self.x.share(x)[order], self.y.share(edge)[order], np.nan, np.nan)
            for edge in (low, high)
        )
        inside = (low <= up[:, None]) & (up[:, None] <= high) & (high - low > 0.7 / self.rows)
        for (row, column), sign in sheet.filled(inside).items():
            under, tone = self.cells[row][column]
            if not self.look.shaded:
                if sign == "█" and under == " " and (row + column) % 2:
                    self.cells[row][column] = "·", "edge"
            elif sign == "█" or tone == GROUND or (tone == "rim" and under != sign):
                self.cells[row][column] = " ", GROUND
            else:
                self.cells[row][column] = sign, "rim"

    def divide(self, regions: Regions) -> None:
        """Draws the borders between the regions, and shades the second of two."""
        sheet = self._sheet(BRAILLE, ":" if regions.is_guide else "#")
        across, up = sheet.shares
        _, tall, wide = regions.scores.shape
        scores = _blend(up, tall) @ regions.scores.astype(np.float32) @ _blend(across, wide).T
        winner, best = np.zeros(scores.shape[1:], np.int8), scores[0]
        for number, own in enumerate(scores[1:], 1):
            winner[own > best], best = number, np.maximum(own, best)
        border = np.zeros(winner.shape, bool)
        border[:-1] = winner[:-1] != winner[1:]
        border[:, :-1] |= winner[:, :-1] != winner[:, 1:]
        cells = sheet.filled(border)
        if regions.is_guide:
            free = {at: c for at, c in cells.items() if self.cells[at[0]][at[1]] == _BLANK}
            return self._put(free, "faint")
        if self.look.shaded and len(scores) == 2:
            tall, wide = sheet.pen.bits.shape
            for line, sides in zip(self.cells, winner[tall // 2 :: tall, ::wide], strict=True):
                for column in np.flatnonzero(sides).tolist():
                    line[column] = line[column][0], f"{GROUND} {line[column][1]}"
        self._put(cells, "strong")

    def _cell(self, x: float, y: float) -> tuple[int, int]:
        return self.rows - 1 - self.y.cell(y, self.rows), self.x.cell(x, self.columns)

    def mark(self, mark: Mark) -> None:
        if not math.isfinite(mark.x + (mark.y or 0)):
            return
        if mark.y is not None:
            return self._put({self._cell(mark.x, mark.y): mark.sign}, mark.tone)
        column = self.x.cell(mark.x, self.columns)
        under = (line[column] for line in self.cells)
        free = [row for row, (c, tone) in enumerate(under) if c == " " or tone in ("rim", "edge")]
        self._put({(row, column): "┊" for row in free}, mark.tone)

    def share_out(self, groups: Sequence[Styled]) -> None:
        """A crowded cell shows the group with the largest share of its points there."""
        if len(groups) < 2:
            return
        edges = [(np.arange(n + 1) - 0.5) / max(n - 1, 1) for n in (self.rows, self.columns)]
        shares = np.array(
            [
                np.histogram2d(self.y.share(series.y), self.x.share(series.x), edges)[0]
                / max(len(series.x), 1)
                for series, _, _ in groups
            ]
        )
        for row, column in np.argwhere(np.count_nonzero(shares, axis=0) > 1):
            _, tone, sign = groups[int(shares[:, row, column].argmax())]
            self.cells[self.rows - 1 - row][column] = sign, tone

    def tag(self, lines: Sequence[Styled]) -> None:
        """Puts each line's sign on it, at different places along the chart."""
        for number, (series, tone, sign) in enumerate(lines):
            if place := self._along(series, 0.2 + 0.65 * (number + 0.5) / len(lines)):
                self._put({place: sign}, tone)

    def name(self, lines: Sequence[Styled]) -> None:
        """Writes each line's label beside it, where that covers nothing."""
        for series, _, _ in lines:
            text = "".join(c if width_of(c) == 1 else "?" for c in printable(series.label))
            places = (self._along(series, share) for share in (0.97, 0.75, 0.55, 0.4, 0.25))
            for row, column in ((p[0] + dy, p[1]) for p in places if p for dy in (-1, 1)):
                start = max(column - len(text), 0)
                under = self.cells[row][start : start + len(text)] if 0 <= row < self.rows else []
                if sum(c == " " or tone in ("rim", "edge") for c, tone in under) == len(text):
                    self._put({(row, start + at): c for at, c in enumerate(text)}, "muted")
                    break

    def _along(self, series: Series, share: float) -> tuple[int, int] | None:
        """The cell of the point that is nearest to that share of the width, if it is in sight."""
        if not len(series.x):
            return None
        at = int(np.nan_to_num(np.abs(self.x.share(series.x) - share), nan=9).argmin())
        x, y = series.x[at], series.y[at]
        return self._cell(x, y) if math.isfinite(x) and abs(self.y.share(y) - 0.5) < 0.51 else None


def _dotted(x: Floats, y: Floats, columns: int, rows: int) -> tuple[Floats, Floats]:
    keep = np.isfinite(x + y)
    x, y = x[keep].clip(-2, 3), y[keep].clip(-2, 3)
    if not len(x):
        return x, y
    along = np.append(0, np.cumsum(np.hypot(np.diff(x) * (columns - 1), np.diff(y) * 2 * rows)))
    stops = np.arange(0, along[-1] + 0.5, 1.5)
    return np.interp(stops, along, x), np.interp(stops, along, y)


def _blend(shares: Floats, knots: int) -> Floats:
    """The matrix that interpolates between evenly spaced knots."""
    distances = np.abs(shares.clip(0, 1)[:, None] * (knots - 1) - np.arange(knots))
    return np.asarray(np.maximum(1 - distances, 0), np.float32)
