"""From the dependencies among a fit's terms to the relations that its predictor keeps."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category
from logit_engine.rows.summary import RowSummary
from logit_engine.scoring.relations import Relation, Relations
from logit_engine.support.arrays import Floats, Ints

_LEAST_SLACK = 1e-6  # in units of the aliased term's own spread
_ROUNDING = 1e-3  # likewise: a new file may keep fewer digits, which hardly moves a probability
_MARGIN = 100  # times the worst rounding in the training rows
_DIGITS_LOST = 1e-14  # as a share of a sum's parts, once they are not centred


def relations_of(
    dependencies: Floats,
    terms: Ints,
    recipe: Recipe,
    read: Collection[str],
    design: Design | None,
    summary: RowSummary,
    is_shrunk: bool,
) -> Relations:
    """The `dependencies` are among those `terms` of `recipe`, and hold in the rows of `design`.

    The model has the variables `read`.
    """
    by_variables = defaultdict[frozenset[str], list[Floats]](list)
    for weights in dependencies:
        names = frozenset(n for b in recipe.blocks_with(terms[weights != 0]) for n in b.parts)
        # A constant is left out like a dropped column, and so is what a lasso has taken out.
        if all(name in read for name in names) or (len(names) > 1 and not is_shrunk):
            by_variables[names].append(weights)
    if not by_variables:
        return Relations()
    # To break any of them is to break a mixture that has no pattern.
    draw = partial(np.random.default_rng(0).uniform, 1, 2)
    mixtures = np.array([draw(len(own)) @ np.array(own) for own in by_variables.values()])
    found = []
    for weights, worst in zip(mixtures, _worst_sums(mixtures, terms, design), strict=True):
        own = _relation(recipe, terms[weights != 0], weights[weights != 0], worst, summary)
        is_left_out = any(name not in read for name in own.variables)
        found.append(replace(own, stops=False) if is_left_out or is_shrunk else own)
    found.sort(key=lambda own: (not own.stops, len(own.variables)))
    left_out = {n: recipe.variables[n] for own in found for n in own.variables if n not in read}
    return Relations(tuple(found), left_out)


def _relation(
    recipe: Recipe, terms: Ints, weights: Floats, worst: float, summary: RowSummary
) -> Relation:
    own, places = recipe.narrowed(terms)
    whole = np.zeros(len(own.term_names))
    whole[places] = weights
    shifts = whole * own.term_centres
    whole[0] -= shifts.sum()
    lost = _DIGITS_LOST * np.abs(shifts).sum()
    slack = max(_LEAST_SLACK, _MARGIN * worst, lost, _rounding(own, summary))
    # Bins promise a score for any value, as a scorecard must.
    are_bins = all(isinstance(v, Category) and v.binned for v in own.variables.values())
    stops = bool(own.interactions) or not are_bins
    return Relation(tuple(own.variables), own.interactions, whole, float(slack), stops)


def _rounding(recipe: Recipe, summary: RowSummary) -> float:
    """The slack for numbers that have been rounded."""
    numbers = [name for name, own in recipe.variables.items() if not isinstance(own, Category)]
    slack = _ROUNDING if numbers else 0.0
    for name in numbers:
        # A product's spread grows with a number's distance from zero, which must earn no slack.
        if any(name in parts for parts in recipe.interactions):
            own = summary.moments(name)
            width = own.high - own.low
            slack *= width / max(1, width, abs(own.low), abs(own.high))
    return slack


def _worst_sums(mixtures: Floats, terms: Ints, design: Design | None) -> Floats:
    if design is None:
        return np.zeros(len(mixtures))
    beta = np.zeros((len(mixtures), design.width))
    beta[:, design.only(terms).slots] = mixtures
    return np.asarray(np.max(list(design.chunks.each(partial(_largest, beta))), axis=0))


def _largest(beta: Floats, chunk: Chunk) -> Floats:
    return np.asarray(np.abs(chunk.times(beta)).max(axis=1, initial=0))
