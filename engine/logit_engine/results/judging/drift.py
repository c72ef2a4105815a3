"""How chosen test rows, or a file that is scored, differ from the training rows."""

from logit_engine.evaluate.drift import LARGE, MODERATE, Drift, Shift
from logit_engine.inference import Inference
from logit_engine.results.numbers import fixed, percent
from logit_engine.results.parts import BARS, Bar, Cell, Col, Columns, Listing, tabulated
from logit_engine.results.section import EVALUATION, Json, Section
from logit_engine.table.titles import Titles

_FULL_BAR = 4 * LARGE  # so that one huge index does not flatten the others
_NOTE = (
    f"The population stability index sets two spreads against each other, over a category's "
    f"levels or a number's training deciles. Under {MODERATE} is steady, and over {LARGE} large."
)


def _size(shift: Shift) -> Cell:
    if shift.psi < MODERATE:
        return "steady", "muted"
    if not shift.is_beyond_chance:
        return "may be chance", "muted"
    return ("large", "warn") if shift.is_large else "moderate"


def drift_listing(drift: Drift, titles: Titles, rows: str = "Test") -> Listing:
    shifts = [*filter(None, [drift.score]), *drift.variables]

    def name(shift: Shift) -> Cell:
        return ("The score", "accent") if shift.name is None else titles.variable(shift.name)

    columns: Columns[Shift] = [
        (Col("Variable", "text"), name),
        (Col("PSI"), lambda each: fixed(each.psi)),
        (BARS, lambda each: Bar(min(each.psi / _FULL_BAR, 1))),
        (Col("Shift", "label"), _size),
        (Col("Grew most", "text"), lambda each: each.gainer_text(titles)),
        (Col("Training"), lambda each: percent(each.before[each.gainer])),
        (Col(rows), lambda each: percent(each.after[each.gainer])),
    ]
    return tabulated("Drift from the training rows", columns, shifts, _NOTE)


def drift_data(drift: Drift) -> Json:
    return {"drift": drift.by_variable, "score_drift": drift.score and drift.score.psi}


def _listing(analysis: Inference) -> Listing:
    return drift_listing(analysis.drift, analysis.titles)


SECTIONS = [
    Section(
        "",
        EVALUATION,
        lambda a: drift_data(a.drift),
        _listing,
        view="Drift",
        when=lambda a: a.spec.chooses_test_rows,
        for_sets=True,
    )
]
