"""Weighted sums as text, with no more digits than the result needs."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

_LEAST_DIGITS = 3


class Factor(NamedTuple):
    text: str  # it needs no brackets in a product; empty for a constant
    reach: float = 1  # its largest size in the training rows


class Step(NamedTuple):
    name: str
    pieces: list[str]  # each after the first begins with its sign


def number(value: float) -> str:
    if value and not 1e-9 <= abs(value) < 1e15:
        return repr(float(value))
    return np.format_float_positional(value + 0, trim="-")


def near(value: float, error: float) -> float:
    """The shortest decimal that is within half of `error`, and still has a few digits."""
    if not value or not 0 < error < math.inf:
        return value
    least = _LEAST_DIGITS - 1 - math.floor(math.log10(abs(value)))
    return round(float(value), max(least, math.ceil(-math.log10(error))))


def less(text: str, amount: float) -> str:
    return f"{text} {'-' if amount > 0 else '+'} {number(abs(amount))}" if amount else text


def summed(name: str, terms: Iterable[tuple[float, Factor]], error: float) -> Step:
    """Rounding the weights moves the sum by at most half of `error`."""
    kept = [(weight, factor) for weight, factor in terms if weight]
    pieces = []
    for weight, factor in kept:
        size = number(abs(near(weight, error / len(kept) / (factor.reach or 1))))
        product = factor.text if size == "1" and factor.text else f"{size} * {factor.text}"
        pieces.append(f"{'-' if weight < 0 else '+'} {product.removesuffix(' * ')}")
    first, *rest = pieces or ["0"]
    return Step(name, [first.removeprefix("+ ") if first[0] != "-" else f"-{first[2:]}", *rest])
