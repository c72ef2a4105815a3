"""`analyze`, and all that can be asked of a fitted pipeline."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from logit_engine.evaluate.calibration import Calibration, calibrate
from logit_engine.evaluate.folds import CrossValidation, cross_validate
from logit_engine.explain.coefficients import Coefficient, coefficient_table, with_robust_errors
from logit_engine.explain.diagnostics import Diagnostics, diagnose
from logit_engine.explain.effects import MarginalEffect, marginal_effects
from logit_engine.explain.odds import OddsRow, odds_table
from logit_engine.explain.tests import Test, brant, model_test, variable_tests
from logit_engine.findings.collect import collect
from logit_engine.fit.exact import fit_exactly
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.model import Model
from logit_engine.fit.path import penalty_path, strengths_to_try
from logit_engine.fit.penalties import Lasso, Ridge
from logit_engine.fit.result import Fit, PenaltyPath
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.recipe import Block
from logit_engine.results.summary import coefficient_records, summarise
from logit_engine.rows.plan import with_exact_names
from logit_engine.scoring.predictor import Predictor, Span, spans_of
from logit_engine.spec.options import Spec
from logit_engine.spec.stages import stage
from logit_engine.support.notices import Notice, Refusal

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class RowCounts:
    read: int
    dropped: int  # with the unscored
    train: int
    test: int
    unscored: int  # test rows with a level that training never saw


def analyze(source: "str | os.PathLike[str] | pd.DataFrame", **options: Any) -> "Analysis":
    """Logistic regression on a file or a DataFrame, with the options of `logit-tui fit`.

    Nothing is computed until it is asked for. What cannot be done raises `Refusal`.
    """
    # A shallow copy: pandas copies on write, so later edits to the frame cannot reach us.
    frozen = source if isinstance(source, str | os.PathLike) else source.copy(deep=False)
    return Analysis(frozen, Spec().but(**options))


class Analysis(Pipeline):
    is_distributed = False  # whether the rows stay on a cluster

    @property
    def coefficients(self) -> "pd.DataFrame":
        import pandas as pd

        records = coefficient_records(self.coefficient_rows)
        columns = {name: [record[name] for record in records] for name in records[0]}
        words = ("term", "outcome")
        return pd.DataFrame(
            {n: c if n in words else np.array(c, float) for n, c in columns.items()}
        )

    def to_dict(self) -> dict[str, Any]:
        """What `logit-tui fit --json` prints."""
        return summarise(self)

    @property
    def row_counts(self) -> RowCounts:
        read, train, test = self.table.row_count, len(self.rows.train), len(self.test_rows)
        return RowCounts(read, read - train - test, train, test, len(self.rows.test) - test)

    @property
    def is_selected(self) -> bool:
        return bool(self.spec.select) or self.spec.adopt is not None

    @property
    def units(self) -> dict[str, float]:
        return dict(with_exact_names(Spec(unit=self.spec.unit), self.table).unit)

    @stage
    def notices(self) -> list[Notice]:
        return collect(self)

    @stage
    def model(self) -> Model:
        self.check()
        return self._with_errors(self.fitted, self.fit)

    def _with_errors(self, model: Model, fit: Fit) -> Model:
        return with_robust_errors(model, fit) if self.spec.se == "robust" else model

    @stage
    def coefficient_rows(self) -> list[Coefficient]:
        return coefficient_table(self.model, self.fit, self.spec.ci)

    @stage
    def optimum(self) -> Fit:
        """The exact fit that a stochastic solver aims at."""
        return self.revise(solver="newton", penalty="none").fit

    @stage
    def path(self) -> PenaltyPath:
        if self.fit.strength is None:
            raise Refusal("Only a ridge or a lasso has a path. Choose one as the penalty.")
        kind = Lasso if self.fit.method == "lasso" else Ridge
        likelihood = self.likelihood
        return self.fit.path or penalty_path(kind, likelihood, strengths_to_try(kind, likelihood))

    @stage
    def model_test(self) -> Test | None:
        return model_test(self.fit)

    @stage
    def tests(self) -> dict[str, Test]:
        whole = Likelihood(self.design, self.family)
        return variable_tests(self.fit, whole, self.recipe, self.aliasing)

    @stage
    def proportional_odds(self) -> dict[str | None, Test] | str:
        """Brant's tests, or why there are none."""
        if self.family.name != "ordinal" or self.fit.method != "mle":
            return "Proportional odds are tested for an ordinal maximum-likelihood fit."
        try:
            return brant(self.fit, self.recipe)
        except Refusal as refusal:
            return str(refusal)

    @stage
    def odds(self) -> list[OddsRow]:
        return list(
            odds_table(self.model, self.coefficient_rows, self._alone, self.summary, self.units)
        )

    def _alone(self, block: Block) -> list[Coefficient]:
        own = [each for each in self.recipe.blocks if each.parts == block.parts]
        terms = self.aliasing.independent(self.recipe.terms_of(own))
        penalty = self.spec.penalty if self.spec.penalty in ("none", "firth") else "auto"
        fit = fit_exactly(Likelihood(self.design, self.family).only(terms), penalty)
        return coefficient_table(
            self._with_errors(Model.of(fit, self.recipe), fit), fit, self.spec.ci
        )

    @stage
    def effects(self) -> list[MarginalEffect]:
        return marginal_effects(
            self.model, self.inputs, self.rows.train, self.rows.weights, self.units
        )

    @stage
    def diagnostics(self) -> Diagnostics:
        return diagnose(self.fit, self.fitted, self.train_scores.roc)

    @stage
    def calibrations(self) -> list[Calibration]:
        """One for each of `scores.rocs`."""
        return [calibrate(roc, self.scores.part == "train") for roc in self.scores.rocs]

    @stage
    def cross_validation(self) -> CrossValidation:
        return cross_validate(self, self.spec.cv or 5)

    @stage
    def spans(self) -> dict[str, Span]:
        return spans_of(self.fitted.recipe, self.summary)

    @property
    def predictor(self) -> Predictor:
        """All that is needed to score new rows. It can be saved."""
        spec = with_exact_names(self.spec, self.table).but(target=self.plan.target)
        return Predictor(self.model, spec, self.fit.method, self.threshold, self.spans)
