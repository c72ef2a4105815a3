"""All that can be asked of a fitted pipeline. The last stages: its notices and its predictor."""

from logit_engine.findings.collect import collect
from logit_engine.findings.threshold import better_threshold, with_few_caught
from logit_engine.fit.model import Model
from logit_engine.scoring.derived import Deriver
from logit_engine.scoring.predictor import Predictor, Span, columns_of, spans_of
from logit_engine.spec.stages import stage
from logit_engine.stages.describer import Describer
from logit_engine.stages.scorecards import Scorecards
from logit_engine.support.notices import Notice
from logit_engine.table.outputs import input_paths


class Inference(Scorecards, Describer):
    @stage
    def findings(self) -> list[Notice]:
        """The notices that stand wherever the threshold is."""
        return collect(self)

    @stage
    def better_threshold(self) -> float | None:
        return better_threshold(self)

    @property
    def notices(self) -> list[Notice]:
        return with_few_caught(self.findings, self, self.better_threshold) + self.idle_values

    @property
    def scoring_model(self) -> Model:
        """The `acting` one, with the errors of `model` if it has any."""
        model = self.model
        return model if self.acting is self.fitted else self.acting

    @stage
    def spans(self) -> dict[str, Span]:
        return spans_of(self.acting.recipe, self.summary)

    @property
    def predictor(self) -> Predictor:
        """All that is needed to score new rows. It can be saved."""
        spec = self.choices.but(
            target=self.plan.target, unit=self.units, **dict(self.plan.design_options)
        )
        inputs = input_paths([self.source.data, spec.test])
        names = [*self.acting.recipe.columns, spec.target, spec.weights, spec.trials]
        deriver = Deriver.of(self.shaping, list(filter(None, names)), self.file, self.file_types)
        spec = spec.but(
            title=self.column_titles.as_option({*filter(None, names), *deriver.sources})
        )
        columns = columns_of(self.acting.recipe, spec.weights, deriver, self.file)
        method, threshold = self.fit.method, self.threshold
        return Predictor(
            self.scoring_model,
            spec,
            method,
            threshold,
            self.spans,
            columns,
            inputs,
            deriver,
            self.population,
            self.scorecard if self.is_scorecard else None,
        )
