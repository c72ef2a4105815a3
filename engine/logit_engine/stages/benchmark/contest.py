"""The model against gradient boosting, on the same rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from logit_engine.evaluate.paired import paired_z
from logit_engine.evaluate.scores import Scores
from logit_engine.stages.benchmark.boosting import Boosting, features_of
from logit_engine.stages.benchmark.search import Addition, Search, mended
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Ints
from logit_engine.support.distributions import normal_p
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.progress import step
from logit_engine.support.records import record
from logit_engine.support.wording import counted

_LEAST_GAP = 0.01


@record
class Benchmark:
    own: Scores
    boosted: Scores
    p: float | None  # DeLong's, for the same rows
    additions: tuple[Addition, ...] = ()
    mended_auc: float | None = None  # with those
    no_search: str = ""  # why there was none, though boosting is clearly better

    @property
    def gap(self) -> float:
        return (self.boosted.auc or 0) - (self.own.auc or 0)

    @property
    def is_clear(self) -> bool:
        return self.gap >= _LEAST_GAP and self.p is not None and self.p < 0.05

    @property
    def fix(self) -> Fix | None:
        """None unless the test rows bear the additions out."""
        if (self.mended_auc or 0) <= (self.own.auc or 0):
            return None
        return Fix("add them" if self.additions[1:] else "add it", _joined(self.additions))

    @property
    def remedy(self) -> str:
        if not self.fix:
            return self.no_search or "No curve or pair of columns was found that narrows the gap."
        assert self.mended_auc and self.own.auc
        share = (self.mended_auc - self.own.auc) / self.gap
        part = "closes the gap" if share >= 1 else f"closes {share:.0%} of the gap"
        kinds = Counter("interaction" if len(a.columns) > 1 else "curve" for a in self.additions)
        what = " and ".join(counted(number, kind) for kind, number in kinds.items())
        return f"Adding {what}, found on the training rows, {part}: {self.mended_auc:.3f}."


def _joined(additions: Sequence[Addition]) -> dict[str, Any]:
    edit: dict[str, Any] = {}
    for addition in additions:
        edit |= {name: (*edit.get(name, ()), *own) for name, own in addition.edit.items()}
    return edit | {"adopt": None}


def benchmark(run: Pipeline) -> Benchmark:
    """`run` has test rows, which judge both models and choose nothing."""
    with step("Fitting the twin", 0):
        own, train = run.scores, run.rows.train
    if own.part != "test" or own.auc is None:
        raise Refusal(
            "The benchmark needs test rows of both classes, and there are none.",
            Fix.choose("test_size", "choose the share of test rows"),
        )
    if not (features := features_of(run.base_recipe, train)):
        raise Refusal("The benchmark needs a predictor.", Fix.choose("use", "choose the columns"))
    boosting = Boosting.of(features, train, run.outcome, run.spec.seed)
    boosted = replace(own, probabilities=boosting.probabilities(own.rows), interval_by_units=None)
    found = Benchmark(own, boosted, _p(run, own, boosted))
    if not found.is_clear:
        return found
    if run.spec.extract:
        return replace(found, no_search="A model of components takes no curves or interactions.")
    try:
        if not (additions := tuple(Search(run, boosting).additions())):
            return found
        with step("Judging what was found", 0):
            auc = mended(run, _joined(additions)).scores.auc
    except Refusal:
        return replace(found, no_search="There are too many terms to search for more.")
    return replace(found, additions=additions, mended_auc=auc)


def _p(run: Pipeline, own: Scores, boosted: Scores) -> float | None:
    """With more than two classes the least of each against the rest, after Bonferroni."""
    classes = range(own.class_count)[own.class_count == 2 :]

    def against_rest(scores: Scores, k: int) -> Scores:
        chance = scores.probabilities[k]
        return replace(scores, probabilities=np.array([1 - chance, chance]), y=(scores.y == k) * 1)

    chunks = run.judging_likelihood.design.chunks
    pairs = ((against_rest(own, k), against_rest(boosted, k)) for k in classes)

    def keys(rows: Ints, y: Ints) -> Ints:
        return np.asarray(2 * rows + (y if run.outcome.trials else 0))

    found = [paired_z(*pair, run.sampling, chunks, keys) for pair in pairs]
    return min((min(normal_p(z) * len(classes), 1) for z in found if z is not None), default=None)
