"""How rows spread over the levels, or the training deciles, of a model's variables and score."""

from collections.abc import Collection
from functools import partial, reduce
from operator import add

import numpy as np

from logit_engine.fit.model import Model
from logit_engine.prepare.variables import Category, Inputs, Values
from logit_engine.rows.quantiles import quantiles
from logit_engine.rows.source import Division
from logit_engine.rows.subset import Rows, Side, Split
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record
from logit_engine.support.threads import for_columns
from logit_engine.table.columns import MISSING

_DECILES = [tenth / 10 for tenth in range(1, 10)]


@record
class Bands:
    """A category's levels and then its unseen ones, or the stretches that end at `cuts`."""

    cuts: tuple[float, ...]
    counts: tuple[float, ...] = ()  # with missing values last

    def __add__(self, other: "Bands") -> "Bands":
        return Bands(self.cuts, tuple(map(add, self.counts, other.counts)))


@record
class Population:
    """Those of a table's parts add up."""

    variables: dict[str, Bands]
    score: Bands | None
    size: float = 0  # how many independent rows they are worth

    def __add__(self, other: "Population") -> "Population":
        variables = {name: own + other.variables[name] for name, own in self.variables.items()}
        score = self.score and other.score and self.score + other.score
        return Population(variables, score, self.size + other.size)


def training_population(model: Model, division: Division, among: Collection[str]) -> Population:
    rows = division.sample.for_quantiles()
    inputs = model.recipe.read(rows.table)

    def deciles(values: Floats) -> Bands:
        return Bands(tuple(dict.fromkeys(quantiles(values, rows.counts, _DECILES))))

    def bands(name: str) -> Bands:
        is_category = isinstance(model.recipe.variables[name], Category)
        return Bands(()) if is_category else deciles(inputs[name].take(rows.positions))

    wanted, score = set(among), None
    names = [name for name in _influential(model) if name in wanted]
    if model.family.name == "multinomial":
        score = Bands(tuple(map(float, range(model.family.class_count - 1))))
    elif not model.is_conditional:
        score = deciles(_score(model, model.probabilities(inputs, rows.positions)))
    variables = dict(zip(names, for_columns(bands, names, len(rows)), strict=True))
    return side_population(model, Population(variables, score), division, "train")


def side_population(model: Model, like: Population, division: Division, side: Side) -> Population:
    return reduce(add, division.each("counting rows", partial(_of_side, model, like, side)))


def _of_side(model: Model, like: Population, side: Side, split: Split) -> Population:
    rows: Rows = split.side(side)
    inputs, scorable = model.recipe.read(rows.table), np.ones(len(rows), bool)
    for name, variable in model.recipe.variables.items():
        scorable &= ~variable.unusable(inputs[name].take(rows.positions))
    probabilities = (
        model.probabilities(inputs, rows.positions[scorable]) if like.score else np.empty(0)
    )
    return population_of(
        model, like, inputs, rows.positions, rows.counts, rows.are_copies, scorable, probabilities
    )


def population_of(
    model: Model,
    like: Population,
    inputs: Inputs,
    rows: Ints,
    weights: Floats | None,
    are_copies: bool,
    scored: Mask,
    probabilities: Floats,
) -> Population:
    """Counts `rows` in the bands of `like`. `probabilities` are of the `scored` among them."""

    def count(name: str) -> Bands:
        variable, values = model.recipe.variables[name], inputs[name].take(rows)
        if isinstance(variable, Category):
            return _by_level(variable, values, weights)
        return _by_cuts(like.variables[name], values, weights)

    names, size = list(like.variables), float(len(rows))
    if weights is not None and len(rows):
        size = float(weights.sum() if are_copies else weights.sum() ** 2 / (weights @ weights))
    score = like.score and _by_cuts(
        like.score, _score(model, probabilities), None if weights is None else weights[scored]
    )
    return Population(
        dict(zip(names, for_columns(count, names, len(rows)), strict=True)), score, size
    )


def _influential(model: Model) -> list[str]:
    """Without the variables that a lasso has set to zero."""
    if model.recipe.extraction:
        return list(model.recipe.variables)
    blocks = model.recipe.blocks_with(model.parameter_terms[model.parameters != 0])
    return list(dict.fromkeys(part for block in blocks for part in block.parts))


def _score(model: Model, probabilities: Floats) -> Floats:
    """The event's probability, the expected rank, or the likeliest of unordered classes."""
    if model.family.name == "multinomial":
        return np.asarray(probabilities.argmax(axis=0), float)
    ranks: Floats = np.arange(len(probabilities)) @ probabilities
    return ranks.round(12)


def _by_level(variable: Category, values: Values, weights: Floats | None) -> Bands:
    unseen = len(variable.levels)
    codes = np.where(variable.lookup < 0, unseen, variable.lookup)
    if variable.blank_level < 0:
        codes[MISSING] = unseen + 1
    return Bands((), tuple(np.bincount(codes[values], weights, unseen + 2).astype(float).tolist()))


def _by_cuts(like: Bands, values: Floats, weights: Floats | None) -> Bands:
    def total(chosen: Mask) -> float:
        return float(np.count_nonzero(chosen) if weights is None else weights @ chosen)

    below = [total(values <= cut) for cut in (*like.cuts, np.inf)]
    return Bands(like.cuts, (*np.diff(below, prepend=0).tolist(), total(np.isnan(values))))
