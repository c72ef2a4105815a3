"""A variable's odds ratios at each setting of those that it interacts with."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from logit_engine.explain.contrast import Contraster, Estimate
from logit_engine.explain.reach import Reach, Reaches
from logit_engine.explain.settings import Axis, Comparison, Setting
from logit_engine.explain.tests import Test
from logit_engine.support.progress import step

Cell = tuple[Setting, ...]
_TASK = "Comparing within the interactions"


@dataclass(frozen=True)
class Stratum:
    at: Cell
    estimate: Estimate | None  # None where it would need a cell that no row has


@dataclass(frozen=True)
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


@dataclass(frozen=True)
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
    contraster: Contraster, reach: Reach, comparisons: Sequence[Comparison], others: Cell
) -> list[list[Estimate | None]]:
    """For each equation, each comparison's estimate with the other variables as given."""
    references = reach.rows([(each.reference, *others) for each in comparisons])
    moves = reach.rows([(each.setting, *others) for each in comparisons]) - references
    moves *= np.array([[each.stretch] for each in comparisons])
    equations = range(len(contraster.equations))
    return [contraster.estimates(moves, reach.terms[1:], each) for each in equations]


def within_interactions(
    contraster: Contraster,
    reaches: Reaches,
    axis: Callable[[str], Axis],
    tests: Mapping[str, Test],
) -> Iterator[Within]:
    recipe = contraster.model.recipe
    names = reaches.leaders([name for parts in recipe.interactions for name in parts])
    for done, name in enumerate(names):
        reach, comparisons = reaches.of(name), axis(name).steps()
        for crossing in crossings(name, reaches, axis):
            if not (comparisons and (interaction := crossing.interaction)):
                continue
            found = []
            for cell in crossing.cells:
                with step(_TASK, done, len(names)):
                    found.append(compared(contraster, reach, comparisons, cell + crossing.held))
            for (k, outcome), (at, each) in product(
                enumerate(contraster.equations), enumerate(comparisons)
            ):
                strata = tuple(map(Stratum, crossing.cells, (own[k][at] for own in found)))
                test = tests.get(interaction)
                yield Within(each, outcome, interaction, test, crossing.held, strata)
