"""The Analysis whose rows stay on a cluster. Only the stages that touch rows are its own.

`table` and `rows` are a sample of the training rows, from which the inherited stages take the
centres of the terms and the hints for some notices. Every figure comes from all rows.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from logit_engine.analysis import Analysis, RowCounts
from logit_engine.design.design import Design
from logit_engine.distributed import binned
from logit_engine.distributed.chunks import ClusterChunks
from logit_engine.distributed.findings import cluster_notices
from logit_engine.distributed.job import Job, shared_split
from logit_engine.distributed.passes import Passes
from logit_engine.distributed.summary import PartsSummary
from logit_engine.distributed.unsupported import check_supported, unsupported
from logit_engine.evaluate.folds import CrossValidation
from logit_engine.evaluate.scores import Scores
from logit_engine.explain.effects import MarginalEffect
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.model import score_chunk
from logit_engine.prepare.encoder import Encoder
from logit_engine.rows.lost import LostRows
from logit_engine.rows.plan import Plan, make_plan
from logit_engine.rows.split import Rows
from logit_engine.spec.options import Spec, Topic
from logit_engine.spec.stages import large_stage, stage
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Notice, Refusal
from logit_engine.support.wording import counted
from logit_engine.table.columns import Table
from logit_engine.table.parts.census import MOST_DISTINCT, Census, take_census
from logit_engine.table.parts.part import Part
from logit_engine.table.parts.settling import Outline
from logit_engine.table.parts.stacking import no_rows

if TYPE_CHECKING:
    from logit_engine.distributed.workers import Workers


class ClusterAnalysis(Analysis):
    is_distributed = True

    def __init__(self, source: str, spec: Spec, workers: "Workers", parts: Sequence[Part]) -> None:
        super().__init__(source, spec)
        self.workers, self.parts = workers, parts

    @large_stage
    def census(self) -> Census:
        found = take_census(
            partial(self.workers.run, "settling types"),
            self.parts,
            self.spec.about(Topic.READING),
            self.spec.seed,
        )
        if found is None:
            raise no_rows(self.source)
        return found

    @large_stage
    def outline(self) -> Outline:
        files = [part.file.name for part in self.parts]
        return Outline(Path(self.source).name or self.source, self.census, files)

    @stage
    def plan(self) -> Plan:
        plan = make_plan(self.spec, self.outline.table)
        for name in (plan.target, *(role.name for role in plan.predictors if role.categorical)):
            if not self.outline.is_counted(name):
                raise Refusal(
                    f"{name} has over {MOST_DISTINCT:,} different values, too many for a "
                    "category. Leave it out with --drop, or name it in --numeric."
                )
        return plan

    @stage
    def passes(self) -> Passes:
        plan, outline = self.plan, self.outline
        used = (plan.target, *(role.name for role in plan.predictors), plan.spec.weights)
        types = {name: outline.type_of(name) for name in used if name}
        job = Job(plan, types, shared_split(outline.table, plan), self.workers.shelf)
        return Passes(self.workers, job, self.parts, self.census.part_rows)

    @stage
    def summary(self) -> PartsSummary:
        return PartsSummary(self.passes, self.outline.table)

    @stage
    def table(self) -> Table:
        whole, sample = self.outline.table, self.summary.sample
        read_as = f"{whole.read_as} · {counted(len(self.parts), 'part')}"
        columns = whole.columns | sample.columns
        return replace(whole, columns=columns, row_count=sample.row_count, read_as=read_as)

    @stage
    def rows(self) -> Rows:
        return self.summary.sample_rows

    @stage
    def losses(self) -> LostRows:
        return self.summary.losses

    @property
    def whole_table(self) -> Table:
        return self.outline.table

    def check(self) -> None:
        check_supported(self.spec)
        super().check()

    @stage
    def design(self) -> Design:
        encoder = Encoder(self.recipe, self.summary.row_count)
        return encoder.design(ClusterChunks.of(self.passes, encoder))

    @stage
    def test_rows(self) -> Ints:
        raise Refusal("With --cluster the rows stay on the workers, so they cannot be exported.")

    @stage
    def _test_likelihood(self) -> Likelihood | None:
        if not self.summary.test_count:
            return None
        recipe, terms = self.recipe.narrowed(self.likelihood.design.terms)
        encoder = Encoder(recipe, self.summary.test_count)
        chunks = ClusterChunks.of(self.passes, encoder, of_test_rows=True)
        # Only unseen levels can leave no row to score, and they are rare among many rows.
        if self.summary.test_count < binned.MOST_EXACT_ROWS and not chunks.each(len):
            return None
        return Likelihood(encoder.design(chunks).only(terms), self.family)

    @property
    def row_counts(self) -> RowCounts:
        read, train = self.outline.table.row_count, self.summary.row_count
        test = self._test_likelihood.design.row_count if self._test_likelihood else 0
        return RowCounts(read, read - train - test, train, test, self.summary.test_count - test)

    @stage
    def train_scores(self) -> Scores:
        return self._scored_for("train", self.likelihood, None)

    @stage
    def scores(self) -> Scores:
        test = self._test_likelihood
        return self._scored_for(
            "test" if test else "train", test or self.likelihood, self.threshold
        )

    def _scored_for(self, part: str, likelihood: Likelihood, threshold: float | None) -> Scores:
        score = partial(score_chunk, self.family, *likelihood.layout.unpack(self.fit.parameters))
        if likelihood.design.row_count <= binned.MOST_EXACT_ROWS:
            return binned.exact_scores(part, likelihood.design, score)
        sample = self.fitted.probabilities(self.inputs, self.rows.train)
        return binned.binned_scores(part, likelihood.design, score, sample, threshold)

    @stage
    def notices(self) -> list[Notice]:
        return cluster_notices(self)

    @stage
    def effects(self) -> list[MarginalEffect]:
        raise unsupported("--show effects")

    @stage
    def cross_validation(self) -> CrossValidation:
        raise unsupported("--cv")
