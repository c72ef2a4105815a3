"""From a model's variables to any weighted sum of its terms."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import product

import numpy as np

from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.variables import Bins, Category, Number, Spline
from logit_engine.scoring.code.columns import Values
from logit_engine.scoring.code.nodes import (
    NO_NUMBER,
    NO_TEXT,
    Literal,
    Lookup,
    Node,
    Value,
    apply,
    case,
    is_missing,
    lookup,
    node_of,
)
from logit_engine.scoring.code.program import Program
from logit_engine.scoring.remarks import LARGEST
from logit_engine.support.arrays import Floats

_FAR_FROM_ZERO = 1e3  # a term's mean, beyond which it would cost the intercept digits


class Terms:
    """A variable that `predict` cannot use is missing, and so is every sum."""

    def __init__(self, program: Program, recipe: Recipe, columns: Mapping[str, Values]) -> None:
        self._program, self._recipe, self._columns = program, recipe, columns
        self._levels: dict[str, Node] = {}
        # No product of the variables may overflow.
        factors = max(map(len, recipe.interactions), default=1)
        self._largest = min(LARGEST, 10.0 ** (280 // factors))

    def number(self, variable: Number) -> Node:
        number = self._columns[variable.name].numbers()
        fill = NO_NUMBER if variable.fill is None else variable.fill
        usable = apply("usable", number, self._largest, fill)
        return self._program.bind(variable.name, "value", usable)

    def level(self, variable: Category) -> Node:
        if variable.name not in self._levels:
            self._levels[variable.name] = self.by_level(variable, "level", variable.levels)
        return self._levels[variable.name]

    def by_level(self, variable: Category, role: str, values: Sequence[Value]) -> Node:
        """The one of `values` that belongs to the row's level."""
        column = self._columns[variable.name]
        results = [*map(Literal, values), NO_TEXT if isinstance(values[0], str) else NO_NUMBER]
        own = [results[at] for at in variable.level_of]
        if_missing, if_unseen = results[variable.missing_level], results[variable.unseen_level]
        if isinstance(variable, Bins):
            number = column.numbers()
            below = ((number < cut, value) for cut, value in zip(variable.cuts, own, strict=False))
            found = case((is_missing(number), if_missing), *below, otherwise=own[-1])
        else:
            text = column.levels(variable.spellings)
            table = {name: each.value for name, each in zip(variable.spellings, own, strict=True)}
            found = lookup(text, table, case((is_missing(text), if_missing), otherwise=if_unseen))
        return self._program.bind(variable.name, role, found)

    def weighted(self, about: str, constant: float, slopes: Floats, centres: Floats) -> Node:
        """`constant` + Σ slope × (term − centre). Both arrays begin with the intercept's place."""
        straight, centres = {}, centres.copy()
        for block in self._recipe.blocks:
            variable = self._recipe.variables[block.parts[0]]
            if len(block.parts) == 1 and type(variable) is Number:
                slope = slopes[block.start] / variable.spread
                mean = variable.shift + centres[block.start] * variable.spread
                is_far = abs(slope * mean) > _FAR_FROM_ZERO
                straight[block] = slope, mean * is_far
                centres[block.start] = 0 if is_far else mean / variable.spread
        constant -= float(slopes @ centres)

        def terms() -> Iterator[Node]:
            yield node_of(constant)
            for block in self._recipe.blocks:
                variable = self._recipe.variables[block.parts[0]]
                if block in straight and isinstance(variable, Number):
                    slope, origin = map(float, straight[block])
                    yield slope * (self.number(variable) - origin)
                elif len(block.parts) == 1 or slopes[block.terms].any():
                    yield from self._of_block(block, slopes[block.terms])

        return self._program.total(about, terms())

    def _of_block(self, block: Block, slopes: Floats) -> Iterator[Node]:
        """For each product of its numbers' terms, a slope that depends on its categories."""
        parts = [self._recipe.variables[name] for name in block.parts]
        table = slopes.reshape([len(part.terms) for part in parts], order="F")
        categories = {at: part for at, part in enumerate(parts) if isinstance(part, Category)}
        for at, category in categories.items():
            table = _for_levels(category, table, at)
        numbers = [part for part in parts if isinstance(part, Number)]
        if len(parts) == 1:
            only = parts[0]
            if isinstance(only, Category):
                yield self.by_level(only, "term", table.tolist())
            elif isinstance(only, Spline):
                yield self._curve(only, "term", table)
            return
        table = np.moveaxis(table, list(categories), range(-len(categories), 0))
        for places in product(*(range(len(number.terms)) for number in numbers)):
            if (own := table[places]).any():
                slope = self._crossed(block.name, list(categories.values()), own)
                yield reduce(Node.__mul__, map(self._term, numbers, places), slope)

    def _crossed(self, name: str, categories: list[Category], slopes: Floats) -> Node:
        if not categories:
            return node_of(float(slopes))
        table: dict[tuple[Value, ...], Value] = {}
        for places in np.argwhere(slopes):
            levels = tuple(own.levels[at] for own, at in zip(categories, places, strict=True))
            table[levels] = float(slopes[tuple(places)])
        found = Lookup(tuple(map(self.level, categories)), table, node_of(0))
        return self._program.bind(name, "slope", found)

    def _term(self, variable: Number, place: int) -> Node:
        if isinstance(variable, Spline):
            return self._curve(variable, f"ns{place + 1}", np.eye(len(variable.terms))[place])
        return self._scaled(variable)

    def _scaled(self, variable: Number) -> Node:
        scaled = (self.number(variable) - variable.shift) / variable.spread
        return self._program.bind(variable.name, "scaled", scaled)

    def _curve(self, spline: Spline, role: str, slopes: Floats) -> Node:
        """A cubic between each two knots, and a straight line beyond the outer ones."""
        number = self._scaled(spline)
        powers, knots = spline.powers() @ slopes, spline.knots

        def piece(at: int, degree: int) -> Node:
            distance, own = number - knots[at], powers[degree::-1, at].tolist()
            return reduce(lambda total, each: total * distance + each, own[1:], node_of(own[0]))

        cubics = ((number < knot, piece(at, 3)) for at, knot in enumerate(knots[1:]))
        curve = case((number < knots[0], piece(0, 1)), *cubics, otherwise=piece(-1, 1))
        return self._program.bind(spline.name, role, curve)


def _for_levels(category: Category, slopes: Floats, axis: int) -> Floats:
    """With an entry for each level along that axis, in place of one for each term."""
    slopes = np.moveaxis(slopes, axis, -1)
    if category.label:
        values = category.level_values.copy()
        category.scale(values)
        return np.moveaxis(slopes * values, -1, axis)
    reference = np.zeros((*slopes.shape[:-1], 1))
    return np.moveaxis(np.concatenate([reference, slopes], -1), -1, axis)
