"""The profile of one column, which Data and Prepare both show."""

from logit_engine.spec import Stage
from logit_tui.drawing.tables import table_lines
from logit_tui.drawing.text import Line, fitted, line_width, wrapped
from logit_tui.state.workbench import Workbench
from logit_tui.views.columns import Standing, profile_listings
from logit_tui.widgets.panel import Content


def profile_content(bench: Workbench, focused: Standing, rows: int) -> Content:
    """For a panel that is `rows` high."""
    most = max(3, min(rows - 9, 24))
    details = focused.name, focused.is_category, most
    summary, bands = bench.need(Stage.PREPARE, profile_listings, *details, browsing=True)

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
        notes = [notice.text for notice in focused.column.notices]
        notes.insert(0, f"{bands.note} is on the right." if bands.note else "")
        more = [line for note in notes if note for line in [[], *wrapped([(note, "muted")], width)]]
        return drawn + more if len(drawn + more) <= height else drawn

    return Content(draw, f"{focused.name} · {focused.kind}")
