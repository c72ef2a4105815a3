"""A model as whole points for each bin. A row's score is the sum of its points."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from logit_engine.fit.model import Model
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Inputs, Spline
from logit_engine.spec.options import ALL_COLUMNS
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.notices import Fix
from logit_engine.support.records import record
from logit_engine.support.wording import listed

REASONS = 3
REASON_COLUMNS = tuple(f"reason_{rank + 1}" for rank in range(REASONS))
NO_SCORES = "Matched sets give no probabilities, and so no scorecard."


@record
class Scale:
    points: float = 600
    odds: float = 50  # against the event, at those points
    doubling: float = 20  # the points that double the odds

    @property
    def per_log_odds(self) -> float:
        return self.doubling / math.log(2)

    def score_at(self, log_odds: float) -> float:
        """For the log odds of the event."""
        return self.points - self.per_log_odds * (log_odds + math.log(self.odds))

    def probabilities(self, scores: Floats) -> Floats:
        log_odds = (self.points - scores) / self.per_log_odds - math.log(self.odds)
        return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


@record
class Scorecard:
    scale: Scale
    base: int  # the least score there is, since each variable's worst bin has no points
    points: dict[str, tuple[int, ...]]  # for each of a variable's levels

    @classmethod
    def of(cls, model: Model, scale: Scale) -> "Scorecard":
        """For a model with no `obstacles`."""
        parts = log_odds_by_level(model)
        points = {
            name: tuple(round(each) for each in ((own.max() - own) * scale.per_log_odds).tolist())
            for name, own in parts.items()
        }
        worst = model.estimates[0] + sum(own.max() for own in parts.values())
        return cls(scale, round(scale.score_at(float(worst))), points)

    @property
    def most(self) -> int:
        return self.base + sum(map(max, self.points.values()))

    def scores(self, levels: dict[str, Ints], count: int) -> Ints:
        total = np.full(count, self.base, np.int64)
        for name, points in self.points.items():
            total += np.array(points).take(levels[name])
        return total

    @property
    def bins(self) -> list[tuple[str, int]]:
        """Each variable with each of its levels, in order."""
        return [(name, at) for name, points in self.points.items() for at in range(len(points))]

    def reasons(self, levels: dict[str, Ints], count: int) -> Ints:
        """(REASONS, rows): the places among `bins` of those that cost a row most, or −1.

        A bin costs what it lacks of its variable's best. Of equal costs, the earlier comes first.
        """
        costs = np.array([max(own) - each for own in self.points.values() for each in own], int)
        order = np.argsort(-costs, kind="stable")
        ranks, start = np.argsort(order).astype(np.int32), 0
        worst = np.full((REASONS, count), len(costs), np.int32)
        for name, points in self.points.items():
            own = ranks[start:].take(levels[name])
            for held in worst:
                held[:], own = np.minimum(held, own), np.maximum(held, own)
            start += len(points)
        return np.append(np.where(costs[order] > 0, order, -1), -1).take(worst)


def levels_of(recipe: Recipe, inputs: Inputs, rows: Ints) -> dict[str, Ints]:
    return {
        name: variable.codes(inputs[name], rows)
        for name, variable in recipe.variables.items()
        if isinstance(variable, Category)
    }


def log_odds_by_level(model: Model) -> dict[str, Floats]:
    """What each level of each category adds, in a model of two classes and no components."""
    recipe = model.recipe
    slopes = np.zeros(len(recipe.term_names))
    slopes[model.terms] = model.estimates
    parts = {}
    for block in recipe.blocks:
        variable = recipe.variables[block.parts[0]]
        if len(block.parts) == 1 and isinstance(variable, Category):
            own, values = slopes[block.terms], variable.level_values.copy()
            variable.scale(values)
            parts[block.name] = own * values if variable.label else np.append(0, own)
    return parts


class Obstacle(NamedTuple):
    cause: str
    remedy: str
    edit: dict[str, Any]


def obstacles(recipe: Recipe, link: str, extracts: bool) -> Iterator[Obstacle]:
    """What keeps a model from being a scorecard."""
    if recipe.outcome.family != "binomial":
        edit: dict[str, Any] = {"family": "binomial", "order": None}
        yield Obstacle(f"is {recipe.outcome.family}", "set one class against the rest", edit)
    if numbers := {n: v for n, v in recipe.variables.items() if not isinstance(v, Category)}:
        edit = {"bin": (ALL_COLUMNS,), "categories": "woe"}
        if any(isinstance(variable, Spline) for variable in numbers.values()):
            edit["spline"] = None
        yield Obstacle(f"has no bins for {listed(numbers, 4)}", "bin all columns", edit)
    for is_there, cause, remedy, option in (
        (recipe.interactions, "has interactions", "leave out the interactions", "interact"),
        (recipe.offset, "has an offset", "do without the offset", "offset"),
        (extracts, "is of components", "model the columns themselves", "extract"),
        (link != "logit", f"has the {link} link", "use the logit link", "link"),
    ):
        if is_there:
            yield Obstacle(cause, remedy, {option: None})


def obstacles_in(model: Model) -> list[Obstacle]:
    return list(obstacles(model.recipe, model.family.link.name, bool(model.recipe.extraction)))


def remedy_for(found: list[Obstacle]) -> Fix:
    edit = {option: value for each in found for option, value in each.edit.items()}
    return Fix(listed(each.remedy for each in found), edit)


def causes_of(found: list[Obstacle]) -> str:
    causes = listed(each.cause for each in found)
    return f"A scorecard adds points for bins into the log odds of one event. This model {causes}."
