"""All that can be asked of a fitted pipeline."""

from dataclasses import replace

import numpy as np

from logit_engine.evaluate.calibration import Calibration, calibrate
from logit_engine.evaluate.folds import CrossValidation, cross_validate
from logit_engine.explain.coefficients import Coefficient, coefficient_table, with_robust_errors
from logit_engine.explain.diagnostics import Diagnostics, diagnose
from logit_engine.explain.effects import MarginalEffect, marginal_effects
from logit_engine.explain.exposures import as_exposure
from logit_engine.explain.goodness import Goodness
from logit_engine.explain.odds import OddsRow, odds_table
from logit_engine.explain.profile import profile_intervals
from logit_engine.explain.sandwich import with_design_errors, with_dispersion
from logit_engine.explain.tests import Test, brant, model_test, variable_tests
from logit_engine.explain.wald import wald_model_test, wald_variable_tests
from logit_engine.findings.collect import collect
from logit_engine.findings.threshold import better_threshold, with_few_caught
from logit_engine.fit.exact import fit_exactly
from logit_engine.fit.grouped.spread import GroupSpread
from logit_engine.fit.model import Model
from logit_engine.fit.path import penalty_path, strengths_to_try
from logit_engine.fit.penalties import Lasso, Ridge
from logit_engine.fit.result import Fit, PenaltyPath
from logit_engine.fit.trials import Dispersion
from logit_engine.impute.estimates import (
    PooledModel,
    pooled_coefficients,
    pooled_effects,
    pooled_goodness,
    pooled_tests,
)
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.variables import Category
from logit_engine.rows.kept import kept_rows
from logit_engine.rows.plan import exact_units
from logit_engine.rows.source import InMemory, RowsNeeded
from logit_engine.rows.subset import Split
from logit_engine.rows.usable import usable_rows
from logit_engine.scoring.derived import Deriver
from logit_engine.scoring.predictor import Predictor, Span, columns_of, spans_of
from logit_engine.spec.options import NO_GROUP, Topic
from logit_engine.spec.stages import stage
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.table.outputs import input_paths


