"""The choices that shape a table, checked against its columns. They apply to any of its rows."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.schema import Known, Schema, known_of
from logit_engine.expressions.tree import Expression, columns_in
from logit_engine.support.records import record
from logit_engine.table.names import match, tidy


class Derivation(NamedTuple):
    name: str
    expression: Expression
    known: Known


@record
class Shaping:
    """In the order in which they act."""

    markers: tuple[tuple[str, tuple[str, ...]], ...] = ()
    derivations: tuple[Derivation, ...] = ()
    filters: tuple[Expression, ...] = ()
    test: Expression | None = None  # true for the test rows

    @property
    def tests(self) -> tuple[Expression, ...]:
        return (*self.filters, *filter(None, [self.test]))

    def steps_for(self, names: Iterable[str]) -> tuple[tuple[Derivation, ...], tuple[str, ...]]:
        """The derivations that lead to these columns, and the file's columns that they start at."""
        needed, steps = dict.fromkeys(names), list[Derivation]()
        for step in reversed(self.derivations):
            if step.name in needed:
                del needed[step.name]
                needed |= dict.fromkeys(columns_in(step.expression))
                steps.insert(0, step)
        return tuple(steps), tuple(needed)

    def reads(self, names: Iterable[str]) -> tuple[str, ...]:
        """The file's columns that it takes to get these, and to choose the rows."""
        return self.steps_for([*names, *columns_in(*self.tests)])[1]

    def leading_to(self, names: Iterable[str]) -> "Shaping":
        """Without the derivations that neither these columns nor the choice of rows need."""
        return replace(self, derivations=self.steps_for([*names, *columns_in(*self.tests)])[0])

    def behind(self, *names: str) -> tuple[str, ...]:
        """The other columns, derived or not, from which these are derived."""
        sources = columns_in(*(step.expression for step in self.steps_for(names)[0]))
        return tuple(source for source in sources if source not in names)


@contextmanager
def typed_in(option: str) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise mistake.of_option(option) from None


def derivations_of(
    derive: Iterable[tuple[str, str]], schema: Schema, exact: bool = False
) -> tuple[Derivation, ...]:
    """Each may use those before it. Unless names are `exact`, `Age` replaces the file's `age`."""
    steps: list[Derivation] = []
    for name, text in derive:
        from logit_engine.expressions.checking import check  # a plain fit does without it

        known = with_derived(schema, steps)
        with typed_in("derive"):
            expression = check(text, known)
        own = name if exact or name in known else match(name, schema) or tidy(name)
        steps.append(Derivation(own, expression, known_of(expression, known)))
    return tuple(steps)


def with_derived(schema: Schema, steps: Sequence[Derivation]) -> Schema:
    return ChainMap({step.name: step.known for step in steps}, schema)  # type: ignore[arg-type]


def condition_of(option: str, text: str, schema: Schema) -> Expression:
    from logit_engine.expressions.checking import check_test

    with typed_in(option):
        return check_test(text, schema)
