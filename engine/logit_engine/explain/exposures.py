"""A number that is only ever 0 or 1 is a yes or a no."""

import math

import numpy as np

from logit_engine.prepare.variables import Category, Number, Variable
from logit_engine.rows.source import Division

_GLANCE = 200  # rows, which rule out most numbers


def as_exposure(variable: Variable, division: Division, can_tally: bool) -> Category | None:
    if type(variable) is not Number:
        return None
    name, sample = variable.name, division.sample
    numbers = sample.table.columns[name].numbers
    if abs((first := numbers.item(sample.positions[0])) * (first - 1)) > 0:
        return None
    some = numbers[sample.positions[:_GLANCE]]
    if (np.abs(some - 0.5) > 0.5).any() or (some % 1 > 0).any():
        return None
    found = division.summary.moments(name)
    # No other values from 0 to 1 vary as much about their mean.
    most = found.weight * found.mean * (1 - found.mean)
    if (found.low, found.high) != (0, 1) or not math.isclose(found.squares, most):
        return None
    levels: tuple[str, ...] = ("0", "1")
    if can_tally:
        tally = division.summary.tally(name)
        levels = tuple(n for n, row in zip(tally.levels, tally.counts, strict=False) if row.any())
    if len(levels) != 2:
        return None
    return Category(
        name=name,
        levels=levels,
        spellings=("0", "1", *levels),
        level_of=(0, 1, 0, 1),
        missing_level=int(variable.fill) if variable.fill in (0, 1) else -1,
    )
