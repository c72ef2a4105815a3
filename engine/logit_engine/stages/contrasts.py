"""The stages that say what the estimates mean: odds ratios and changes in risk."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

import numpy as np

from logit_engine.design.attended import attended
from logit_engine.explain.chosen import check_numbers, chosen_values, given_values, idle_value
from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.contrast import Contraster
from logit_engine.explain.effects import (
    MarginalEffect,
    Risk,
    differences,
    marginal_effects,
    risk_figures,
    risks_of,
)
from logit_engine.explain.exposures import as_exposure
from logit_engine.explain.level_means import ManyLevels
from logit_engine.explain.odds import OddsRow, odds_table
from logit_engine.explain.profile import profile_margins
from logit_engine.explain.reach import Reaches, highest_interactions
from logit_engine.explain.settings import Axis, Comparison, axis_of
from logit_engine.explain.splines import SplineCurve, spline_curves
from logit_engine.explain.standardised import TASK, Means, standardised, told_classes
from logit_engine.explain.tests import Test
from logit_engine.explain.within import Within, within_interactions
from logit_engine.fit.families import NO_PROBABILITIES
from logit_engine.fit.result import Fit
from logit_engine.fit.singles import single_fits
from logit_engine.impute.estimates import pooled_coefficients, pooled_figures
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.ties import Ties
from logit_engine.prepare.variables import Category
from logit_engine.rows.exact_names import exact_units
from logit_engine.stages.estimates import Estimates
from logit_engine.stages.staged import stage
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Notice, Refusal
from logit_engine.support.progress import report
from logit_engine.support.threads import for_columns


class Contrasts(Estimates):
    @property
    def units(self) -> dict[str, float]:
        return exact_units(self.spec, self.schema)

    def check(self) -> None:
        super().check()
        check_numbers(self.spec, self.schema, self.plan)

    @stage
    def exposures(self) -> dict[str, Category]:
        """The numbers that are only ever 0 or 1, each as the category that it amounts to."""
        found = (
            as_exposure(variable, self.division, self.source.has_all_rows)
            for variable in self.acting.recipe.variables.values()
        )
        return {each.name: each for each in found if each}

    @stage
    def odds(self) -> list[OddsRow]:
        return list(
            odds_table(
                self.model,
                self.leading_blocks,
                self.listed_rows,
                partial(self._alone, self._singles()),
                self._class_counts,
                self.units,
                self.inestimable,
                self.exposures if self.source.has_all_rows else {},
            )
        )

    def _singles(self) -> dict[int, partial[Fit]]:
        if self.imputations or self.spec.penalty == "firth":
            return {}
        own = (self._own_blocks[block.parts] for block in self.leading_blocks)
        terms = [each.start for each in own if len(each.parts) == len(each.names) == 1]
        return single_fits(self.whole, np.array(terms, int))

    @stage
    def _own_blocks(self) -> dict[tuple[str, ...], Block]:
        """The Recipe's, since a model's own may be in other places."""
        return {block.parts: block for block in self.recipe.blocks}

    def _alone(self, singles: Mapping[int, partial[Fit]], block: Block) -> list[Coefficient]:
        own = self._own_blocks[block.parts]
        if own.start in singles and own.names:
            fit = singles[own.start]()
            return self._table_of(self._model_of(fit), fit)
        terms = self.aliasing.independent(self.recipe.terms_of([own]))
        if self._has_draws(*block.parts):
            models = self._each_alike(terms, type(self)._model_of)
            return pooled_coefficients(models, self.design.total_weight)
        fit = self._exactly(self.whole.only(terms))
        return self._table_of(self._model_of(fit), fit)

    @stage
    def contraster(self) -> Contraster:
        terms, is_shrunk = self.likelihood.design.terms, self.spec.is_shrunk
        found = Contraster.of(self.model, self.recipe, self.blocks, terms, self.aliasing, is_shrunk)
        profile = partial(profile_margins, self.fit) if self.spec.ci == "profile" else None
        return replace(found, pooling=self.pooled, profile=profile)

    def _axes(self, ties: Ties) -> tuple[Reaches, Callable[[str], Axis]]:
        """What moves with each variable, and the values that it is given."""
        recipe, summary, exposures = self.contraster.model.recipe, self.summary, self.exposures
        reaches, chosen = Reaches(recipe, ties), chosen_values(self.spec, self.schema)

        @cache
        def axis(name: str) -> Axis:
            own = chosen[name], exposures.get(name), reaches.is_curved(name)
            return axis_of(recipe, name, summary, *own)

        return reaches, axis

    @stage
    def interaction_tests(self) -> dict[str, Test]:
        highest = highest_interactions(self.fitted.blocks)
        return self._tests_of(highest) if highest else {}

    @stage
    def within(self) -> list[Within]:
        if all(len(block.parts) == 1 for block in self.blocks):
            return []
        axes = self._axes(self.fitted.ties.smooth)  # the effect of age takes in that of age²
        return list(within_interactions(self.contraster, *axes, self.interaction_tests))

    @stage
    def splines(self) -> list[SplineCurve]:
        if not (curved := [block.name for block in filter(self.recipe.is_curved, self.blocks)]):
            return []
        followers = self.fitted.ties.smooth.followers.items()
        ties = Ties({name: tree for name, tree in followers if name not in curved})
        return list(spline_curves(self.contraster, *self._axes(ties)))

    @property
    def spare_values(self) -> list[tuple[str, str]]:
        """Each --against or --at, with its number, that no spline or interaction has a use for."""
        if not (given := given_values(self.spec, self.schema)):
            return []
        reaches = Reaches(self.base_recipe, self.fitted.ties.smooth)
        crossed = reaches.leaders([n for b in self.blocks if len(b.parts) > 1 for n in b.parts])
        splines = [block.name for block in filter(self.recipe.is_curved, self.blocks)]

        def is_used(option: str, name: str) -> bool:
            is_set = name in crossed and (option == "at" or reaches.is_curved(name))
            return is_set or name in splines

        return [each for each in given if not is_used(*each)]

    def has_risks_of(self, name: str) -> bool:
        model = self.fitted
        is_free = name in model.recipe.variables and name not in model.ties.followers
        return is_free and not self.is_matched

    @property
    def idle_values(self) -> list[Notice]:
        idle = (each for each in self.spare_values if not self.has_risks_of(each[1]))
        return [idle_value(*each, self.is_matched) for each in idle]

    @stage
    def effects(self) -> list[MarginalEffect]:
        extraction, ties = self.recipe.extraction, self.fitted.ties.smooth
        if extraction and extraction.landmarks:
            raise Refusal("A neighbour embedding moves in jumps, so it has no marginal effects.")
        if not (slopes := self._comparisons(lambda axis: axis.slopes(), ties)):
            return []
        figures = self._averaged(slopes, ties, differences)
        return marginal_effects(slopes, told_classes(self.fitted), figures)

    @stage
    def risks(self) -> list[Risk]:
        ties = self.fitted.ties
        if not (comparisons := self._comparisons(lambda axis: axis.comparisons(), ties)):
            return []
        figures = self._averaged(comparisons, ties, risk_figures)
        return risks_of(comparisons, told_classes(self.fitted), figures)

    def _comparisons(
        self, kind: Callable[[Axis], list[Comparison]], ties: Ties
    ) -> list[Comparison]:
        if self.is_matched:
            raise Refusal(NO_PROBABILITIES)
        report(TASK)
        _, axis = self._axes(ties.smooth)
        axes = [axis(name) for name in self.leading_variables if name not in ties.followers]
        rows = self.summary.row_count * self.source.has_all_rows  # a cluster is asked in turn
        return [each for own in for_columns(kind, axes, rows) for each in own]

    def _averaged(
        self, comparisons: Sequence[Comparison], ties: Ties, figures: Callable[[Means], Floats]
    ) -> Floats:
        """The `figures`, each a value and its error, with their degrees of freedom."""
        contraster = self.contraster

        def of(run: Estimates) -> Floats:
            own = contraster.under(run.model)
            many, found = ManyLevels.of(own.model, ties), []
            name = many.block.name if many else None
            for has_many, some in groupby(comparisons, lambda each: each.variable == name):
                average = many.means if many and has_many else partial(standardised, own, ties)
                work = partial(average, list(some), run.division)
                found.append(figures(attended(TASK, run.likelihood.design, work)))
            return np.concatenate(found, axis=-3)

        if self.imputations:
            return pooled_figures(self.each_completed(TASK, of), self.pooled)
        return np.insert(of(self), 2, self.model.least_df, axis=-1)
