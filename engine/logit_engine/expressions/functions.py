"""The functions that an expression may call, with their help. Imports nothing heavy."""

from typing import NamedTuple

MOST_BREAKS = 100
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


class Function(NamedTuple):
    usage: str
    help: str
    least: int = 1  # arguments
    most: int | None = 1


FUNCTIONS = {
    function.usage.partition("(")[0]: function
    for function in (
        Function("log(x)", "the natural logarithm; missing for 0 and below"),
        Function("log10(x)", "the logarithm to base 10"),
        Function("log2(x)", "the logarithm to base 2, so that one unit is a doubling"),
        Function("log1p(x)", "log(1 + x), for counts and amounts that can be 0"),
        Function("exp(x)", "e to the power of x"),
        Function("sqrt(x)", "the square root"),
        Function("abs(x)", "x without its sign"),
        Function("round(x, digits)", "to whole numbers, or to digits; a half goes to even", 1, 2),
        Function("floor(x)", "the whole number at or below x"),
        Function("ceiling(x)", "the whole number at or above x"),
        Function("min(a, b, …)", "the least of the values in each row", 2, None),
        Function("max(a, b, …)", "the greatest of the values in each row", 2, None),
        Function("ifelse(test, yes, no)", "one value where the test is true, else another", 3, 3),
        Function("missing(x)", "true where x has no value"),
        Function("cut(x, 20, 30)", "groups: under 20, 20 to under 30, 30 and over", 2, None),
        Function("year(date)", "the year, as a number"),
        Function("month(date)", "the month, from 1 to 12"),
        Function("weekday(date)", "Monday to Sunday; as a number, 1 to 7"),
        Function("number(x)", "text as numbers, missing where it is none; a date as days"),
    )
}

# What users of R, Python, Stata and SQL call the same functions.
OTHER_NAMES = {
    "ln": "log",
    "ceil": "ceiling",
    **dict.fromkeys(("pmin", "minimum", "least"), "min"),
    **dict.fromkeys(("pmax", "maximum", "greatest"), "max"),
    **dict.fromkeys(("if_else", "if", "cond", "where"), "ifelse"),
    **dict.fromkeys(("is.na", "isna", "isnull", "isnan", "mi"), "missing"),
    **dict.fromkeys(("as.numeric", "real", "float"), "number"),
}


def function_named(typed: str) -> str | None:
    name = typed.lower()
    for module in ("np.", "numpy.", "pd.", "math."):
        name = name.removeprefix(module)
    name = OTHER_NAMES.get(name, name)
    return name if name in FUNCTIONS else None
