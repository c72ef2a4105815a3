"""How figures are written, so that a column of them lines up."""

import math

NONE = "–"


def fixed(value: float | None, decimals: int = 3) -> str:
    if value is None or math.isnan(value):
        return NONE
    return f"{value:z,.{decimals}f}" if abs(value) < 1e12 else f"{value:.2e}"


def figure(value: float | None, decimals: int = 3) -> str:
    """Steady decimals, unless those would hide the value."""
    if value is None or math.isnan(value):
        return NONE
    if value == 0 or 10**-decimals <= abs(value) < 1e4:
        return f"{value:z.{decimals}f}"
    return f"{value:.1e}".replace("e+0", "e").replace("e-0", "e-").replace("e+", "e")


def brief(value: float, digits: int = 4) -> str:
    """A value of the user's data, as short as it can be."""
    if math.isnan(value):
        return NONE
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.{digits + 1}g}"
    return f"{value:z.{digits}g}"


def count(value: float | None) -> str:
    return "" if value is None else f"{value:,.{1 if value % 1 else 0}f}"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else fixed(p)


def p_clause(p: float | None) -> str:
    return "p " + ("< 0.001" if p is not None and p < 0.001 else f"= {fixed(p)}")


def percent(share: float | None) -> str:
    if share is None or math.isnan(share):
        return NONE
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def exp(value: float | None) -> float | None:
    return None if value is None else math.exp(value) if value < 700 else math.inf


def clear_of_one(decimals: int, *ends: float | None) -> int:
    """Or as many more as it takes for no end of an interval to be rounded to 1."""
    while decimals < 12 and any(end and end != 1 and round(end, decimals) == 1 for end in ends):
        decimals += 1
    return decimals


def span(low: float | None, high: float | None, decimals: int = 3) -> str:
    if low is None and high is None:
        return NONE
    decimals = clear_of_one(decimals, low, high)
    return f"{figure(low, decimals)} to {figure(high, decimals)}"


def rough_count(value: float) -> str:
    """In four characters at most: 987, 1.2k, 34k, 5.6M."""
    for size, sign in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size * 0.9995:
            return f"{value / size:.{int(value < size * 9.95)}f}{sign}"
    return f"{value:.0f}"
