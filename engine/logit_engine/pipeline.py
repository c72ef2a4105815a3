"""The stages from a file to a scored model, in order."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.design import Design
from logit_engine.evaluate.scores import Scores
from logit_engine.fit.exact import fit_exactly, fit_shrunk
from logit_engine.fit.families import Family, family_named
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.model import Model, score_chunk
from logit_engine.fit.result import Fit
from logit_engine.fit.separation import PureLevels, pure_levels
from logit_engine.fit.sgd import train
from logit_engine.prepare import enough
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.learn import centred, learn_recipe
from logit_engine.prepare.outcome import Outcome, learn_outcome
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.reduce import learn_extraction
from logit_engine.prepare.variables import Inputs
from logit_engine.rows.lost import LostRows
from logit_engine.rows.plan import Plan, make_plan
from logit_engine.rows.split import Rows, held_out, usable_rows
from logit_engine.rows.summary import RowSummary, TableSummary
from logit_engine.select.judge import Judge
from logit_engine.select.search import Search, Searcher
from logit_engine.spec.conflicts import check_choices
from logit_engine.spec.options import Spec, Topic
from logit_engine.spec.stages import Staged, large_stage, stage
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import is_watched, report
from logit_engine.table.columns import Table
from logit_engine.table.names import find_all
from logit_engine.table.read import read_table


@dataclass(frozen=True)
class Training:
    """A run so far, with the test rows' mean loss after each of its epochs."""

    fit: Fit
    test_loss: list[float]


def _under_the_same_choices(result: Any, run: "Pipeline") -> Any:
    _ = run.spec.model_choices, run.likelihood
    return result


