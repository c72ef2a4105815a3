"""The stages of a ridge, a lasso and an elastic net."""

from dataclasses import replace
from typing import TYPE_CHECKING

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.constants import OnlyConstants
from logit_engine.expressions.tree import columns_in
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.model import Model
from logit_engine.fit.result import Fit, PenaltyPath
from logit_engine.fit.shrunk.leading import Leading
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.ties import ties_among
from logit_engine.rows.source import RowsNeeded
from logit_engine.spec.syntax import ONE_SE
from logit_engine.stages.fitter import Fitter
from logit_engine.stages.staged import stage
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.batches import MANY

if TYPE_CHECKING:
    from logit_engine.fit.shrunk.fitting import Shrinker

_MOST_TERMS_TO_CROSS = 200


class Penaliser(Fitter):
    @property
    def is_wide(self) -> bool:
        """Whether it is penalised, and its terms are too many to set each against the others."""
        is_large = len(self.recipe.term_names) > _MOST_TERMS_TO_CROSS
        return is_large and self.spec.is_shrunk and not self.spec.select

    def _aliasing(self) -> Aliasing:
        return OnlyConstants(self.design) if self.is_wide else super()._aliasing()

    @property
    def penalised(self) -> Likelihood:
        """What the penalty acts on."""
        return self.likelihood

    def _shrinker(self) -> "Shrinker":
        from logit_engine.fit.shrunk.fitting import Shrinker

        return Shrinker(self.penalised, self.spec.lasso_share)

    def _fit(self) -> Fit:
        spec = self.spec
        if not spec.is_shrunk:
            return super()._fit()
        if not self.likelihood.terms.any():
            raise Refusal(
                f"There are no terms to shrink. Leave out --penalty {spec.penalty}.",
                Fix.without("penalty"),
            )
        if isinstance(spec.strength, float):
            return self._shrinker().fit(spec.penalty, spec.strength)
        return self._tuned()

    @RowsNeeded(
        lambda spec: spec.is_tuned,
        "--penalty {penalty} without a number for --strength",
        "Give one, or let the explorer choose one on a sample.",
        Fix.choose("strength"),
    )
    def _tuned(self) -> Fit:
        spec = self.spec
        return self._shrinker().tuned(spec.penalty, spec.seed, spec.strength == ONE_SE)

    @stage
    def acting(self) -> Model:
        """The fitted model, without the many variables that a wide lasso has taken out."""
        model = self.fitted
        if not (self.is_wide and len(model.recipe.variables) >= MANY) or model.parameters.all():
            return model
        model = model.without_zeros()
        return replace(model, ties=ties_among(model.recipe.variables, self.shaping.derivations))

    @property
    def leading(self) -> Leading | None:
        """The coefficients that tables list, unless they list all."""
        if (fit := self.fit).strength is None:
            return None
        from logit_engine.fit.shrunk.fitting import PenalisedFit

        return fit.leading if isinstance(fit, PenalisedFit) else None

    @stage
    def leading_blocks(self) -> tuple[Block, ...]:
        """Those of the fitted model that have such a coefficient."""
        model, leading = self.fitted, self.leading
        terms = model.parameter_terms[leading.positions] if leading else model.terms
        return model.recipe.blocks_with(terms)

    @property
    def leading_variables(self) -> list[str]:
        """Those of the leading blocks, and those that these follow from."""
        recipe, followers = self.fitted.recipe, self.fitted.ties.followers
        if not self.leading or recipe.extraction:
            return list(recipe.variables)
        names = {part for block in self.leading_blocks for part in block.parts}
        names.update(*(columns_in(followers[name]) for name in names & followers.keys()))
        return [name for name in recipe.variables if name in names]

    @stage
    def path(self) -> PenaltyPath:
        if self.fit.strength is None:
            raise Refusal(
                "Only a ridge, a lasso or an elastic net has a path. Choose one as the penalty.",
                Fix.choose("penalty"),
            )
        return self.fit.path or self._shrinker().path()
