"""The stages from the table to the design, in order."""

from dataclasses import replace
from functools import partial

from logit_engine.design.design import Design
from logit_engine.design.sampling import Sampling
from logit_engine.fit.families import Family, family_named
from logit_engine.prepare import enough
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.learn import centred, learn_recipe
from logit_engine.prepare.outcome import Outcome, Trials, learn_outcome, outcome_of_trials
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.reduce import learn_extraction
from logit_engine.prepare.term_titles import with_terms
from logit_engine.prepare.variables import Inputs
from logit_engine.rows.plan import Plan, make_plan
from logit_engine.rows.shaped_checks import check_test_file
from logit_engine.rows.source import Division, RowsNeeded, Source
from logit_engine.rows.split import SplitRule
from logit_engine.rows.subset import Split
from logit_engine.rows.summary import RowSummary
from logit_engine.rows.units import Units
from logit_engine.spec.options import USUAL_TEST_SHARE
from logit_engine.stages.shaper import Shaper
from logit_engine.stages.staged import stage
from logit_engine.support.notices import Fix
from logit_engine.support.progress import report
from logit_engine.table.titles import Titles


class Preparer(Shaper):
    @stage
    def plan(self) -> Plan:
        shaping = self.shaped.shaping
        count = partial(self.source.repeats, self.shaped)
        plan = make_plan(self.choices, self.file, self.schema, shaping, count)
        check_test_file(self.file, self.test_file, shaping, plan.columns, plan.target)
        return plan

    @property
    def wants_twin(self) -> bool:
        """Whether the model is of all rows though some are to be tested on."""
        spec = self.spec
        is_usual = spec.test_size is None and not spec.chooses_test_rows
        return is_usual and not spec.is_stochastic and not self.plan.weights

    @property
    def test_share(self) -> float:
        """Of the rows, that are drawn at random to judge the model or its twin."""
        share = self.spec.test_size
        if share is None:
            return 0.0 if self.plan.weights or self.spec.chooses_test_rows else USUAL_TEST_SHARE
        return share

    @stage
    def study_units(self) -> Units | None:
        return self.source.units(self.shaped, self.plan) if self.plan.study.has_units else None

    def group_name(self, number: int) -> str:
        assert self.study_units
        return self.study_units.group_name(number)

    @property
    def sampling(self) -> Sampling | None:
        """The units that are independent, where the rows or the single trials are not."""
        if units := self.study_units:
            return units.sampling
        by_rows = self.plan.study.trials and self.spec.se != "model"
        return Sampling(is_corrected=False) if by_rows else None

    @property
    def error_sampling(self) -> Sampling | None:
        """Those units, unless the likelihood itself allows for them."""
        return self.sampling if self.sampling and not self.spec.models_groups else None

    @stage
    def division(self) -> Division:
        return self._divided(self.source)

    def _divided(self, source: Source) -> Division:
        rule = SplitRule(
            0 if self.wants_twin else self.test_share, self.spec.stratify, self.spec.seed
        )
        return source.divided(self.shaped, self.plan, rule, self.study_units)

    @property
    def rows(self) -> Split:
        self.source.require_rows("Work on single rows")
        (whole,) = self.division.each("", lambda split: split)
        return whole

    @property
    def summary(self) -> RowSummary:
        return self.division.summary

    @stage
    def outcome(self) -> Outcome:
        target, division = self.plan.target, self.division
        enough.check_classes(target, division.summary, self.spec, lambda: division.lost)
        if trials := self.plan.study.trials:
            return outcome_of_trials(target, Trials(trials, self.plan.study.are_shares))
        return learn_outcome(self.choices, division, self.schema.columns[target])

    @stage
    def family(self) -> Family:
        name = "conditional" if self.is_matched else self.outcome.family
        return family_named(name, len(self.outcome.classes), self.spec.link)

    @property
    def is_matched(self) -> bool:
        return self.spec.grouping == "matched"

    @stage
    def base_recipe(self) -> Recipe:
        """The Recipe before extraction and centring."""
        report("Preparing")
        return learn_recipe(self.choices, self.plan, self.summary, self.outcome, self.schema)

    @stage
    def titles(self) -> Titles:
        """What people call the variables, levels and terms."""
        return self.with_term_titles(self.column_titles)

    def with_term_titles(self, column_titles: Titles) -> Titles:
        return with_terms(
            column_titles,
            self.base_recipe,
            lambda name: self.schema.columns[name].levels.names == ("0", "1"),
        )

    @property
    def class_titles(self) -> tuple[str, ...]:
        """What people call the outcome's classes."""
        return self.titles.each(self.outcome.name, self.outcome.classes)

    @stage
    def inputs(self) -> Inputs:
        return self.base_recipe.read(self.table)

    @stage
    def recipe(self) -> Recipe:
        return centred(
            self._extracted() if self.spec.extract else self.base_recipe, self.division.sample
        )

    @RowsNeeded(
        lambda spec: spec.extract,
        "--extract {extract}",
        "Leave it out, or run it on a sample in the explorer.",
        Fix.without("extract"),
    )
    def _extracted(self) -> Recipe:
        extraction = learn_extraction(self.base_recipe, self.rows.train, self.spec)
        return replace(self.base_recipe, extraction=extraction)

    @stage
    def design(self) -> Design:
        """The training rows, with every candidate term."""
        encoder = Encoder(self.recipe, self.summary.row_count)
        if self.source.has_all_rows:
            enough.check_memory(encoder, self.summary.row_count)
        encode = partial(encoder.chunks, in_place=self.source.has_all_rows)
        return encoder.design(self.division.chunks("train", encode))
