"""The curves and interactions that a model lacks, found on its training rows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from logit_engine.expressions.quoting import quoted_name
from logit_engine.fit.exact import fit_of
from logit_engine.fit.newton import CLOSE, Objective, minimise
from logit_engine.fit.result import Fit
from logit_engine.spec.declared import Topic
from logit_engine.spec.options import OPTIONS
from logit_engine.stages.benchmark.boosting import Boosting, Feature
from logit_engine.stages.benchmark.screening import Residuals
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import step
from logit_engine.support.records import record
from logit_engine.table.titles import Titles

_MOST_TRIED = 6  # of curves, and of interactions
_MOST_MISSES = 3  # in a row
_LEAST_SHARE = 0.04  # of the gain so far, that another term must add
_PLAINLY = {n: None for n, o in OPTIONS.items() if o.topic is Topic.FITTING and n != "link"}


@record
class Addition:
    kind: str  # spline, steps or interaction
    columns: tuple[str, ...]
    edit: Mapping[str, Any]
    gain: float = 0  # by which BIC falls on the training rows

    def told(self, titles: Titles) -> str:
        names = " × ".join(map(titles.variable, self.columns))
        return {"spline": f"A spline of {names}", "steps": f"Steps in {names}"}.get(
            self.kind, names
        )


def mended(run: Pipeline, edit: Mapping[str, Any]) -> Pipeline:
    return run.apart(**vars(run.spec.mended(edit)))


class Search:
    """Tries what the residuals point to, and keeps what lowers BIC on the training rows."""

    def __init__(self, run: Pipeline, boosting: Boosting) -> None:
        missing = {"missing": "impute"} if run.spec.missing == "multiple" else {}
        self._run, self._boosting, self._gained = run, boosting, 0.0
        self._best = mended(run, {**_PLAINLY, **missing, "penalty": "none"})
        self._features = [f for f in boosting.features if f.name in run.base_recipe.variables]

    def additions(self) -> Iterator[Addition]:
        with step("Trying curves", 0, 2 * _MOST_TRIED):
            numbers = Residuals.of(self._best.train_scores).curved(self._features)
        numbers = [each for each in numbers if each.name not in self._run.choices.splines]
        for done, feature in enumerate(numbers[:_MOST_TRIED]):
            with step("Trying curves", done, 2 * _MOST_TRIED):
                found = self._best_of(self._curves(feature), len(self._features))
            yield from found
        residuals = Residuals.of(self._best.train_scores)
        beyond = self._boosting.probabilities(residuals.rows)[-1] - residuals.chances[-1]
        there = set(map(frozenset, self._run.plan.interactions))
        pairs = (p for p in residuals.crossed(self._features, beyond) if frozenset(p) not in there)
        misses = 0
        for done, pair in enumerate(islice(pairs, _MOST_TRIED), _MOST_TRIED):
            with step("Trying interactions", done, 2 * _MOST_TRIED):
                crossing = Addition("interaction", pair, {"interact": (pair,)})
                found = self._best_of([crossing], math.comb(len(self._features), 2))
            yield from found
            if (misses := 0 if found else misses + 1) == _MOST_MISSES:
                return

    def _curves(self, feature: Feature) -> list[Addition]:
        """Splines, or steps for a number whose quantiles are too tied to be knots."""
        name = feature.name
        splines = [Addition("spline", (name,), {"spline": ((name, df),)}) for df in (3, 5)]
        try:
            _ = mended(self._best, splines[0].edit).base_recipe
        except Refusal:
            residuals, column = Residuals.of(self._best.train_scores), f"{name}_steps"
            listed = {"use": (column,)} if self._run.choices.use else {}
            breaks = dict.fromkeys(tuple(residuals.breaks(feature, most)) for most in (2, 5, 10))
            written = (", ".join(f"{each:.15g}" for each in own) for own in breaks if own)
            cuts = (f"cut({quoted_name(name)}, {own})" for own in written)
            edits = ({"derive": ((column, cut),), **listed} for cut in cuts)
            is_free = column not in self._run.schema.columns
            return [Addition("steps", (name,), edit) for edit in edits if is_free]
        return splines

    def _best_of(self, rivals: Sequence[Addition], looked_at: int) -> list[Addition]:
        # The best of many that were looked at must clear a higher bar, as in the extended BIC.
        bar, found = max(2 * math.log(max(looked_at, 1)), _LEAST_SHARE * self._gained), None
        for rival in rivals:
            try:
                trial = mended(self._best, rival.edit)
                gain = self._gain(trial, rival.kind == "steps")
            except Refusal:
                continue
            if gain <= bar:
                break
            bar, found = gain, (rival, trial)
        if not found:
            return []
        addition, self._best = found
        self._gained += bar
        return [replace(addition, gain=bar)]

    def _from_separated(self, trial: Pipeline) -> Fit | None:
        """What has run away in the best model does so in any with more terms, so it starts there.

        From the usual start, that takes dozens of steps. Only the deviance is of use.
        """
        best, likelihood = self._best, trial.likelihood
        if not (best.fit.separated and likelihood.is_plain_logit):
            return None
        names = (best.recipe.term_names[term] for term in best.fit.likelihood.terms)
        known = dict(zip(names, best.fit.parameters, strict=True))
        start = np.array([known.get(trial.recipe.term_names[at], 0.0) for at in likelihood.terms])
        solution = minimise(Objective(likelihood), start, None, CLOSE)
        # No model with more terms is worse, unless rounding has stopped its fit short.
        is_sure = solution.stepper.complete and 2 * solution.point.loss <= best.fit.deviance
        return fit_of("mle", likelihood, solution, separated=True) if is_sure else None

    def _gain(self, trial: Pipeline, has_breaks: bool) -> float:
        old = self._best.fit
        new = self._from_separated(trial) or trial.fit
        if trial.empty_cells != self._best.empty_cells or new.separated > old.separated:
            return 0
        if trial.summary.row_count != self._best.summary.row_count:
            return 0
        before, after = (trial.charge.size(fit.likelihood, fit.parameters) for fit in (old, new))
        terms = (after - before) * (2 if has_breaks else 1)  # each break was fitted too
        return old.deviance - new.deviance - terms * trial.charge.cost("bic")