class Pipeline(Staged):
    def __init__(self, source: Any, spec: Spec, is_test: Mask | None = None) -> None:
        """`is_test` takes the place of the Spec's split, for a fold of a cross-validation."""
        super().__init__(spec)
        self.source = source
        self._is_test = is_test

    @large_stage
    def table(self) -> Table:
        return (
            self.source
            if isinstance(self.source, Table)
            else read_table(self.source, self.spec.about(Topic.READING))
        )

    @stage
    def plan(self) -> Plan:
        return make_plan(self.spec.about(Topic.READING, Topic.PREPARING), self.table)

    @stage
    def rows(self) -> Rows:
        is_test = held_out(self.table, self.plan) if self._is_test is None else self._is_test
        return usable_rows(self.table, self.plan, is_test)

    @stage
    def summary(self) -> RowSummary:
        return TableSummary(self.table, self.plan.target, self.rows.train, self.rows.weights)

    @stage
    def losses(self) -> LostRows:
        return LostRows.of(self.table, self.plan, self.rows)

    @property
    def whole_table(self) -> Table:
        """Its columns have the types, levels and values of all rows, even if `table` has few."""
        return self.table

    @stage
    def outcome(self) -> Outcome:
        enough.check_classes(self.plan.target, self.summary, lambda: self.losses)
        return learn_outcome(self.plan, self.summary, self.whole_table.columns[self.plan.target])

    @stage
    def family(self) -> Family:
        return family_named(self.outcome.family, len(self.outcome.classes), self.spec.link)

    @stage
    def plain_recipe(self) -> Recipe:
        """The Recipe before extraction and centring."""
        report("Preparing")
        return learn_recipe(self.plan, self.summary, self.outcome)

    @stage
    def inputs(self) -> Inputs:
        return self.plain_recipe.read(self.table)

    @stage
    def _targets(self) -> Ints:
        return self.outcome.category.read(self.table.columns[self.plan.target])

    @stage
    def recipe(self) -> Recipe:
        recipe, rows = self.plain_recipe, self.rows
        if self.spec.extract:
            extraction = learn_extraction(recipe, self.inputs, rows.train, rows.weights, self.spec)
            recipe = replace(recipe, extraction=extraction)
        return centred(recipe, self.inputs, rows.train)

    @stage
    def design(self) -> Design:
        """The training rows, with every candidate term."""
        encoder = Encoder(self.recipe, len(self.rows.train))
        enough.check_memory(encoder, len(self.rows.train))
        return self._encoded(encoder, self.rows.train)

    def _encoded(self, encoder: Encoder, rows: Ints) -> Design:
        return encoder.design(encoder.chunks(self.inputs, rows, self._targets, self.rows.weights))

    @stage
    def aliasing(self) -> Aliasing:
        return Aliasing(self.design)

    def check(self) -> None:
        """Refuses choices that cannot work, before the work starts."""
        check_choices(self.spec, self.outcome.family, len(self.outcome.classes))
        enough.check_rows(self.plain_recipe, self.summary, self.spec, lambda: self.losses)

    @stage
    def search(self) -> Search | None:
        spec = self.spec
        if not spec.select:
            return None
        self.check()
        judge = Judge(
            Likelihood(self.design, self.family), self.recipe, self.aliasing, spec.criterion
        )
        keep = frozenset(map(judge.blocks.index, self._blocks_named(spec.keep)))
        return Searcher(judge, spec.select, spec.criterion, keep, spec.seed).run()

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
        self.check()
        terms = self.recipe.terms_of(self.blocks)
        # A ridge or lasso shares the credit among aliased terms, as glmnet does.
        shrunk = self.spec.penalty in ("ridge", "lasso")
        terms = self.aliasing.varying(terms) if shrunk else self.aliasing.independent(terms)
        return Likelihood(self.design, self.family).only(terms)

    @stage
    def pure_levels(self) -> list[PureLevels]:
        return pure_levels(self.recipe, self.blocks, self.summary)

    @stage
    def fit(self) -> Fit:
        spec, likelihood = self.spec, self.likelihood
        if spec.solver != "newton":
            return self._trained(likelihood)
        if spec.penalty in ("ridge", "lasso"):
            if not likelihood.terms.any():
                raise Refusal(f"There are no terms to shrink. Leave out --penalty {spec.penalty}.")
            return fit_shrunk(likelihood, spec.penalty, spec.strength, spec.seed)
        return fit_exactly(likelihood, spec.penalty, bool(self.pure_levels))

    def _trained(self, likelihood: Likelihood) -> Fit:
        spec, test_loss = self.spec, list[float]()
        centres = self.recipe.term_centres[likelihood.design.terms]
        rate, epochs = spec.learning_rate, spec.epochs
        report("Training")
        for fit in train(
            likelihood, spec.solver, centres, epochs, rate, spec.early_stopping, spec.seed
        ):
            if is_watched():
                test_loss = test_loss + self._test_losses(fit.history[len(test_loss) :])
                report("Training", len(fit.loss), epochs, Training(fit, test_loss))
        return fit

    def stopped_at(self, training: Training) -> Self:
        """The analysis whose run ends where this one was stopped. Nothing is trained again."""
        stopped = self.revise(epochs=len(training.fit.loss))
        Pipeline.fit.settle(stopped, partial(_under_the_same_choices, training.fit))
        Pipeline.training.settle(stopped, partial(_under_the_same_choices, training))
        return stopped

    @stage
    def training(self) -> Training:
        return Training(self.fit, self._test_losses(self.fit.history))

    def _test_losses(self, history: list[Floats]) -> list[float]:
        if not (history and (test := self._test_likelihood)):
            return []
        return list(test.losses(history) / test.design.total_weight)

    @stage
    def fitted(self) -> Model:
        return Model.of(self.fit, self.recipe)

    @stage
    def test_rows(self) -> Ints:
        """The test rows that can be scored: those with no level that training never saw."""
        rows, recipe = self.rows.test, self.recipe.narrowed(self.likelihood.design.terms)[0]
        unknown = self.outcome.category.unusable(self._targets[rows])
        return rows[~(recipe.unusable(self.inputs, rows) | unknown)]

    @stage
    def _test_likelihood(self) -> Likelihood | None:
        if not len(self.test_rows):
            return None
        recipe, terms = self.recipe.narrowed(self.likelihood.design.terms)
        design = self._encoded(Encoder(recipe, len(self.test_rows)), self.test_rows)
        return Likelihood(design.only(terms), self.family)

    @stage
    def train_scores(self) -> Scores:
        return self._scored("train", self.likelihood)

    @stage
    def scores(self) -> Scores:
        """Of the test rows, or of the training rows where there are none."""
        test = self._test_likelihood
        return self._scored("test", test) if test else self.train_scores

    def _scored(self, part: str, likelihood: Likelihood) -> Scores:
        score = partial(score_chunk, self.family, *likelihood.layout.unpack(self.fit.parameters))
        pieces = likelihood.design.chunks.each(lambda chunk: (score(chunk), chunk.y, chunk.rows))
        probabilities, y, rows = (np.concatenate(a, axis=-1) for a in zip(*pieces, strict=True))
        weights = None if self.rows.weights is None else self.rows.weights[rows]
        return Scores(part, probabilities, y, weights, rows)

    @property
    def threshold(self) -> float | None:
        """None with more than two classes, of which the likeliest is predicted."""
        if len(self.outcome.classes) > 2:
            return None
        rule = self.spec.threshold
        return self.train_scores.roc.threshold(rule) if isinstance(rule, str) else rule
