"""Whether the parts of a loaded model fit together. Compiled loops check no bounds."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from logit_engine.evaluate.population import Bands, Population
from logit_engine.fit.model import Model
from logit_engine.prepare.extraction import Extraction
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Bins, Category, Spline, Variable
from logit_engine.scoring.predictor import Span
from logit_engine.scoring.relations import Relation, Relations
from logit_engine.scoring.scorecard import Scorecard, obstacles_in

Checks = Iterator[tuple[bool, str]]  # whether it holds, and the part that it is about


def recipe_checks(recipe: Recipe, spans: dict[str, Span]) -> Checks:
    """Each check may count on those before it."""
    outcome, variables = recipe.outcome, recipe.variables
    sizes = {"binomial": len(outcome.classes) == 2, "multinomial": len(outcome.classes) >= 2}
    sizes["ordinal"] = len(outcome.classes) >= 3
    yield sizes.get(outcome.family, False) and _is_sound(outcome.category), "the outcome"
    yield not outcome.trials or outcome.family == "binomial", "the trials"
    yield spans.keys() == variables.keys(), "spans"
    for name, variable in variables.items():
        yield variable.name == name and _is_sound(variable), f"the variable {name}"
        yield _covers(spans[name], variable), f"the span of {name}"
    for names in recipe.interactions:
        yield len(names) > 1 and set(names) <= set(variables), "interactions"
    if recipe.extraction:
        inputs = len(recipe.before_extraction.term_names) - 1
        yield _places(recipe.extraction, inputs), "the extraction"
    yield (
        recipe.term_centres.shape == (len(recipe.term_names),) and not recipe.term_centres[0],
        "centres",
    )


def is_population_of(population: Population | None, recipe: Recipe) -> bool:
    def fits(bands: Bands, variable: Variable | None) -> bool:
        own = len(variable.levels if isinstance(variable, Category) else bands.cuts)
        return len(bands.counts) == own + 2 and min(bands.counts) >= 0

    if population is None:
        return True
    known, score = recipe.variables, population.score
    outcome = recipe.outcome
    if score and outcome.family == "multinomial" and len(score.cuts) != len(outcome.classes) - 1:
        return False
    return (population.size >= 0 and (not score or fits(score, None))) and all(
        name in known and fits(bands, known[name]) for name, bands in population.variables.items()
    )


def is_scorecard_of(card: Scorecard | None, model: Model) -> bool:
    """Points may have been rounded the other way on another machine."""
    if card is None:
        return True
    if (
        model.is_conditional
        or obstacles_in(model)
        or min(card.scale.odds, card.scale.doubling) <= 0
    ):
        return False
    own = Scorecard.of(model, card.scale)
    pairs = zip(*([c.base, *chain(*c.points.values())] for c in (card, own)), strict=False)
    return card.bins == own.bins and all(abs(one - other) <= 1 for one, other in pairs)


def are_relations_of(relations: Relations, recipe: Recipe) -> bool:
    def fits(own: Relation) -> bool:
        known = recipe.variables if own.stops else recipe.variables | relations.left_out
        return (
            set(own.variables) <= known.keys()
            and all(len(parts) > 1 and {*parts} <= {*own.variables} for parts in own.interactions)
            and own.weights.shape == (len(relations.recipe_of(own, recipe).term_names),)
            and own.slack > 0
        )

    return all(
        name == own.name and name not in recipe.variables and _is_sound(own)
        for name, own in relations.left_out.items()
    ) and all(map(fits, relations.each))


def _is_sound(variable: Variable) -> bool:
    if isinstance(variable, Bins) and not (
        len(variable.spellings) == len(variable.cuts) + 1
        and (np.diff(variable.cuts) > 0).all()
        and variable.binned
    ):
        return False
    if isinstance(variable, Spline) and set(np.diff(variable.knots) > 0) != {True}:
        return False
    if isinstance(variable, Category):
        reached = {*variable.level_of, variable.missing_level} - {-1}
        if (
            reached != set(range(len(set(variable.levels))))
            or len(reached) != len(variable.levels)
            or len(variable.level_of) != len(variable.spellings)
            or -1 in variable.level_of
            or variable.unseen_level not in (-1, *reached)
            or len(variable.evidence) not in (0, variable.label * len(variable.levels))
            or (variable.binned and min(variable.missing_level, variable.unseen_level) < 0)
        ):
            return False
    return variable.spread > 0


def _covers(span: Span, variable: Variable) -> bool:
    is_whole = not isinstance(variable, Category) or (
        (span.low, span.high, span.typical % 1) == (0, len(variable.levels) - 1, 0)
    )
    return is_whole and span.low <= span.typical <= span.high


def _places(extraction: Extraction, width: int) -> bool:
    """Whether each step takes what the one before it gives."""
    spreads, landmarks = extraction.spreads, extraction.landmarks
    if not (extraction.means.shape == spreads.shape == (width,) and (spreads > 0).all()):
        return False
    if landmarks:
        rows, places = landmarks.rows, landmarks.places
        return rows.shape == (len(places), width) and places.ndim == 2 and not extraction.layers
    for layer in extraction.layers:
        if layer.bias.ndim != 1 or layer.weights.shape != (width, len(layer.bias)):
            return False
        width = len(layer.bias)
    return bool(extraction.layers)
