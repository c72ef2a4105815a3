"""An expression whose names and types are settled. Imports nothing heavy."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import StrEnum
from typing import TypeAlias

from logit_engine.support.records import record


class Type(StrEnum):
    NUMBER = "number"
    TRUTH = "truth"  # counts as 1 or 0 wherever a number is needed
    DATE = "date"  # days from 1970
    TEXT = "text"


@record
class Constant:
    value: float | str | None  # None is missing
    type: Type


@record
class Field:
    """A column, read as `type`. A code such as 01234 can be read as text or as a number."""

    name: str
    type: Type


@record
class Call:
    """An operator or a function, by its name in `functions.py`.

    `in` and `cut` take a value and then constants. `negative` is the minus sign.
    """

    function: str
    arguments: tuple["Expression", ...]
    type: Type


Expression: TypeAlias = Constant | Field | Call


def walk(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Call):
        for argument in expression.arguments:
            yield from walk(argument)


def columns_in(*expressions: Expression) -> tuple[str, ...]:
    parts = (part for expression in expressions for part in walk(expression))
    return tuple(dict.fromkeys(part.name for part in parts if isinstance(part, Field)))


def rewritten(
    expression: Expression, replacement: Callable[[Expression], Expression | None]
) -> Expression:
    """With the outermost parts for which there is a replacement replaced."""
    if (other := replacement(expression)) is not None:
        return other
    if not isinstance(expression, Call):
        return expression
    arguments = tuple(rewritten(argument, replacement) for argument in expression.arguments)
    return replace(expression, arguments=arguments)
