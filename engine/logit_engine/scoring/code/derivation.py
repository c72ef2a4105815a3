"""Derived columns as steps, with the values that `expressions/computing.py` gives them."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from logit_engine.expressions.computing import Computer
from logit_engine.expressions.functions import WEEKDAYS
from logit_engine.expressions.schema import Known, groups_of
from logit_engine.expressions.tree import Call, Constant, Expression, Field, Type, columns_in
from logit_engine.expressions.writing import days_of, written
from logit_engine.rows.shaping import Derivation
from logit_engine.scoring.code.columns import Values, levels_by_number
from logit_engine.scoring.code.nodes import (
    NO_NUMBER,
    NO_TEXT,
    Apply,
    Name,
    Node,
    apply,
    case,
    floor,
    is_missing,
    lookup,
    node_of,
)
from logit_engine.scoring.code.program import Program
from logit_engine.table.names import as_number
from logit_engine.table.types import dates, spellings

_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_GUARDED = {"*": "multiply", "/": "divide", "^": "power"}
_UNBOUNDED = ("add", "exp", *_GUARDED.values())
_MOST_NODES = 16  # of one step, since SQLite's parser nests only so deep
_MOST_NEAR = 200  # tests in one chain, which Python parses by recursion
_DAYS_IN_400_YEARS, _MARCH_OF_YEAR_0 = 146_097, -719_468


def derived(
    program: Program, step: Derivation, columns: Mapping[str, Values], known: Mapping[str, Known]
) -> Values:
    name, expression = step.name, step.expression
    lowering, remark = _Lowering(program, name, columns, known), f"{name} = {written(expression)}"
    if expression.type is not Type.TEXT:
        number = program.bind(name, "derived", lowering.number(expression), remark)

        def named(levels: Sequence[str]) -> Node:
            table = levels_by_number(levels)
            if expression.type is Type.DATE:
                table = {day: own for own in levels if (day := days_of(own)) is not None}
            # A database's logarithm may differ in its last digit.
            fractions = [(value, own) for value, own in table.items() if value % 1][:_MOST_NEAR]
            near = ((abs(number - value) < abs(value) * 1e-14, own) for value, own in fractions)
            other = case((is_missing(number), NO_TEXT), *near, otherwise="")
            return program.bind(name, "spelled", lookup(number, table, other))

        return Values(lambda: number, named)
    text, own = program.bind(name, "derived", lowering.text(expression), remark), step.known.levels
    values = np.array([as_number(level) for level in own or ()], float)
    if step.known.numeric or isinstance(expression, Field):
        as_numbers = lowering.number(expression)
    else:
        pairs = zip(own or (), values.tolist(), strict=True)
        as_numbers = lookup(text, {a: b for a, b in pairs if np.isfinite(b)}, NO_NUMBER)
    number = program.bind(name, "number", as_numbers)

    def respelled(levels: Sequence[str]) -> Node:
        pairs = zip(own or (), spellings.positions(own or (), values, levels).tolist(), strict=True)
        table = {level: levels[at] for level, at in pairs if at >= 0 and levels[at] != level}
        return program.bind(name, "spelled", lookup(text, table, text))

    return Values(lambda: number, respelled)


class _Lowering:
    def __init__(
        self, program: Program, name: str, columns: Mapping[str, Values], known: Mapping[str, Known]
    ) -> None:
        self._program, self._name, self._columns, self._known = program, name, columns, known
        self._numbers: dict[Expression, Node] = {}

    def _named(self, value: Node) -> Node:
        return self._program.bind(self._name, "part", value)

    def _short(self, value: Node) -> Node:
        is_short = isinstance(value, Apply) and sum(1 for _ in value.walk()) <= _MOST_NODES
        is_plain = isinstance(value, Apply) and value.function in ("+", "-", "negative", "abs")
        return value if is_short and is_plain else self._named(value)

    def _atom(self, expression: Expression) -> Node:
        """Which may be used any number of times."""
        is_text = expression.type is Type.TEXT
        return self._named(self.text(expression) if is_text else self.number(expression))

    def number(self, expression: Expression) -> Node:
        if expression not in self._numbers:
            self._numbers[expression] = self._number(expression)
        return self._numbers[expression]

    def _number(self, expression: Expression) -> Node:
        if isinstance(expression, Field):
            return self._columns[expression.name].numbers()
        if isinstance(expression, Constant) or not columns_in(expression):
            return node_of(float(Computer({}).numbers(expression)))
        function, arguments = expression.function, expression.arguments
        if function == "ifelse":
            yes, no = (self._short(self.number(branch)) for branch in arguments[1:])
            return case(*self._either(arguments[0], yes, no))
        if expression.type is Type.TRUTH:
            return case(*self._either(expression, node_of(1), node_of(0)))
        value = self._arithmetic(function, [self._short(self.number(each)) for each in arguments])
        if expression.type is Type.DATE and function in ("+", "-"):
            days = self._named(value)
            return case(((days >= dates.YEAR_1) & (days < dates.YEAR_10000), days))
        return value

    def _arithmetic(self, function: str, operands: list[Node]) -> Node:
        first = operands[0]
        match function:
            case "number":
                return first
            case "+" | "-" if all(map(self._is_unbounded, operands)):
                second = operands[1] if function == "+" else -operands[1]
                return apply("add", self._named(first), self._named(second))
            case "+" | "-" | "negative" | "abs" | "floor" | "ceiling":
                return apply(function, *operands)
            case "min" | "max":
                return reduce(lambda a, b: self._extreme(function, a, b), operands)
            case "round":
                digits = getattr(operands[1], "value", 0) if len(operands) > 1 else 0
                return self._rounded(self._named(first), 10.0**digits)
            case "year" | "month" | "weekday":
                return self._calendar(function, self._named(floor(first)))
        return apply(_GUARDED.get(function, function), *map(self._named, operands))

    def _is_unbounded(self, value: Node) -> bool:
        """Whether it may be so near the largest number that a sum could overflow."""
        steps = self._program.steps
        parts = (steps[own.name].value if isinstance(own, Name) else own for own in value.walk())
        return any(isinstance(own, Apply) and own.function in _UNBOUNDED for own in parts)

    def _extreme(self, function: str, one: Node, other: Node) -> Node:
        """SQL's own would pass over a NULL."""
        a, b = self._named(one), self._named(other)
        return case((a <= b, a), (a > b, b)) if function == "min" else case((a >= b, a), (a < b, b))

    def _rounded(self, number: Node, scale: float) -> Node:
        """To the nearer neighbour, or else to the even one. Each database has its own way."""
        scaled = number if scale == 1 else self._named(apply("multiply", number, scale))
        whole = self._named(floor(scaled))
        low, high = self._named(whole / scale), self._named(apply("ceiling", scaled) / scale)
        down, up, is_even = number - low, high - number, (2 * floor(whole / 2)).equals(whole)
        has_digits = abs(whole) < 1e15
        is_low = (down < up) | (down.equals(up) & is_even)
        return case((has_digits & is_low, low), (has_digits, high), otherwise=number)

    def _calendar(self, unit: str, days: Node) -> Node:
        if unit == "weekday":
            return days + 4 - 7 * floor((days + 3) / 7)
        # Years that begin in March have their leap day at the end.
        count = self._named(days - _MARCH_OF_YEAR_0)
        centuries = self._named(floor((4 * count + 3) / _DAYS_IN_400_YEARS))
        rest = self._named(count - floor(_DAYS_IN_400_YEARS * centuries / 4))
        years = self._named(floor((4 * rest + 3) / 1461))
        month = self._named(floor((5 * (rest - floor(1461 * years / 4)) + 2) / 153) + 2)
        if unit == "year":
            return 100 * centuries + years + floor(month / 12)
        return month + 1 - 12 * floor(month / 12)

    def _either(self, test: Expression, yes: Node, no: Node) -> list[tuple[Node, Node]]:
        return [(self._when(test, True), yes), (self._when(test, False), no)]

    def _when(self, test: Expression, holds: bool) -> Node:
        """A test that passes where this one is known to be true, or known to be false."""
        match test:
            case Call("not", (Call("in" | "missing") as inner,)):
                return self._when(inner, not holds)
            case Call("not", (inner,)):
                return self._atom(inner).equals(not holds)
            case Call("and" | "or" as word, tests):
                sides = (self._side(each, holds) for each in tests)
                return apply("and" if (word == "and") == holds else "or", *sides)
            case Call("missing", (operand,)):
                return apply("missing" if holds else "present", self._atom(operand))
            case Call("in", (operand, *values)):
                constants = (own.value for own in values if isinstance(own, Constant))
                return apply("in" if holds else "not in", self._atom(operand), *constants)
            case Call(sign, sides) if sign in _OPPOSITES:
                return apply(sign if holds else _OPPOSITES[sign], *map(self._atom, sides))
        return self._atom(test).equals(holds)

    def _side(self, test: Expression, holds: bool) -> Node:
        own = self._when(test, holds)
        is_short = sum(isinstance(part, Apply) for part in own.walk()) <= _MOST_NODES // 2
        return own if is_short else self._atom(test).equals(holds)

    def text(self, expression: Expression) -> Node:
        match expression:
            case Constant(value):
                return node_of(None if value is None else str(value))
            case Field(name):
                return self._columns[name].levels(self._known[name].levels or ())
            case Call("weekday"):
                days = {float(at): day for at, day in enumerate(WEEKDAYS, 1)}
                return lookup(self._named(self.number(expression)), days, NO_TEXT)
            case Call("cut", (operand, *breaks)):
                number, edges = self._named(self.number(operand)), list(map(self.number, breaks))
                tests = [*(number < edge for edge in edges), number >= edges[-1]]
                return case(*zip(tests, groups_of(breaks), strict=True), otherwise=NO_TEXT)
        assert isinstance(expression, Call)
        test, *branches = expression.arguments
        yes, no = (self._named(self.text(branch)) for branch in branches)
        return case(*self._either(test, yes, no), otherwise=NO_TEXT)
