"""One row of the model, read aloud."""

from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.odds import (
    Effect,
    OddsRow,
    baseline_of,
    effect_of,
    lone_variable,
    unit_of,
)
from logit_engine.inference import Inference
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.variables import Category
from logit_engine.results.model.overview import has_odds, outcome_text
from logit_engine.results.model.ratios import as_shown
from logit_engine.results.numbers import brief, clear_of_one, figure, span


def read_coefficient(analysis: Inference, row: Coefficient) -> str:
    if row.block is None:
        if analysis.outcome.family == "ordinal":
            below = analysis.titles.level(analysis.outcome.name, row.term.split("|")[0])
            return f"This cutpoint sets the chance of {below} or lower, with every term at zero."
        return (
            f"The intercept is the {'log odds' if has_odds(analysis) else 'probit'} of "
            f"{event_text(analysis, row.outcome)} with every number at zero and every category "
            f"at its reference{', in a typical group' * (analysis.fit.group_sd is not None)}."
        )
    unit, times = unit_of(analysis.model, row.block, analysis.units)
    text = _read(analysis, row.block, row.term, row.outcome, effect_of(row, times), unit)
    fmi = row.fmi or 0
    return text + f" Gaps cost {fmi:.0%} of the information on it (FMI)." * (fmi >= 0.05)


def odds_title(analysis: Inference, row: OddsRow) -> str:
    """A 0/1 column's rows are named by their values, as a category's are."""
    exposure = analysis.exposures.get(row.block.name)
    if exposure and (row.unit == 1 or row.term != exposure.name):
        return analysis.titles.setting(exposure.name, exposure.levels[row.term == exposure.name])
    return analysis.titles.term(row.term)


def read_odds(analysis: Inference, row: OddsRow) -> str:
    if row.lacking:
        return _read(analysis, row.block, row.term, row.outcome, Effect(0, None, None, None), None)
    if row.adjusted is None:
        own, name = odds_title(analysis, row), analysis.titles.variable(row.block.name)
        return f"{own} is the reference: the other levels of {name} are set against it."
    return _read(analysis, row.block, row.term, row.outcome, row.adjusted, row.unit)


def action_text(event: str, odds: bool) -> str:
    return f"multiplies the odds of {event} by" if odds else f"moves the probit of {event} by"


def event_text(analysis: Inference, versus: str | None = None) -> str:
    outcome, titles = analysis.outcome, analysis.titles
    name = titles.variable(outcome.name)
    if outcome.trials:
        return name
    if outcome.family == "ordinal":
        return f"a higher {name}"
    if outcome.family == "multinomial":
        return f"{titles.level(outcome.name, str(versus))} against {analysis.class_titles[0]}"
    return outcome_text(outcome, titles)


def _read(
    analysis: Inference,
    block: Block,
    term: str,
    versus: str | None,
    effect: Effect,
    unit: float | None,
) -> str:
    variable, event = lone_variable(analysis.model, block), event_text(analysis, versus)
    titles = analysis.titles
    name, called = titles.variable(block.name), titles.term(term)
    if analysis.model.recipe.is_curved(block):
        return f"{name} is a curve, which has no single odds ratio: see Splines."
    if term in analysis.inestimable:
        return (
            f"The data cannot give the effect of {called}, since no row has a cell that it needs."
        )
    if effect.value == 0:
        return f"{called} has been shrunk to zero, so it plays no part in the model."
    if len(block.parts) > 1:
        lower = "two main effects" if len(block.parts) == 2 else "lower terms"
        subject = f"Beyond its {lower}, {called}"
    elif isinstance(variable, Category) and not variable.label:
        level = variable.levels[1 + variable.terms.index(term)]
        own, other = titles.each(block.name, (level, variable.levels[0]))
        subject = f"{name} being {own} and not {other}"
    elif variable and unit == 1 and (exposure := analysis.exposures.get(block.name)):
        other, own = titles.each(block.name, exposure.levels)
        subject = f"{name} being {own} and not {other}"
    elif isinstance(variable, Category) and variable.evidence:
        subject = f"Each extra {brief(variable.spread)} in the weight of evidence of {name}"
    elif isinstance(variable, Category):
        steps = "one level" if variable.spread == 1 else f"{brief(variable.spread)} levels"
        subject = f"Moving {steps} along {name}"
    else:
        subject = f"Each extra {brief(unit or 1)} in {name}"
    where = f", where {at}" if (at := baseline_of(analysis.model, block, titles)) else ""
    if analysis.spec.models_groups:
        where += f", within a {'set' if analysis.is_matched else 'group'}"
    odds = has_odds(analysis)
    value, low, high = as_shown(effect, odds)
    action = action_text(event, odds)
    text = f"{subject} {action} {figure(value, clear_of_one(3, low, high))}"
    if effect.low is None or effect.high is None:
        return f"{text}{where}."
    unsure = " That could be no effect at all." if effect.low <= 0 <= effect.high else ""
    return f"{text} (95%: {span(low, high)}){where}.{unsure}"
