"""The stages of credit scoring: information values, points, and the bands of scores."""

from functools import partial

from logit_engine.browse.correlations import nearest_to_first
from logit_engine.prepare.binning import Binner
from logit_engine.prepare.information import Information
from logit_engine.prepare.variables import Number
from logit_engine.rows.subset import Side
from logit_engine.scoring.score_bands import ScoreCounts
from logit_engine.scoring.scorecard import (
    NO_SCORES,
    Obstacle,
    Scale,
    Scorecard,
    causes_of,
    obstacles,
    remedy_for,
)
from logit_engine.spec.options import Spec
from logit_engine.stages.contrasts import Contrasts
from logit_engine.stages.staged import stage
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.progress import report
from logit_engine.support.threads import for_columns


def _asks_for_points(spec: Spec) -> bool:
    return spec.asks_for_points


_MOST_TRIED = 500  # numbers, each of which takes milliseconds to bin


class Scorecards(Contrasts):
    @property
    def binner(self) -> Binner:
        return Binner(self.choices, self.summary, self.outcome, self.plan.study.is_survey)

    @stage
    def information(self) -> dict[str, Information]:
        """Of every candidate variable in the training rows, the most telling first."""
        if (family := self.outcome.family) != "binomial":
            raise Refusal(
                f"Bins and evidence rest on the rate of one event, and this model is {family}.",
                Fix("set one class against the rest", {"family": "binomial", "order": None}),
            )
        variables, columns = self.base_recipe.variables, self.schema.columns
        binner, names = self.binner, self._worth_weighing()
        found = for_columns(
            lambda name: Information.of(variables[name], columns[name], binner),
            names,
            self.summary.row_count,
        )
        weighed = []
        for each in found:
            weighed.append(each)
            report("Weighing the evidence", len(weighed), len(names))
        return {each.category.name: each for each in sorted(weighed, key=lambda each: -each.value)}

    def _worth_weighing(self) -> list[str]:
        """Of very many numbers that are not binned, those that go most with the event."""
        variables, rows = self.base_recipe.variables, self.division.sample
        numbers = [name for name, each in variables.items() if isinstance(each, Number)]
        if len(numbers) <= _MOST_TRIED:
            return list(variables)
        columns = [rows.table.columns[name].numbers.take(rows.positions) for name in numbers]
        events = self.outcome.classes_of(rows).astype(float)
        kept = nearest_to_first([events, *columns], rows.weights, True, 1 + _MOST_TRIED)
        idle = set(numbers) - {numbers[at - 1] for at in kept[1:]}
        return [name for name in variables if name not in idle]

    def check(self) -> None:
        super().check()
        if self.spec.answer(_asks_for_points):
            self._check_scorecard()

    @property
    def _obstacles(self) -> list[Obstacle]:
        return list(obstacles(self.base_recipe, self.spec.link, bool(self.spec.extract)))

    def _check_scorecard(self) -> None:
        if self.is_matched:
            raise Refusal(NO_SCORES)
        if not (found := self._obstacles):
            return
        spec, remedy = self.spec, remedy_for(found)
        fixes = [remedy]
        if spec.formula and remedy.edit.keys() & {"spline", "interact", "offset"}:
            fixes = [Fix.choose("formula", "change the formula")]
        if _asks_for_points(spec):
            others = tuple(name for name in spec.show if name != "scorecard")
            fixes += [Fix("do without points", {"show": None, "points": None})] * (not others)
        raise Refusal(causes_of(found), *fixes)

    @property
    def is_scorecard(self) -> bool:
        """Whether its rows get a score: if points are asked for, or go with its evidence."""
        has_evidence = any(role.woe for role in self.plan.predictors)
        is_meant = has_evidence or self.spec.answer(_asks_for_points)
        return is_meant and not self.is_matched and not self._obstacles

    @stage
    def scorecard(self) -> Scorecard:
        self._check_scorecard()
        return Scorecard.of(self.fitted, Scale(*self.spec.points or ()))

    @stage
    def score_counts(self) -> ScoreCounts:
        """On the rows that judge the model. Those of a twin get the twin's own points."""
        self._check_scorecard()
        run = self.judged
        side: Side = "test" if run.row_counts.test else "train"
        count = partial(ScoreCounts.of, run.scorecard, run.fitted.recipe, side)
        return ScoreCounts.joined(run.division.each("adding up points", count))
