"""Settings and comparisons, in words and in JSON."""

from collections.abc import Sequence
from datetime import timedelta

from logit_engine.explain.contrast import Estimate
from logit_engine.explain.settings import Comparison, Setting
from logit_engine.explain.tests import Test
from logit_engine.expressions.writing import EPOCH
from logit_engine.inference import Inference
from logit_engine.results.model.overview import has_odds, inference_note
from logit_engine.results.model.ratios import as_shown, ratio_fields, ratio_text
from logit_engine.results.model.sentences import action_text, event_text
from logit_engine.results.numbers import brief, clear_of_one, figure, span
from logit_engine.results.parts import Cell
from logit_engine.results.section import Json
from logit_engine.support.wording import listed
from logit_engine.table.columns import Kind

_MOST_DAYS = 700_000  # from 1970, within the years that a date can have
UNKNOWN: Cell = ("not estimable", "muted")
NO_ROWS = "The data cannot give this, since no row has a cell that it needs."


def number_text(analysis: Inference, name: str, value: float) -> str:
    if analysis.schema.columns[name].kind is Kind.DATE and abs(value) < _MOST_DAYS:
        return f"{EPOCH + timedelta(value):%Y-%m-%d}"
    return brief(value)


def value_text(analysis: Inference, setting: Setting) -> str:
    if setting.level is not None:
        return analysis.titles.level(setting.variable, setting.level)
    if setting.is_shift:
        return f"{brief(setting.value)} more" if setting.value else "as it is"
    return number_text(analysis, setting.variable, setting.value)


def setting_text(analysis: Inference, setting: Setting, with_note: bool = False) -> str:
    """Race: Black, or Age = 23 (median)."""
    sign = " = " if setting.level is None and not setting.is_shift else ": "
    note = f" ({setting.note})" if with_note and setting.note else ""
    return analysis.titles.variable(setting.variable) + sign + value_text(analysis, setting) + note


def cell_text(analysis: Inference, cell: Sequence[Setting]) -> str:
    return ", ".join(setting_text(analysis, each) for each in cell)


def comparison_text(analysis: Inference, comparison: Comparison) -> str:
    """Smoking: Yes vs No, or Age per 10."""
    name = analysis.titles.variable(comparison.variable)
    if comparison.unit:
        return f"{name} per {brief(comparison.unit)}"
    own, other = (value_text(analysis, e) for e in (comparison.setting, comparison.reference))
    return f"{name}: {own} vs {other}"


def ratio_heading(analysis: Inference) -> str:
    interval = " (95% CI)" * (analysis.model.covariance is not None)
    return ("OR" if has_odds(analysis) else "effect") + interval


def ratio_cell(analysis: Inference, estimate: Estimate | None) -> Cell:
    return ratio_text(estimate, has_odds(analysis)) if estimate else UNKNOWN


def read_ratio(
    analysis: Inference,
    comparison: Comparison,
    outcome: str | None,
    where: Sequence[Setting],
    estimate: Estimate | None,
) -> str:
    if estimate is None:
        return NO_ROWS
    name, odds = analysis.titles.variable(comparison.variable), has_odds(analysis)
    own, other = (value_text(analysis, e) for e in (comparison.setting, comparison.reference))
    subject = f"{name} being {own} and not {other}"
    if comparison.unit:
        subject = f"{'each' if where else 'Each'} extra {brief(comparison.unit)} in {name}"
    value, low, high = as_shown(estimate, odds)
    action = action_text(event_text(analysis, outcome), odds)
    decimals = clear_of_one(2, low, high)
    interval = "" if low is None and high is None else f" (95%: {span(low, high, decimals)})"
    cell = (f"{analysis.titles.variable(e.variable)} is {value_text(analysis, e)}" for e in where)
    lead = f"Where {listed(cell)}, " if where else ""
    return f"{lead}{subject} {action} {figure(value, decimals)}{interval}."


def wald_note(analysis: Inference) -> str:
    """An average over the rows has no profile, and is for a group with no effect of its own."""
    return inference_note(analysis).replace("Profile", "Wald").replace("a group", "a typical group")


def cell_name(cell: Sequence[Setting]) -> str | None:
    return ":".join(each.name for each in cell) or None


def comparison_record(comparison: Comparison) -> Json:
    """A step of a number has a `unit`, and any other comparison its two values."""
    value, reference = (
        None if comparison.unit else each.value if each.level is None else each.level
        for each in (comparison.setting, comparison.reference)
    )
    named = {"term": comparison.term, "variable": comparison.variable}
    return named | {"value": value, "reference": reference, "unit": comparison.unit}


def estimate_record(analysis: Inference, estimate: Estimate | None) -> Json:
    """With the keys of a coefficient."""
    keys = {
        "estimate": "value",
        "se": "se",
        "df": "df",
        "p": "p",
        "ci_low": "low",
        "ci_high": "high",
    }
    own = {key: getattr(estimate, name, None) for key, name in keys.items()}
    return own | ratio_fields(analysis, estimate)


def test_record(test: Test | None) -> Json | None:
    if test is None:
        return None
    below = {"denominator_df": test.denominator_df} if test.denominator_df < float("inf") else {}
    return {"chi2": test.chi2, "df": test.df, **below, "p": test.p}
