"""Which rows, which outcome, and what was done about missing values."""

from collections.abc import Iterable, Iterator

from logit_engine.expressions.formula_text import is_named_by_formula
from logit_engine.expressions.writing import written
from logit_engine.inference import Inference
from logit_engine.prepare.variables import Category
from logit_engine.results.numbers import count
from logit_engine.support.wording import counted, listed

MOST_NAMES = 12


def named(analysis: Inference, names: Iterable[str], last: str = "and") -> str:
    """In quotes if a title has a comma, as "Age, years" does."""
    titles = (f"“{t}”" if "," in t else t for t in map(analysis.titles.variable, names))
    return listed(titles, MOST_NAMES, last)


def rows(analysis: Inference) -> Iterator[str]:
    counts, tallies, lost = analysis.row_counts, analysis.shaped.tallies, analysis.division.lost
    filters, dropped = analysis.shaped.shaping.filters, counts.dropped - counts.unscored
    reasons = [
        (tallies.repeated, "that repeated an earlier row"),
        *((tallies.removed[f], f"that did not meet the condition {written(f)}") for f in filters),
        (dropped - lost.lost, f"with no usable {named(analysis, +lost.unusable, 'or')}"),
        (lost.lost, f"with a missing value of {named(analysis, +lost.costs, 'or')}"),
    ]
    if not (excluded := [f"{size:,} {reason}" for size, reason in reasons if size]):
        yield f"We analysed all {counted(counts.read, 'row')} of the data."
        return
    left = counts.read - counts.filtered - dropped
    yield (
        f"Of {counted(counts.read, 'row')}, we excluded {listed(excluded, MOST_NAMES)}, "
        f"which left {left:,} for analysis."
    )


def outcome(analysis: Inference) -> Iterator[str]:
    own, name, classes = analysis.outcome, analysis.outcome.name, analysis.class_titles
    target, sizes = analysis.titles.variable(name), analysis.fit.likelihood.design.class_weights
    part = " used for fitting" * bool(analysis.division.test_count)
    noun = "trials" if own.trials else "observations" if analysis.plan.weights else "rows"
    events = f" ({count(round(sizes[1], 1))} of the {count(round(sizes.sum(), 1))} {noun}{part})"
    events *= not analysis.plan.study.is_survey
    if own.trials:
        yield f"The outcome was {target} out of {named(analysis, [own.trials.name])}{events}."
    elif own.family == "binomial":
        yield f"The outcome was {target}, with “{classes[1]}” as the event{events}."
    elif own.family == "ordinal":
        yield f"The outcome was {target}, with the ordered classes {listed(classes, MOST_NAMES)}."
    else:
        yield (
            f"The outcome was {target}, with {listed(classes[1:], MOST_NAMES)} compared with "
            f"{classes[0]}."
        )


def derived(analysis: Inference) -> Iterator[str]:
    steps = analysis.shaping.steps_for(analysis.plan.columns)[0]
    told = [
        f"{analysis.titles.variable(step.name)} as {written(step.expression)}"
        for step in steps
        if not is_named_by_formula(step.name, step.expression)
    ]
    if told:
        yield f"We computed {listed(told, MOST_NAMES)}."


def missing(analysis: Inference) -> Iterator[str]:
    if imputations := analysis.imputations:
        is_stacked = analysis.spec.is_shrunk
        pooling = (
            "fitted one model to them all" if is_stacked else "pooled the fits by Rubin's rules"
        )
        yield (
            "Missing predictor values were imputed by chained equations that included the outcome "
            "(predictive mean matching for numbers, multinomial logistic regression for "
            f"categories); we made {len(imputations)} completed data sets and {pooling}."
        )
        return
    variables, summary = analysis.base_recipe.variables.values(), analysis.summary
    categories = [v.name for v in variables if isinstance(v, Category) and v.blank_level > 0]
    total = summary.class_weights.sum() * (1 - 1e-10)
    numbers = [
        v.name
        for v in variables
        if not isinstance(v, Category)
        and v.fill is not None
        and summary.moments(v.name).weight < total
    ]
    if numbers:
        yield f"Missing values of {named(analysis, numbers)} were replaced by the median."
    if categories:
        yield f"Missing values of {named(analysis, categories)} formed a category of their own."
