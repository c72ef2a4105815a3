"""What the parts of an expression may stand for: a column, a level, a number or a date."""

from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from logit_engine.expressions.grammar import Phrase
from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.quoting import quoted_name, quoted_text
from logit_engine.expressions.schema import MOST_LEVELS_SEARCHED, Known, Schema, known_of
from logit_engine.expressions.tree import Call, Constant, Expression, Type
from logit_engine.expressions.writing import days_of, name_of
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table.names import as_number, find, folded, match


class Operand(NamedTuple):
    value: Expression
    phrase: Phrase

    @property
    def is_missing(self) -> bool:
        return isinstance(self.value, Constant) and self.value.value is None


class Operands:
    """Converts operands to the type that is needed, or tells why they cannot be."""

    def __init__(self, text: str, schema: Schema) -> None:
        self.text, self.schema = text, schema

    def source(self, phrase: Phrase) -> str:
        return self.text[phrase.start : phrase.end]

    def mistake(self, phrase: Phrase, reason: str, suggestion: str | None = None) -> Mistake:
        return Mistake.at(self.text, phrase.start, phrase.end, reason, suggestion)

    def known(self, operand: Operand) -> Known:
        return known_of(operand.value, self.schema)

    def column(self, phrase: Phrase) -> str:
        if phrase.word in self.schema:
            return phrase.word
        try:
            return find(phrase.word, self.schema)
        except Refusal as refusal:
            near = _nearest(phrase.word, list(self.schema))
            raise self.mistake(phrase, str(refusal), near and quoted_name(near)) from None

    def level(self, typed: Operand, of: Operand) -> Constant:
        assert isinstance(typed.value, Constant)
        levels, word = self.known(of).levels, name_of(typed.value)
        if levels is None or word in levels:
            return Constant(word, Type.TEXT)
        some = levels[:MOST_LEVELS_SEARCHED]
        if found := match(word, some):
            return Constant(found, Type.TEXT)
        near = _nearest(word, list(some))
        reason = f"{self.source(of.phrase)} has no level {word}. "
        reason += f"Its levels are {listed(levels, 12)}." if levels else "It has no values."
        raise self.mistake(typed.phrase, reason, near and quoted_text(near))

    def number(self, operand: Operand) -> Expression:
        value, phrase = operand
        source = self.source(phrase)
        if value.type in (Type.NUMBER, Type.TRUTH):
            return value
        if value.type is Type.DATE:
            reason = (
                f"{source} is a date, and a number is needed. Take its year(), or subtract one."
            )
            raise self.mistake(phrase, reason, f"year({source})")
        if isinstance(value, Constant):
            if (number := as_number(str(value.value))) is None or abs(number) == float("inf"):
                column = match(str(value.value), self.schema)
                reason = f"{source} is text, and a number is needed."
                hint = " Put a column's name in backticks." * bool(column)
                raise self.mistake(phrase, reason + hint, column and quoted_name(column))
            return Constant(number, Type.NUMBER)
        if (known := self.known(operand)).numeric:
            return replace(value, type=Type.NUMBER)
        reason = f"{source} holds text{_such_as(known)}, and a number is needed."
        if any(as_number(level) is not None for level in (known.levels or ())[:100]):
            hint = f" In number({source}), what is no number is missing."
            raise self.mistake(phrase, reason + hint, f"number({source})")
        raise self.mistake(phrase, reason + " Test it with == or in.")

    def truth(self, operand: Operand) -> Expression:
        """As in R, a number is true unless it is 0."""
        value, phrase = operand
        source = self.source(phrase)
        if value.type is Type.TRUTH or operand.is_missing:
            return replace(value, type=Type.TRUTH)
        if isinstance(value, Constant):
            reason = f"{source} alone is no test. For several values, write x in (a, b)."
            raise self.mistake(phrase, reason)
        known = self.known(operand)
        if value.type is Type.NUMBER or (known.numeric and not known.ordered):
            return Call("!=", (self.number(operand), Constant(0.0, Type.NUMBER)), Type.TRUTH)
        example = f"{source} == {quoted_text(known.levels[-1])}" if known.levels else None
        reason = f"{source} is neither true nor false. Compare it with a value"
        raise self.mistake(phrase, reason + (f", as in {example}." if example else "."), example)

    def date(self, operand: Operand) -> Expression:
        value, phrase = operand
        source = self.source(phrase)
        if value.type is Type.DATE or operand.is_missing:
            return replace(value, type=Type.DATE)
        if isinstance(value, Constant) and (days := days_of(str(value.value))) is not None:
            return Constant(days, Type.DATE)
        if days_of(source) is not None:
            raise self.mistake(phrase, "Put a date in quotes.", quoted_text(source))
        raise self.mistake(phrase, f'{source} is no date. A date is written as "2020-01-31".')

    def alike(self, *operands: Operand) -> tuple[tuple[Expression, ...], Type]:
        """The operands as one type, and that type."""
        types = {each.value.type for each in operands if not each.is_missing}
        if Type.DATE in types:
            return tuple(map(self.date, operands)), Type.DATE
        if len(types) == 1:
            (only,) = types
            return tuple(replace(each.value, type=only) for each in operands), only
        return tuple(map(self.number, operands)), Type.NUMBER


def _such_as(known: Known) -> str:
    words = [level for level in (known.levels or ())[:100] if as_number(level) is None]
    return f", such as {listed(words[:2])}" if words else ""


def _nearest(typed: str, names: list[str]) -> str | None:
    by_key, key = {folded(name): name for name in names}, folded(typed)
    starts = [other for other in by_key if other.startswith(key) or key.startswith(other)]
    near = get_close_matches(key, by_key, 1) or (starts if len(starts) == 1 else [])
    return by_key[near[0]] if near else None
