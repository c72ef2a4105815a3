"""Sends only the part of a line that has changed. Textual begins at the widget's left edge."""

from bisect import bisect_right
from itertools import accumulate

from rich.console import Console, RenderableType
from rich.control import Control
from textual._compositor import ChopsUpdate


class _NarrowUpdate(ChopsUpdate):
    def render_segments(self, console: Console) -> str:
        sent = []
        for y, left, right in self.spans:
            for end, (x, strip) in zip(self.chop_ends[y], self.chops[y].items(), strict=False):
                if strip is not None and x < right and end > left:
                    # It starts with a whole segment, so never within a wide character.
                    starts = [0, *accumulate(segment.cell_length for segment in strip)]
                    start = starts[bisect_right(starts, max(left - x, 0)) - 1]
                    part = strip.crop(start, min(end, right) - x)
                    sent += [Control.move_to(x + start, y).segment.text, part.render(console)]
        return "".join(sent)


def narrowed(update: RenderableType | None) -> RenderableType | None:
    if not isinstance(update, ChopsUpdate):
        return update
    return _NarrowUpdate(update.chops, update.spans, update.chop_ends)
