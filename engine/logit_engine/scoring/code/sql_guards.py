"""Arithmetic that no database stops at, where PostgreSQL would for log(0) or even an underflow.

Every operand is a name or a literal, so it costs nothing to repeat.
"""

import math
import sys

from logit_engine.scoring.code.nodes import NO_NUMBER, Literal, Node, apply, case, floor, is_missing

_LEAST, _MOST = 1e-305, sys.float_info.max * (1 - 1e-9)
_LOG_LEAST, _LOG_MOST = -702, 709.78
_NEGLIGIBLE = 1e-40  # six such factors and a slope are still no underflow


def guarded(function: str, a: Node, *others: Node) -> Node:
    b = others[0] if others else a
    match function:
        case "usable":
            fill = others[1]
            gaps = [] if fill == NO_NUMBER else [(is_missing(a), fill)]
            return case(*gaps, (abs(a) < _NEGLIGIBLE, 0), (abs(a) <= b, a))
        case "add":
            return case((abs(a / 2 + b / 2) < _MOST / 2, a + b))
        case "multiply":
            return _product(a, b)
        case "divide":
            return _quotient(a, b)
        case "power":
            return _power(a, b)
        case "exp":
            return _within(a, apply("plain_exp", a))
        case "sqrt":
            return case((a >= 0, apply("plain_sqrt", a)))
        case "log":
            return case((a > 0, _ln(a)))
        case "log1p":
            return case((abs(a) < 1e-5, a * (-a / 2 + 1)), (a > -1, _ln(a + 1)))
    # The logarithm of 1000 must be 3, and not just below it.
    close = _ln(a) / math.log(10 if function == "log10" else 2)
    whole = floor(close + 0.5)
    return case((a <= 0, NO_NUMBER), (abs(close - whole) < 1e-13, whole), otherwise=close)


def _ln(number: Node) -> Node:
    return apply("ln", number)


def _within(log_size: Node, value: Node, *before: tuple[Node, Node | float]) -> Node:
    return case(*before, (log_size < _LOG_LEAST, 0), (log_size < _LOG_MOST, value))


def _constant(node: Node) -> float:
    """0 unless it is some other number."""
    is_number = isinstance(node, Literal) and node != NO_NUMBER
    return float(getattr(node, "value", 0)) if is_number else 0


def _scaled(number: Node, factor: float, value: Node) -> Node:
    if factor < 1:
        return case((abs(number) < _LEAST / factor, 0), otherwise=value)
    return case((abs(number) < _rounded_down(_MOST / factor), value))


def _rounded_down(number: float) -> float:
    return float(f"{number * 0.999:.3e}")


def _product(a: Node, b: Node) -> Node:
    if factor := _constant(a) or _constant(b):
        return _scaled(b if _constant(a) else a, abs(factor), a * b)
    return _within(_ln(abs(a)) + _ln(abs(b)), a * b, (a.equals(0) | b.equals(0), a * b))


def _quotient(a: Node, b: Node) -> Node:
    if divisor := _constant(b):
        return _scaled(a, 1 / abs(divisor), a / b)
    size = _ln(abs(a)) - _ln(abs(b))
    return _within(size, a / b, (b.equals(0), NO_NUMBER), (a.equals(0), a / b))


def _power(a: Node, b: Node) -> Node:
    value, exponent = apply("plain_power", a, b), _constant(b)
    if 0 < exponent <= 100:
        roots = [(a < 0, NO_NUMBER)] if exponent % 1 else []
        if exponent <= 1:
            return case(*roots, otherwise=value)
        least, most = (_rounded_down(end ** (1 / exponent)) for end in (_LEAST, _MOST))
        return case(*roots, (abs(a) < least, 0), (abs(a) < most, value))
    return _within(
        b * _ln(abs(a)),
        value,
        (b.equals(0) | a.equals(1), 1),
        (a.equals(0), case((b > 0, 0))),
        (((a < 0) & (b > floor(b))) | (abs(b) > 1e305), NO_NUMBER),
    )
