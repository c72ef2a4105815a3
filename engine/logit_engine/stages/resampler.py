"""The stages that repeat the whole pipeline: folds, bootstrap draws, and --shrink."""

from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from logit_engine.evaluate.bootstrap import (
    Bootstrap,
    Draw,
    Figures,
    Shortcut,
    bootstrapped,
    each_draw,
)
from logit_engine.evaluate.concordance import concordance
from logit_engine.evaluate.folds import CrossValidation, FoldFit, fit_folds
from logit_engine.evaluate.refits import Refits, has_fixed_terms
from logit_engine.evaluate.resampling import Draws, draws_of
from logit_engine.fit.grouped.matched import MatchedSets
from logit_engine.fit.grouped.random_intercept import RandomIntercept
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.rescaling import ShrunkFit, calibration_slope, rescaled
from logit_engine.fit.result import Fit
from logit_engine.rows.kept import kept_rows
from logit_engine.rows.source import InMemory, RowsNeeded
from logit_engine.rows.subset import Split
from logit_engine.rows.usable import usable_rows
from logit_engine.spec.declared import Topic
from logit_engine.spec.options import NO_GROUP, USUAL_DRAWS, Spec
from logit_engine.stages.pipeline import Pipeline
from logit_engine.stages.staged import stage
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.columns import Table

_SHARED = ("file", "shaping", "shaped", "_exact_names", "plan", "study_units")
_FIXED = ("outcome", "recipe", "likelihood")  # for a fold that needed only a refit
_MANY_ROWS, _MANY_CELLS = 20_000, 1_000_000  # with fewer, the whole pipeline is as quick


