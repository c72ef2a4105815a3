"""One variable of a formula: a column, perhaps computed, as a category or as a spline."""

from dataclasses import replace

from logit_engine.expressions.checking import Checker, named_argument
from logit_engine.expressions.formula_text import term_name
from logit_engine.expressions.grammar import Phrase
from logit_engine.expressions.tree import Call, Expression, Field, Type
from logit_engine.spec.syntax import MOST_SPLINE_TERMS
from logit_engine.support.records import record

_FACTORS = ("factor", "as.factor", "C")
_NOT_HERE = {
    ("offset",): "It is a term by itself, as in y ~ x + offset(z).",
    ("cbind",): "It is the outcome, as in cbind(events, others) ~ x.",
    ("poly",): "For the same fit write x + I(x^2), or for a better one ns(x, 3).",
    ("bs", "rcs", "s", "te", "cr", "pspline"): "The spline here is the natural one: ns(x, 3).",
    ("scale", "center", "standardize"): "Use --scale standard.",
    ("ordered", "as.ordered"): "Use factor(x), or for the outcome --family ordinal.",
    ("strata", "cluster", "frailty", "Error"): "Name groups of rows with --group.",
    ("Surv",): "Times to an event are not supported.",
    ("interaction",): "Write a*b.",
}


@record
class Variable:
    name: str
    derived: Expression | None = None
    factor: bool = False
    reference: str | None = None
    spline: int = 0  # degrees of freedom

    @property
    def enters_directly(self) -> bool:
        return not (self.factor or self.spline)


def variable_of(phrase: Phrase, checker: Checker) -> Variable:
    word = phrase.word.removeprefix("splines::") if phrase.form == "call" else ""
    for names, advice in _NOT_HERE.items():
        if word in names:
            raise checker.mistake(phrase, f"{word}() has no meaning here. {advice}")
    if word == "Q" and [part.form for part in phrase.parts] == ["text"]:
        return Variable(checker.column(phrase.parts[0]))
    if word in (*_FACTORS, "relevel", "ns") and phrase.parts:
        inner = variable_of(phrase.parts[0], checker)
        if inner.spline or (inner.factor and word == "ns"):
            raise checker.mistake(phrase, "A variable is either a category or a spline.")
        if word == "ns":
            return replace(inner, spline=_degrees(phrase, checker))
        return replace(inner, factor=True, reference=_reference(phrase, checker) or inner.reference)
    value = checker.operand(phrase).value
    return Variable(value.name) if isinstance(value, Field) else Variable(term_name(value), value)


def numbers_in(call: Phrase, count: int, usage: str, checker: Checker) -> list[Variable]:
    """The arguments of `offset` or `cbind`."""
    found = [variable_of(part, checker) for part in call.parts]
    if len(found) != count or not all(is_number(each, checker) for each in found):
        raise checker.mistake(call, f"Write it as {usage}, with numbers.")
    return found


def trials_of(events: Variable, others: Variable) -> Variable:
    """Their sum, which in `cbind(k, n - k)` is plainly n."""
    own, rest = (each.derived or Field(each.name, Type.NUMBER) for each in (events, others))
    is_remainder = isinstance(rest, Call) and rest.function == "-" and rest.arguments[1:] == (own,)
    total = (
        rest.arguments[0]
        if isinstance(rest, Call) and is_remainder
        else Call("+", (own, rest), Type.NUMBER)
    )
    return Variable(total.name) if isinstance(total, Field) else Variable(term_name(total), total)


def is_number(variable: Variable, checker: Checker) -> bool:
    kind = (variable.derived or checker.schema[variable.name]).type
    return variable.enters_directly and kind in (Type.NUMBER, Type.TRUTH)


def _degrees(call: Phrase, checker: Checker) -> int:
    arguments = [named_argument(part, "df") or part for part in call.parts[1:]]
    if [part.form for part in arguments] != ["number"]:
        reason = "Write a spline as ns(x, 3), with its degrees of freedom. Its knots are quantiles."
        raise checker.mistake(call, reason)
    if float(arguments[0].word) not in range(1, MOST_SPLINE_TERMS + 1):
        raise checker.mistake(arguments[0], f"Give a whole number from 1 to {MOST_SPLINE_TERMS}.")
    return int(float(arguments[0].word))


def _reference(call: Phrase, checker: Checker) -> str | None:
    """As in `relevel(x, ref = "a")` or `C(x, Treatment("a"))`."""
    if len(call.parts) == 1 and call.word != "relevel":
        return None
    argument = call.parts[-1]
    if is_treatment := (call.word, argument.word, len(argument.parts)) == ("C", "Treatment", 1):
        argument = argument.parts[0]
    level = named_argument(argument, "ref", "reference") or argument
    is_level = level.form == "text" or (level.form == "number" and is_treatment)
    if len(call.parts) != 2 or not is_level or not (is_treatment or call.word == "relevel"):
        reason = 'A category takes only its reference level, as in relevel(factor(x), ref = "a").'
        raise checker.mistake(call, reason)
    return level.word
