"""Draws the README's picture from the running app: `python -m scripts.screenshot`."""

import asyncio
import io
import os
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

from rich.color import Color

from tests.explorer.driver import explore

SIZE = (100, 24)
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 12
PICTURE = Path(__file__).parents[1] / "docs" / "screenshot.svg"
BRAILLE = 0x2800
DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def hex_of(colour: Color) -> str:
    return colour.get_truecolor().hex


def draw_run(out: io.StringIO, text: str, style, column: int, row: int) -> None:
    """Each character is placed by itself, so that the picture does not depend on the font."""
    left, top, ink = column * CELL_WIDTH, row * CELL_HEIGHT, hex_of(style.color)
    box = f'x="{left}" y="{top}" width="{len(text) * CELL_WIDTH}" height="{CELL_HEIGHT}"'
    out.write(f'<rect {box} fill="{hex_of(style.bgcolor)}" shape-rendering="crispEdges"/>')
    letters = {}
    for x, character in zip(range(left, 10**6, CELL_WIDTH), text, strict=False):
        if 0 <= (bits := ord(character) - BRAILLE) < 256:
            for across, down in (dot for bit, dot in enumerate(DOTS) if bits >> bit & 1):
                centre = f'cx="{x + 2.2 + 4.5 * across}" cy="{top + 2.4 + 4.75 * down}"'
                out.write(f'<circle {centre} r="1.3" fill="{ink}"/>')
        elif character != " ":
            letters[x] = character
    if letters:
        look = f'fill="{ink}"' + ' font-weight="bold"' * bool(style.bold)
        places, shown = " ".join(map(str, letters)), escape("".join(letters.values()))
        out.write(f'<text x="{places}" y="{top + 14}" {look}>{shown}</text>\n')


async def main() -> None:
    async with explore("weather", SIZE) as driver:
        await driver.press("5 y")
        strips = driver.strips
    width, height = SIZE[0] * CELL_WIDTH + 2 * MARGIN, SIZE[1] * CELL_HEIGHT + 2 * MARGIN
    out = io.StringIO()
    out.write(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-size="15.2" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">'
        f'<rect width="{width}" height="{height}" rx="10" fill="#121212"/>'
        f'<g transform="translate({MARGIN} {MARGIN})">\n'
    )
    for row, strip in enumerate(strips):
        column = 0
        for segment in strip:
            draw_run(out, segment.text, segment.style, column, row)
            column += len(segment.text)
    PICTURE.write_text(out.getvalue() + "</g></svg>\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        asyncio.run(main())
