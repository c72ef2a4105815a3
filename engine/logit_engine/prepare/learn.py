"""Learning a Recipe from the training rows."""

from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.prepare.binning import Binner
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.levels import class_counts, learn_levels, learn_tick_box, pooled
from logit_engine.prepare.outcome import Outcome
from logit_engine.prepare.recipe import Offset, Recipe
from logit_engine.prepare.size import check_size
from logit_engine.prepare.variables import OTHER_LEVEL, Category, Number, Spline, Variable
from logit_engine.rows.plan import Plan
from logit_engine.rows.roles import Role
from logit_engine.rows.subset import Rows
from logit_engine.rows.summary import Moments, RowSummary, moments_of
from logit_engine.spec.conflicts.checks import check_choices
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.progress import report
from logit_engine.support.threads import for_columns
from logit_engine.support.wording import counted
from logit_engine.table.columns import Column, Table

_ROWS_FOR_CENTRES = 255
_BETWEEN_REPORTS = 20


def learn_recipe(
    spec: Spec, plan: Plan, summary: RowSummary, outcome: Outcome, schema: Table
) -> Recipe:
    if outcome.family != "binomial" and plan.learns_from_outcome:
        check_choices(spec, len(outcome.classes), plan.design_options)
    learn = partial(_learn_variable, Binner(spec, summary, outcome, plan.study.is_survey), schema)
    roles = plan.predictors
    numbers = [r.name for r in roles if not (r.categorical or r.binned or r.spline)]
    plain: dict[str, Variable] = {}
    if not (plan.fills_gaps or plan.scales):
        plain = {name: Number(name=name) for name in numbers}
    else:
        summary.expect(numbers)
    others, variables = [role for role in roles if role.name not in plain], dict(plain)
    for done, each in enumerate(for_columns(learn, others, summary.row_count), 1):
        variables[each.name] = each
        if not done % _BETWEEN_REPORTS:
            report("Learning the variables", done, len(others))
    if plain and len(plain) < len(roles):
        variables = {role.name: variables[role.name] for role in roles}
    offset = (
        Offset(column, summary.quantiles(column, [0.5])[0])
        if (column := plan.study.offset)
        else None
    )
    recipe = Recipe(outcome, variables, plan.interactions, offset=offset)
    check_size(recipe, spec)
    return recipe


def centred(recipe: Recipe, rows: Rows) -> Recipe:
    """Centres are rough medians, which an outlier cannot pull away from the bulk of the rows."""
    picks = rows.positions[:: len(rows) // _ROWS_FOR_CENTRES + 1]
    centres = np.zeros(len(recipe.term_names))
    if len(picks):
        terms = np.delete(np.arange(len(centres)), recipe.terms_of(Encoder.codable(recipe)))
        values = recipe.matrix(recipe.read(rows.table), picks, terms)
        values.sort()
        centres[terms] = values[:, len(picks) // 2]
    return recipe.centred_at(centres)


def _learn_variable(binner: Binner, schema: Table, role: Role) -> Variable:
    if not (role.categorical or role.binned):
        return _learn_number(binner.spec, binner.summary, role)
    category = _learn_category(binner, role, schema.columns[role.name])
    if not (role.label or role.woe) or (role.binned and len(category.levels) == 1):
        return category
    category = replace(category, label=True, evidence=binner.evidence(category) if role.woe else ())
    sizes = class_counts(category, binner.outcome.category, binner.summary).sum(axis=1)
    shift, spread = _scaling(binner.spec.scale, moments_of(category.level_values, sizes))
    return replace(category, shift=shift, spread=spread)


def _learn_category(binner: Binner, role: Role, column: Column) -> Category:
    """The levels or the bins of a column, as dummies."""
    if not role.categorical:
        return binner.of_number(column)
    category = _learn_levels(binner.spec, binner.summary, role, column)
    if not role.binned:
        return category
    return binner.open_to_all(category if role.is_tick_box else binner.of_levels(category))


def _learn_number(spec: Spec, summary: RowSummary, role: Role) -> Number:
    name = role.name
    fill = summary.quantiles(name, [0.5])[0] if spec.missing != "drop" else None
    # Drawn values keep the spread of the known ones, where a median in every gap narrows it.
    fitted_fill = fill if spec.missing == "impute" else None
    if role.spline:
        shares = [at / role.spline for at in range(role.spline + 1)]
        knots = summary.quantiles(name, shares, np.nan if fitted_fill is None else fitted_fill)
        if len(set(knots)) < len(knots):
            fewer = Fix("use one term fewer", {"spline": {name: role.spline - 1}})
            raise Refusal(
                f"{name} has too few different values for a spline of "
                f"{counted(role.spline, 'term')}: its knots, which are quantiles, must all differ. "
                "Change --spline.",
                *[fewer] * (role.spline > 2),
                Fix.choose("spline", "choose the splines"),
            )
        return Spline(name=name, fill=fill, knots=tuple(knots))
    if spec.scale == "none":
        return Number(name=name, fill=fill)
    moments = summary.moments(name)
    if fitted_fill is not None:
        absent = max(float(summary.class_weights.sum()) - moments.weight, 0)
        moments = moments.plus(Moments(absent, fitted_fill, fitted_fill, fitted_fill, 0))
    shift, spread = _scaling(spec.scale, moments)
    return Number(name=name, fill=fill, shift=shift, spread=spread)


def _learn_levels(spec: Spec, summary: RowSummary, role: Role, column: Column) -> Category:
    tally = summary.tally(role.name)
    weights: Floats = tally.counts.sum(axis=1)
    order = column.order or column.declared
    if role.is_tick_box:
        category = learn_tick_box(role.name, tally.levels, weights[:-1], spec)
    elif spec.missing == "multiple" and not role.binned and weights[:-1].any():
        category = learn_levels(role.name, tally.levels, weights[:-1], spec, order=order)
        commonest = int(pooled(category, tally.levels, weights).argmax())
        category = replace(category, missing_level=commonest)
    else:
        category = learn_levels(
            role.name, tally.levels, weights[:-1], spec, bool(weights[-1]), order
        )
    if role.name in dict(spec.lump) and OTHER_LEVEL in category.levels:
        category = replace(category, unseen_level=category.levels.index(OTHER_LEVEL))
    return category


def _scaling(scale: str, moments: Moments) -> tuple[float, float]:
    if scale == "none" or moments.low == moments.high:
        return 0.0, 1.0
    if scale == "minmax":
        return moments.low, moments.high - moments.low
    return moments.mean, moments.deviation or 1.0
