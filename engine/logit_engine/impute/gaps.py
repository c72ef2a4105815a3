"""The columns that are filled in, and the derived ones that follow from them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from logit_engine.expressions.computed import (
    Computed,
    ComputedNumbers,
    LevelColumn,
    Origin,
    computed,
)
from logit_engine.expressions.computing import Computer
from logit_engine.expressions.tree import Call, Constant, Expression, Field, Type, rewritten, walk
from logit_engine.impute.subjects import Subjects, is_gap
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Inputs, Number, Variable
from logit_engine.rows.kept import KeptColumn, file_rows
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record
from logit_engine.table.columns import Column, Levels, Table

_MOST_LEVELS = 60  # the rarer ones count as one level in the equations


@dataclass(eq=False)
class Quantity:
    """A column of the model, or one that such a column is derived from."""

    column: Column
    views: list[Variable] = field(default_factory=list)  # the first is what the equations see
    gaps: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    formula: "Formula | None" = None

    @property
    def variable(self) -> Variable:
        return self.views[0]

    def needs(self, other: "Quantity") -> bool:
        sources = self.formula.sources.values() if self.formula else ()
        return other is self or any(source.needs(other) for source in sources)


@record
class Formula:
    """A derived column's gaps, worked out from what has been filled in."""

    origin: Origin  # its own sources are constants, for the gaps alone
    sources: dict[str, Quantity]
    readings: dict[str, list[Variable]]  # of each source: as numbers, as levels, or both

    def column(self, inputs: Inputs, rows: Ints) -> Column:
        columns = dict(self.origin.sources)
        for name, views in self.readings.items():
            for view in views:
                values = inputs[view.name][rows]
                columns[name] = (
                    LevelColumn(name, Levels(values, view.spellings), source=columns.get(name))
                    if isinstance(view, Category)
                    else ComputedNumbers(name, values)
                )
        return computed(
            "", self.origin.expression, self.origin.known, Table("", columns, len(rows))
        )


class Quantities:
    """Variables are named by numbers here, since a derived column may take its source's name."""

    def __init__(self, subjects: Subjects, recipe: Recipe) -> None:
        table = subjects.table
        self._weights, self._rows = subjects.weights, file_rows(table, np.arange(table.row_count))
        self._found: dict[Column, Quantity] = {}
        self.inputs: Inputs = {}
        wholes = {name: _whole(table.columns[name]) for name in recipe.variables}
        self._uses = Counter(wholes.values())
        for column in {each for whole in wholes.values() for each in _ancestry(whole)}:
            self._uses.update(_sources(column).values())
        self.of_model = {name: self._quantity(whole) for name, whole in wholes.items()}
        for name, variable in recipe.variables.items():
            self._view(self.of_model[name], variable)
        for name, whole in wholes.items():
            self._follow(self.of_model[name], whole)

    @property
    def all(self) -> list[Quantity]:
        return list(self._found.values())

    @property
    def incomplete(self) -> list[Quantity]:
        """The fullest first, and each after its sources. Some value of each is known."""

        def with_sources(quantity: Quantity) -> Iterator[Quantity]:
            for source in quantity.formula.sources.values() if quantity.formula else ():
                yield from with_sources(source)
            yield quantity

        by_gaps = sorted(self.all, key=lambda each: len(each.gaps))
        ordered = dict.fromkeys(each for last in by_gaps for each in with_sources(last))
        return [each for each in ordered if 0 < len(each.gaps) < len(self._rows)]

    def _quantity(self, whole: Column) -> Quantity:
        if whole not in self._found:
            self._found[whole] = Quantity(KeptColumn(whole, self._rows))
        return self._found[whole]

    def _view(self, quantity: Quantity, variable: Variable) -> Variable:
        values = variable.read(quantity.column)
        if isinstance(variable, Category):
            variable = _coarse(variable, values, self._weights)
        if not quantity.views:
            quantity.gaps = np.flatnonzero(is_gap(variable, values))
        quantity.views.append(replace(variable, name=str(len(self.inputs))))
        self.inputs[quantity.views[-1].name] = values
        return quantity.views[-1]

    def _follow(self, quantity: Quantity, whole: Column) -> None:
        """Where nothing else sees the one column behind it, a derived column is itself drawn."""
        if quantity.formula or not len(quantity.gaps) or not isinstance(whole, Computed):
            return
        behind = list(_ancestry(whole))
        if all(len(_sources(c)) < 2 for c in behind) and all(self._uses[c] < 2 for c in behind[1:]):
            return
        assert whole.origin
        origin = _with_gaps_settled(whole.origin, self._rows[quantity.gaps])
        fields = {part for part in walk(origin.expression) if isinstance(part, Field)}
        sources, readings = dict[str, Quantity](), dict[str, list[Variable]]()
        for part in sorted(fields, key=lambda part: (part.name, part.type is Type.TEXT)):
            if source := whole.origin.sources.get(part.name):
                own = sources[part.name] = self._quantity(source)
                view = self._view(own, _reading(own.column, part.type))
                readings.setdefault(part.name, []).append(view)
        quantity.formula = Formula(origin, sources, readings)
        for name, own in sources.items():
            self._follow(own, whole.origin.sources[name])


def _whole(column: Column) -> Column:
    return _whole(column.whole) if isinstance(column, KeptColumn) else column


def _sources(column: Column) -> dict[str, Column]:
    return column.origin.sources if isinstance(column, Computed) and column.origin else {}


def _ancestry(column: Column) -> Iterator[Column]:
    yield column
    for source in _sources(column).values():
        yield from _ancestry(source)


def _with_gaps_settled(origin: Origin, rows: Ints) -> Origin:
    """`missing(x)` stays true where x is filled in."""
    computer = Computer({name: KeptColumn(own, rows) for name, own in origin.sources.items()})
    answers: dict[str, Column] = {}

    def settled(part: Expression) -> Expression | None:
        if not (isinstance(part, Call) and part.function == "missing"):
            return None
        name = f"\0{len(answers)}"
        answers[name] = ComputedNumbers(name, np.zeros(len(rows)) + computer.numbers(part))
        return Call("==", (Field(name, Type.NUMBER), Constant(1.0, Type.NUMBER)), Type.TRUTH)

    return Origin(rewritten(origin.expression, settled), origin.known, answers)


def _reading(column: Column, type_: Type) -> Variable:
    if type_ is Type.TEXT:
        return Category.plain("", column.levels.names)
    known: Mask = ~np.isnan(column.numbers)
    return Number(name="", fill=float(column.numbers[known].mean()) if known.any() else 0.0)


def _coarse(category: Category, values: Ints, weights: Floats) -> Category:
    """As dummies, with the commonest level first."""
    known = ~is_gap(category, values)
    sizes = np.bincount(category.lookup[values[known]], weights[known], len(category.levels))
    ranks = np.minimum(np.argsort(np.argsort(-sizes, kind="stable")), _MOST_LEVELS - 1)
    return Category(
        name="",
        levels=tuple(map(str, range(min(max(len(sizes), 1), _MOST_LEVELS)))),
        spellings=category.spellings,
        level_of=tuple(ranks[list(category.level_of)].tolist()),
        missing_level=int(ranks[category.missing_level]) if category.missing_level >= 0 else 0,
    )
