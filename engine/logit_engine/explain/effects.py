"""Average marginal effects: what a variable does to the probability, over the training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums, add_up
from logit_engine.explain.odds import Effect
from logit_engine.fit.model import Model
from logit_engine.prepare.cells import Cell
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.variables import Category, Inputs, Values, Variable
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import critical_value, two_sided_p
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import report
from logit_engine.support.threads import in_parallel


@dataclass(frozen=True)
class MarginalEffect:
    variable: str
    term: str
    outcome: str
    effect: Effect  # a change in probability
    se: float | None
    unit: float | None  # the step of a number that it is for


@dataclass(frozen=True)
class _Setting:
    """A value for one variable in every row, to be set against the variable's first setting."""

    term: str
    change: Callable[[Values], Values]
    unit: float | None = None
    times: float = 1  # turns the difference into the effect


def marginal_effects(
    model: Model, over: Rows, units: dict[str, float], empty: Sequence[Cell]
) -> list[MarginalEffect]:
    recipe, classes = model.recipe, model.recipe.outcome.classes
    if recipe.extraction and recipe.extraction.landmarks:
        raise Refusal("A neighbour embedding moves in jumps, so it has no marginal effects.")
    ties = model.ties.smooth  # the effect of age takes in that of age²
    inputs, rows, weights = recipe.read(over.table), over.positions, over.counts
    settings = {
        name: _settings(variable, inputs[name][rows], units.get(name))
        for name, variable in recipe.variables.items()
        if name not in ties.followers
    }
    # No row can be given a level that has an empty cell, nor be set against such a reference.
    unknown = {f"{name}[{level}]" for cell in empty for name, level in cell.items()}
    settings = {
        name: [each for each in own if each.term not in unknown]
        for name, own in settings.items()
        if own[0].term not in unknown
    }
    encoder = Encoder(recipe, len(rows))
    total = len(rows) if weights is None else float(weights.sum())

    def sums_at_each_setting(name: str, piece: tuple[Inputs, Chunk]) -> Sums:
        own, chunk = piece
        sums: list[Floats] = []
        moved = ties.following([name])

        def rewrite(values: Inputs) -> None:
            for each in (name, *moved.followers):
                encoder.rewrite(chunk, values, each)

        for setting in settings[name]:
            rewrite(moved.applied(recipe.variables, {**own, name: setting.change(own[name])}))
            sums += model.sensitivity(encoder, chunk)
        rewrite(own)
        return tuple(sums)

    def encoded(part: slice) -> tuple[Inputs, Chunk]:
        own = {name: inputs[name][rows[part]] for name in inputs}
        some = over[part]
        terms = encoder.chunk(own, np.arange(len(some)))
        return own, replace(terms, weights=some.counts, offsets=some.offsets)

    pieces, found = list(in_parallel(encoded, encoder.slices(len(rows)))), []
    for done, name in enumerate(settings):
        report("Averaging effects", done, len(settings))
        base, base_gradient, *sums = add_up(
            in_parallel(partial(sums_at_each_setting, name), pieces)
        )
        for setting, mean, gradient in zip(settings[name][1:], sums[::2], sums[1::2], strict=True):
            times = setting.times / total
            for k in range(len(classes) == 2, len(classes)):
                value = float(mean[k] - base[k]) * times
                effect, se = _tested(value, (gradient[k] - base_gradient[k]) * times, model)
                found.append(
                    MarginalEffect(name, setting.term, classes[k], effect, se, setting.unit)
                )
    return found


def _settings(variable: Variable, values: Values, unit: float | None) -> list[_Setting]:
    name = variable.name
    if isinstance(variable, Category):
        return [
            _Setting(f"{name}[{level}]", partial(np.full_like, fill_value=variable.value_of(at)))
            for at, level in enumerate(variable.levels)
        ]
    fill = variable.fill or 0
    values = np.nan_to_num(values, nan=fill)
    if unit is None and ((values == 0) | (values == 1)).all():
        return [_Setting(name, partial(np.full_like, fill_value=end), 1) for end in (0, 1)]
    nudge, unit = 1e-4 * float(values.std() or 1), unit or variable.spread

    def nudged(by: float, own: Values) -> Values:
        return np.asarray(np.nan_to_num(own, nan=fill) + by)

    return [_Setting(name, partial(nudged, by), unit, unit / (2 * nudge)) for by in (-nudge, nudge)]


def _tested(value: float, gradient: Floats, model: Model) -> tuple[Effect, float | None]:
    """By the delta method."""
    variance = 0 if model.covariance is None else float(gradient @ model.covariance @ gradient)
    if not variance > 0:
        return Effect(value, None, None, None), None
    se = variance**0.5
    margin, p = critical_value(model.least_df) * se, two_sided_p(value / se, model.least_df)
    return Effect(value, value - margin, value + margin, p), se