class Resampler(Pipeline):
    @stage
    def cross_validation(self) -> CrossValidation:
        return CrossValidation([fit.at(self.spec.threshold) for fit in self._folds])

    @stage
    @RowsNeeded(
        lambda spec: spec.cv,
        "--cv",
        "Leave it out: with this many rows, --test-size judges the model as well.",
        Fix.without("cv"),
    )
    def _folds(self) -> list[FoldFit]:
        table, plan = self.table, self.plan
        # Test rows that were chosen are in no fold, and do not move the others' folds.
        if (chosen := self.shaped.is_test) is not None:
            table = kept_rows(table, np.flatnonzero(~chosen))
        usable, spec = usable_rows(table, plan, self.study_units), self._procedure
        is_alike = not (self.division.test_count or plan.study.trials or chosen is not None)
        is_large = len(usable) > _MANY_ROWS or len(usable) * len(plan.predictors) > _MANY_CELLS
        refits = self._refits() if is_alike and is_large else None

        def learn(split: Split) -> Resampler:
            run, train = self._repeated_on(spec, table, split), split.train
            if refits:
                counts = np.bincount(train.positions, train.counts, table.row_count)
                if (found := refits.optimum(counts[usable.positions].astype(float))) is not None:
                    vars(run).update({name: getattr(self, name) for name in _FIXED})
                    vars(run)["fit"] = replace(self.fit, parameters=found, covariance=None)
            return run

        return fit_folds(usable, plan.target, self.spec.cv or 5, spec.seed, learn)

    def _refits(self) -> Refits | None:
        """Where other counts of its rows could change nothing but the coefficients."""
        if self.spec.select or self.spec.shrink or self.imputations:
            return None
        return Refits.of(self.fit) if has_fixed_terms(self.recipe, self.rows.train.table) else None

    @property
    def _procedure(self) -> Spec:
        """The choices that a fold or a draw repeats. It has no use for a twin."""
        spec = self.spec
        return self.choices.about(Topic.PREPARING, Topic.FITTING).but(
            **{"group": NO_GROUP, **dict(self.plan.design_options)},
            test_size=0,
            # An adopted step was chosen with all rows in view, so the search is made anew.
            adopt=None if spec.select else spec.adopt,
            se=spec.se,
            bootstrap=spec.bootstrap if spec.shrink else None,
        )

    def _repeated_on(self, spec: Spec, table: Table, split: Split) -> "Resampler":
        run = Resampler(InMemory(table, split), spec)
        vars(run).update({name: getattr(self, name) for name in _SHARED})
        return run

    @property
    def unshrunk(self) -> Self:
        return self.revise(shrink=False) if self.spec.shrink else self

    @property
    def bootstrap(self) -> Bootstrap:
        """Of the model before --shrink, since that takes its factor from here."""
        return self.unshrunk._bootstrap

    @stage
    @RowsNeeded(
        lambda spec: spec.bootstrap,
        "--bootstrap",
        "Leave it out: with this many rows, --test-size judges the model as well.",
        Fix.without("bootstrap"),
    )
    def _bootstrap(self) -> Bootstrap:
        self._check_fit()
        spec, rows = self.spec, self.rows.train
        draws = draws_of(rows, self.sampling if self.study_units else None, spec.seed)
        repeat = partial(self._drawn, self._procedure, draws)
        refits = self._refits()
        shortcut = Shortcut(partial(refits.draws, draws.counts), refits.size) if refits else None
        found = list(each_draw(spec.bootstrap or USUAL_DRAWS, repeat, shortcut))
        apparent = self._figures(self.likelihood, with_slope=True)
        return bootstrapped(apparent, found, draws.noun, spec.is_shrunk)

    def _drawn(self, spec: Spec, draws: Draws, number: int) -> Draw:
        rows, outcome = draws.rows(number), self.outcome
        if not np.bincount(outcome.classes_of(rows), None, len(outcome.classes)).all():
            raise Refusal(f"A class of {outcome.name} was not drawn.")
        run = self._repeated_on(spec, rows.table, Split(rows, self.rows.train))
        vars(run).update(outcome=outcome, _check_fit=lambda: None)
        if not run.fit.converged or not (original := run._test_likelihood):
            raise Refusal("The fit did not converge.")
        if spec.grouping == "random":
            original = RandomIntercept.of(original.design, original.family)
        unscored = 1 - original.design.total_weight / self.design.total_weight
        figures = run._figures(run.likelihood), run._figures(original, with_slope=True)
        return Draw(*figures, round(unscored, 12), run.fit.separated)

    def _figures(self, likelihood: Likelihood, with_slope: bool = False) -> Figures:
        """Of its model, on the rows of the likelihood."""
        parameters = self.fit.parameters
        slope = {"slope": calibration_slope(likelihood, parameters)} if with_slope else {}
        if isinstance(likelihood, MatchedSets):
            return {"concordance": concordance("test", likelihood, parameters).share, **slope}
        scores = self._scored("test", likelihood, lambda: None)
        return {"auc": scores.auc, **slope, "brier": scores.brier}

    def _fit(self) -> Fit:
        return self._uniformly_shrunk() if self.spec.shrink else super()._fit()

    @RowsNeeded(
        lambda spec: spec.shrink,
        "--shrink",
        "Leave it out: this many rows leave next to nothing to shrink.",
        Fix.without("shrink"),
    )
    def _uniformly_shrunk(self) -> Fit:
        self._check_fit()
        plain, slope = self.unshrunk, self.bootstrap.figures["slope"].corrected
        if slope is None or slope <= 0:
            raise Refusal(
                "The bootstrap finds no slope above 0, so there is nothing to shrink by. "
                "Leave out --shrink.",
                Fix.without("shrink"),
            )
        factor, before = min(slope, 1.0), plain.fit
        each = [rescaled(run.likelihood, before.parameters, factor) for run in plain.as_fitted()]
        parameters = np.mean(each, axis=0)
        losses = [run.likelihood.losses([parameters])[0] for run in plain.as_fitted()]
        return ShrunkFit.of(before, factor, parameters, 2 * float(np.mean(losses)))
