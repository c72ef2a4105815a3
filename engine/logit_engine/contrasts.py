"""The stages that say what the estimates mean: odds ratios and changes in risk."""

from logit_engine.estimates import Estimates
from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.effects import MarginalEffect, marginal_effects
from logit_engine.explain.exposures import as_exposure
from logit_engine.explain.odds import OddsRow, odds_table
from logit_engine.impute.estimates import (
    pooled_coefficients,
    pooled_effects,
)
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.variables import Category
from logit_engine.rows.exact_names import exact_units
from logit_engine.rows.source import RowsNeeded
from logit_engine.spec.stages import stage
from logit_engine.support.notices import Fix


class Contrasts(Estimates):
    @property
    def units(self) -> dict[str, float]:
        return exact_units(self.spec, self.schema)

    @stage
    def exposures(self) -> dict[str, Category]:
        """The numbers that are only ever 0 or 1, each as the category that it amounts to."""
        found = (
            as_exposure(variable, self.division, self.source.has_all_rows)
            for variable in self.fitted.recipe.variables.values()
        )
        return {each.name: each for each in found if each}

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
