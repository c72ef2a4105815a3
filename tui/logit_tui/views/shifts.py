"""One variable's drift, band by band."""

from logit_engine.evaluate.drift import Shift
from logit_engine.results.numbers import percent
from logit_engine.results.parts import BARS, Bar, Cell, Col, Listing
from logit_engine.table.titles import Titles


def bands_listing(shift: Shift, titles: Titles) -> Listing:
    name, most = shift.name or "", max(shift.before.max(), shift.after.max())
    rows: list[list[Cell]] = [
        [
            (titles.level(name, label), "strong" if at == shift.gainer else ""),
            *(percent(shift.before[at]), Bar(shift.before[at] / most)),
            *(percent(shift.after[at]), Bar(shift.after[at] / most, "second")),
        ]
        for at, label in enumerate(shift.labels)
    ]
    columns = [Col("", "text"), Col("Training"), BARS, Col("Test"), BARS]
    return Listing(
        f"{titles.variable(name) if name else 'The score'} · share of rows", columns, rows
    )
