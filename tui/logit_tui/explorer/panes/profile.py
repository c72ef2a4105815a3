"""The profile of one column, which Data and Prepare both show."""

from logit_tui.drawing.tables import table_lines
from logit_tui.drawing.text import Line, fitted, line_width, wrapped
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.panel import Content
from logit_tui.views.columns import Standing, profile_listings
from logit_tui.views.remedies import without_flags


def profile_content(bench: Workbench, focused: Standing, rows: int) -> Content:
    """For a panel that is `rows` high."""
    most = max(3, min(rows - 9, 24))
    details = focused.name, focused.is_category, most
    summary, bands = bench.need(profile_listings, *details, browsing=True)
    notes = [f"{bands.note} is on the right."] if bands.note else []
    if bench.spec.target is None and focused.part == "target":
        notes.append("This is the target by default. Press T on another column to change that.")
    elif bench.spec.target is None and len(bands.rows) == 2:
        notes.append(f"The target is a guess. Press T to predict {focused.name} instead.")
    notes += [without_flags(notice.text) for notice in focused.column.notices]

    def draw(width: int, height: int) -> list[Line]:
        drawn: list[Line] = []
        for label, value in summary:
            half = (width - 2) // 2
            fits = label != "missing" and len(label) + len(value) < half
            cell: Line = [
                (label, "muted"),
                (fitted(value, (half if fits else width) - len(label), True), ""),
            ]
            if fits and drawn and line_width(drawn[-1]) == half:
                drawn[-1] += [(" " * (width - 2 * half), ""), *cell]
            else:
                drawn.append(cell)
        drawn += [[], *table_lines(bands, width)]
        for note in notes:
            more = [[], *wrapped([(note, "muted")], width)]
            if len(drawn + more) <= height:
                drawn += more
        return drawn

    return Content(draw, f"{focused.name} · {focused.kind}")
