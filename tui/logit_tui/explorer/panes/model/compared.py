"""The Model pane's rows that compare settings: reading one aloud, and choosing other settings."""

from logit_engine.analysis import Analysis
from logit_engine.explain.settings import Setting
from logit_engine.results.effects.companions import cells_together, interaction_chart, risk_chart
from logit_engine.results.effects.risks import RiskRow, read_risk
from logit_engine.results.effects.spline_charts import mark_at, spline_chart
from logit_engine.results.effects.splines import SplineRow, read_spline
from logit_engine.results.effects.within import WithinRow, read_within
from logit_engine.results.parts import Chart, Mark
from logit_engine.spec.options import Spec
from logit_tui.explorer.prompts import column_options
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.columns import standings

Compared = WithinRow | RiskRow | SplineRow


def read_aloud(analysis: Analysis, row: Compared) -> str:
    if isinstance(row, WithinRow):
        return read_within(analysis, row)
    return read_risk(analysis, row) if isinstance(row, RiskRow) else read_spline(analysis, row)


def _is_estimable(analysis: Analysis, name: str) -> bool:
    own = (group for group in analysis.within if group.variable == name)
    return all(each.estimate for group in own for each in group.strata)


def chart_of(bench: Workbench, row: Compared) -> tuple[Chart, list[Mark]] | None:
    """None where some of what it would draw is not estimable."""
    analysis = bench.fitted()
    if isinstance(row, SplineRow):
        marks = [mark_at(analysis, row.point)] if row.point else []
        return bench.need(spline_chart, row.place), marks
    if isinstance(row, RiskRow):
        return bench.need(risk_chart, row.variable), []
    if not bench.need(_is_estimable, row.variable):
        return None
    strata, size = row.group.strata, cells_together(analysis)
    start = strata.index(row.stratum) // size * size if row.stratum else 0
    cells = tuple(each.at for each in strata[start : start + size])
    return bench.need(interaction_chart, row.variable, cells, row.group.held), []


def _reference_of(row: Compared) -> Setting:
    if isinstance(row, SplineRow):
        return row.curve.reference
    return (row.group if isinstance(row, WithinRow) else row.found).comparison.reference


def has_unit(row: object) -> bool:
    if isinstance(row, WithinRow):
        return bool(row.group.comparison.unit)
    return isinstance(row, RiskRow) and _reference_of(row).level is None


def has_reference(row: object) -> bool:
    """Not a step along a line, which is the same from anywhere, nor a 0/1 column."""
    if not isinstance(row, Compared) or (isinstance(row, WithinRow) and has_unit(row)):
        return False
    return _reference_of(row).level is None or isinstance(_reference_of(row).value, int)


def valued(row: object) -> str | None:
    """The number whose values the row is at, if there is one."""
    if not isinstance(row, Compared):
        return None
    own = [] if isinstance(row, WithinRow) and has_unit(row) else [_reference_of(row)]
    if isinstance(row, WithinRow):
        own = [*row.group.strata[0].at, *own]
    return next((each.variable for each in own if each.level is None), None)


def ask_for(bench: Workbench, option: str, name: str, title: str, prompt: str, like: str) -> None:
    """A number's entry in --unit, --against or --at."""
    spec = bench.exact_spec

    def parse(typed: str) -> Spec:
        return edits.with_pair(spec, option, name, typed or None)

    Ask(title, prompt, parse, bench.edit, placeholder=like).open()


def choose_reference(bench: Workbench, row: Compared) -> None:
    name = row.variable
    if _reference_of(row).level is None:
        prompt = f"Compare with which value of {name}? Leave it empty for the usual one."
        ask_for(bench, "against", name, "Reference value", prompt, "")
    else:
        columns = bench.need(standings, browsing=True)
        column_options.reference(bench, next(each for each in columns if each.name == name))


def choose_values(bench: Workbench, name: str) -> None:
    prompt = f"At which values of {name}? Leave it empty for the usual ones."
    ask_for(bench, "at", name, "Values", prompt, "20, 40, 60")
