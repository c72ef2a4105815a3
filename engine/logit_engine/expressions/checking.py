"""Holds what was typed against the columns, and gives a tree that cannot fail to compute."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from functools import reduce
from itertools import pairwise

from logit_engine.expressions.functions import FUNCTIONS, MOST_BREAKS, function_named
from logit_engine.expressions.grammar import MOST_NESTING, Phrase, parse, too_deep
from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.operands import Operand, Operands
from logit_engine.expressions.quoting import CONSTANTS, quoted_name, quoted_text
from logit_engine.expressions.schema import Schema
from logit_engine.expressions.tree import Call, Constant, Expression, Field, Type
from logit_engine.support.wording import listed
from logit_engine.table.names import match, tidy

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_ADVICE = {
    ("mean", "median", "sd", "std", "sum", "quantile", "rank", "lag", "cumsum", "qcut", "ntile"): (
        "An expression works on one row at a time. Type the number itself."
    ),
    ("scale", "center", "standardize"): "Use --scale standard.",
    ("factor", "as.factor"): "Name the column in --categorical.",
    ("ns", "bs", "rcs", "poly"): "For a curve, use --spline.",
    ("as.date", "date"): 'A date is written as "2020-01-31".',
    ("inlist", "isin"): "Write x in (a, b).",
    ("inrange", "between"): "Write a <= x <= b.",
}


def check(text: str, schema: Schema) -> Expression:
    with advice_on_names(text, schema):
        return Checker(text, schema).operand(parse(text)).value


def check_test(text: str, schema: Schema) -> Expression:
    """An expression that is true, false or missing."""
    with advice_on_names(text, schema):
        checker = Checker(text, schema)
        return checker.truth(checker.operand(parse(text)))


@contextmanager
def advice_on_names(text: str, schema: Schema) -> Iterator[None]:
    """Whatever `wind dir` or `capital-gain` was taken for, what it lacks is backticks."""
    try:
        yield
    except Mistake as mistake:
        for name in sorted(schema, key=len, reverse=True):
            start = text.rfind(name, 0, mistake.start + len(name))
            end, quoted = start + len(name), quoted_name(name)
            is_bare = quoted != name and text[start - 1 : start] not in ("`", '"', "'")
            if is_bare and 0 <= start <= mistake.start < end and not name.isdigit():
                reason = f"Put this name in backticks: {quoted}."
                raise Mistake.at(text, start, end, reason, quoted) from None
        raise


class Checker(Operands):
    def operand(self, phrase: Phrase, depth: int = 0) -> Operand:
        # In a + b + c, each sign is one more level of the tree.
        depth += max(len(phrase.operators), 1)
        if depth > MOST_NESTING + 1:
            raise too_deep(self.text, phrase.start, phrase.end)
        return Operand(self._value(phrase, depth), phrase)

    def _value(self, phrase: Phrase, depth: int) -> Expression:
        form, word, signs = phrase.form, phrase.word, phrase.operators
        if form == "call":
            return self._call(phrase, depth)
        if form in ("in", "test"):
            return self._test(phrase, depth)
        parts = [self.operand(part, depth) for part in phrase.parts]
        match form:
            case "number" if math.isfinite(float(word)):
                return Constant(float(word), Type.NUMBER)
            case "number":
                raise self.mistake(phrase, "This number is too large.")
            case "text":
                return Constant(tidy(word), Type.TEXT) if tidy(word) else _MISSING
            case "name" if word in CONSTANTS:
                return _MISSING if word == "NA" else Constant(CONSTANTS[word], Type.TRUTH)
            case "name" | "backticked":
                name = self.column(phrase)
                return Field(name, self.schema[name].type)
            case "group":
                return parts[0].value
            case "not":
                return _not(self.truth(parts[0]))
            case "and" | "or":
                return _joined(form, list(map(self.truth, parts)))
            case "sign" if signs[0] == "+":
                number = self.number(parts[0])
                return (
                    number if number == parts[0].value else Call("number", (number,), Type.NUMBER)
                )
            case "sign":
                return _negative(self.number(parts[0]))
            case "sum" | "product" | "power":
                total = parts[0]
                for sign, part in zip(signs, parts[1:], strict=True):
                    so_far = replace(phrase, end=part.phrase.end)
                    total = Operand(self._arithmetic(sign, total, part), so_far)
                return total.value
            case "list":
                raise self.mistake(phrase, "A list of values belongs after in.")
        raise self.mistake(phrase, ": belongs in a formula. For a range, write a <= x <= b.")

    def _arithmetic(self, sign: str, left: Operand, right: Operand) -> Expression:
        first, second = left.value.type, right.value.type
        if sign == "-" and (second is Type.DATE or (first, second) == (Type.DATE, Type.TEXT)):
            return Call(sign, (self.date(left), self.date(right)), Type.NUMBER)
        if sign in "+-" and first is Type.DATE:
            return Call(sign, (left.value, self.number(right)), Type.DATE)
        if sign == "+" and second is Type.DATE:
            return Call(sign, (self.number(left), right.value), Type.DATE)
        return Call(sign, (self.number(left), self.number(right)), Type.NUMBER)

    def _test(self, phrase: Phrase, depth: int) -> Expression:
        first, *rest = phrase.parts
        if phrase.form == "in":
            is_list = rest[0].form in ("list", "group") or (rest[0].form, rest[0].word) == _C
            rest = list(rest[0].parts) if is_list and rest[0].parts else rest
        operands = [self.operand(first, depth)]
        operands += [self._beside(operands[0], part, depth) for part in rest]
        if blank := next((each for each in operands if each.is_missing), None):
            reason = "Nothing can be compared with a missing value. Test for one with missing(x)."
            raise self.mistake(blank.phrase, reason)
        if phrase.form == "test":
            pairs = zip(phrase.operators, pairwise(operands), strict=True)
            return _joined("and", [self._comparison(sign, *pair) for sign, pair in pairs])
        among = self._among(operands[0], self._constants(operands[1:]))
        if phrase.operators[0] == "%in%":  # R's is false where a value is missing
            return _joined("and", [among, _not(Call("missing", among.arguments[:1], Type.TRUTH))])
        return among if phrase.operators[0] == "in" else _not(among)

    def _beside(self, other: Operand, phrase: Phrase, depth: int) -> Operand:
        """An operand that is compared with `other`, and so may be its level without quotes."""
        if phrase.form == "name" and phrase.word == ".":
            return Operand(_MISSING, phrase)
        if phrase.form == "name" and other.value.type is Type.TEXT:
            level = match(phrase.word, self.known(other).levels or ())
            if level and phrase.word not in CONSTANTS and not match(phrase.word, self.schema):
                raise self.mistake(phrase, "Put a level in quotes.", quoted_text(level))
        return self.operand(phrase, depth)

    def _constants(self, operands: list[Operand]) -> list[Operand]:
        for each in operands:
            if not isinstance(each.value, Constant) or each.is_missing:
                raise self.mistake(each.phrase, "Only a plain number, date or text can stand here.")
        return operands

    def _is_by_level(self, operand: Operand, values: list[Operand]) -> bool:
        if operand.value.type is not Type.TEXT or isinstance(operand.value, Constant):
            return False
        return any(v.value.type is Type.TEXT for v in values) or not self.known(operand).numeric

    def _among(self, operand: Operand, values: list[Operand]) -> Call:
        if self._is_by_level(operand, values):
            levels = dict.fromkeys(self.level(value, operand) for value in values)
            return Call("in", (operand.value, *levels), Type.TRUTH)
        return Call("in", self.alike(operand, *values)[0], Type.TRUTH)

    def _comparison(self, sign: str, left: Operand, right: Operand) -> Expression:
        if isinstance(left.value, Constant) and self._is_by_level(right, [left]):
            sign, left, right = _MIRRORED[sign], right, left
        if isinstance(right.value, Constant) and self._is_by_level(left, [right]):
            if sign in ("==", "!="):
                among = self._among(left, [right])
                return among if sign == "==" else _not(among)
            if (known := self.known(left)).ordered and known.levels:
                # In effect a choice of levels: those up to a place, or all the others.
                place = known.levels.index(str(self.level(right, left).value))
                stop = place + (sign in ("<=", ">"))
                chosen = known.levels[:stop] if "<" in sign else known.levels[stop:]
                levels = (Constant(level, Type.TEXT) for level in chosen or known.levels)
                among = Call("in", (left.value, *levels), Type.TRUTH)
                return among if chosen else _not(among)
        values, kind = self.alike(left, right)
        if kind is Type.TEXT and sign not in ("==", "!="):
            values = self.number(left), self.number(right)
        return Call(sign, values, Type.TRUTH)

    def _call(self, phrase: Phrase, depth: int) -> Expression:
        if phrase.word == "I" and len(phrase.parts) == 1:
            return self.operand(phrase.parts[0], depth).value
        name, parts = self._function(phrase), list(phrase.parts)
        if name == "round" and (digits := named_argument(parts[-1], "digits")):
            parts[-1] = digits
        if name == "cut" and (
            named_argument(parts[1], "breaks") or (parts[1].form, parts[1].word) == _C
        ):
            raise self.mistake(parts[1], f"List the breaks plainly, as in {FUNCTIONS[name].usage}.")
        first, *rest = operands = [self.operand(part, depth) for part in parts]
        match name:
            case "missing":
                return Call(name, (first.value,), Type.TRUTH)
            case "number" if first.value.type is Type.DATE:
                return Call(name, (first.value,), Type.NUMBER)
            case "number" if isinstance(first.value, Field):
                return Call(name, (replace(first.value, type=Type.NUMBER),), Type.NUMBER)
            case "year" | "month" | "weekday":
                kind = Type.TEXT if name == "weekday" else Type.NUMBER
                return Call(name, (self.date(first),), kind)
            case "ifelse":
                branches, kind = self.alike(*rest)
                return Call(name, (self.truth(first), *branches), kind)
            case "min" | "max":
                return Call(name, *self._measures(operands))
            case "cut":
                return self._cut(first, self._constants(rest))
            case "round" if rest and rest[0].value not in _DIGITS:
                raise self.mistake(rest[0].phrase, "Give the number of digits, from -15 to 15.")
        return Call(name, tuple(map(self.number, operands)), Type.NUMBER)

    def _measures(self, operands: list[Operand]) -> tuple[tuple[Expression, ...], Type]:
        if any(each.value.type is Type.DATE for each in operands):
            return tuple(map(self.date, operands)), Type.DATE
        return tuple(map(self.number, operands)), Type.NUMBER

    def _cut(self, operand: Operand, breaks: list[Operand]) -> Expression:
        if len(breaks) > MOST_BREAKS:
            raise self.mistake(breaks[MOST_BREAKS].phrase, f"The limit is {MOST_BREAKS} breaks.")
        arguments = self._measures([operand, *breaks])[0]
        values = [float(each.value or 0) for each in arguments[1:] if isinstance(each, Constant)]
        for (low, high), typed in zip(pairwise(values), breaks[1:], strict=True):
            if high <= low:
                raise self.mistake(typed.phrase, "Each break must be above the one before.")
        return Call("cut", arguments, Type.TEXT)

    def _function(self, phrase: Phrase) -> str:
        typed, count = phrase.word, len(phrase.parts)
        if not (name := function_named(typed)):
            advice = next((text for names, text in _ADVICE.items() if typed.lower() in names), "")
            near = None if advice else next(iter(get_close_matches(typed, FUNCTIONS, 1)), None)
            advice = advice or (near and f"Did you mean {near}?") or f"Choose {_ALL_FUNCTIONS}."
            place = replace(phrase, end=phrase.start + len(typed))
            raise self.mistake(place, f"There is no function {typed}. {advice}", near)
        function = FUNCTIONS[name]
        if not function.least <= count <= (function.most or count):
            raise self.mistake(phrase, f"Write it as {function.usage}: {function.help}.")
        return name


_MISSING = Constant(None, Type.NUMBER)
_C = ("call", "c")
_DIGITS = [Constant(float(digits), Type.NUMBER) for digits in range(-15, 16)]
_ALL_FUNCTIONS = listed(FUNCTIONS, len(FUNCTIONS), "or")


def named_argument(phrase: Phrase, *names: str) -> Phrase | None:
    """The 4 of `df = 4`."""
    if phrase.form == "test" and phrase.operators == ("==",) and phrase.parts[0].word in names:
        return phrase.parts[1]
    return None


def _not(test: Expression) -> Expression:
    return Call("not", (test,), Type.TRUTH)


def _joined(word: str, tests: list[Expression]) -> Expression:
    return reduce(lambda left, right: Call(word, (left, right), Type.TRUTH), tests)


def _negative(number: Expression) -> Expression:
    if isinstance(number, Constant) and isinstance(number.value, float):
        return Constant(0 - number.value, Type.NUMBER)
    return Call("negative", (number,), Type.NUMBER)
