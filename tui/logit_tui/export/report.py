"""What a report says, and in which order, whether it becomes a web page or Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from logit_engine.analysis import Analysis
from logit_engine.explain.odds import OddsRow
from logit_engine.results import inference, overview, reduction, selection
from logit_engine.results.coefficients import coefficient_listing, odds_listing
from logit_engine.results.numbers import count
from logit_engine.results.parts import Cell, Col, Listing, facts, text_of
from logit_engine.results.sentences import read_odds
from logit_engine.spec.options import OPTIONS
from logit_engine.support.wording import listed
from logit_tui.export.command import command_for
from logit_tui.views import summary
from logit_tui.views.evaluation import auc_text, judged_rows

_CHOICES_ALWAYS_SHOWN = ("categories", "scale", "missing", "test_size", "seed", "penalty")
# Where an option's own name would not tell a reader enough.
_CHOICES = {
    "na": "Markers of missing values",
    "use": "Columns used",
    "drop": "Columns left out",
    "categories": "Encoding of categories",
    "scale": "Scaling",
    "missing": "Missing values",
    "interact": "Interactions",
    "test_size": "Share held out",
    "extract": "Extraction",
    "select": "Selection",
    "adopt": "Variables adopted",
    "ci": "Intervals",
    "se": "Standard errors",
    "cv": "Cross-validation folds",
}
_MOST_NAMES = 40
_MOST_LOADINGS = 8


@dataclass(frozen=True)
class Report:
    title: str
    model: str
    verdict: str
    notices: list[tuple[str, str]]  # severity and text, the worst first
    sections: dict[str, list[Listing]]
    command: str
    version: str


DATA, EFFECTS, MODEL, ROUTE, EVALUATION = (
    "Data and choices",
    "Effects",
    "Model",
    "How the model was found",
    "Evaluation",
)


def report_of(analysis: Analysis, source: str) -> Report:
    notices = sorted(analysis.notices, key=lambda notice: -notice.severity)
    sections = {
        DATA: [_data(analysis), _choices(analysis)],
        EFFECTS: _effects(analysis),
        MODEL: _model(analysis),
        ROUTE: _route(analysis),
        EVALUATION: _evaluation(analysis),
    }
    return Report(
        overview.outcome_text(analysis.outcome),
        overview.model_text(analysis),
        f"On {judged_rows(analysis.scores)}: {auc_text(analysis.scores)}",
        [(overview.SEVERITIES[notice.severity][0], notice.text) for notice in notices],
        {name: list(map(_for_page, listings)) for name, listings in sections.items()},
        command_for(analysis.spec, source),
        version("logit-tui"),
    )


def clearest(rows: Sequence[OddsRow], most: int) -> list[OddsRow]:
    """The effects with the least p-values, or else the largest ones, in their own order."""
    ranks = sorted(
        (row.adjusted.p or 0, -abs(row.adjusted.value), at)
        for at, row in enumerate(rows)
        if row.adjusted
    )
    return [rows[at] for at in sorted(at for *_, at in ranks[:most])]


def _for_page(listing: Listing) -> Listing:
    """Without the terminal's graphics and padding, and with a tone in every cell."""

    def toned(cell: Cell) -> Cell:
        return text_of(cell).strip(), cell[1] if isinstance(cell, tuple) else ""

    kept = [at for at, column in enumerate(listing.columns) if column.kind != "graphic"]
    columns = [listing.columns[at] for at in kept]
    return replace(
        listing,
        columns=[replace(column, header=text_of(column.header).strip()) for column in columns],
        rows=[[toned(row[at]) for at in kept] for row in listing.rows],
    )


def _described(title: str, pairs: list[tuple[str, Cell]]) -> Listing:
    return replace(facts(title, pairs), columns=[Col("", "text")] * 2)


def _data(analysis: Analysis) -> Listing:
    table, rows = analysis.schema, analysis.row_counts
    pairs: list[tuple[str, Cell]] = [
        ("File", " · ".join(filter(None, [table.name, table.read_as]))),
        ("Rows read", count(rows.read)),
        ("Rows used", overview.rows_text(analysis)),
        ("Outcome", overview.outcome_text(analysis.outcome)),
        ("Variables", listed(analysis.fitted.recipe.variables, _MOST_NAMES) or "none"),
    ]
    return _described("Data", pairs)


def _choices(analysis: Analysis) -> Listing:
    spec = analysis.spec.but(test_size=analysis.spec.test_share)
    shown = {*_CHOICES_ALWAYS_SHOWN, *spec.changes()} - {"target", "tests", "show"}
    pairs: list[tuple[str, Cell]] = []
    for name, option in OPTIONS.items():
        if name in shown:
            value = getattr(spec, name)
            text = "yes" if value is True else "; ".join(option.syntax.write(value))
            pairs.append((_CHOICES.get(name, name.replace("_", " ").capitalize()), text or "none"))
    return _described("Choices", pairs)


def _effects(analysis: Analysis) -> Iterator[Listing]:
    odds = odds_listing(analysis)
    for example in clearest(analysis.odds, 1):
        yield replace(odds, note=f"{odds.note} {read_odds(analysis, example)}")
    if "effects" in analysis.spec.show:
        yield inference.effects_listing(analysis)


def _model(analysis: Analysis) -> Iterator[Listing]:
    yield coefficient_listing(analysis)
    yield overview.fit_facts(analysis)
    if analysis.spec.tests:
        yield inference.tests_listing(analysis)
    # The influential rows are left out: a report is passed on, and rows are people.
    if "diagnostics" in analysis.spec.show:
        yield inference.inflation_listing(analysis)


def _route(analysis: Analysis) -> Iterator[Listing]:
    if analysis.spec.adopt is None and (search := analysis.search):
        yield selection.steps_listing(search, search.variables)
    if (extraction := analysis.recipe.extraction) and extraction.explained is not None:
        yield reduction.variance_listing(extraction)
        shown = range(len(extraction.names))[:_MOST_LOADINGS]
        yield reduction.loadings_listing(analysis, extraction, shown)


def _evaluation(analysis: Analysis) -> list[Listing]:
    confusion, *rest = summary.evaluation_tables(analysis, ["calibration"])
    # A page has room for the classes' whole names.
    columns = [confusion.columns[0], *map(Col, analysis.outcome.classes)]
    return [replace(confusion, columns=columns), *rest]
