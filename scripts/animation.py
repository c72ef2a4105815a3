"""Records the README's animation from the running app: `python -m scripts.animation`."""

import asyncio
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from tests.explorer.driver import Driver, explore

SIZE = COLUMNS, ROWS = 120, 36
CHOICES = {"solver": "single-layer", "scale": "minmax", "learning_rate": 0.1, "epochs": 300}
PICTURE = Path(__file__).parents[1] / "docs" / "animation.svg"
WIDTH, HEIGHT, MARGIN = 9, 19, 12
PAPER = "121212"
BRAILLE = 0x2800
DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
# Top and height, in eighths of a cell. Fonts leave seams between these.
BLOCKS = {"▀": (0, 4), **{chr(0x2580 + n): (8 - n, n) for n in range(1, 9)}}


class Cell(NamedTuple):
    sign: str
    ink: str
    paper: str
    bold: bool


Screen = list[list[Cell]]
Placed = tuple[int, int, Cell]  # its row and column first


class Recorder:
    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.screens: list[Screen] = []
        self.seconds: list[float] = []

    def hold(self, seconds: float) -> None:
        rows = (self.driver.terminal.buffer[y] for y in range(ROWS))
        cells = ((row[x] for x in range(COLUMNS)) for row in rows)
        self.screens.append([[Cell(c.data, c.fg, c.bg, c.bold) for c in row] for row in cells])
        self.seconds.append(seconds)

    async def press(self, keys: str, seconds: float) -> None:
        for key in keys.split():
            await self.driver.press(key)
            self.hold(seconds)

    async def watch_run(self) -> None:
        """Plays the finished run again, and takes every frame, however busy the machine is."""
        sent, app = self.driver.output, self.driver.app
        await self.driver.send("t")
        while not app.settled:
            before = len(sent)
            await self.driver.until(lambda before=before: len(sent) > before or app.settled)
            self.hold(0.06)
        await self.driver.settle()


async def record() -> tuple[Recorder, int]:
    """With the frame that stands for all where nothing can move."""
    async with explore("weather", SIZE, **CHOICES) as driver:
        recorder = Recorder(driver)
        await driver.press("3")
        await recorder.watch_run()
        recorder.hold(1.8)
        await driver.press("f")
        await recorder.watch_run()
        recorder.hold(1.6)
        poster = len(recorder.screens) - 1
        await recorder.press("5", 1)
        await recorder.press("left " * 34, 0.09)
        await recorder.press("y", 2.2)
    return recorder, poster


def lifetimes(screens: list[Screen]) -> dict[tuple[int, int], list[Placed]]:
    """The cells, by the first frame that has them and the first that no longer does."""
    found = defaultdict(list)
    for row in range(ROWS):
        for column in range(COLUMNS):
            start = 0
            for cell, frames in groupby(_as_seen(screen[row][column]) for screen in screens):
                end = start + len(list(frames))
                if cell.sign != " " or cell.paper != PAPER:
                    found[start, end].append((row, column, cell))
                start = end
    return found


def _as_seen(cell: Cell) -> Cell:
    return cell._replace(ink="", bold=False) if cell.sign == " " else cell


def shapes(cells: list[Placed]) -> Iterator[str]:
    """Each character is placed by itself, so that the picture does not depend on the font."""
    strips: dict[tuple[str, float, float], list[int]] = defaultdict(list)
    dots: dict[str, str] = defaultdict(str)
    letters: dict[tuple[int, str, bool], dict[int, str]] = defaultdict(dict)
    for row, column, (sign, ink, paper, bold) in cells:
        x, y = column * WIDTH, row * HEIGHT
        if paper != PAPER:
            strips[paper, y, HEIGHT].append(column)
        if sign in BLOCKS:
            top, height = (eighths * HEIGHT / 8 for eighths in BLOCKS[sign])
            strips[ink, y + top, height].append(column)
        elif 0 <= (bits := ord(sign) - BRAILLE) < 256:
            for across, down in (dot for bit, dot in enumerate(DOTS) if bits >> bit & 1):
                dots[ink] += f"M{x + 2 + 4.5 * across:g} {y + 2.4 + 4.75 * down:.0f}h0"
        elif sign != " ":
            letters[y, ink, bold][x] = sign
    areas: dict[str, str] = defaultdict(str)
    for (colour, top, height), columns in sorted(strips.items(), key=lambda each: -each[0][2]):
        for _, run in groupby(enumerate(columns), lambda pair: pair[1] - pair[0]):
            first, *others = (column for _, column in run)
            width = (1 + len(others)) * WIDTH
            areas[colour] += f"M{first * WIDTH} {top:g}h{width}v{height:g}h-{width}z"
    yield from (f'<path class="a" fill="#{colour}" d="{d}"/>' for colour, d in areas.items())
    yield from (f'<path stroke="#{colour}" d="{d}"/>' for colour, d in dots.items())
    for (y, ink, bold), signs in letters.items():
        pen = f'fill="#{ink}"' + ' class="b"' * bold
        places, text = " ".join(map(str, signs)), escape("".join(signs.values()))
        yield f'<text x="{places}" y="{y + 14}" {pen}>{text}</text>'


def animated(screens: list[Screen], seconds: list[float], poster: int) -> str:
    """Each group of cells is displayed for its own part of the loop."""
    times = [0.0, *accumulate(seconds)]
    width, height = COLUMNS * WIDTH + 2 * MARGIN, ROWS * HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-size="15.2" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" stroke-width="2.6" '
        'stroke-linecap="round"><style>.a{shape-rendering:crispEdges}.b{font-weight:bold}</style>'
        f'<rect width="{width}" height="{height}" rx="10" fill="#{PAPER}"/>'
        f'<g transform="translate({MARGIN} {MARGIN})">'
    ]
    for (start, end), cells in sorted(lifetimes(screens).items()):
        shares = ";".join(f"{times[at] / times[-1]:.4f}" for at in (start, end))
        parts.append(
            ("<g>" if start <= poster < end else '<g display="none">')
            + f'<animate attributeName="display" values="none;inline;none" keyTimes="0;{shares}" '
            + f'dur="{times[-1]:.1f}s" calcMode="discrete" repeatCount="indefinite"/>'
            + f"{''.join(shapes(cells))}</g>"
        )
    return "\n".join([*parts, "</g></svg>\n"])


if __name__ == "__main__":
    os.environ["COLORTERM"] = "truecolor"
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        recorder, poster = asyncio.run(record())
    PICTURE.write_text(animated(recorder.screens, recorder.seconds, poster), encoding="utf-8")
