"""Wald tests, for estimates with no likelihood to compare. They need no rows and no fit."""

import math
from collections.abc import Sequence

import numpy as np

from logit_engine.design.joint import wald_statistic
from logit_engine.explain.tests import Test
from logit_engine.fit.model import Model
from logit_engine.prepare.recipe import Block
from logit_engine.support.arrays import Floats, Mask


def wald_test(model: Model, contrasts: Floats) -> Test:
    """That each row of `contrasts`, times the parameters, is zero."""
    assert model.covariance is not None
    covariance = contrasts @ model.covariance @ contrasts.T
    statistic = wald_statistic(
        covariance, np.ones(len(contrasts), bool), contrasts @ model.parameters
    )
    return Test(statistic, len(contrasts), _df(model, np.asarray(contrasts.any(axis=0))))


def joint_test(model: Model, tested: Mask) -> Test:
    """That those parameters are all zero."""
    return Test(_statistic(model, tested), int(tested.sum()), _df(model, tested))


def wald_model_test(model: Model) -> Test | None:
    if model.covariance is None:
        return None
    test = joint_test(model, model.parameter_terms > 0)
    return None if math.isnan(test.chi2) else test


def wald_variable_tests(model: Model, tested: Sequence[Block]) -> dict[str, Test]:
    """Type II, as `car::Anova`: a main effect is tested as if its interactions were not there."""

    def test(block: Block) -> Test:
        own, above = model.parameters_of([block]), model.parameters_above(block)
        statistic = _statistic(model, own | above) - _statistic(model, above)
        return Test(abs(statistic), int(own.sum()), _df(model, own))

    tests = {} if model.covariance is None else {block.name: test(block) for block in tested}
    return {name: each for name, each in tests.items() if not math.isnan(each.chi2)}


def _statistic(model: Model, tested: Mask) -> float:
    assert model.covariance is not None
    return wald_statistic(model.covariance, tested, model.parameters)


def _df(model: Model, tested: Mask) -> float:
    return math.inf if model.df is None else float(model.df[tested].min(initial=math.inf))
