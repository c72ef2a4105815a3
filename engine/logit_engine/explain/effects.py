"""Average marginal effects: what a variable does to the probability, over the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logit_engine.arrays import Floats, Ints
from logit_engine.design.design import Sums, add_up
from logit_engine.distributions import Z_95, normal_p
from logit_engine.explain.odds import Effect
from logit_engine.model import Model
from logit_engine.notices import Refusal
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.variables import Category, Inputs, Values, Variable
from logit_engine.progress import report
from logit_engine.threads import in_parallel


@dataclass(frozen=True)
class MarginalEffect:
    variable: str
    term: str
    outcome: str
    effect: Effect  # a change in probability
    se: float | None
    unit: float | None  # the step of a number that it is for


def marginal_effects(
    model: Model, inputs: Inputs, rows: Ints, weights: Floats | None, units: dict[str, float]
) -> list[MarginalEffect]:
    recipe, classes = model.recipe, model.recipe.outcome.classes
    if recipe.extraction and recipe.extraction.landmarks:
        raise Refusal("A neighbour embedding moves in jumps, so it has no marginal effects.")
    encoder = Encoder(recipe, len(rows))
    total = len(rows) if weights is None else float(weights[rows].sum())
    positions = np.arange(len(rows))
    own_weights = None if weights is None else weights[rows]
    own = {name: inputs[name][rows] for name in recipe.variables}

    def mean_at(name: str, values: Values) -> Sums:
        def work(part: slice) -> Sums:
            chunk = encoder.chunk({**own, name: values}, positions[part], None, own_weights)
            return model.sensitivity(encoder, chunk)

        return tuple(sums / total for sums in add_up(in_parallel(work, encoder.slices(len(rows)))))

    found = []
    for done, (name, variable) in enumerate(recipe.variables.items()):
        contrasts = _contrasts(variable, own[name], units.get(name))
        _, start, _, _ = next(contrasts)
        base, base_gradient = mean_at(name, start)
        for term, values, unit, times in contrasts:
            report("Averaging effects", done, len(recipe.variables))
            mean, gradient = mean_at(name, values)
            for k in range(len(classes) == 2, len(classes)):
                value = float(mean[k] - base[k]) * times
                effect, se = _tested(value, (gradient[k] - base_gradient[k]) * times, model)
                found.append(MarginalEffect(name, term, classes[k], effect, se, unit))
    return found


def _contrasts(
    variable: Variable, values: Values, unit: float | None
) -> Iterator[tuple[str, Values, float | None, float]]:
    """The baseline, then each contrast: term, values, unit, and the difference's factor."""
    name = variable.name
    if isinstance(variable, Category):
        for position, level in enumerate(variable.levels):
            yield f"{name}[{level}]", np.full_like(values, variable.value_of(position)), None, 1
        return
    values = np.nan_to_num(values, nan=variable.fill or 0)
    if unit is None and ((values == 0) | (values == 1)).all():
        yield from ((name, np.full_like(values, end), 1, 1) for end in (0, 1))
        return
    nudge, unit = 1e-4 * float(values.std() or 1), unit or variable.spread
    yield from ((name, values + side, unit, unit / (2 * nudge)) for side in (-nudge, nudge))


def _tested(value: float, gradient: Floats, model: Model) -> tuple[Effect, float | None]:
    """By the delta method."""
    variance = 0 if model.covariance is None else float(gradient @ model.covariance @ gradient)
    if not variance > 0:
        return Effect(value, None, None, None), None
    se = variance**0.5
    return Effect(value, value - Z_95 * se, value + Z_95 * se, normal_p(value / se)), se
