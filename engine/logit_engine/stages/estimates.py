"""The stages that give the coefficients their errors and tests."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from logit_engine.design.attended import attended
from logit_engine.explain.coefficients import Coefficient, coefficient_table
from logit_engine.explain.diagnostics import Diagnostics, diagnose
from logit_engine.explain.goodness import Goodness
from logit_engine.explain.profile import profile_intervals
from logit_engine.explain.sandwich import with_design_errors, with_dispersion, with_robust_errors
from logit_engine.explain.tests import Test, brant, model_test, variable_tests
from logit_engine.explain.wald import wald_model_test, wald_variable_tests
from logit_engine.fit.exact import fit_exactly
from logit_engine.fit.grouped.spread import GroupSpread
from logit_engine.fit.model import Model
from logit_engine.fit.result import Fit
from logit_engine.fit.trials import Dispersion
from logit_engine.impute.estimates import (
    PooledModel,
    pooled_goodness,
    pooled_tests,
)
from logit_engine.prepare.recipe import Block
from logit_engine.stages.staged import stage
from logit_engine.stages.validation import Validation
from logit_engine.support.notices import Refusal


class Estimates(Validation):
    @property
    def optimistic_after(self) -> str:
        """What has used the outcome before the tests do, if anything."""
        steps = ["binning"] * any(role.binned for role in self.plan.predictors)
        steps = steps or ["weighing the evidence"] * self.plan.learns_from_outcome
        return " and ".join(steps + ["selection"] * self.spec.is_selected)

    @stage
    def model(self) -> Model:
        self.check()
        if self.imputations:
            return self.pooled.model if self.pooled else self.fitted
        return self._with_errors(self.fitted, self.fit)

    @stage
    def pooled(self) -> PooledModel | None:
        """Of several imputations, if their fits have standard errors."""
        if not self.imputations or self.fit.covariance is None:
            return None
        models = self.each_completed("Pooling", lambda run: run.model)
        return PooledModel.of(models, self.design.total_weight)

    def _with_errors(self, model: Model, fit: Fit) -> Model:
        if self.spec.se == "quasi":
            return with_dispersion(model, Dispersion.of(fit))
        if sampling := self.error_sampling:
            return with_design_errors(model, fit, sampling)
        return with_robust_errors(model, fit) if self.spec.se == "robust" else model

    @stage
    def coefficient_rows(self) -> list[Coefficient]:
        model, unknown = self.model, self.inestimable
        rows = self.pooled.coefficients if self.pooled else self._table_of(model, self.fit)
        return [replace(row, odds_ratio=None) if row.term in unknown else row for row in rows]

    @property
    def listed_rows(self) -> list[Coefficient]:
        """Those that a table has room for."""
        rows, leading = self.coefficient_rows, self.leading
        return [rows[at] for at in leading.positions] if leading else rows

    @stage
    def inestimable(self) -> frozenset[str]:
        """The terms that, for an empty cell, do not mean what their names say."""
        crossed = [b for b in self.blocks if len(b.parts) > 1 and self.aliasing.found]
        families = ([b for b in self.blocks if {*b.parts} <= {*own.parts}] for own in crossed)
        each = (self.aliasing.entangled(self.recipe.terms_of(family)) for family in families)
        return frozenset(self.recipe.term_names[term] for terms in each for term in terms)

    def _table_of(self, model: Model, fit: Fit) -> list[Coefficient]:
        is_profiled = self.spec.ci == "profile" and model.covariance is not None
        return coefficient_table(model, profile_intervals(model, fit) if is_profiled else None)

    def _model_of(self, fit: Fit) -> Model:
        return self._with_errors(Model.of(fit, self.recipe), fit)

    @stage
    def optimum(self) -> Fit:
        """The exact fit that a stochastic solver aims at."""
        return fit_exactly(self.likelihood, "none", bool(self.pure_levels))

    @stage
    def goodness(self) -> Goodness:
        own = Goodness.of(self.fit, self.charge, self.trial_terms)
        if not (self.imputations and (self.sampling or self.trial_terms)):
            return own
        each = self.each_completed("Pooling", lambda run: run.goodness)
        return pooled_goodness(own, each, self.fit, self.charge.cost("bic"))

    @property
    def tests_by_wald(self) -> bool:
        """Whether the standard errors know better than the likelihood."""
        return self.error_sampling is not None

    @stage
    def model_test(self) -> Test | None:
        if self.pooled:
            return self.pooled.model_test
        return wald_model_test(self.model) if self.tests_by_wald else model_test(self.fit)

    @stage
    def tests(self) -> dict[str, Test]:
        return self._tests_of(self.fitted.blocks)

    def _tests_of(self, blocks: Sequence[Block]) -> dict[str, Test]:
        if self.pooled:
            return self.pooled.variable_tests(blocks)
        if self.tests_by_wald:
            return wald_variable_tests(self.model, blocks)
        work = partial(variable_tests, self.fit, self.whole, self.recipe, self.aliasing, blocks)
        return attended("Testing each variable", self.fit.likelihood.design, work)

    @stage
    def proportional_odds(self) -> dict[str | None, Test] | str:
        """Brant's tests, or why there are none."""
        if self.family.name != "ordinal" or self.fit.method != "mle":
            return "Proportional odds are tested for an ordinal maximum-likelihood fit."
        if self.imputations:
            return pooled_tests(self.each_completed("Testing", lambda run: run.proportional_odds))
        try:
            return brant(self.fit, self.recipe, self.sampling)
        except Refusal as refusal:
            return str(refusal)

    @stage
    def diagnostics(self) -> Diagnostics:
        within = self.pooled.parameters.within if self.pooled else None
        are_copies = not (self.plan.study.trials or self.plan.study.is_survey)
        roc = self.train_scores.roc if self.likelihood.has_independent_rows else None
        return diagnose(self.fit, self.fitted, roc, within, self.sampling, are_copies)

    @stage
    def spread(self) -> GroupSpread:
        """Of a random intercept."""
        return GroupSpread(self.fit)
