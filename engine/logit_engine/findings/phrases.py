"""Words and fixes that several findings share."""

from collections.abc import Collection

import numpy as np

from logit_engine.design.factor import Factor
from logit_engine.design.joint import wald_statistic
from logit_engine.design.products import Products
from logit_engine.fit.model import Model
from logit_engine.prepare.recipe import Block
from logit_engine.spec.fixes import leave_out
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.notices import Fix


def leave_out_if_idle(run: Pipeline, names: Collection[str]) -> list[Fix]:
    blocks = [block for block in run.fitted.blocks if set(block.parts) & set(names)]
    is_lone = names and not run.recipe.extraction
    return [leave_out(names)] if is_lone and are_idle(run.fitted, blocks) else []


def are_idle(model: Model, blocks: Collection[Block]) -> bool:
    """Whether they earn less than their terms cost by AIC, so that the model is better without."""
    if model.covariance is None:
        return False
    own = model.parameters_of(blocks)
    if isinstance(model.covariance, Products):
        return (
            not own.any() or wald_statistic(model.covariance, own, model.parameters) < 2 * own.sum()
        )
    values, covariance = model.parameters[own], np.nan_to_num(model.covariance[np.ix_(own, own)])
    return not own.any() or bool(values @ Factor.of(covariance).solve(values) < 2 * len(values))


def fitted_row(run: Pipeline) -> str:
    """What to call a row that the model is fitted on."""
    return "training row" if run.division.test_count else "row"


def sample_clause(run: Pipeline) -> str:
    """Opens a finding that does not come from all training rows."""
    size = len(run.division.sample)
    return f"In a sample of {size:,} rows, " if size < run.summary.row_count else ""
