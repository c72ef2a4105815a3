"""Named steps, each of which uses only earlier ones. Nothing is ever written out twice."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from logit_engine.scoring.code.nodes import Cell, Literal, Name, Node, Sum, is_text
from logit_engine.support.records import record

_LONGEST_STEM = 36  # in bytes, since PostgreSQL cuts a name at 63
_MOST_TERMS = 100  # in one sum, as a database limits the depth of an expression


@record
class Step:
    name: str
    value: Node
    remark: str = ""


@record
class Output:
    name: str  # of its column, as in `predict`
    value: Node
    level: str | None = None  # the class whose probability it is, where there are several
    is_whole: bool = False


@dataclass
class Program:
    steps: dict[str, Step] = field(default_factory=dict)
    _names: dict[Node, Name] = field(default_factory=dict)

    def bind(self, about: str, role: str, value: Node, remark: str = "") -> Node:
        """A name for the value. With its `role` at the end, it is no word of either language."""
        if isinstance(value, Name | Literal):
            return value
        if value not in self._names:
            stem, count = f"{identifier(about)}_{role}", 1
            while (name := stem + f"_{count}" * (count > 1)) in self.steps:
                count += 1
            self.steps[name] = Step(name, value)
            self._names[value] = Name(name, is_text(value))
        name = self._names[value].name
        self.steps[name] = replace(self.steps[name], remark=self.steps[name].remark or remark)
        return self._names[value]

    def name_of(self, value: Node) -> str:
        return self._names[value].name

    def total(self, about: str, terms: Iterable[Node]) -> Node:
        """The terms are drawn a hundred at a time, so few are ever waiting to be added."""
        waiting: list[Node] = []
        for term in terms:
            if len(waiting) == _MOST_TERMS:
                waiting = [self.bind(about, "part", Sum(tuple(waiting)))]
            waiting.append(term)
        return Sum(tuple(waiting)) if len(waiting) > 1 else waiting[0]

    def leading_to(self, values: Sequence[Node]) -> list[Step]:
        """The cells first."""
        needed, steps = set().union(*map(names_in, values)), []
        for step in reversed(self.steps.values()):
            if step.name in needed:
                needed |= names_in(step.value)
                steps.append(step)
        steps.reverse()
        return sorted(steps, key=lambda step: not isinstance(step.value, Cell))


def names_in(value: Node) -> set[str]:
    return {node.name for node in value.walk() if isinstance(node, Name)}


def identifier(text: str) -> str:
    """What both languages take as a name without quotes, and tell apart by more than case."""
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    letters = (c if c.isalnum() and f"a{c}".isidentifier() else "_" for c in plain)
    stem = re.sub("_+", "_", "".join(letters)).encode()[:_LONGEST_STEM].decode(errors="ignore")
    stem = stem.strip("_")
    return stem if stem.isidentifier() else f"x{stem}"
