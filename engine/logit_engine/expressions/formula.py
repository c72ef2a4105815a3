"""A formula as the options that mean the same."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import reduce
from itertools import combinations
from typing import Any

from logit_engine.expressions.checking import Checker, advice_on_names
from logit_engine.expressions.formula_text import term_text
from logit_engine.expressions.grammar import Phrase, parse
from logit_engine.expressions.schema import Schema
from logit_engine.expressions.terms import Variable, is_number, numbers_in, trials_of, variable_of
from logit_engine.expressions.tree import Call, Expression, Field, Type, columns_in
from logit_engine.expressions.writing import written
from logit_engine.support.wording import listed

MOST_TERMS = 5000

Usable = Callable[[tuple[str, ...]], Sequence[str]]  # given the columns of the outcome
Term = frozenset[Variable]
Terms = dict[Term, Phrase]  # each with the place that brought it in


def formula_edit(
    text: str, schema: Schema, usable: Usable, categorical: Collection[str]
) -> dict[str, Any]:
    """An edit for `Spec.mended`. `.` stands for the `usable` columns.

    `categorical` are the numbers that other options make categories.
    """
    with advice_on_names(text, schema):
        return _Formula(text, schema, usable, categorical).edit()


class _Formula:
    def __init__(
        self, text: str, schema: Schema, usable: Usable, categorical: Collection[str]
    ) -> None:
        self._checker, self._usable, self._categorical = Checker(text, schema), usable, categorical
        left, self._right = parse(text, "formula").parts
        self._roles: dict[str, Variable] = {}  # the trials and the offset
        if (left.form, left.word) == ("call", "cbind"):
            self._target, others = numbers_in(left, 2, "cbind(events, others)", self._checker)
            self._roles["trials"] = trials_of(self._target, others)
        else:
            self._target = variable_of(left, self._checker)
        if self._target.spline:
            raise self._checker.mistake(left, "The outcome cannot be a spline.")
        self._seen: dict[Variable, Phrase] = {}  # in order, which is that within an interaction
        self._dot: Sequence[str] = ()

    def edit(self) -> dict[str, Any]:
        terms = self._hierarchical(self._terms(self._right))
        mains = self._one_of_each(terms)
        variables = list(dict.fromkeys([self._target, *self._roles.values(), *mains]))
        names = [variable.name for variable in mains]
        if self._dot:
            dot, kept = set(self._dot), set(names)
            added = [name for name in names if name not in dot and name in self._checker.schema]
            # Columns that are left out unless named need the whole list.
            gone = [v.name for v in self._seen if not v.derived and v.name not in kept]
            choice = {"use": names} if added else {"drop": gone}
        else:
            choice = {"use": names or [self._target.name]}
        edit: dict[str, Any] = {
            "target": self._target.name,
            **choice,
            **{role: variable.name for role, variable in self._roles.items()},
            "derive": [(v.name, written(v.derived)) for v in variables if v.derived],
            "categorical": [v.name for v in mains if v.factor],
            "numeric": [v.name for v in mains if self._counts_days(v)],
            "reference": [(v.name, v.reference) for v in variables if v.reference],
            "spline": [(v.name, v.spline) for v in mains if v.spline],
            "interact": [[v.name for v in self._ordered(term)] for term in terms if len(term) > 1],
        }
        return {option: value for option, value in edit.items() if value}

    def _counts_days(self, variable: Variable) -> bool:
        if variable.factor or variable.name in self._categorical:
            return False
        return (variable.derived or self._checker.schema[variable.name]).type is Type.DATE

    def _ordered(self, term: Iterable[Variable]) -> list[Variable]:
        return [variable for variable in self._seen if variable in term]

    def _terms(self, phrase: Phrase) -> Terms:
        parts, mistake = phrase.parts, self._checker.mistake
        source = self._checker.source(phrase)
        match phrase.form:
            case "group":
                return self._terms(parts[0])
            case "sum" | "product" | "cross":
                terms = self._terms(parts[0])
                for sign, part in zip(phrase.operators, parts[1:], strict=True):
                    terms = self._combined(sign, terms, part, phrase)
                return terms
            case "sign":
                return self._combined(phrase.operators[0], {}, parts[0], phrase)
            case "power":
                return self._power(phrase)
            case "number" if float(phrase.word) == 1:
                return {}
            case "number" if float(phrase.word) == 0:
                raise mistake(phrase, _NO_INTERCEPT)
            case "name" if phrase.word == ".":
                name, derived = self._target.name, self._target.derived
                self._dot = self._usable(columns_in(derived) if derived else (name,))
                return {self._noted(Variable(name), phrase): phrase for name in self._dot}
            case "call" if phrase.word == "offset":
                (own,) = numbers_in(phrase, 1, "offset(x)", self._checker)
                if self._roles.setdefault("offset", own) != own:
                    raise mistake(phrase, "Add the offsets up in one, as in offset(a + b).")
                return {}
            case "name" | "backticked" | "call":
                variable = variable_of(phrase, self._checker)
                if variable.name == self._target.name:
                    raise mistake(phrase, f"{variable.name} is the outcome. Leave it out here.")
                return {self._noted(variable, phrase): phrase}
            case "or" if "|" in source:
                raise mistake(phrase, f"A random effect such as ({source}) is given with --group.")
            case "number" | "text" | "list":
                raise mistake(phrase, f"{source} is no term. Put arithmetic in I(), names in ``.")
        raise mistake(phrase, f"Put a test in I(), as in I({source}).", f"I({source})")

    def _noted(self, variable: Variable, phrase: Phrase) -> Term:
        self._seen.setdefault(variable, phrase)
        return frozenset([variable])

    def _combined(self, sign: str, left: Terms, part: Phrase, whole: Phrase) -> Terms:
        if sign == "-" and part.form == "number" and float(part.word) == 1:
            raise self._checker.mistake(part, _NO_INTERCEPT)
        right = self._terms(part)
        if sign != "+" and any(
            each.word == "offset" and each.form == "call"
            for each in (part, *whole.parts[:1] * (sign != "-"))
        ):
            raise self._checker.mistake(whole, "An offset can only be added, as in x + offset(z).")
        if sign == "-":
            return {term: place for term, place in left.items() if term not in right}
        if sign == "+":
            return left | {term: place for term, place in right.items() if term not in left}
        if sign == "/":
            source = self._checker.source(whole)
            reason = f"Nested terms are not supported. Write a*b, or for a ratio I({source})."
            raise self._checker.mistake(whole, reason, f"I({source})")
        crossed = self._crossed(left, right, whole)
        return crossed if sign == ":" else left | right | crossed

    def _crossed(self, left: Terms, right: Terms, place: Phrase) -> Terms:
        found: Terms = {}
        for one in left:
            found |= {one | other: place for other in right}
            if len(found) > MOST_TERMS or len(left) * len(right) > 100 * MOST_TERMS:
                raise self._checker.mistake(place, f"The limit is {MOST_TERMS:,} terms.")
        return found

    def _power(self, phrase: Phrase) -> Terms:
        base, exponent = phrase.parts
        terms, source = self._terms(base), self._checker.source(phrase)
        degree = float(exponent.word) if exponent.form == "number" else 0
        if len(terms) < 2 or degree not in range(1, 10):
            reason = f"Here ^ crosses terms, as in (a + b)^2. For a power: I({source})."
            raise self._checker.mistake(phrase, reason, f"I({source})")
        powers = terms
        for _ in range(int(degree) - 1):
            powers = powers | self._crossed(powers, terms, phrase)
        return powers

    def _hierarchical(self, terms: Terms) -> Terms:
        """An interaction comes with its lower terms. Without them, numbers are a plain product."""
        found: Terms = {}
        for term, place in sorted(terms.items(), key=lambda each: len(each[0])):
            lower = map(frozenset, combinations(term, len(term) - 1))
            if len(term) == 1 or all(each in found for each in lower):
                found[term] = place
                continue
            factors = self._ordered(term)
            texts = [term_text(v.name, v.factor, v.spline, bool(v.derived)) for v in factors]
            if any(v.name in self._categorical or not is_number(v, self._checker) for v in term):
                reason = f"{':'.join(texts)} needs its lower terms. Write {'*'.join(texts)}."
                raise self._checker.mistake(place, reason)
            values = [v.derived or Field(v.name, Type.NUMBER) for v in factors]
            product = Variable(":".join(texts), reduce(_times, values))
            found[self._noted(product, place)] = place
        return found

    def _one_of_each(self, terms: Terms) -> list[Variable]:
        """`. + factor(a)` has a twice. The category or the spline holds the number too."""
        mains: dict[str, Variable] = {}
        crossed = {variable for term in terms if len(term) > 1 for variable in term}
        for variable in self._ordered({v for term in terms if len(term) == 1 for v in term}):
            found = {mains.get(variable.name, variable), variable}
            both = sorted(found, key=lambda v: v.enters_directly)
            if len(both) > 1 and (both[1] in crossed or not both[1].enters_directly):
                ways = listed(self._checker.source(self._seen[v]) for v in both)
                reason = f"{variable.name} enters in two ways, {ways}. Write it in one."
                raise self._checker.mistake(self._seen[variable], reason)
            mains[variable.name] = both[0]
        return list(mains.values())


_NO_INTERCEPT = "A model without an intercept is not supported. Leave out the 0 or the - 1."


def _times(left: Expression, right: Expression) -> Expression:
    return Call("*", (left, right), Type.NUMBER)
