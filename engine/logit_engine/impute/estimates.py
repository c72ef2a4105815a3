"""Pooled coefficients, tests and effects, from each imputation's."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from logit_engine.design.factor import Factor
from logit_engine.explain.coefficients import Coefficient, coefficient_table, finite
from logit_engine.explain.goodness import Goodness
from logit_engine.explain.tests import Test
from logit_engine.fit.model import Model
from logit_engine.fit.result import Fit
from logit_engine.impute.fits import PooledFit, size_added
from logit_engine.impute.pooling import FTest, Pooled, pooled_chi2
from logit_engine.prepare.recipe import Block
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record


@record
class PooledModel:
    like: Model  # any of the imputations', for its terms
    parameters: Pooled

    @classmethod
    def of(cls, models: Sequence[Model], observations: float) -> "PooledModel | None":
        """None if the models have no standard errors."""
        fits = [(m.parameters, m.covariance) for m in models if m.covariance is not None]
        if not fits:
            return None
        first = models[0]
        df = observations - len(first.parameters) if first.df is None else first.df.min()
        return cls(first, Pooled.of(fits, max(float(df), 1)))

    @cached_property
    def _estimates(self) -> Pooled:
        """In the user's units, which have other intercepts."""
        pooled, uncentred = self.parameters, self.like.uncentred
        within = uncentred(uncentred(pooled.within).T)
        return Pooled(uncentred(pooled.draws.T).T, within, pooled.complete_df)

    @cached_property
    def model(self) -> Model:
        pooled, df = self.parameters, self._estimates.df
        return replace(self.like, parameters=pooled.estimates, covariance=pooled.covariance, df=df)

    @property
    def coefficients(self) -> list[Coefficient]:
        pooled = self._estimates
        rows = zip(
            coefficient_table(self.model), pooled.df, pooled.missing_information, strict=True
        )
        return [
            replace(row, df=float(df), fmi=finite(fmi) if row.se else None) for row, df, fmi in rows
        ]

    @property
    def model_test(self) -> Test:
        slopes = self.like.parameter_terms > 0
        return self._test(slopes, np.zeros_like(slopes))

    def variable_tests(self, tested: Sequence[Block]) -> dict[str, Test]:
        """Type II: a main effect is tested as if its interactions were not there."""
        model = self.like
        return {
            block.name: self._test(model.parameters_of([block]), model.parameters_above(block))
            for block in tested
        }

    def df_of(self, contrasts: Floats, among: Ints) -> Floats:
        """For contrasts of the parameters at these places."""
        return self._turned(contrasts, among).df

    def test_of(self, contrasts: Floats, among: Ints) -> Test:
        return _as_test(self._turned(contrasts, among).test())

    def _turned(self, contrasts: Floats, among: Ints) -> Pooled:
        whole = self.parameters
        within = whole.within[np.ix_(among, among)]
        return replace(whole, draws=whole.draws[:, among], within=within).turned(contrasts)

    def _test(self, tested: Mask, absent: Mask) -> Test:
        within = np.nan_to_num(self.parameters.within)
        contrasts = np.zeros((tested.sum(), len(tested)))
        contrasts[:, tested] = np.eye(len(contrasts))
        above = Factor.of(within[np.ix_(absent, absent)])
        contrasts[:, absent] = -above.solve(within[np.ix_(absent, tested)]).T
        return _as_test(replace(self.parameters, within=within).turned(contrasts).test())


def pooled_coefficients(models: Sequence[Model], observations: float) -> list[Coefficient]:
    if pooled := PooledModel.of(models, observations):
        return pooled.coefficients
    mean = np.mean([model.parameters for model in models], axis=0)
    return coefficient_table(replace(models[0], parameters=mean))


def _as_test(test: FTest) -> Test:
    return Test(test.statistic * test.df, test.df, test.denominator_df)


def pooled_tests(each: Sequence[dict[str | None, Test] | str]) -> dict[str | None, Test] | str:
    """Of χ² tests with no estimates behind them. A reason why any has none holds for all."""
    found = [tests for tests in each if isinstance(tests, dict)]
    if len(found) < len(each):
        return next(reason for reason in each if isinstance(reason, str))
    return {
        name: _as_test(pooled_chi2([tests[name].chi2 for tests in found], test.df))
        for name, test in found[0].items()
    }


def pooled_figures(each: Sequence[Floats], model: PooledModel | None) -> Floats:
    """Their last axis is a value and its error, and gains the degrees of freedom."""
    df = model.parameters.complete_df if model else math.inf
    found = []
    for alike in np.reshape(each, (len(each), -1, 2)).swapaxes(0, 1):
        pooled = Pooled(alike[:, :1], np.square(alike[:, 1]).mean().reshape(1, 1), df)
        se = pooled.covariance[0, 0] ** 0.5 if pooled.within.any() else math.nan
        found.append((pooled.estimates[0], se, pooled.df[0]))
    return np.reshape(found, (*each[0].shape[:-1], 3))


def pooled_goodness(own: Goodness, each: Sequence[Goodness], fit: Fit, cost: float) -> Goodness:
    """`own` is right where it needs no rows. `cost` is that of a parameter in BIC."""
    if own.dispersion is not None:
        own = replace(own, dispersion=float(np.mean([part.dispersion or 0 for part in each])))
    if not isinstance(fit, PooledFit):
        return own
    excess = fit.deviance - float(np.mean([part.deviance for part in fit.parts]))
    added = size_added(excess, len(each))
    aic, bic = np.mean([(part.aic, part.bic) for part in each], axis=0) + excess
    return replace(own, aic=float(aic + 2 * added), bic=float(bic + cost * added))
