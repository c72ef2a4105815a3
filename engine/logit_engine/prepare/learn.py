"""Learning a Recipe from the training rows."""

from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.levels import learn_levels, pooled
from logit_engine.prepare.outcome import Outcome
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Number, Spline, Variable
from logit_engine.rows.plan import Plan, Role
from logit_engine.rows.subset import Rows
from logit_engine.rows.summary import Moments, RowSummary, moments_of
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.threads import for_columns

MOST_COEFFICIENTS = 5000
_ROWS_FOR_CENTRES = 255


def learn_recipe(spec: Spec, plan: Plan, summary: RowSummary, outcome: Outcome) -> Recipe:
    learn = partial(_learn_variable, spec, summary)
    variables = {v.name: v for v in for_columns(learn, plan.predictors, summary.row_count)}
    pairs = {frozenset(pair): pair for pair in spec.interact if set(pair) <= variables.keys()}
    sizes = {name: len(variable.terms) for name, variable in variables.items()}
    sizes |= {f"{a}:{b}": sizes[a] * sizes[b] for a, b in pairs.values()}
    equations = len(outcome.classes) - 1 if outcome.family == "multinomial" else 1
    if (count := (1 + sum(sizes.values())) * equations) > MOST_COEFFICIENTS:
        largest = max(sizes, key=sizes.__getitem__)
        hint = f" {largest} alone has {sizes[largest]:,} terms." if sizes[largest] > 100 else ""
        raise Refusal(
            f"The model would have {count:,} coefficients, and the limit is "
            f"{MOST_COEFFICIENTS:,}.{hint} Leave columns out with --drop or --use.",
            Fix(f"leave out {largest}", {"drop": (largest,)})
            if largest in variables
            else Fix.choose("interact", "choose the interactions"),
            Fix.choose("use", "choose the columns"),
        )
    return Recipe(outcome, variables, tuple(pairs.values()))


def centred(recipe: Recipe, rows: Rows) -> Recipe:
    """Centres are rough medians, which an outlier cannot pull away from the bulk of the rows."""
    picks = rows.positions[:: len(rows) // _ROWS_FOR_CENTRES + 1]
    centres = np.zeros(len(recipe.term_names))
    if len(picks):
        centres[1:] = np.sort(recipe.matrix(recipe.read(rows.table), picks), axis=1)[
            :, len(picks) // 2
        ]
    for block in recipe.blocks:
        if Encoder.can_code(recipe, block):
            centres[block.terms] = 0
    return replace(recipe, centres=centres)


def _learn_variable(spec: Spec, summary: RowSummary, role: Role) -> Variable:
    if role.categorical:
        return _learn_category(spec, summary, role)
    name = role.name
    fill = summary.quantiles(name, [0.5])[0] if spec.missing == "impute" else None
    if role.spline:
        knots = summary.quantiles(name, [0, 1 / 3, 2 / 3, 1], np.nan if fill is None else fill)
        if len(set(knots)) < 4:
            raise Refusal(
                f"{name} has too few different values for a spline: its tertiles and its ends "
                "must all differ. Take it out of --spline.",
                Fix.choose("spline", "choose the splines"),
            )
        return Spline(name=name, fill=fill, knots=tuple(knots))
    if spec.scale == "none":
        return Number(name=name, fill=fill)
    moments = summary.moments(name)
    if fill is not None:
        absent = max(float(summary.class_weights.sum()) - moments.weight, 0)
        moments = moments.plus(Moments(absent, fill, fill, fill, 0))
    shift, spread = _scaling(spec.scale, moments)
    return Number(name=name, fill=fill, shift=shift, spread=spread)


def _learn_category(spec: Spec, summary: RowSummary, role: Role) -> Category:
    tally = summary.tally(role.name)
    weights: Floats = tally.counts.sum(axis=1)
    category = learn_levels(role.name, tally.levels, weights[:-1], spec, bool(weights[-1]))
    if not role.label:
        return category
    codes = np.arange(len(category.levels), dtype=float)
    shift, spread = _scaling(spec.scale, moments_of(codes, pooled(category, tally.levels, weights)))
    return replace(category, label=True, shift=shift, spread=spread)


def _scaling(scale: str, moments: Moments) -> tuple[float, float]:
    if scale == "none" or moments.low == moments.high:
        return 0.0, 1.0
    if scale == "minmax":
        return moments.low, moments.high - moments.low
    return moments.mean, moments.deviation or 1.0
