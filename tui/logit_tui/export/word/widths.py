"""Fitting a table's columns to a page. All sizes are in points."""

from logit_engine.results.parts import Listing, is_heading, is_level, text_of
from logit_engine.support.records import record
from logit_tui.export.word.styles import MARGIN, PAGE, TABLE_POINTS
from logit_tui.export.word.typography import ems

PADDING, INDENT = 4, 10  # on each side of a cell, and before a level
_UPRIGHT, _SIDEWAYS = (side.pt - 2 * MARGIN.pt for side in PAGE)
_SMALL = 8.0
_BOLD = 1.08
_LEAST_TEXT, _MOST_FIGURES = 11, 16  # ems, beyond which text and figures may wrap


@record
class Fitting:
    size: float  # of the type
    is_sideways: bool
    parts: list[dict[int, float]]  # the width of each column. Every part repeats the first


def fitting(listing: Listing) -> Fitting:
    """Text wraps first, then the type shrinks, then the page turns, and last the table is cut."""
    needs = [_needs(listing, at) for at in range(len(listing.columns))]
    for room, size in (
        (_UPRIGHT, TABLE_POINTS),
        (_UPRIGHT, _SMALL),
        (_SIDEWAYS, TABLE_POINTS),
        (_SIDEWAYS, _SMALL),
    ):
        sizes = [(least * size + 2 * PADDING, most * size + 2 * PADDING) for least, most in needs]
        if sum(least for least, _ in sizes) <= room:
            break
    parts, used = [[0]], sizes[0][0]
    for at, (least, _) in enumerate(sizes[1:], 1):
        if used + least > room:
            parts.append([0])
            used = sizes[0][0]
        parts[-1].append(at)
        used += least
    shared = [_shared({at: sizes[at] for at in part}, room) for part in parts]
    return Fitting(size, room == _SIDEWAYS, shared)


def _needs(listing: Listing, at: int) -> tuple[float, float]:
    """The least width, and that at which nothing wraps, in ems."""
    column = listing.columns[at]
    body = max(
        ems(text_of(cell)) * (_BOLD if is_heading(cell) else 1) + is_level(cell) * INDENT / _SMALL
        for cell in {row[at] for row in listing.rows}
    )
    header = text_of(column.header)
    word = _BOLD * max(map(ems, header.split()), default=0)
    most = _MOST_FIGURES if column.kind == "number" else _LEAST_TEXT
    return min(max(body, word), most), max(body, _BOLD * ems(header))


def _shared(sizes: dict[int, tuple[float, float]], room: float) -> dict[int, float]:
    least, most = (sum(ends) for ends in zip(*sizes.values(), strict=True))
    if most <= room:
        # Figures stay near their names in a table of few columns.
        more = min((room - most) / len(sizes), 40)
        return {at: high + more for at, (_, high) in sizes.items()}
    share = (room - least) / (most - least)
    return {at: low + share * (high - low) for at, (low, high) in sizes.items()}
