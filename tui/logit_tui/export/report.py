"""What a report says, and in which order, whatever its format."""

from dataclasses import field, replace
from importlib.metadata import version

from logit_engine.analysis import Analysis
from logit_engine.results import contents
from logit_engine.results.equation.text import equation_listing
from logit_engine.results.judging.evaluation import verdict
from logit_engine.results.model import overview
from logit_engine.results.numbers import count
from logit_engine.results.parts import (
    Cell,
    Chart,
    Col,
    Forest,
    Listing,
    facts,
    is_formula,
    is_level,
    text_of,
    tone_of,
)
from logit_engine.results.section import CHAPTERS, DATA
from logit_engine.spec.options import OPTIONS
from logit_engine.support.records import record
from logit_engine.support.wording import listed
from logit_tui.drawing.text import printable
from logit_tui.export.command import command_for

_CHOICES_ALWAYS_SHOWN = ("categories", "scale", "missing", "test_size", "seed", "penalty")
_TOLD_ELSEWHERE = {
    "target",
    "formula",
    "tests",
    "show",
    "title",
    "by",
    "describe",
    "baseline_tests",
}
# Where an option's own name would not tell a reader enough.
_CHOICES = {
    "na": "Markers of missing values",
    "na_in": "Markers in single columns",
    "distinct": "Distinct rows only",
    "derive": "Derived columns",
    "where": "Rows kept",
    "test": "Test file",
    "test_table": "Test table",
    "test_query": "Test query",
    "test_where": "Test rows",
    "lump": "Commonest levels kept",
    "spline": "Splines",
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
_MOST_NAMES, _MOST_LINES = 40, 150


@record
class Report:
    title: str
    model: str
    verdict: str
    notices: list[tuple[str, str]]  # severity and text, the worst first
    listings: dict[str, list[Listing]]  # by chapter
    charts: dict[str, list[Chart | Forest]]
    command: str
    methods: str = ""
    equation: Listing | None = None
    names: frozenset[str] = frozenset()  # the user's own words, whose case is to be kept
    version: str = field(default_factory=lambda: version("logit-tui"))

    @property
    def chapters(self) -> list[str]:
        """Those with something in them."""
        names = dict.fromkeys([*CHAPTERS, *self.listings, *self.charts])
        return [name for name in names if self.listings.get(name) or self.charts.get(name)]


def report_of(analysis: Analysis, source: str, with_charts: bool = False) -> Report:
    """All that a format has to draw."""
    listings: dict[str, list[Listing]] = {chapter: [] for chapter in CHAPTERS}
    charts: dict[str, list[Chart | Forest]] = {chapter: [] for chapter in CHAPTERS}
    listings[DATA] += [_data(analysis), _choices(analysis)]
    for chapter, listing in contents.listings(analysis, in_report=True, with_charts=with_charts):
        listings[chapter].append(listing)
    for chapter, chart in contents.charts(analysis) if with_charts else ():
        charts[chapter].append(chart)
    notices = sorted(analysis.notices, key=lambda notice: -notice.severity)
    return Report(
        overview.outcome_text(analysis.outcome, analysis.titles),
        overview.model_text(analysis),
        verdict(analysis),
        [(overview.SEVERITIES[notice.severity][0], notice.text) for notice in notices],
        listings,
        charts,
        command_for(analysis.spec, source, analysis.source.has_changed) if source else "",
        methods=analysis.methods,
        equation=equation_listing(analysis),
        names=frozenset([*analysis.plan.columns, *analysis.outcome.classes]),
    )


def paragraphs_of(passage: Listing) -> list[tuple[str, bool]]:
    """Each with whether it is a formula, which has a line for each term unless those are many."""
    groups: list[list[Cell]] = []
    for (cell,) in passage.rows:
        if groups and is_level(cell):
            groups[-1].append(cell)
        else:
            groups.append([cell])
    joint = "\n    " if len(passage.rows) <= _MOST_LINES else " "
    return [
        (joint.join(printable(text_of(cell)) for cell in group), is_formula(group[0]))
        for group in groups
    ]


def for_page(listing: Listing) -> Listing:
    """Without the terminal's graphics and padding, and with a tone in every cell."""

    def toned(cell: Cell) -> Cell:
        return text_of(cell).strip(), tone_of(cell)

    kept = [at for at, column in enumerate(listing.columns) if column.kind != "graphic"]
    columns = [listing.columns[at] for at in kept]
    return replace(
        listing,
        columns=[replace(c, header=c.whole or text_of(c.header).strip()) for c in columns],
        rows=[[toned(row[at]) for at in kept] for row in listing.rows],
    )


def described(title: str, pairs: list[tuple[str, Cell]]) -> Listing:
    return replace(facts(title, pairs), columns=[Col("", "text")] * 2, is_detail=True)


def _data(analysis: Analysis) -> Listing:
    variables = map(analysis.titles.variable, analysis.acting.recipe.variables)
    pairs: list[tuple[str, Cell]] = [
        ("File", overview.file_text(analysis)),
        ("Rows read", count(analysis.row_counts.read)),
        ("Rows used", overview.rows_text(analysis)),
        ("Outcome", overview.outcome_text(analysis.outcome, analysis.titles)),
        ("Variables", listed(variables, _MOST_NAMES) or "none"),
        ("Formula", analysis.formula),
    ]
    return described("Data", pairs)


def _choices(analysis: Analysis) -> Listing:
    spec = analysis.spelled_out.but(test_size=analysis.test_share)
    shown = {*_CHOICES_ALWAYS_SHOWN, *spec.changes()} - _TOLD_ELSEWHERE
    shown -= {"test_size"} if spec.chooses_test_rows else set()
    pairs: list[tuple[str, Cell]] = []
    for name, option in OPTIONS.items():
        if name in shown:
            value = getattr(spec, name)
            if name == "test" and analysis.test_file:
                value = analysis.test_file.name  # and not its path
            text = "yes" if value is True else "; ".join(option.syntax.write(value))
            text += " from the twin, none from the model" * (
                name == "test_size" and bool(analysis.twin)
            )
            pairs.append((_CHOICES.get(name, name.replace("_", " ").capitalize()), text or "none"))
    return described("Choices", pairs)
