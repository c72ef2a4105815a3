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
from logit_engine.arrays import Ints
from logit_engine.cluster import binned
from logit_engine.cluster.census import MOST_DISTINCT, Census, take_census
from logit_engine.cluster.chunks import ClusterChunks
from logit_engine.cluster.findings import cluster_notices
from logit_engine.cluster.job import Job, shared_split
from logit_engine.cluster.part import Part
from logit_engine.cluster.passes import Passes
from logit_engine.cluster.settling import Outline
from logit_engine.cluster.stacking import no_rows
from logit_engine.cluster.survey import ClusterSurvey
from logit_engine.cluster.unsupported import check_supported, unsupported
from logit_engine.design.design import Design
from logit_engine.evaluate.folds import CrossValidation
from logit_engine.evaluate.scores import Scores
from logit_engine.explain.effects import MarginalEffect
from logit_engine.findings.losses import Losses
from logit_engine.fit.likelihood import Likelihood
from logit_engine.model import score_chunk
from logit_engine.notices import Notice, Refusal
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.plan import Plan, make_plan
from logit_engine.prepare.split import Rows
from logit_engine.spec import EVALUATE, FIT, PREPARE, READ, Spec
from logit_engine.stages import after
from logit_engine.table.columns import Table
from logit_engine.wording import counted

if TYPE_CHECKING:
    from logit_engine.cluster.crew import Crew


class ClusterAnalysis(Analysis):
    is_distributed = True

    def __init__(self, source: str, spec: Spec, crew: "Crew", parts: Sequence[Part]) -> None:
        super().__init__(source, spec)
        self.crew, self.parts = crew, parts

    @after(READ)
    def census(self) -> Census:
        found = take_census(self.crew, self.parts, self.spec)
        if found is None:
            raise no_rows(self.source)
        return found

    @after(READ)
    def outline(self) -> Outline:
        files = [part.file.name for part in self.parts]
        return Outline(Path(self.source).name or self.source, self.census, files)

    @after(PREPARE)
    def plan(self) -> Plan:
        plan = make_plan(self.spec, self.outline.table)
        for name in (plan.target, *(role.name for role in plan.predictors if role.categorical)):
            if not self.outline.is_counted(name):
                raise Refusal(
                    f"{name} has over {MOST_DISTINCT:,} different values, too many for a "
                    "category. Leave it out with --drop, or name it in --numeric."
                )
        return plan

    @after(PREPARE)
    def passes(self) -> Passes:
        plan, outline = self.plan, self.outline
        used = (plan.target, *(role.name for role in plan.predictors), plan.spec.weights)
        types = {name: outline.type_of(name) for name in used if name}
        job = Job(plan, types, shared_split(outline.table, plan), self.crew.shelf)
        return Passes(self.crew, job, self.parts, self.census.part_rows)

    @after(PREPARE)
    def survey(self) -> ClusterSurvey:
        return ClusterSurvey(self.passes, self.outline.table)

    @after(PREPARE)
    def table(self) -> Table:
        whole, sample = self.outline.table, self.survey.sample
        read_as = f"{whole.read_as} · {counted(len(self.parts), 'part')}"
        columns = whole.columns | sample.columns
        return replace(whole, columns=columns, row_count=sample.row_count, read_as=read_as)

    @after(PREPARE)
    def rows(self) -> Rows:
        return self.survey.sample_rows

    @after(PREPARE)
    def losses(self) -> Losses:
        return self.survey.losses

    @property
    def whole_table(self) -> Table:
        return self.outline.table

    def check(self) -> None:
        check_supported(self.spec)
        super().check()

    @after(PREPARE)
    def design(self) -> Design:
        encoder = Encoder(self.recipe, self.survey.row_count)
        return encoder.design(ClusterChunks.of(self.passes, encoder))

    @after(FIT)
    def test_rows(self) -> Ints:
        raise Refusal("With --cluster the rows stay on the workers, so they cannot be exported.")

    @after(FIT)
    def _test_likelihood(self) -> Likelihood | None:
        if not self.survey.test_count:
            return None
        recipe, terms = self.recipe.narrowed(self.likelihood.design.terms)
        encoder = Encoder(recipe, self.survey.test_count)
        chunks = ClusterChunks.of(self.passes, encoder, of_test_rows=True)
        # Only unseen levels can leave no row to score, and they are rare among many rows.
        if self.survey.test_count < binned.MOST_EXACT_ROWS and not chunks.each(len):
            return None
        return Likelihood(encoder.design(chunks).only(terms), self.family)

    @property
    def row_counts(self) -> RowCounts:
        read, train = self.outline.table.row_count, self.survey.row_count
        test = self._test_likelihood.design.row_count if self._test_likelihood else 0
        return RowCounts(read, read - train - test, train, test, self.survey.test_count - test)

    @after(FIT)
    def train_scores(self) -> Scores:
        return self._scored_for("train", self.likelihood, None)

    @after(EVALUATE)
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

    @after(EVALUATE)
    def notices(self) -> list[Notice]:
        return cluster_notices(self)

    @after(FIT)
    def effects(self) -> list[MarginalEffect]:
        raise unsupported("--show effects")

    @after(EVALUATE)
    def cross_validation(self) -> CrossValidation:
        raise unsupported("--cv")
