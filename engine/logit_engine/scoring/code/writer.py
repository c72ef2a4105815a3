"""What SQL and Python write alike: signs, and the brackets around them."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from logit_engine.scoring.code.nodes import Apply, Literal, Name, Node, Sum, Value

WIDTH = 100
_ROOM = 76  # what indenting leaves of it
CHOICE, OR, AND, TEST, SUM, PRODUCT, SIGN, WHOLE = range(8)  # how tightly each binds
Text = tuple[str, int]
_RANKS = {"or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}
_RANKS |= dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), TEST)


class Writer(ABC):
    WORDS: ClassVar[dict[str, str]]  # for the signs and functions that it spells otherwise

    @abstractmethod
    def literal(self, value: Value) -> str: ...

    @abstractmethod
    def special(self, node: Node) -> Text | None:
        """For all that the languages do not share."""

    def text(self, node: Node, rank: int = CHOICE) -> str:
        text, own = self.ranked(node)
        return text if own >= rank else f"({text})"

    def ranked(self, node: Node) -> Text:
        if found := self.special(node):
            return found
        match node:
            case Name(name):
                return name, WHOLE
            case Literal(value):
                text = self.literal(value)
                return text, SIGN if text.startswith("-") else WHOLE
            case Sum((first, *others)):
                lines = (self.text(term, PRODUCT) for term in others)
                signed = (f"- {line[1:]}" if line[0] == "-" else f"+ {line}" for line in lines)
                return "\n".join([self.text(first, SUM), *signed]), SUM
            case Apply("negative", (operand,)):
                return f"-{self.text(operand, WHOLE)}", SIGN  # two would begin a comment in SQL
            case Apply(sign, (left, right)) if sign in _RANKS:
                rank = _RANKS[sign]
                sides = self.text(left, rank), self.text(right, rank + 1)
                return f" {self.WORDS.get(sign, sign)} ".join(sides), rank
        assert isinstance(node, Apply)
        return f"{self.WORDS.get(node.function, node.function)}({self.listed(node.parts)})", WHOLE

    def listed(self, nodes: Sequence[Node]) -> str:
        return ", ".join(map(self.text, nodes))


def remark_lines(text: str, sign: str, width: int = WIDTH) -> list[str]:
    """Nothing in a user's text can end the comment."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return [f"{sign} {line}" for line in textwrap.wrap(shown, width - len(sign) - 1)]


def packed(parts: Sequence[str], between: str, taken: int = 0) -> str:
    """As many to a line as fit, after a first line of which `taken` characters are gone."""
    lines, room = [[parts[0]]], _ROOM - taken - len(parts[0])
    for part in parts[1:]:
        room -= len(between + part)
        if room < 0:
            lines.append([])
            room = _ROOM - len(part)
        lines[-1].append(part)
    return f"{between.rstrip()}\n  ".join(map(between.join, lines))


def indented(text: str, spaces: int) -> str:
    return "\n".join(" " * spaces * bool(line) + line for line in text.split("\n"))