class Inference(Pipeline):
    @property
    def is_selected(self) -> bool:
        return bool(self.spec.select) or self.spec.adopt is not None

    @property
    def units(self) -> dict[str, float]:
        return exact_units(self.spec, self.schema)

    @stage
    def findings(self) -> list[Notice]:
        """The notices that stand wherever the threshold is."""
        return collect(self)

    @stage
    def better_threshold(self) -> float | None:
        return better_threshold(self)

    @property
    def notices(self) -> list[Notice]:
        return with_few_caught(self.findings, self, self.better_threshold)

    @stage
    def exposures(self) -> dict[str, Category]:
        """The numbers that are only ever 0 or 1, each as the category that it amounts to."""
        found = (
            as_exposure(variable, self.division, self.source.has_all_rows)
            for variable in self.fitted.recipe.variables.values()
        )
        return {each.name: each for each in found if each}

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

    @stage
    def inestimable(self) -> frozenset[str]:
        """The terms that, for an empty cell, do not mean what their names say."""
        terms = (
            self.aliasing.entangled(self.recipe.terms_of(self.blocks)) if self.empty_cells else ()
        )
        return frozenset(self.recipe.term_names[term] for term in terms)

    def _table_of(self, model: Model, fit: Fit) -> list[Coefficient]:
        is_profiled = self.spec.ci == "profile" and model.covariance is not None
        return coefficient_table(model, profile_intervals(model, fit) if is_profiled else None)

    @stage
    def optimum(self) -> Fit:
        """The exact fit that a stochastic solver aims at."""
        return fit_exactly(self.likelihood, "none", bool(self.pure_levels))

    @stage
    def path(self) -> PenaltyPath:
        if self.fit.strength is None:
            raise Refusal(
                "Only a ridge or a lasso has a path. Choose one as the penalty.",
                Fix.choose("penalty"),
            )
        kind = Lasso if self.fit.method == "lasso" else Ridge
        likelihood = self.penalised
        return self.fit.path or penalty_path(kind, likelihood, strengths_to_try(kind, likelihood))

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
        if self.pooled:
            return self.pooled.variable_tests
        if self.tests_by_wald:
            return wald_variable_tests(self.model)
        return variable_tests(self.fit, self.whole, self.recipe, self.aliasing)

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
    def odds(self) -> list[OddsRow]:
        return list(
            odds_table(
                self.model,
                self.coefficient_rows,
                self._alone,
                self._class_counts,
                self.units,
                self.inestimable,
                self.exposures if self.source.has_all_rows else {},
            )
        )

    def _alone(self, block: Block) -> list[Coefficient]:
        own = [each for each in self.recipe.blocks if each.parts == block.parts]
        terms = self.aliasing.independent(self.recipe.terms_of(own))
        if self._has_draws(*block.parts):
            models = self._each_alike(terms, type(self)._model_of)
            return pooled_coefficients(models, self.design.total_weight)
        fit = self._exactly(self.whole.only(terms))
        return self._table_of(self._model_of(fit), fit)

    def _model_of(self, fit: Fit) -> Model:
        return self._with_errors(Model.of(fit, self.recipe), fit)

    @stage
    @RowsNeeded(
        lambda spec: "effects" in spec.show,
        "--show effects",
        "Leave it out, or see it for a sample in the explorer.",
        Fix.without("show"),
    )
    def effects(self) -> list[MarginalEffect]:
        if self.imputations:
            each = self.each_completed("Averaging effects", lambda run: run.effects)
            return pooled_effects(each, self.pooled)
        return marginal_effects(self.model, self.rows.train, self.units, self.empty_cells)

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

    @stage
    def calibrations(self) -> list[Calibration]:
        """One for each of `scores.rocs`."""
        scores = self.scores
        return [calibrate(roc, scores.part == "train", scores.has_units) for roc in scores.rocs]

    @stage
    @RowsNeeded(
        lambda spec: spec.cv,
        "--cv",
        "Leave it out: with this many rows, --test-size judges the model as well.",
        Fix.without("cv"),
    )
    def cross_validation(self) -> CrossValidation:
        table, plan = self.table, self.plan
        # An adopted step was chosen with the held-out rows in view, so each fold searches anew.
        spec = self.choices.about(Topic.PREPARING, Topic.FITTING, Topic.REPORTING).but(
            target=plan.target,
            **self._design_options,
            test_size=0,
            use=[plan.target, *(role.name for role in plan.predictors)],
            adopt=None if self.spec.select else self.spec.adopt,
        )

        def learn(split: Split) -> Pipeline:
            return Pipeline(InMemory(table, split, split_units=self.study_units), spec)

        # Test rows that were chosen are in no fold, and do not move the others' folds.
        if (chosen := self.shaped.is_test) is not None:
            table = kept_rows(table, np.flatnonzero(~chosen))
        usable = usable_rows(table, plan, self.study_units)
        return cross_validate(usable, plan.target, self.spec.cv or 5, spec.seed, learn)

    @property
    def _design_options(self) -> dict[str, str]:
        """Written out, so that other rows cannot settle them otherwise."""
        return {"group": NO_GROUP, **dict(self.plan.design_options)}

    @stage
    def spans(self) -> dict[str, Span]:
        return spans_of(self.fitted.recipe, self.summary)

    @property
    def predictor(self) -> Predictor:
        """All that is needed to score new rows. It can be saved."""
        spec = self.choices.but(
            target=self.plan.target, unit=self.units, **dict(self.plan.design_options)
        )
        inputs = input_paths([self.source.data, spec.test])
        names = [*self.fitted.recipe.columns, spec.target, spec.weights, spec.trials]
        deriver = Deriver.of(self.shaping, list(filter(None, names)), self.file, self.file_types)
        columns = columns_of(self.fitted.recipe, spec.weights, deriver, self.file)
        method, threshold = self.fit.method, self.threshold
        return Predictor(self.model, spec, method, threshold, self.spans, columns, inputs, deriver)
