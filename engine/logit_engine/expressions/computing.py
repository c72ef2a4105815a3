"""Computes an expression on whole columns. Each row's value depends on that row alone."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logit_engine.expressions.functions import WEEKDAYS
from logit_engine.expressions.schema import either_levels, groups_of
from logit_engine.expressions.tree import Call, Constant, Expression, Field, Type
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.table.columns import MISSING, Column, Levels
from logit_engine.table.types import dates

# With these three, R's `and` is the least of two truths and its `or` the greatest.
FALSE, UNKNOWN, TRUE = np.int8(0), np.int8(1), np.int8(2)
Truths = NDArray[np.int8]

_COMPARISONS: dict[str, np.ufunc] = {
    **{"==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal},
    **{">": np.greater, ">=": np.greater_equal},
}


def _rounded(values: Floats, digits: Floats | None = None) -> Floats:
    """As R does: to the nearer of the two neighbours that a double can hold, else to the even."""
    if digits is None or not digits:
        return np.rint(values)
    with np.errstate(all="ignore"):
        scale, every = 10.0**digits, np.atleast_1d(values)
        scaled = every * scale
        rounded = np.rint(scaled)
        # Only halves, and values too large to have such digits, need a second look.
        doubtful = np.flatnonzero((np.abs(scaled - rounded) > 0.49) | (np.abs(scaled) > 1e12))
        rounded /= scale
        some, floor = every[doubtful], np.floor(scaled[doubtful])
        low, high = floor / scale, np.ceil(scaled[doubtful]) / scale
        down, up = some - low, high - some
        nearer = np.where((down < up) | ((down == up) & (floor % 2 == 0)), low, high)
        rounded[doubtful] = np.where(np.abs(floor) < 1e15, nearer, some)
        return rounded.reshape(np.shape(values))


def _calendar(days: Floats, unit: str) -> Floats:
    """The year, month or weekday. Each day of the span is worked out once, and rows look it up."""
    whole = np.floor(days)
    first, last = (extreme.reduce(whole, None, initial=np.nan) for extreme in (np.fmin, np.fmax))
    if np.isnan(first):
        return whole
    span = np.arange(int(first), int(last) + 1)
    if unit == "weekday":
        values = (span + 3) % 7 + 1
    else:
        months = span.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        values = months // 12 + 1970 if unit == "year" else months % 12 + 1
    whole -= first
    return np.append(values, np.nan).take(np.fmin(whole, len(span)).astype(np.intp))


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power},
    **{"log": np.log, "log10": np.log10, "log2": np.log2, "log1p": np.log1p, "exp": np.exp},
    **{"sqrt": np.sqrt, "abs": np.abs, "floor": np.floor, "ceiling": np.ceil},
    **{"negative": np.negative, "round": _rounded, "number": np.asarray},
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}


class Undefined(NamedTuple):
    """The rows in which a part such as `log(x)` had its arguments, and yet no finite value."""

    part: Call
    rows: Mask


class Computer:
    """The value of a constant has no dimensions, and NumPy spreads it over the rows."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self.undefined: list[Undefined] = []

    def numbers(self, expression: Expression) -> Floats:
        match expression:
            case Constant(value):
                return np.asarray(np.nan if value is None else value, float)
            case Field(name):
                return self._columns[name].numbers
            case Call(type=Type.TRUTH):
                return np.array([0, np.nan, 1]).take(self.truths(expression))
            case Call("ifelse"):
                test, yes, no = self._branches(expression, self.numbers)
                return _chosen(test, yes, no, np.nan)
            case Call("year" | "month" | "weekday" as unit, (date,)):
                return _calendar(self.numbers(date), unit)
        return self._arithmetic(expression)

    def _arithmetic(self, call: Call) -> Floats:
        arguments, alarms = list(map(self.numbers, call.arguments)), list[str]()
        # The processor tells whether anything went wrong, which spares most columns a scan.
        with np.errstate(all="call", under="ignore", call=lambda kind, _: alarms.append(kind)):
            values: Floats = _ARITHMETIC[call.function](*arguments)
        if call.type is Type.DATE:
            bad = ~(dates.are_possible(values) | np.isnan(values))
        elif alarms:
            bad = ~reduce(np.logical_or, map(np.isnan, arguments), np.isfinite(values))
        else:
            return values
        if not bad.any():
            return values
        self.undefined.append(Undefined(call, bad))
        return np.where(bad, np.nan, values)

    def truths(self, expression: Expression) -> Truths:
        found: Any
        match expression:
            case Constant(value):
                found = UNKNOWN if value is None else TRUE if value else FALSE
            case Call("not", (test,)):
                found = TRUE - self.truths(test)
            case Call("and" | "or" as word, tests):
                found = (np.minimum if word == "and" else np.maximum)(*map(self.truths, tests))
            case Call("ifelse"):
                found = _chosen(*self._branches(expression, self.truths), UNKNOWN)
            case Call("missing", (operand,)):
                found = _truths(self.missing(operand))
            case Call("in", (operand, *values)):
                found = self._among(operand, [v.value for v in values if isinstance(v, Constant)])
            case Call(sign, (left, right)) if left.type is Type.TEXT:
                first, second, _ = _shared(self.levels(left), self.levels(right))
                found = _truths(_COMPARISONS[sign](first, second), first < 0, second < 0)
            case Call(sign, operands):
                sides = list(map(self.numbers, operands))
                found = _truths(_COMPARISONS[sign](*sides), *map(np.isnan, sides))
        return np.asarray(found)

    def missing(self, expression: Expression) -> Mask:
        if isinstance(expression, Field) and expression.type is Type.TEXT:
            gaps = self._columns[expression.name].missing
            return np.asarray(False) if gaps is None else gaps
        if expression.type is Type.TEXT:
            return self.levels(expression).codes < 0
        return np.asarray(np.isnan(self.numbers(expression)))

    def _among(self, operand: Expression, values: list[Any]) -> Truths:
        if operand.type is not Type.TEXT:
            numbers = self.numbers(operand)
            return _truths(np.isin(numbers, values), np.isnan(numbers))
        levels, wanted = self.levels(operand), set(values)
        answers = [TRUE if name in wanted else FALSE for name in levels.names]
        return np.array([*answers, UNKNOWN]).take(levels.codes)

    def levels(self, expression: Expression) -> Levels:
        """With every name that could occur, whether or not these rows have it."""
        match expression:
            case Constant(None):
                return Levels(np.asarray(MISSING, np.int32), ())
            case Constant(value):
                return Levels(np.asarray(0, np.int32), (str(value),))
            case Field(name):
                return self._columns[name].levels
            case Call("weekday"):
                return Levels(np.fmax(self.numbers(expression), 0).astype(np.int32) - 1, WEEKDAYS)
            case Call("cut", (operand, *breaks)):
                values = self.numbers(operand)
                codes = -np.asarray(np.isnan(values)).view(np.int8)
                for edge in breaks:
                    codes += values >= self.numbers(edge)
                return Levels(codes.astype(np.int32), groups_of(breaks))
        test, yes, no = self._branches(expression, self.levels)
        first, second, names = _shared(yes, no)
        return Levels(_chosen(test, first, second, MISSING), names)

    def _branches(
        self, call: Call, compute: Callable[[Expression], Any]
    ) -> tuple[Truths, Any, Any]:
        """What is undefined in the branch that a row does not take is of no account."""
        test, values = self.truths(call.arguments[0]), []
        for branch, taken in zip(call.arguments[1:], (TRUE, FALSE), strict=True):
            before = len(self.undefined)
            values.append(compute(branch))
            found = self.undefined[before:]
            self.undefined[before:] = (Undefined(u.part, u.rows & (test == taken)) for u in found)
        return test, values[0], values[1]


def _truths(holds: Mask, *gaps: Mask) -> Truths:
    truths = np.asarray(holds).view(np.int8) * TRUE
    for unknown in gaps:
        if unknown.any():
            truths = truths * ~unknown + unknown
    return truths


def _chosen(test: Truths, yes: NDArray[Any], no: NDArray[Any], unknown: Any) -> NDArray[Any]:
    chosen = np.where(test == TRUE, yes, no)
    np.copyto(chosen, unknown, where=test == UNKNOWN)
    return chosen


def _shared(one: Levels, other: Levels) -> tuple[Ints, Ints, tuple[str, ...]]:
    """The codes of both among one list of names."""
    names = either_levels(one.names, other.names)
    place = {name: position for position, name in enumerate(names)}

    def recoded(own: Levels) -> Ints:
        if own.names == names:
            return own.codes
        return np.array([*map(place.get, own.names), MISSING], np.int32).take(own.codes)

    return recoded(one), recoded(other), names
