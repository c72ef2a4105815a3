"""Draws the README's picture from the running app: `python -m scripts.screenshot`."""

import asyncio
import io
import os
import tempfile
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

from tests.explorer.driver import explore

SIZE = (100, 24)
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 12
PICTURE = Path(__file__).parents[1] / "docs" / "screenshot.svg"
BRAILLE = 0x2800
DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def draw_run(
    out: io.StringIO, text: str, look: tuple[str, str, bool], column: int, row: int
) -> None:
    """Each character is placed by itself, so that the picture does not depend on the font."""
    left, top, ink, paper = column * CELL_WIDTH, row * CELL_HEIGHT, f"#{look[0]}", f"#{look[1]}"
    box = f'x="{left}" y="{top}" width="{len(text) * CELL_WIDTH}" height="{CELL_HEIGHT}"'
    out.write(f'<rect {box} fill="{paper}" shape-rendering="crispEdges"/>')
    letters = {}
    for x, character in zip(range(left, 10**6, CELL_WIDTH), text, strict=False):
        if 0 <= (bits := ord(character) - BRAILLE) < 256:
            for across, down in (dot for bit, dot in enumerate(DOTS) if bits >> bit & 1):
                centre = f'cx="{x + 2.2 + 4.5 * across}" cy="{top + 2.4 + 4.75 * down}"'
                out.write(f'<circle {centre} r="1.3" fill="{ink}"/>')
        elif character != " ":
            letters[x] = character
    if letters:
        pen = f'fill="{ink}"' + ' font-weight="bold"' * look[2]
        places, shown = " ".join(map(str, letters)), escape("".join(letters.values()))
        out.write(f'<text x="{places}" y="{top + 14}" {pen}>{shown}</text>\n')


async def main() -> None:
    async with explore("weather", SIZE) as driver:
        await driver.press("5 y")
        cells = driver.terminal.buffer
    width, height = SIZE[0] * CELL_WIDTH + 2 * MARGIN, SIZE[1] * CELL_HEIGHT + 2 * MARGIN
    out = io.StringIO()
    out.write(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-size="15.2" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">'
        f'<rect width="{width}" height="{height}" rx="10" fill="#121212"/>'
        f'<g transform="translate({MARGIN} {MARGIN})">\n'
    )
    for row in range(SIZE[1]):
        line, column = [cells[row][x] for x in range(SIZE[0])], 0
        for look, run in groupby(line, lambda cell: (cell.fg, cell.bg, cell.bold)):
            text = "".join(cell.data for cell in run)
            draw_run(out, text, look, column, row)
            column += len(text)
    PICTURE.write_text(out.getvalue() + "</g></svg>\n", encoding="utf-8")


if __name__ == "__main__":
    os.environ["COLORTERM"] = "truecolor"
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        asyncio.run(main())
