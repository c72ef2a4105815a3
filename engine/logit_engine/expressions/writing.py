"""An expression as text that reads back as the same tree. Imports nothing heavy."""

import re
from datetime import datetime, timedelta

from logit_engine.expressions.functions import COMPARISONS
from logit_engine.expressions.quoting import quoted_name, quoted_text
from logit_engine.expressions.tree import Call, Constant, Expression, Field, Type

EPOCH = datetime(1970, 1, 1)
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?")
_LOOSEST_FIRST = (("or",), ("and",), ("not",), (*COMPARISONS, "in"), "+-", "*/", ("negative",), "^")
_BINDING = {sign: rank for rank, signs in enumerate(_LOOSEST_FIRST) for sign in signs}
_WHOLE = len(_LOOSEST_FIRST)


def name_of(constant: Constant) -> str:
    """`20`, `2.5`, `2020-01-31`, or text without quotes."""
    value = constant.value
    if value is None or isinstance(value, str):
        return "NA" if value is None else value
    if constant.type is Type.TRUTH:
        return "TRUE" if value else "FALSE"
    if constant.type is Type.DATE:
        return str(EPOCH + timedelta(seconds=round(value * 86_400))).removesuffix(" 00:00:00")
    return repr(value + 0).removesuffix(".0")


def days_of(text: str) -> float | None:
    """Only with the year first, since 01/02/2020 is two different days."""
    if not (found := _ISO_DATE.fullmatch(text.strip())):
        return None
    year, month, day, hour, minute, second = map(int, found.groups("0"))
    try:
        return (datetime(year, month, day, hour, minute, second) - EPOCH) / timedelta(days=1)
    except ValueError:
        return None


def written(expression: Expression) -> str:
    return _written(expression)[0]


def is_enclosed(expression: Expression) -> bool:
    """Whether it needs no brackets anywhere, like a name or `log(x)`."""
    return _written(expression)[1] == _WHOLE


def _written(expression: Expression) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    match expression:
        case Field(name):
            return quoted_name(name), _WHOLE
        case Constant(value, kind):
            text = name_of(expression)
            if value is not None and kind in (Type.TEXT, Type.DATE):
                return quoted_text(text), _WHOLE
            return text, _BINDING["negative"] if text.startswith("-") else _WHOLE
        case Call("not", (Call("in", arguments),)):
            return _membership(arguments, "!=", "not in")
        case Call("in", arguments):
            return _membership(arguments, "==", "in")
        case Call("not" | "negative" as sign, (operand,)):
            rank = _BINDING[sign]
            return ("not " if sign == "not" else "-") + _at_least(operand, rank), rank
        case Call(sign, (left, right)) if sign in _BINDING:
            rank = _BINDING[sign]
            first = _at_least(left, rank + (sign == "^" or sign in COMPARISONS))
            second = _at_least(right, rank - 1 if sign == "^" else rank + 1)
            return f"{first}{sign if sign in '*/^' else f' {sign} '}{second}", rank
    return f"{expression.function}({', '.join(map(written, expression.arguments))})", _WHOLE


def _at_least(expression: Expression, rank: int) -> str:
    text, own = _written(expression)
    return text if own >= rank else f"({text})"


def _membership(arguments: tuple[Expression, ...], one: str, several: str) -> tuple[str, int]:
    (operand, *values), rank = arguments, _BINDING["in"]
    listing = ", ".join(map(written, values))
    is_level = len(values) == 1 and operand.type is Type.TEXT
    test = f"{one} {listing}" if is_level else f"{several} ({listing})"
    return f"{_at_least(operand, rank + 1)} {test}", rank
