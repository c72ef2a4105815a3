"""All that can be asked of a fitted pipeline. The last stages: its notices and its predictor."""

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.design import Design
from logit_engine.findings.collect import collect
from logit_engine.findings.threshold import better_threshold, with_few_caught
from logit_engine.fit.model import Model
from logit_engine.scoring.derived import Deriver
from logit_engine.scoring.finding_relations import relations_of
from logit_engine.scoring.predictor import Predictor, Span, columns_of, spans_of
from logit_engine.scoring.relations import Relations
from logit_engine.stages.describer import Describer
from logit_engine.stages.scorecards import Scorecards
from logit_engine.stages.staged import stage
from logit_engine.support.notices import Notice
from logit_engine.table.outputs import input_paths

_MOST_CROSSED_TERMS = 2000  # that a penalised fit sets against each other, for a note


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

    @stage
    def relations(self) -> Relations:
        """What held in every training row, and must hold in a new one."""
        recipe, blocks, is_shrunk = self.recipe, self.blocks, self.spec.is_shrunk
        if is_shrunk:  # a penalty lets the other terms depend on each other, and outnumber the rows
            crossed = {name for block in blocks if block.parts[1:] for name in block.parts}
            blocks = tuple(block for block in blocks if crossed.issuperset(block.parts))
        terms = recipe.terms_of(blocks)
        may_have = len(terms) > len(self.likelihood.design.terms)
        if is_shrunk:
            may_have = 1 < len(terms) <= _MOST_CROSSED_TERMS
        if recipe.extraction or not may_have:
            return Relations()
        rows: Design | None
        if is_shrunk or self.is_matched:  # whose own aliasing asks another question
            found = Aliasing(rows := self.whole.design.only(terms).compact()).dependencies(terms)
        else:
            found = self.aliasing.dependencies(terms)
            rows = self._designs.of_complete_rows() if self.imputations else self.design
        read = self.acting.recipe.variables
        return relations_of(found, terms, recipe, read, rows, self.summary, is_shrunk)

    @property
    def predictor(self) -> Predictor:
        """All that is needed to score new rows. It can be saved."""
        spec = self.choices.but(
            target=self.plan.target, unit=self.units, **dict(self.plan.design_options)
        )
        inputs = input_paths([self.source.data, spec.test])
        recipe, relations = self.acting.recipe, self.relations
        names = [*recipe.columns, *relations.left_out, spec.target, spec.weights, spec.trials]
        deriver = Deriver.of(self.shaping, list(filter(None, names)), self.file, self.file_types)
        spec = spec.but(
            title=self.column_titles.as_option({*filter(None, names), *deriver.sources})
        )
        columns = columns_of(recipe, relations, spec.weights, deriver, self.file)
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
            relations,
        )
