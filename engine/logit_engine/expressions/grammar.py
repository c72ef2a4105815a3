"""Text into phrases, each with its place. One grammar serves expressions and formulas."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.quoting import NAME, unquoted
from logit_engine.support.records import record

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

MOST_CHARACTERS = 20_000
MOST_NESTING = 100

_GRAMMAR = rf"""
?expression: or
formula: or TILDE or

?or: and (OR and)*
?and: negation (AND negation)*
?negation: NOT negation -> not
    | test
?test: sum (TEST sum)*
    | sum IN sum -> in
?sum: product (SIGN product)*
?product: cross (TIMES cross)*
?cross: signed (COLON signed)*
?signed: SIGN signed -> sign
    | power
?power: atom (POWER signed)?
?atom: NUMBER -> number
    | TEXT -> text
    | NAME -> name
    | BACKTICKED -> backticked
    | NAME OPEN _items? CLOSE -> call
    | OPEN or CLOSE -> group
    | OPEN or "," _items? CLOSE -> list
    | "[" _items "]" -> list
_items: or ("," or)* ","?

OR.2: /\|\|?|or(?![\w.])/i
AND.2: /&&?|and(?![\w.])/i
NOT.2: /!(?!=)|not(?![\w.])/i
IN.3: /%in%|(not\s+)?in(?![\w.])/i
TEST.1: /<>|[<>=!~]=|[<>=≤≥≠]/
POWER.1: /\^|\*\*/
SIGN: /[-+−]/
TIMES: /[*\/]/
COLON: ":"
TILDE: "~"
OPEN: "("
CLOSE: ")"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /(splines::)?{NAME}/
TEXT: /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/s
BACKTICKED: /`([^`\\]|\\.)*`/s
%ignore /\s+/
"""
_SAME = {"=": "==", "<>": "!=", "~=": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "−": "-", "**": "^"}
_OPERATORS = ("OR", "AND", "TEST", "IN", "SIGN", "TIMES", "COLON", "POWER")
_STRAYS = {
    **dict.fromkeys("\"'`", ("This quote is never closed.", None)),
    **dict.fromkeys("“”„", ("Use straight quotes.", '"')),
    **dict.fromkeys("‘’", ("Use straight quotes.", "'")),
    "%": ("There is no %. For a remainder, write x - n*floor(x/n).", None),
    "$": ("Name a column by itself, without its table.", None),
    "~": ("~ belongs between the outcome and the terms of a formula. To negate, use not.", None),
    "×": ("Multiply with *.", "*"),
}


@record
class Phrase:
    form: str  # the grammar's rule
    start: int
    end: int
    word: str = ""  # a name, a number, or text without its quotes
    parts: tuple["Phrase", ...] = ()
    operators: tuple[str, ...] = ()  # before or between the parts, in their usual spelling


@cache
def parser() -> "Lark":
    """Call it ahead of time, so that the first expression does not wait for it."""
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", start=["expression", "formula"], keep_all_tokens=True)


@lru_cache(256)
def parse(text: str, start: str = "expression") -> Phrase:
    from lark import UnexpectedCharacters, UnexpectedToken

    if len(text) > MOST_CHARACTERS:
        reason = f"It is too long: the limit is {MOST_CHARACTERS:,} characters."
        raise Mistake.at(text, MOST_CHARACTERS, len(text), reason)
    try:
        return _phrase(text, parser().parse(text, start), 0)
    except UnexpectedCharacters as error:
        at = error.pos_in_stream or 0
        reason = f"{text[at]!r} has no meaning here. Put a name that holds it in backticks."
        raise Mistake.at(text, at, at + 1, *_STRAYS.get(text[at], (reason, None))) from None
    except UnexpectedToken as error:
        raise _out_of_place(text, error.token, error.accepts or set()) from None


def too_deep(text: str, start: int, end: int) -> Mistake:
    reason = f"It is nested more than {MOST_NESTING} deep. Derive a part of it first."
    return Mistake.at(text, start, end, reason)


def _phrase(text: str, tree: "Tree[Token]", depth: int) -> Phrase:
    if depth > MOST_NESTING:
        raise too_deep(text, 0, len(text))
    children: list[Any] = tree.children
    tokens = [child for child in children if isinstance(child, str)]
    parts = tuple(_phrase(text, c, depth + 1) for c in children if not isinstance(c, str))
    first, last = children[0], children[-1]
    start = first.start_pos if isinstance(first, str) else parts[0].start  # type: ignore[attr-defined]
    end = last.end_pos if isinstance(last, str) else parts[-1].end  # type: ignore[attr-defined]
    form = str(tree.data)
    word = unquoted(first) if form in ("text", "backticked") else ""
    word = str(first) if form in ("name", "number", "call") else word
    spelled = (" ".join(t.lower().split()) for t in tokens if t.type in _OPERATORS)  # type: ignore[attr-defined]
    return Phrase(form, start, end, word, parts, tuple(_SAME.get(s, s) for s in spelled))


def _out_of_place(text: str, token: "Token", wanted: set[str]) -> Mistake:
    wants_value = "NUMBER" in wanted
    if token.type == "$END":
        end, closer = len(text), ")" if "CLOSE" in wanted else "]" if "RSQB" in wanted else None
        if "TILDE" in wanted:
            return Mistake.at(text, end, end, "A formula needs a ~, as in y ~ a + b.")
        if closer:
            return Mistake.at(text, end, end, f"A closing {closer} is missing.", closer)
        return Mistake.at(text, end, end, "A column or a value is missing.")
    start, end, suggestion = token.start_pos or 0, token.end_pos or 0, None
    if token.type == "TILDE":
        reason = _STRAYS["~"][0]
    elif wants_value and text[start - 1 : end] in ("=>", "=<"):
        start, suggestion = start - 1, f"{token}="
        reason = f"Write {suggestion}."
    elif wants_value:
        reason = f"A column or a value is missing before {token}."
    elif token.type in ("CLOSE", "RSQB"):
        reason, suggestion = f"This {token} closes nothing.", ""
    elif token.type == "COMMA":
        reason = "A comma parts the values in brackets. Decimals take a point, and tests an and."
    elif token.lower() == "is":
        reason = "Compare with ==, and test for a missing value with missing(x)."
    elif token.type in _OPERATORS:
        reason = f"{token} cannot follow here. Add brackets."
    else:
        reason = f"An operator is missing before {token}. Put a name with spaces in backticks."
    return Mistake.at(text, start, end, reason, suggestion)
