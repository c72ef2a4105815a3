"""The stages that judge a fitted model: on its own test rows, or by its twin."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from logit_engine.evaluate.binned import ScoreBins
from logit_engine.evaluate.concordance import Concordance, concordance
from logit_engine.evaluate.design_errors import ByUnits
from logit_engine.evaluate.scores import Scores, chunk_scores, joined_scores
from logit_engine.fit.grouped.matched import MatchedSets
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.model import score_chunk
from logit_engine.prepare.recipe import Recipe
from logit_engine.rows.sides import shares_of_rows
from logit_engine.rows.subset import Split
from logit_engine.spec.options import USUAL_TEST_SHARE, Spec
from logit_engine.stages.imputer import Imputer
from logit_engine.stages.staged import stage
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import step
from logit_engine.support.records import record


@record
class RowCounts:
    read: int
    filtered: int
    dropped: int  # with the unscored
    train: int
    test: int
    unscored: int  # test rows with a level that training never saw
    fitted: int  # behind the coefficients: with a twin, both its training and its test rows


def _shared_out(recipe: Recipe | None, split: Split) -> Floats:
    scored = recipe.scorable(split.test) if recipe else split.test
    train, test, held = shares_of_rows(split, split.train, scored, split.test)
    return np.array([train, test, held - test])


class Pipeline(Imputer):
    _twin: "tuple[Spec, Self] | None" = None  # with the choices that it was made for

    @property
    def twin(self) -> Self | None:
        """The same procedure on part of the rows, so that the others can judge it."""
        if not self.wants_twin or isinstance(edit := self._twin_edit, str):
            return None
        return self._twin_with(edit)

    @property
    def no_twin(self) -> str:
        """Why there is none, if there should have been."""
        return edit if self.wants_twin and isinstance(edit := self._twin_edit, str) else ""

    @property
    def judged(self) -> Self:
        """The analysis that the scores and the threshold are of."""
        return self.twin or self

    @stage
    def _twin_edit(self) -> dict[str, Any] | str:
        self._check_fit()
        edit: dict[str, Any] = {"test_size": USUAL_TEST_SHARE}
        try:
            with step("Fitting the twin", 0):
                if self.spec.adopt is not None and (
                    search := self.revise(**edit)._searched(size := len(self.blocks))
                ):
                    # The adopted variables were chosen with the test rows in view.
                    steps = [each.variables for each in reversed(search.steps)]
                    edit["adopt"] = min(steps, key=lambda variables: abs(len(variables) - size))
                twin = self._twin_with(edit)
                if twin.outcome.classes != self.outcome.classes:
                    return "A class is too rare to fit a twin on part of the rows"
                _ = twin.fit
        except Refusal:
            return "The rows are too few to fit a twin on part of them"
        return edit

    def _twin_with(self, edit: dict[str, Any]) -> Self:
        """A revised analysis revises the last one's twin, and so keeps what that has worked out."""
        made_for, twin = self._twin or (None, self)
        if made_for is not self.spec:
            twin = twin.revise(self.spec, **edit)
            twin._twin, self._twin = None, (self.spec, twin)
        return twin

    @property
    def row_counts(self) -> RowCounts:
        if twin := self.twin:
            return replace(twin.row_counts, fitted=self._sizes[0])
        read, kept = self.shaped.tallies.read, self.schema.row_count
        train, test, unscored = self._sizes
        return RowCounts(read, read - kept, kept - train - test, train, test, unscored, train)

    @stage
    def _sizes(self) -> tuple[int, int, int]:
        """The table's training, test and unscored rows. One on both sides is shared out."""
        held, plan = self.division.test_count, self.plan
        if plan.study.trials or (plan.divides_counts and held):
            count = partial(_shared_out, self._scoring_recipe[0] if held else None)
            ends = np.cumsum(np.sum(list(self.division.each("counting rows", count)), axis=0))
            train, test, unscored = np.diff(ends.round(), prepend=0).astype(int).tolist()
            return train, test, unscored
        test = self._test_likelihood.design.row_count if self._test_likelihood else 0
        return self.summary.row_count, test, held - test

    @property
    def judging_likelihood(self) -> Likelihood:
        """Of the rows that its own scores are of."""
        return self._test_likelihood or self.likelihood

    @stage
    def train_scores(self) -> Scores:
        return self._scored("train", self.likelihood, lambda: None)

    @property
    def scores(self) -> Scores:
        """Of the test rows, the twin's or its own, or of the training rows where there are none."""
        return self._twin_scores if self.twin else self._own_scores

    @stage
    def _twin_scores(self) -> Scores:
        return replace(self.judged._own_scores, by_twin=True)

    @stage
    def _own_scores(self) -> Scores:
        likelihood, part = self.judging_likelihood, "test" if self._test_likelihood else "train"
        if part == "test" or self.summary.row_count > self.division.most_scores:
            scores = self._scored(part, likelihood, lambda: self.threshold)
        else:
            scores = self.train_scores
        if self.outcome.trials or self.plan.has_sampling_weights:
            scores = replace(scores, noun="trials" if self.outcome.trials else "weighted rows")
        return units.given_to(scores) if (units := self._by_units) else scores

    @property
    def _by_units(self) -> ByUnits | None:
        """The rows of its own scores, if they are not independent."""
        if not (sampling := self.sampling):
            return None
        likelihood = self.judging_likelihood
        score = partial(score_chunk, self.family, *likelihood.layout.unpack(self.fit.parameters))
        return ByUnits(score, likelihood.design.chunks, sampling)

    def _scored(
        self, part: str, likelihood: Likelihood, threshold: Callable[[], float | None]
    ) -> Scores:
        """Only scores that come in bins depend on the threshold."""
        parameters, chunks = likelihood.layout.unpack(self.fit.parameters), likelihood.design.chunks
        score = partial(chunk_scores, part, self.family, *parameters)
        if likelihood.design.row_count <= self.division.most_scores:
            return joined_scores(list(chunks.each(score)))
        sample, model = self.division.sample, self.fitted
        some = model.probabilities(model.recipe.read(sample.table), sample.positions)
        bins = ScoreBins(len(some), threshold(), some)
        return bins.scores(part, chunks.total(partial(bins.sums_of, score)))

    @stage
    def concordance(self) -> Concordance:
        """What takes the place of the scores for matched sets."""
        if twin := self.twin:
            return replace(twin.concordance, by_twin=True)
        sets, test = self.judging_likelihood, self._test_likelihood
        assert isinstance(sets, MatchedSets)
        return concordance("test" if test else "train", sets, self.fit.parameters)

    @property
    def ranking(self) -> tuple[str, float | None]:
        """The rows that judge the model, and how often it puts an event above another of them."""
        if self.is_matched:
            return self.concordance.part, self.concordance.share
        return self.scores.part, self.scores.auc

    @property
    def threshold(self) -> float | None:
        """None with more than two classes, of which the likeliest is predicted."""
        if len(self.outcome.classes) > 2:
            return None
        rule = self.spec.threshold
        return self.judged.train_scores.roc.threshold(rule) if isinstance(rule, str) else rule
