"""A model written as a formula. Imports nothing heavy."""

from collections.abc import Iterable, Mapping, Sequence

from logit_engine.expressions.quoting import quoted_name
from logit_engine.expressions.tree import Call, Expression
from logit_engine.expressions.writing import is_enclosed, written


def formula_text(target: str, terms: Iterable[Sequence[str]], texts: Mapping[str, str]) -> str:
    """`texts` has those variables that are not written as their bare names."""

    def text(name: str) -> str:
        return texts.get(name) or quoted_name(name)

    right = " + ".join(":".join(map(text, term)) for term in terms)
    return f"{text(target)} ~ {right or 1}"


def term_name(expression: Expression) -> str:
    """What a formula calls a column that it computes: `log(x)`, `I(x^2)`."""
    return written(expression) if is_enclosed(expression) else f"I({written(expression)})"


def is_named_by_formula(name: str, expression: Expression) -> bool:
    """Whether the name is the term that makes this column, a product such as `a:b` included."""
    return name in (term_name(expression), _as_product(expression))


def _as_product(expression: Expression) -> str:
    if isinstance(expression, Call) and expression.function == "*":
        return f"{_as_product(expression.arguments[0])}:{term_name(expression.arguments[1])}"
    return term_name(expression)


def term_text(name: str, factor: bool, spline: int, is_computed: bool) -> str:
    text = name if is_computed else quoted_name(name)
    return f"ns({text}, {spline})" if spline else f"factor({text})" if factor else text
