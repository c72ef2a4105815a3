"""The coefficient table: estimates with their standard errors, tests and intervals."""

import math
from dataclasses import dataclass

import numpy as np

from logit_engine.fit.model import Model
from logit_engine.prepare.recipe import Block
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import critical_value, two_sided_p


@dataclass(frozen=True)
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
    dfs = np.full(len(estimates), np.inf) if model.df is None else model.df
    if bounds is None:
        margins = errors * [critical_value(df) for df in dfs]
        bounds = np.column_stack([estimates - margins, estimates + margins])
    rows = []
    for at, (outcome, term) in enumerate(model.names):
        estimate, se = float(estimates[at]), float(errors[at])
        z = estimate / se if se > 0 else math.nan
        place = model.recipe.block_of[model.parameter_terms[at]]
        block = model.recipe.blocks[place] if place >= 0 else None
        has_odds = model.family.link.name == "logit" and at >= model.family.cut_count
        has_odds &= not (block and model.recipe.is_curved(block))
        odds_ratio = math.exp(estimate) if has_odds and estimate < 700 else math.nan
        low, high = map(finite, bounds[at])
        figures = (
            finite(se),
            finite(z),
            finite(two_sided_p(z, dfs[at])),
            low,
            high,
            finite(odds_ratio),
        )
        rows.append(Coefficient(term, estimate, *figures, outcome, block))
    return rows


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
