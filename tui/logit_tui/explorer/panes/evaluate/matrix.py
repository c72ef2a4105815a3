"""The confusion matrix, with each cell shaded by its share of its row."""

from collections.abc import Collection, Sequence
from functools import partial

from textual.renderables.digits import DIGITS, DIGITS3X3_BOLD

from logit_engine.evaluate.confusion import Cell, Confusion
from logit_engine.results.judging.evaluation import confusion_listing
from logit_engine.results.numbers import count, percent
from logit_tui.drawing.palettes import has_shades
from logit_tui.drawing.text import Line, Span, fitted, middled, shortened, width_of
from logit_tui.explorer.widgets.panel import Content
from logit_tui.explorer.widgets.tiles import Tiles, TileView

_KINDS = [("TN", "true negative"), ("FP", "false positive")]
_KINDS += [("FN", "false negative"), ("TP", "true positive")]
_SHADES = (0.1, 0.3, 0.55, 0.8)
_TEXTURES = " ░░▒▓"  # for a terminal without shades


def _shade(confusion: Confusion, cell: Cell) -> tuple[float, int, str]:
    share = float(confusion.counts[cell] / (confusion.counts[cell[0]].sum() or 1))
    shade = sum(share >= least for least in _SHADES)
    return share, shade, f"{'cool' if cell[0] == cell[1] else 'warm'}{shade}"


def _large(text: str) -> list[str]:
    """Digits that are three lines high."""
    return [
        "".join(
            DIGITS3X3_BOLD[3 * DIGITS.index(sign) + line].ljust(3)
            if sign.isdigit()
            else f"  {sign}"[line]
            for sign in text
        )
        for line in range(3)
    ]


