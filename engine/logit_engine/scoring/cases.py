"""Single made-up rows: what the model says of one, and of one variable across its range."""

from collections.abc import Mapping

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.fit.model import Model
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.ties import Ties
from logit_engine.prepare.variables import Category, Inputs
from logit_engine.scoring.predictor import Predictor, Span
from logit_engine.scoring.relations import Relation, Relations
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import critical_value
from logit_engine.support.records import record

# A value for each variable: a number, or the position of a level.
Case = Mapping[str, float]
_GRID = 41
_NONE = Relations()


@record
class Estimates:
    """(classes, cases). The bounds are NaN where the fit has no standard errors."""

    probabilities: Floats
    lows: Floats
    highs: Floats


@record
class Explained:
    estimates: Estimates
    linear: Floats  # the linear predictor of each equation, in the user's units
    pushes: dict[str, Floats]  # each block's part in it, measured from the typical case


def typical_case(spans: Mapping[str, Span]) -> dict[str, float]:
    return {name: span.typical for name, span in spans.items()}


def case_of_row(model: Model, inputs: Inputs, row: int, fallback: Case) -> dict[str, float]:
    """A value that the model cannot use is taken from `fallback`."""
    case = dict(fallback)
    for name, variable in model.recipe.variables.items():
        value = inputs[name][row]
        if isinstance(variable, Category):
            case[name] = int(variable.lookup[value]) if variable.lookup[value] >= 0 else case[name]
        elif not np.isnan(value):
            case[name] = float(value)
    if (offset := model.recipe.offset) and not np.isnan(inputs[offset.key][row]):
        case[offset.key] = float(inputs[offset.key][row])
    return case


def settled(model: Model, case: Case) -> dict[str, float]:
    """With the values that follow from the others, as age² does from age."""
    return case_of_row(model, _inputs(model, [case], model.ties), 0, case)


def unseen_combination(predictor: Predictor, case: Case) -> tuple[Relation, dict[str, str]] | None:
    """What the case breaks among the model's own variables, and its levels of those."""
    model = predictor.model
    inputs, variables = _inputs(model, [case], model.ties), model.recipe.variables
    for relation, _ in predictor.relations.broken(model.recipe, inputs, np.arange(1)):
        own = (v for name in relation.variables if isinstance(v := variables[name], Category))
        return relation, {each.name: each.levels[int(case[each.name])] for each in own}
    return None


def _inputs(model: Model, cases: list[Case], ties: Ties) -> Inputs:
    inputs: Inputs = {}
    for name, variable in model.recipe.variables.items():
        if isinstance(variable, Category):
            inputs[name] = np.array([variable.value_of(int(case[name])) for case in cases])
        else:
            inputs[name] = np.array([case[name] for case in cases], float)
    if offset := model.recipe.offset:
        inputs[offset.key] = np.array([case.get(offset.key, offset.typical) for case in cases])
    return ties.applied(model.recipe.variables, inputs)


def encoded(model: Model, cases: list[Case], ties: Ties) -> tuple[Encoder, Chunk]:
    encoder = Encoder(model.recipe, 0)
    return encoder, encoder.chunk(_inputs(model, cases, ties), np.arange(len(cases)))


def _estimates(model: Model, encoder: Encoder, chunk: Chunk, count: int) -> Estimates:
    """The delta method on the link's scale, which for two classes is R's interval exactly."""
    each = [model.sensitivity(encoder, chunk.take(np.array([at]))) for at in range(count)]
    probabilities, gradients = (np.array(part).swapaxes(0, 1) for part in zip(*each, strict=True))
    if model.covariance is None:
        return Estimates(probabilities, probabilities * np.nan, probabilities * np.nan)
    link = model.family.link
    centres = link.quantile(np.clip(probabilities, 1e-15, 1 - 1e-15))
    errors = np.sqrt(np.abs((gradients @ model.covariance * gradients).sum(axis=2)))
    margins = critical_value(model.least_df) * errors / link.at(centres)[1]
    return Estimates(probabilities, link.cdf(centres - margins), link.cdf(centres + margins))


def explain_case(model: Model, case: Case, typical: Case) -> Explained:
    encoder, chunk = encoded(model, [case, typical], model.ties)
    _, beta = model.layout(encoder).unpack(model.parameters)
    moves = beta * (chunk.numbers[:, 0] - chunk.numbers[:, 1])
    blocks = model.recipe.blocks
    by_block = np.zeros((len(blocks) + 1, len(moves)))  # the intercept's is the last
    np.add.at(by_block, model.recipe.block_of, moves[:, encoder.slots].T)
    has_terms = np.bincount(model.recipe.block_of[model.terms[1:]], minlength=len(blocks)).tolist()
    pushes: dict[str, Floats] = {
        b.name: own for b, own, has in zip(blocks, by_block, has_terms, strict=False) if has
    }
    linear = chunk.linear(beta)[:, 0]
    if model.family.cut_count:
        linear += model.estimates[0] - model.parameters[0]
    return Explained(_estimates(model, encoder, chunk, 1), linear, pushes)


def across(
    model: Model,
    spans: Mapping[str, Span],
    name: str,
    has_levels: bool = False,
    relations: Relations = _NONE,
) -> tuple[Floats, Estimates]:
    """One variable's values, and the probabilities there with the others at their typical value.

    They are NaN where the row breaks one of the `relations`.
    """
    span = spans[name]
    is_category = has_levels or isinstance(model.recipe.variables[name], Category)
    values = np.linspace(
        span.low, span.high, min(int(span.high) + 1, 200) if is_category else _GRID
    )
    cases: list[Case] = [typical_case(spans) | {name: value} for value in values]
    ties = Ties({own: tree for own, tree in model.ties.followers.items() if own != name})
    found = _estimates(model, *encoded(model, cases, ties), len(values))
    inputs = _inputs(model, cases, ties)
    for relation, rows in relations.broken(model.recipe, inputs, np.arange(len(values))):
        if relation.stops or relation.interactions:
            for part in (found.probabilities, found.lows, found.highs):
                part[:, rows] = np.nan
    return values, found
