"""A variable's odds ratios at each setting of those that it interacts with."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from logit_engine.explain.contrast import Contraster, Estimate
from logit_engine.explain.reach import Reach, Reaches
from logit_engine.explain.settings import Axis, Comparison, Setting
from logit_engine.explain.tests import Test
from logit_engine.support.progress import step
from logit_engine.support.records import record

Cell = tuple[Setting, ...]
_TASK = "Comparing"
_AT_ONCE = 256  # contrasts, which share one block of the covariance


@record
class Stratum:
    at: Cell
    estimate: Estimate | None  # None where it would need a cell that no row has


@record
class Within:
    """One comparison, across one interaction."""

    comparison: Comparison
    outcome: str | None  # in a multinomial model
    interaction: str
    test: Test | None  # of the whole interaction
    held: Cell  # the variables of its other interactions, at their typical values
    strata: tuple[Stratum, ...]

    @property
    def variable(self) -> str:
        return self.comparison.variable


@record
class Crossing:
    """The cells at which a variable is looked at."""

    interaction: str | None
    cells: list[Cell]
    held: Cell


def crossings(name: str, reaches: Reaches, axis: Callable[[str], Axis]) -> Iterator[Crossing]:
    """One for each interaction of the variable. With none, there is one with a single cell."""
    others = [each for each in reaches.of(name).free if each != name]
    found: dict[frozenset[str], tuple[str | None, list[str]]] = {}
    for block in reaches.interactions(name):
        if partners := [each for each in reaches.leaders(block.parts) if each != name]:
            # Of smoke:age and smoke:age², the first stands for both.
            found.setdefault(frozenset(partners), (block.name, partners))
    for interaction, partners in found.values() or [(None, [])]:
        cells = list(product(*(axis(each).settings for each in partners)))
        held = tuple(axis(each).typical for each in others if each not in partners)
        yield Crossing(interaction, cells, held)


def compared(
    contraster: Contraster, reach: Reach, comparisons: Sequence[Comparison], crossing: Crossing
) -> NDArray[np.object_]:
    """(equations, comparisons, cells) of `Estimate`, or None where it cannot be known."""
    cases = list(product(comparisons, (cell + crossing.held for cell in crossing.cells)))
    found = np.empty((len(contraster.equations), len(cases)), object)
    for start in range(0, len(cases), _AT_ONCE):
        some = cases[start : start + _AT_ONCE]
        moves = reach.rows([(each.setting, *cell) for each, cell in some])
        moves -= reach.rows([(each.reference, *cell) for each, cell in some])
        moves *= np.array([[each.stretch] for each, _ in some])
        with step(_TASK, start, len(cases)):
            for k, out in enumerate(found):
                out[start : start + _AT_ONCE] = contraster.estimates(moves, reach.terms[1:], k)
    return found.reshape(len(found), len(comparisons), -1)


def within_interactions(
    contraster: Contraster,
    reaches: Reaches,
    axis: Callable[[str], Axis],
    tests: Mapping[str, Test],
) -> Iterator[Within]:
    recipe = contraster.model.recipe
    names = reaches.leaders([name for parts in recipe.interactions for name in parts])
    for name in names:
        reach, comparisons = reaches.of(name), axis(name).steps()
        for crossing in crossings(name, reaches, axis):
            if not (comparisons and (interaction := crossing.interaction)):
                continue
            found, test = compared(contraster, reach, comparisons, crossing), tests.get(interaction)
            for outcome, by_comparison in zip(contraster.equations, found, strict=True):
                for each, estimates in zip(comparisons, by_comparison, strict=True):
                    strata = tuple(map(Stratum, crossing.cells, estimates))
                    yield Within(each, outcome, interaction, test, crossing.held, strata)
