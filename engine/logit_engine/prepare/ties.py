"""Variables that follow from others of the same model, as age² does from age."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import field, replace

import numpy as np

from logit_engine.expressions.computed import ComputedNumbers, LevelColumn, computed
from logit_engine.expressions.schema import Known
from logit_engine.expressions.tree import (
    Call,
    Constant,
    Expression,
    Field,
    Type,
    columns_in,
    rewritten,
    walk,
)
from logit_engine.prepare.variables import Bins, Category, Inputs, Values, Variable
from logit_engine.rows.shaping import Derivation
from logit_engine.support.arrays import Mask
from logit_engine.support.records import record
from logit_engine.table.columns import MISSING, Column, Levels, Table
from logit_engine.table.names import as_number

_LARGEST = 200  # parts of an expression, once the columns that it uses are written out in it
_UNKNOWN = "\0"  # starts the name of what is no variable
_JUMPING = ("round", "floor", "ceiling", "ifelse", "year", "month", "weekday")


@record
class Ties:
    """A made-up row that moved one of them without the other could not exist."""

    followers: dict[str, Expression] = field(default_factory=dict)  # over variables that are free

    @property
    def smooth(self) -> "Ties":
        """Those that have a slope."""

        def has_jumps(part: Expression) -> bool:
            is_measured = part.type in (Type.NUMBER, Type.DATE)
            return not is_measured or (isinstance(part, Call) and part.function in _JUMPING)

        own = self.followers.items()
        return Ties({name: tree for name, tree in own if not any(map(has_jumps, walk(tree)))})

    def following(self, leaders: Collection[str]) -> "Ties":
        own = self.followers.items()
        return Ties({name: tree for name, tree in own if set(columns_in(tree)) & set(leaders)})

    def applied(self, variables: Mapping[str, Variable], inputs: Inputs) -> Inputs:
        """A follower keeps its value where the model could not use the one that follows."""
        settled = dict(inputs)
        for name, tree in self.followers.items():
            columns = {own: _column(variables[own], inputs[own]) for own in columns_in(tree)}
            table = Table("", columns, len(inputs[name]))
            values = variables[name].read(computed(name, tree, Known(tree.type), table))
            settled[name] = np.where(_is_usable(variables[name], values), values, inputs[name])
        return settled


def _is_usable(variable: Variable, values: Values) -> Mask:
    return values >= 0 if isinstance(variable, Category) else ~np.isnan(values)


def _column(variable: Variable, values: Values) -> Column:
    if isinstance(variable, Category):
        return LevelColumn(variable.name, Levels(np.maximum(values, MISSING), variable.spellings))
    return ComputedNumbers(variable.name, values)


def ties_among(variables: Mapping[str, Variable], steps: Sequence[Derivation]) -> Ties:
    if not steps:
        return Ties()
    origins = _written_out(steps)
    trees = {name: origins.get(name, Field(_UNKNOWN + name, Type.NUMBER)) for name in variables}
    free: dict[object, Variable] = {}

    def as_variable(part: Expression) -> Expression | None:
        variable = free.get(_key(part))
        if variable is None or not _can_be_read(variable, part.type):
            return None
        if part.type is Type.TRUTH:
            return Call("!=", (Field(variable.name, Type.NUMBER), _ZERO), Type.TRUTH)
        return Field(variable.name, part.type)

    followers = {}
    for name in sorted(trees, key=lambda name: (_size(trees[name]), name in origins)):
        tree = rewritten(trees[name], as_variable)
        if (leaders := columns_in(tree)) and set(leaders) <= variables.keys():
            followers[name] = tree
        else:
            free[_key(trees[name])] = variables[name]
    return Ties(followers)


_ZERO = Constant(0.0, Type.NUMBER)


def _written_out(steps: Sequence[Derivation]) -> dict[str, Expression]:
    """Each derived column in terms of the file's."""
    origins: dict[str, Expression] = {}

    def origin(part: Expression) -> Expression | None:
        if not isinstance(part, Field):
            return None
        found = origins.get(part.name, Field(_UNKNOWN + part.name, part.type))
        # A code or a weekday is text, and may be read as a number.
        return replace(found, type=part.type) if found.type is Type.TEXT else found

    for at, step in enumerate(steps):
        tree = rewritten(step.expression, origin)
        opaque = Field(f"{_UNKNOWN * 2}{at}", tree.type)
        origins[step.name] = tree if _size(tree) <= _LARGEST else opaque
    return origins


def _key(part: Expression) -> object:
    return part.name if isinstance(part, Field) else part


def _size(tree: Expression) -> int:
    return sum(1 for _ in walk(tree))


def _can_be_read(variable: Variable, read_as: Type) -> bool:
    if isinstance(variable, Bins):
        return False
    if not isinstance(variable, Category):
        return read_as is not Type.TEXT
    return read_as is Type.TEXT or None not in map(as_number, variable.spellings)
