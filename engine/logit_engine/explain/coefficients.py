"""The coefficient table: estimates with their standard errors, tests and intervals."""

import math

import numpy as np

from logit_engine.fit.model import Model
from logit_engine.prepare.recipe import Block
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import critical_value, two_sided_p
from logit_engine.support.records import record


@record
class Coefficient:
    term: str
    estimate: float
    se: float | None = None
    z: float | None = None
    p: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    odds_ratio: float | None = None
    outcome: str | None = None  # in a multinomial model
    block: Block | None = None  # None for an intercept or a cutpoint
    df: float | None = None  # of a pooled estimate's t test
    fmi: float | None = None  # its fraction of missing information


def coefficient_table(model: Model, bounds: Floats | None = None) -> list[Coefficient]:
    """With Wald intervals, unless other `bounds` are given. It needs no rows and no fit."""
    estimates, errors = model.estimates, model.errors
    dfs = [math.inf] * len(estimates) if model.df is None else model.df.tolist()
    if bounds is None:
        critical = {df: critical_value(df) for df in set(dfs)}
        bounds = estimates[:, None] + np.outer(errors * [critical[df] for df in dfs], (-1, 1))
    recipe, family = model.recipe, model.family
    places, blocks = recipe.block_of[model.parameter_terms], (*recipe.blocks, None)
    has_odds = ~np.array([*map(recipe.is_curved, recipe.blocks), False])[places]
    has_odds[: family.cut_count if family.link.name == "logit" else None] = False
    odds = np.exp(np.where(has_odds & (estimates < 700), estimates, np.nan))
    z = estimates / np.where(errors > 0, errors, np.nan)
    figures = np.column_stack([errors, z, list(map(two_sided_p, z.tolist(), dfs)), bounds, odds])
    known = np.where(np.isfinite(figures), figures.astype(object), np.array(None)).tolist()
    rows = zip(model.names, estimates.tolist(), known, places.tolist(), strict=True)
    return [
        Coefficient(term, estimate, se, z, p, low, high, ratio, outcome, blocks[place])
        for (outcome, term), estimate, (se, z, p, low, high, ratio), place in rows
    ]


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
