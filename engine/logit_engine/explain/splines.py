"""A spline as odds ratios against one reference value."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from logit_engine.explain.contrast import Contraster, Estimate
from logit_engine.explain.reach import Reach, Reaches
from logit_engine.explain.settings import Axis, Comparison, Range, Setting
from logit_engine.explain.tests import Test
from logit_engine.explain.within import Cell, compared, crossings
from logit_engine.prepare.variables import Spline
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record
from logit_engine.support.rounding import round_step

_DRAWN, _LISTED = 50, 10


@record
class Point:
    value: float
    estimate: Estimate | None  # None where the rows cannot give it
    is_listed: bool  # in the table, and not just on the curve
    is_extra: bool  # listed only for being the reference


@record
class SplineCurve:
    variable: str
    outcome: str | None  # in a multinomial model
    at: Cell  # of the variables that it interacts with
    held: Cell
    reference: Setting
    knots: tuple[float, ...]
    points: tuple[Point, ...]  # in rising order, with the reference and the inner knots
    # Both are of the whole variable: in all its interactions, and for all classes.
    overall: Test | None
    nonlinearity: Test | None


def spline_curves(
    contraster: Contraster, reaches: Reaches, axis: Callable[[str], Axis]
) -> Iterator[SplineCurve]:
    variables = contraster.model.recipe.variables.values()
    for spline in (each for each in variables if isinstance(each, Spline)):
        name = spline.name
        own, reach = axis(name), reaches.of(name)
        if not isinstance(own, Range):
            continue
        (listed, values), base = _values(own, spline), own.reference.value
        comparisons = [Comparison(name, own.reference, own.at(value)) for value in values]
        tests = [
            _test(contraster, reach, spline, moves)
            for moves in (np.eye(len(spline.terms)), _bends(spline))
        ]
        for crossing in crossings(name, reaches, axis):
            found = compared(contraster, reach, comparisons, crossing)
            for at, cell in enumerate(crossing.cells):
                for outcome, estimates in zip(contraster.equations, found[..., at], strict=True):
                    points = tuple(
                        Point(x, each, x in listed or x == base, x == base and x not in listed)
                        for x, each in zip(values, estimates, strict=True)
                    )
                    where = name, outcome, cell, crossing.held, own.reference
                    yield SplineCurve(*where, spline.knots, points, *tests)


def _values(own: Range, spline: Spline) -> tuple[set[float], list[float]]:
    """The table's, which are round, and all that are drawn: not the last 1% at each end."""
    low, high = own.summary.quantiles(spline.name, [0.01, 0.99])
    if low == high:
        low, high = spline.knots[0], spline.knots[-1]
    size = round_step(high - low, _LISTED)
    steps = range(math.ceil(low / size), math.floor(high / size) + 1)
    listed = set(own.chosen.at or (float(f"{n * size:.14g}") for n in steps))
    wanted = {own.reference.value, *listed}
    drawn = np.linspace(min(low, *wanted), max(high, *wanted), _DRAWN).tolist()
    knots = (each for each in spline.knots if drawn[0] <= each <= drawn[-1])
    return listed, sorted({*wanted, *drawn, *knots})


def _bends(spline: Spline) -> Floats:
    """A natural spline is straight if its slope from knot to knot never changes."""
    knots = np.array(spline.knots)
    basis = np.empty((len(spline.terms), len(knots)))
    spline.write(knots, np.arange(len(knots)), basis)
    return np.asarray(np.diff(np.diff(basis) / np.diff(knots) * np.ptp(knots)).T)


def _test(contraster: Contraster, reach: Reach, spline: Spline, moves: Floats) -> Test | None:
    """Of these moves in the spline's terms, alone and times each term that it is crossed with."""
    if reach.ties.following([spline.name]).followers:
        return None  # its curve also has terms that are not the spline's
    recipe, rows = reach.recipe, []
    for block in (each for each in recipe.blocks if spline.name in each.parts):
        crossed: Floats = np.ones((1, 1))
        for part in block.parts:
            own = moves if part == spline.name else np.eye(len(recipe.variables[part].terms))
            crossed = np.kron(own, crossed)
        rows.append(np.zeros((len(crossed), len(reach.terms))))
        rows[-1][:, block.terms] = crossed
    return contraster.test(np.vstack(rows), reach.terms)
