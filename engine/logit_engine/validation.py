"""The stages that ask how well the model will do on other rows."""

import numpy as np

from logit_engine.benchmark.contest import Benchmark, benchmark
from logit_engine.evaluate.calibration import Calibration, calibrate
from logit_engine.evaluate.drift import Drift
from logit_engine.evaluate.folds import CrossValidation, cross_validate
from logit_engine.evaluate.population import Population, side_population, training_population
from logit_engine.fit.families import NO_PROBABILITIES
from logit_engine.pipeline import Pipeline
from logit_engine.rows.kept import kept_rows
from logit_engine.rows.source import InMemory, RowsNeeded
from logit_engine.rows.subset import Split
from logit_engine.rows.usable import usable_rows
from logit_engine.spec.options import NO_GROUP, USUAL_TEST_SHARE, Topic
from logit_engine.spec.stages import stage
from logit_engine.support.notices import Fix, Refusal


class Validation(Pipeline):
    @stage
    def calibrations(self) -> list[Calibration]:
        """One for each of `scores.rocs`."""
        scores = self.scores
        return [calibrate(roc, scores.part == "train", scores.has_units) for roc in scores.rocs]

    @stage
    @RowsNeeded(
        lambda spec: spec.cv,
        "--cv",
        "Leave it out: with this many rows, --test-size judges the model as well.",
        Fix.without("cv"),
    )
    def cross_validation(self) -> CrossValidation:
        table, plan = self.table, self.plan
        # An adopted step was chosen with the held-out rows in view, so each fold searches anew.
        spec = self.choices.about(Topic.PREPARING, Topic.FITTING, Topic.REPORTING).but(
            target=plan.target,
            **self._design_options,
            test_size=0,
            use=[plan.target, *(role.name for role in plan.predictors)],
            adopt=None if self.spec.select else self.spec.adopt,
        )

        def learn(split: Split) -> Pipeline:
            return Pipeline(InMemory(table, split, split_units=self.study_units), spec)

        # Test rows that were chosen are in no fold, and do not move the others' folds.
        if (chosen := self.shaped.is_test) is not None:
            table = kept_rows(table, np.flatnonzero(~chosen))
        usable = usable_rows(table, plan, self.study_units)
        return cross_validate(usable, plan.target, self.spec.cv or 5, spec.seed, learn)

    @property
    def _design_options(self) -> dict[str, str]:
        """Written out, so that other rows cannot settle them otherwise."""
        return {"group": NO_GROUP, **dict(self.plan.design_options)}

    @stage
    def population(self) -> Population:
        """How the training rows spread over each variable and the score."""
        return training_population(self.fitted, self.division)

    @stage
    def drift(self) -> Drift:
        if not self.spec.chooses_test_rows:
            raise Refusal(
                "Drift sets chosen test rows against the training rows, and random ones cannot "
                "drift. Choose them with --test or --test-where.",
                Fix.choose("test_where", "choose the test rows"),
                Fix.choose("test", "test on another file"),
            )
        model, before = self.fitted, self.population
        return Drift.between(model, before, side_population(model, before, self.division, "test"))

    @stage
    @RowsNeeded(
        lambda spec: "benchmark" in spec.show,
        "--show benchmark",
        "Leave it out, or see it for a sample in the explorer.",
        Fix.without("show"),
    )
    def benchmark(self) -> Benchmark:
        """Boosting can only be judged on test rows. Where there are none, a twin is made for it."""
        if self.is_matched:
            raise Refusal(f"{NO_PROBABILITIES} So boosting cannot be set beside them.")
        has_rows = self.judged.division.test_count or self.spec.chooses_test_rows
        return benchmark(self.judged if has_rows else self.apart(test_size=USUAL_TEST_SHARE))
