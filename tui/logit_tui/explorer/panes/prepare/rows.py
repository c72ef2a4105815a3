"""The Rows view of the Prepare pane: what became of the rows, and the choices that decide it."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.results.data.flow import flow_listing, flow_of
from logit_engine.results.parts import BARS, Bar, Cell, Listing
from logit_engine.spec.options import OPTIONS, Spec
from logit_engine.support.wording import upper_first
from logit_tui.drawing.text import wrapped
from logit_tui.explorer.panes.form import Form
from logit_tui.explorer.prompts.options import Field
from logit_tui.explorer.prompts.shaping import choose_test_rows, formula_text
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, Panel, paragraph
from logit_tui.views.shaping import name_of_test_rows

_TEST_SIZES = (None, 0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5)
_IMPUTATIONS = (5, 10, 20, 50, 100, 200)
_TWIN = (
    "With “twin”, the model is fitted on all rows, and judged by a twin: the same choices, fitted "
    "on 70% of the rows and tested on the rest. With a number, that share of the rows is kept "
    "from the model itself, and tests it."
)
_SGD = "The share of the rows that is kept from the model, and tests it. Unless set, SGD keeps 30%."
_FILTER = (
    "Keep only the rows for which an expression is true. Enter adds, changes or removes a filter, "
    "as w does in every pane. Under Data, enter on a cell filters without typing."
)
_DISTINCT = "Of rows that are the same in every column, keep only the first."
_TEST_ROWS = (
    "The rows that judge the model: drawn at random, chosen by a rule such as later dates or "
    "another site, or those of a second file. Every view under Evaluate is of these rows."
)
_TONES = {"filtered": "warn", "dropped": "warn", "test": "second"}


def held_out_field(spec: Spec) -> Field:
    is_idle = spec.chooses_test_rows
    unset = "chosen" if is_idle else "auto" if spec.is_stochastic or spec.weights else "twin"
    about = _SGD if spec.is_stochastic else _TWIN
    return Field("test_size", "Test size", unset, _TEST_SIZES, idle=is_idle, about=about)


def missing_fields(spec: Spec) -> list[Field]:
    count = Field("imputations", "Imputations", steps=_IMPUTATIONS)
    return [Field("missing", "Missing"), *[count] * (spec.missing == "multiple")]


def explained(field: Field) -> Content:
    about = field.about or OPTIONS[field.option].help + "."
    return paragraph((upper_first(about), ""), title=field.label)


def _fields(spec: Spec) -> list[Field]:
    source = name_of_test_rows(spec) or "at random"
    return [
        Field("where", "Filter", "none", about=_FILTER),
        Field("distinct", "Distinct rows", about=_DISTINCT),
        *missing_fields(spec),
        Field("test_where", "Test rows", source, about=_TEST_ROWS, choose=choose_test_rows),
        held_out_field(spec),
        Field("seed", "Seed", steps=range(max(spec.seed - 1, 0), spec.seed + 2)),
        Field("stratify", "Stratify", idle=spec.chooses_test_rows),
    ]


def _flow(analysis: Analysis) -> Listing:
    """With a bar for each step."""
    listing, steps = flow_listing(analysis), flow_of(analysis)
    most = max(step.rows for step in steps)
    bars: list[Cell] = [Bar(step.rows / most, _TONES.get(step.step, "accent")) for step in steps]
    bars.append(Bar(analysis.row_counts.fitted / most))  # for the line that a twin adds
    rows = [[*row[:2], bar, *row[2:]] for row, bar in zip(listing.rows, bars, strict=False)]
    name, count, *others = listing.columns
    columns = [name, replace(count, header=""), BARS, *others]
    return replace(listing, title="What became of the rows", columns=columns, rows=rows)


class RowsView(Vertical):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self.form = bench, Form(bench, "Choices")
        self._flow, self._about, self._formula = Panel(), Panel(), Panel()
        self._lower = Horizontal(self._about, self.form)
        self._flow.styles.height = "2fr"

    def compose(self) -> ComposeResult:
        yield from (self._flow, self._lower, self._formula)

    def draw(self, is_tall: bool) -> None:
        fields = _fields(self._bench.spec)
        self._lower.styles.height = len(fields) + 2 if self.app.size.height >= 22 else 6
        self._flow.fill(self._bench, self._flow_content)
        self.form.show(self.form.filled(fields))
        self._about.show(explained(self.form.item))
        self._formula.display = is_tall
        if is_tall:
            self._formula.fill(self._bench, self._formula_content, quiet=True)

    def _flow_content(self) -> Content:
        self._bench.fitted()
        return still(self._bench.need(_flow))

    def _formula_content(self) -> Content:
        spec = self._bench.spec
        texts = [(formula_text(self._bench), "strong"), ("", "")]
        texts += [(f"{name} = {text}", "") for name, text in spec.derive if text not in name]
        return Content(
            lambda width, _: [line for text in texts for line in wrapped([text], width)],
            "The model as a formula",
            "F changes it",
        )
