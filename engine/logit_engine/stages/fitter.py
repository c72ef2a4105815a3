"""The stages from the design to a fitted model, in order."""

from dataclasses import replace
from functools import partial
from typing import Any, Self

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.attended import attended
from logit_engine.design.sampling import Sampling, Spread
from logit_engine.fit.exact import fit_exactly
from logit_engine.fit.grouped.choosing import grouped_likelihood
from logit_engine.fit.grouped.fitting import fit_grouped
from logit_engine.fit.grouped.likelihood import GroupedLikelihood
from logit_engine.fit.grouped.matched import AliasingWithinSets, MatchedSets
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.model import Model
from logit_engine.fit.result import Fit
from logit_engine.fit.separation import PureLevels, pure_levels
from logit_engine.fit.sgd import planned_epochs, train
from logit_engine.fit.training import Training, followed
from logit_engine.fit.trials import TrialTerms
from logit_engine.prepare import enough
from logit_engine.prepare.cells import Cell, empty_cells
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.ties import ties_among
from logit_engine.rows.exact_names import exact_units
from logit_engine.rows.source import RowsNeeded
from logit_engine.rows.subset import Rows
from logit_engine.rows.unit_checks import check_units
from logit_engine.select.charge import Charge
from logit_engine.select.judge import Judge
from logit_engine.select.search import Search, Searcher
from logit_engine.spec.conflicts.checks import check_choices
from logit_engine.stages.preparer import Preparer
from logit_engine.stages.staged import stage
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Fix
from logit_engine.table.names import find_all


def _under_the_same_choices(result: Any, run: "Fitter") -> Any:
    _ = run.spec.model_choices, run.likelihood
    return result


