"""The few things that both languages can say.

A missing number is NaN, and missing text is None. Tests are never negated, so one on a missing
value fails alike in SQL, where it is NULL, and in Python, where it is false.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field
from enum import StrEnum
from functools import reduce
from typing import TypeAlias

from logit_engine.support.records import record

Value: TypeAlias = float | str | None


class Node:
    """Its signs stand for plain arithmetic, for operands that are known to be safe."""

    def __add__(self, other: "Operand") -> "Node":
        if isinstance(other, int | float) and other <= 0:
            return apply("-", self, -other) if other else self
        return apply("+", self, other)

    def __sub__(self, other: "Node | float") -> "Node":
        return apply("-", self, other) if isinstance(other, Node) else self + -other

    def __mul__(self, other: "Operand") -> "Node":
        return apply("*", self, other)

    def __rmul__(self, other: float) -> "Node":
        return self if other == 1 else apply("*", other, self)

    def __truediv__(self, other: "Operand") -> "Node":
        return self if other == 1 else apply("/", self, other)

    def __neg__(self) -> "Node":
        return apply("negative", self)

    def __abs__(self) -> "Node":
        return apply("abs", self)

    def __lt__(self, other: "Operand") -> "Node":
        return apply("<", self, other)

    def __le__(self, other: "Operand") -> "Node":
        return apply("<=", self, other)

    def __gt__(self, other: "Operand") -> "Node":
        return apply(">", self, other)

    def __ge__(self, other: "Operand") -> "Node":
        return apply(">=", self, other)

    def __and__(self, other: "Node") -> "Node":
        return apply("and", self, other)

    def __or__(self, other: "Node") -> "Node":
        return apply("or", self, other)

    def equals(self, other: "Operand") -> "Node":
        return apply("==", self, other)

    def among(self, values: Iterable[Value]) -> "Node":
        return apply("in", self, *dict.fromkeys(values))

    @property
    def parts(self) -> tuple["Node", ...]:
        return ()

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.parts


Operand: TypeAlias = Node | Value


@record
class Literal(Node):
    value: Value


NO_NUMBER, NO_TEXT = Literal(math.nan), Literal(None)


@record
class Name(Node):
    """The value of an earlier step."""

    name: str
    is_text: bool


class CellKind(StrEnum):
    """How a cell becomes a value. The first three differ in what they make of 1,234."""

    NUMBER = "number"  # 1.234
    AMOUNT = "amount"  # 1234
    QUANTITY = "quantity"  # neither, as both could be meant
    ZERO_OR_ONE = "zero_or_one"
    CODE = "code"  # the number of a level, if it has one
    DATE = "date"
    DAY_FIRST = "day_first"
    DURATION = "duration"
    TEXT = "text"


@record
class Cell(Node):
    column: str
    kind: CellKind


@record
class Apply(Node):
    """A sign, or a function. Those of `GUARDED` are missing wherever they have no finite value."""

    function: str
    arguments: tuple[Node, ...]

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.arguments


GUARDED = ("add", "multiply", "divide", "power", "exp", "sqrt", "log", "log10", "log2", "log1p")


@record
class Case(Node):
    branches: tuple[tuple[Node, Node], ...]
    otherwise: Node

    @property
    def parts(self) -> tuple[Node, ...]:
        return (*(part for branch in self.branches for part in branch), self.otherwise)


@record
class Lookup(Node):
    keys: tuple[Node, ...]
    table: Mapping[tuple[Value, ...], Value] = field(hash=False)
    otherwise: Node

    @property
    def parts(self) -> tuple[Node, ...]:
        return (*self.keys, self.otherwise)


@record
class Sum(Node):
    """With a line for each term."""

    terms: tuple[Node, ...]

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.terms


def node_of(operand: Operand) -> Node:
    if isinstance(operand, Node):
        return operand
    if operand is None or isinstance(operand, str):
        return Literal(operand)
    return Literal(float(operand)) if operand == operand else NO_NUMBER


def apply(function: str, *arguments: Operand) -> Node:
    return Apply(function, tuple(map(node_of, arguments)))


def case(*branches: tuple[Node, Operand], otherwise: Operand = NO_NUMBER) -> Node:
    own, last = tuple((test, node_of(value)) for test, value in branches), node_of(otherwise)
    return last if all(value == last for _, value in own) else Case(own, last)


def lookup(key: Node, table: Mapping[str, Value] | Mapping[float, Value], or_: Operand) -> Node:
    if not table:
        return node_of(or_)
    return Lookup((key,), {(own,): value for own, value in table.items()}, node_of(or_))


def any_of(tests: Iterable[Node]) -> Node:
    return reduce(Node.__or__, tests)


def floor(number: Node) -> Node:
    return apply("floor", number)


def is_missing(value: Node) -> Node:
    return apply("missing", value)


def is_text(node: Node) -> bool:
    match node:
        case Literal(value):
            return not isinstance(value, int | float)
        case Name():
            return node.is_text
        case Cell():
            return node.kind is CellKind.TEXT
        case Case() | Lookup():
            return is_text(node.otherwise)
    return False