class Matrix(TileView):
    """Ruled where there is room for that. Many classes are plain tiles, which scroll."""

    def __init__(self, ascii_only: bool) -> None:
        super().__init__("matrix")
        self._ascii_only = ascii_only

    def content(
        self, confusion: Confusion, classes: Sequence[str], marked: Collection[Cell], rows: str
    ) -> Content:
        """One marked cell is the cursor. Several are those that a rate is made of."""
        self.load(len(classes), len(classes))
        self.cursor, self.column = min(marked, default=(0, 0))
        draw = partial(self._lines_of, confusion, classes, marked)
        table = partial(confusion_listing, confusion, classes)
        return Content(draw, f"Confusion · {rows}", self.position, len(marked) == 1, table)

    def _lines_of(
        self,
        confusion: Confusion,
        classes: Sequence[str],
        marked: Collection[Cell],
        width: int,
        height: int,
    ) -> list[Line]:
        k, counts = len(classes), confusion.counts
        total = len(count(counts.sum()))
        names = min(max(6, *map(width_of, classes)), max(width // 5, 6))
        across, down = (width - names - total - 3) // k - 1, (height - 3) // k - 1
        if across < total + (4 if k == 2 else 2) or down < 1:
            return self.lines(self._tiles(confusion, classes, min(names + 4, 14)), width, height)
        self.hidden, down = "", min(down, across // 2)
        indent, words = " " * (names + 1), max(map(width_of, classes)) + 6 <= across

        def along(texts: Sequence[str], tone: str) -> Line:
            return [(middled(shortened(text, across), across + 1), tone) for text in texts]

        word = "predicted" if max(map(width_of, classes)) + 12 <= across else "pred."
        heads = along([f"{word} {name}" if words else name for name in classes], "heading")
        drawn: list[Line] = [[(fitted("actual", names, True) + "  ", "muted"), *heads]]
        if not words and height > 3 + k * (down + 1):
            drawn.insert(0, [(indent + middled("predicted", k * (across + 1)), "muted")])
        elif not words:
            drawn[0][0] = fitted("pred.→", names, True) + "  ", "muted"
        for row in range(k):
            drawn.append([(indent, ""), *_rule(row, k, across, marked)])
            cells = [self._cell(confusion, (row, at), across, down, marked) for at in range(k)]
            for at, parts in enumerate(zip(*cells, strict=True)):
                is_middle = at == (down - 1) // 2
                name = shortened(classes[row], names) * is_middle
                line: Line = [(fitted(name, names, True) + " ", "heading")]
                for column, part in enumerate([*parts, Line()]):
                    is_marked = (row, column - 1) in marked or (row, column) in marked
                    line += [("┃", "strong") if is_marked else ("│", "faint"), *part]
                size = count(counts[row].sum()) * is_middle
                drawn.append([*line, (size.rjust(total + 1), "muted")])
        drawn.append([(indent, ""), *_rule(k, k, across, marked)])
        sums = along([count(size) for size in counts.sum(axis=0)], "muted")
        drawn.append([(indent + " ", ""), *sums, (count(counts.sum()).rjust(total + 1), "muted")])
        return [*[[]] * ((height - len(drawn)) // 2), *drawn]

    def _cell(
        self, confusion: Confusion, cell: Cell, width: int, height: int, marked: Collection[Cell]
    ) -> list[Line]:
        share, shade, tone = _shade(confusion, cell)
        size, sign = count(confusion.counts[cell]), "▸ " * ([cell] == list(marked))
        short, long = _KINDS[2 * cell[0] + cell[1]] if len(confusion.counts) == 2 else ("", "")
        kind = f"{short} · {long}" if short and width >= 23 else short
        texts = [(f"{sign}{short} {size}" if short else sign + size, "bold"), (percent(share), "")]
        if height >= 3 and kind:
            texts = [(sign + kind, ""), (size, "bold"), (percent(share), "")]
        # The largest count decides, so that the digits keep their size as the threshold moves.
        fits = 3 * len(count(confusion.counts.sum(axis=1).max())) + 2 <= width
        if height >= 5 and fits and not self._ascii_only:
            digits = [(line, "") for line in _large(size)]
            texts = [
                ((sign + kind).strip(), ""),
                *digits,
                (f"{percent(share)} of the row" if width > 17 else percent(share), ""),
            ]
        texts, ground = texts[:height], " " if has_shades(self.app.theme) else _TEXTURES[shade]
        above = (height - len(texts)) // 2
        texts = [*[("", "")] * above, *texts, *[("", "")] * (height - above - len(texts))]
        lines: list[Line] = []
        for text, weight in texts:
            text = f" {text} " if text and len(text) + 2 <= width else text[:width]
            left, right = (width - len(text)) // 2, (width - len(text) + 1) // 2
            lines.append(
                [(ground * left, tone), (text, f"{tone} {weight}".strip()), (ground * right, tone)]
            )
        return lines

    def _tiles(self, confusion: Confusion, classes: Sequence[str], names: int) -> Tiles:
        digits, least = len(str(len(classes))), len(count(confusion.counts.sum(axis=1).max())) + 1
        margin = 2 + digits + 1 + names + 1

        def name(row: int) -> Line:
            return [(f"{row + 1:>{digits}} ", "faint"), (shortened(classes[row], names), "")]

        def heads(shown: range, size: int) -> list[Line]:
            is_named = max(map(width_of, classes)) < size
            texts = (classes[at] if is_named else str(at + 1) for at in shown)
            numbers = [(" " + middled(text, size - 1), "heading") for text in texts]
            corner = "actual ↓ pred. →" if margin > 16 else "predicted →"
            return [[(fitted(corner, margin - 1, True) + " ", "muted"), *numbers]]

        def tile(row: int, column: int) -> Span:
            size, tone = confusion.counts[row, column], _shade(confusion, (row, column))[2]
            if len(classes) == 2:
                return f"{_KINDS[2 * row + column][0]} {count(size)}", tone
            return (count(size), tone) if size else ("·", "cool0 faint")

        return Tiles(
            margin, name, heads, tile, (max(least + 3 * (len(classes) == 2), 3), 12), most_height=3
        )


def _rule(above: int, count: int, width: int, marked: Collection[Cell]) -> Line:
    """The line above that row of cells. It is heavy around those that are marked."""
    line: Line = []
    for column in range(count + 1):
        around = [(above + up, column + left) in marked for up in (-1, 0) for left in (-1, 0)]
        if any(around):
            north_west, north_east, south_west, south_east = around
            north, south = north_west or north_east, south_west or south_east
            west, east = north_west or south_west, north_east or south_east
            signs = "┏┓┳", "┗┛┻", "┣┫╋"
            line.append((signs[north + (north and south)][west + (west and east)], "strong"))
        else:
            signs = "┌┬┐", "├┼┤", "└┴┘"
            row = signs[(above > 0) + (above == count)]
            line.append((row[(column > 0) + (column == count)], "faint"))
        if column < count:
            is_marked = around[1] or around[3]
            line.append(("━" * width, "strong") if is_marked else ("─" * width, "faint"))
    return line