class Fitter(Preparer):
    @stage
    def whole(self) -> Likelihood:
        """Of every candidate term."""
        return self._grouped() if self.spec.models_groups else Likelihood(self.design, self.family)

    @RowsNeeded(
        lambda spec: spec.models_groups,
        "--grouping {grouping}",
        "It needs each group's rows in one place. Use clustered errors.",
        Fix.without("grouping"),
    )
    def _grouped(self) -> Likelihood:
        self._check_fit()
        group = self.plan.study.group or ""
        return grouped_likelihood(self.spec.grouping, self.design, self.family, group)

    @stage
    def aliasing(self) -> Aliasing:
        return self._aliasing()

    def _aliasing(self) -> Aliasing:
        if self.is_matched and isinstance(sets := self.whole, MatchedSets):
            return AliasingWithinSets(sets)
        return Aliasing(self.design)

    @stage
    def present(self) -> Spread:
        """Which of the study's units have training rows."""
        return (self.sampling or Sampling()).census(self.design.chunks)

    @stage
    def trial_terms(self) -> TrialTerms | None:
        return TrialTerms.of(self.design) if self.plan.study.trials else None

    @stage
    def charge(self) -> Charge:
        if self.is_matched:
            return Charge(self.design.class_weights[1])  # as R's clogit counts only the cases
        trials, sampling = self.trial_terms, self.error_sampling
        count = (
            self.present.units if sampling else trials.rows if trials else self.design.total_weight
        )
        return Charge(count, -trials.combinations if trials else 0, sampling)

    def check(self) -> None:
        """Refuses choices that cannot work, before the work starts."""
        self._check_fit()
        exact_units(self.spec, self.schema)

    def _check_fit(self) -> None:
        self.source.check(self.spec)
        check_choices(self.spec, len(self.outcome.classes), self.plan.design_options)
        division = self.division
        enough.check_rows(self.base_recipe, division.summary, self.spec, lambda: division.lost)
        if units := self.study_units:
            check_units(units, self.present)

    @stage
    def search(self) -> Search | None:
        return self._searched()

    def _searched(self, stop_at: int | None = None) -> Search | None:
        spec = self.spec
        if not spec.select:
            return None
        self._check_fit()
        judge = self._judge()
        keep = frozenset(map(judge.blocks.index, self._blocks_named(spec.keep)))
        searcher = Searcher(judge, spec.select, spec.criterion, keep, spec.seed)
        return attended("Searching", self.design, partial(searcher.run, stop_at))

    def _judge(self) -> Judge:
        return Judge(self.whole, self.recipe, self.aliasing, self.spec.criterion, self.charge)

    def _blocks_named(self, typed: tuple[str, ...]) -> list[Block]:
        blocks = {block.name: block for block in self.recipe.blocks}
        return [blocks[name] for name in find_all(typed, blocks, "candidate variable")]

    @stage
    def blocks(self) -> tuple[Block, ...]:
        """The variables and interactions that are offered to the fit."""
        names = self.spec.adopt
        if names is None and self.search:
            names = self.search.variables
        chosen = self.recipe.blocks if names is None else self._blocks_named(names)
        return self.recipe.blocks_with(self.recipe.terms_of(chosen))

    @stage
    def likelihood(self) -> Likelihood:
        self._check_fit()
        terms = self.recipe.terms_of(self.blocks)
        # A ridge or lasso shares the credit among aliased terms, as glmnet does.
        shrunk = self.spec.is_shrunk
        terms = self.aliasing.varying(terms) if shrunk else self.aliasing.independent(terms)
        return self.whole.only(terms)

    @stage
    def pure_levels(self) -> list[PureLevels]:
        # Within sets such a level may carry no information, and then it separates nothing.
        return [] if self.is_matched else pure_levels(self.recipe, self.blocks, self.summary)

    @stage
    def empty_cells(self) -> list[Cell]:
        return empty_cells(self.recipe, self.blocks, self.division) if self.aliasing.found else []

    @stage
    def fit(self) -> Fit:
        return self._fit()

    def _fit(self) -> Fit:
        if self.spec.is_stochastic:
            return self._trained(self.likelihood)
        return self._exactly(self.likelihood, bool(self.pure_levels))

    def _exactly(self, likelihood: Likelihood, is_separated: bool = False) -> Fit:
        if isinstance(likelihood, GroupedLikelihood):
            return fit_grouped(likelihood, self.spec.penalty)
        penalty = "auto" if self.spec.is_shrunk else self.spec.penalty
        return fit_exactly(likelihood, penalty, is_separated)

    @RowsNeeded(
        lambda spec: spec.is_stochastic,
        "--solver {solver}",
        "It visits the rows one by one. Use --solver newton, which is exact.",
        Fix.without("solver"),
    )
    def _trained(self, likelihood: Likelihood) -> Fit:
        spec = self.spec
        centres = self.recipe.term_centres[likelihood.design.terms]
        rate, epochs = spec.learning_rate, spec.epochs
        run = train(likelihood, spec.solver, centres, epochs, rate, spec.early_stopping, spec.seed)
        planned = planned_epochs(spec.solver, epochs)
        return followed(run, likelihood.design, planned, lambda: self._test_likelihood)

    def stopped_at(self, training: Training) -> Self:
        """The analysis whose run ends where this one was stopped. Nothing is trained again."""
        stopped = self.revise(epochs=len(training.fit.loss))
        Fitter.fit.settle(stopped, partial(_under_the_same_choices, training.fit))
        Fitter.training.settle(stopped, partial(_under_the_same_choices, training))
        return stopped

    @stage
    def training(self) -> Training:
        # A loss of groups and one of single test rows would not be comparable.
        return Training.of(self.fit, None if self.spec.models_groups else self._test_likelihood)

    @stage
    def fitted(self) -> Model:
        model = Model.of(self.fit, self.recipe)
        return replace(model, ties=ties_among(model.recipe.variables, self.shaping.derivations))

    @property
    def _scoring_recipe(self) -> tuple[Recipe, Ints]:
        return self.recipe.narrowed(self.likelihood.design.terms)

    @stage
    def test_rows(self) -> Rows:
        """Those that can be scored: with no level that training never saw."""
        return self._scoring_recipe[0].scorable(self.rows.test)

    @stage
    def _test_likelihood(self) -> Likelihood | None:
        if not (count := self.division.test_count):
            return None
        recipe, terms = self._scoring_recipe
        encoder = Encoder(recipe, count)
        design = encoder.design(self.division.chunks("test", encoder.scorable_chunks))
        if not design.row_count:
            return None
        design = design.only(terms)
        return MatchedSets.of(design) if self.is_matched else Likelihood(design, self.family)
