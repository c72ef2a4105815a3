"""The stages that ask how well the model will do on other rows."""

from logit_engine.evaluate.calibration import Calibration, calibrations_of
from logit_engine.evaluate.decision import Benefit, decision_curve
from logit_engine.evaluate.design_errors import ByUnits
from logit_engine.evaluate.drift import Drift
from logit_engine.evaluate.folds import held_out_scores
from logit_engine.evaluate.population import Population, side_population, training_population
from logit_engine.evaluate.scores import Scores
from logit_engine.fit.families import NO_PROBABILITIES
from logit_engine.rows.source import RowsNeeded
from logit_engine.rows.subset import Rows
from logit_engine.spec.options import USUAL_TEST_SHARE
from logit_engine.stages.benchmark.contest import Benchmark, benchmark
from logit_engine.stages.resampler import Resampler
from logit_engine.stages.staged import stage
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.columns import Kind


class Validation(Resampler):
    @property
    def curve_scores(self) -> Scores:
        """With --cv, each row's by the fold that held it out, unless test rows were chosen."""
        is_by_folds = self.spec.cv and not self.spec.chooses_test_rows
        return self._held_out[0] if is_by_folds and self._held_out else self.scores

    @stage
    def calibrations(self) -> list[Calibration]:
        """One for each of `curve_scores.rocs`."""
        scores = self.curve_scores
        units = self._held_out[1] if scores.folds and self._held_out else self.judged._by_units
        return calibrations_of(scores, units)

    @stage
    def decision(self) -> list[Benefit]:
        return decision_curve(self.curve_scores)

    @stage
    def _held_out(self) -> tuple[Scores, ByUnits | None] | None:
        scores = held_out_scores(self._folds, self.outcome.classes)
        if scores is None or not (sampling := self.sampling):
            return None if scores is None else (scores, None)
        rows = Rows(self.table, scores.rows)
        placed = self.study_units.placed(rows) if self.study_units else rows
        units = ByUnits.of(scores, placed, sampling)
        return units.given_to(scores), units

    @stage
    def population(self) -> Population:
        """How the training rows spread over each variable and the score."""
        return training_population(self.acting, self.division, self.leading_variables)

    @stage
    def drift(self) -> Drift:
        if not self.spec.chooses_test_rows:
            raise Refusal(
                "Drift sets chosen test rows against the training rows, and random ones cannot "
                "drift. Choose them with --test or --test-where.",
                Fix.choose("test_where", "choose the test rows"),
                Fix.choose("test", "test on another file"),
            )
        model, before = self.acting, self.population
        dates = {name for name in before.variables if self.schema.columns[name].kind is Kind.DATE}
        after = side_population(model, before, self.division, "test")
        return Drift.between(model, before, after, dates)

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
