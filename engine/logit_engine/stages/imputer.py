"""The stages of --missing multiple: a fit on each completed copy of the rows, and one from all."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.onward import maximum_near
from logit_engine.fit.result import Fit
from logit_engine.impute.aliases import SharedAliasing
from logit_engine.impute.designs import CompletedDesigns
from logit_engine.impute.fits import PooledFit, pooled_fit, unstacked
from logit_engine.impute.imputations import Imputations, each_number, impute
from logit_engine.impute.judge import PooledJudge
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.variables import Category
from logit_engine.rows.source import InMemory, RowsNeeded
from logit_engine.rows.subset import Split
from logit_engine.select.judge import Judge
from logit_engine.spec.fixes import FILL_ONCE
from logit_engine.stages.penaliser import Penaliser
from logit_engine.stages.staged import Staged, large_stage, stage
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.progress import step

Result = TypeVar("Result")

_DEAR_HESSIAN = 2e7  # rows × terms², above which the other fits go on from the first
# What all imputations have in common, so that their estimates are of the same terms.
_SHARED = (
    "file",
    "shaping",
    "shaped",
    "_exact_names",
    "plan",
    "study_units",
    "outcome",
    "base_recipe",
    "recipe",
)


class Imputer(Penaliser):
    """Its own rows and design have the gaps filled as new rows do, and serve only to be scored."""

    @stage
    @RowsNeeded(
        lambda spec: spec.missing == "multiple",
        "--missing multiple",
        "It matches each gap with other rows. Use --missing impute or drop.",
        FILL_ONCE,
    )
    def imputations(self) -> Imputations | None:
        """None unless they are asked for, and the training rows have gaps."""
        spec = self.spec
        if spec.missing != "multiple":
            return None
        self._check_fit()
        is_survey = self.plan.study.is_survey
        return impute(self.rows.train, self.base_recipe, spec.imputations, spec.seed, is_survey)

    @large_stage
    def _designs(self) -> CompletedDesigns:
        assert self.imputations
        _ = self.design  # which refuses numbers that are too large, and rows that are too many
        return CompletedDesigns(self.imputations, self.recipe)

    def _completed(self, number: int, **settled: object) -> Self:
        """This analysis as if the rows were those of one imputation."""
        assert self.imputations
        rows, run = self.imputations.completed(number), copy(self)
        Staged.__init__(run, self.spec)
        vars(run).update(
            {name: getattr(self, name) for name in _SHARED},
            imputations=None,
            division=self._divided(InMemory(rows.table, Split(rows, rows[:0]))),
            design=self._designs[number],
            _check_fit=lambda: None,
            **settled,
        )
        return run

    def _each(self, task: str, work: Callable[[int], Result], first: int = 0) -> list[Result]:
        assert self.imputations
        _ = self._designs
        return each_number(task, work, range(first, len(self.imputations)), self.summary.row_count)

    def each_completed(self, task: str, work: Callable[[Self], Result]) -> list[Result]:
        """A result for each imputation, from an analysis of its rows that has its fit at hand."""
        fit, chosen = self.fit, self._chosen
        return self._each(task, lambda number: work(self._fitted_on(number, fit, chosen)))

    def as_fitted(self) -> Iterator[Self]:
        """The analyses whose rows were fitted: each imputation's in turn, or else this one."""
        if not self.imputations:
            return iter([self])
        return (self._fitted_on(n, self.fit, self._chosen) for n in range(len(self.imputations)))

    def _fitted_on(self, number: int, fit: Fit, chosen: dict[str, object]) -> Self:
        run = self._completed(number, **chosen)
        own = fit.parts[number] if isinstance(fit, PooledFit) else fit
        vars(run)["fit"] = replace(own, likelihood=run.likelihood)
        return run

    @property
    def _chosen(self) -> dict[str, object]:
        return {n: getattr(self, n) for n in ("aliasing", "blocks", "pure_levels", "empty_cells")}

    def _aliasing(self) -> Aliasing:
        if not self.imputations or self.is_wide:
            return super()._aliasing()
        # All share the complete rows, and terms that are independent there are so in each.
        complete, each = self._designs.of_complete_rows(), []
        if not complete or complete.row_count < len(complete.terms) or Aliasing(complete).found:
            each = self._each("Preparing", lambda number: Aliasing(self._designs[number]))
        return SharedAliasing(each, complete, self.recipe)

    def _judge(self) -> Judge:
        if not self.imputations:
            return super()._judge()
        aliasing = self.aliasing
        self._designs.check_room_for_all("--select")
        judges = self._each("Preparing", lambda n: self._completed(n, aliasing=aliasing)._judge())
        return PooledJudge(judges)

    def _fit(self) -> Fit:
        if not (imputations := self.imputations):
            return super()._fit()
        if self.spec.is_shrunk:
            return unstacked(super()._fit(), self.likelihood, len(imputations))
        likelihood, chosen = self.likelihood, self._chosen

        def deviance(parameters: Floats, number: int) -> float:
            return 2 * float(self._completed(number, **chosen).likelihood.losses([parameters])[0])

        parts = self._each_alike(
            likelihood.design.terms,
            lambda _, fit: replace(fit, likelihood=likelihood),
            bool(self.pure_levels),
        )
        return pooled_fit(likelihood, parts, lambda p: self._each("Pooling", partial(deviance, p)))

    def _each_alike(
        self, terms: Ints, keep: Callable[[Self, Fit], Result], is_separated: bool = False
    ) -> list[Result]:
        """Estimates pool only if one method made them, so separation in any counts in all."""
        found, first = list[tuple[str, Result]](), list[Fit]()

        def fitted(number: int) -> tuple[str, Result]:
            run = self._completed(number)
            likelihood = Likelihood(run.design, run.family).only(terms)
            fit = maximum_near(likelihood, first[0]) if first else None
            fit = fit or run._exactly(likelihood, is_separated)
            if is_dear and not number:
                first.append(fit)
            return fit.method, keep(run, fit)

        if is_dear := self.summary.row_count * len(terms) ** 2 > _DEAR_HESSIAN:
            with step("Fitting", 0, len(self.imputations or ())):
                found.append(fitted(0))
        found += self._each("Fitting", fitted, len(found))
        if len({method for method, _ in found}) > 1 and not is_separated:
            return self._each_alike(terms, keep, True)
        return [kept for _, kept in found]

    def _has_draws(self, *names: str) -> bool:
        return bool(self.imputations and self.imputations.gaps.keys() & set(names))

    def _class_counts(self, category: Category) -> Floats:
        """(levels, classes), averaged over the imputations if there are any."""
        if not self._has_draws(category.name):
            return class_counts(category, self.outcome.category, self.summary)
        each = self._each("Counting", lambda n: self._completed(n)._class_counts(category))
        return np.asarray(np.mean(each, axis=0))

    @property
    def penalised(self) -> Likelihood:
        """All imputations at once, so that they agree on zeros."""
        if not self.imputations:
            return self.likelihood
        self._designs.check_room_for_all(f"--penalty {self.spec.penalty}")
        return Likelihood(self._designs.stacked(), self.family).only(self.likelihood.design.terms)
