"""What could be typed next, for an editor. The text may be unfinished or wrong."""

import re
from collections.abc import Iterable

from logit_engine.expressions.functions import FUNCTIONS, WEEKDAYS, Function, function_named
from logit_engine.expressions.quoting import KEYWORDS, NAME, quoted_name, quoted_text, unquoted
from logit_engine.expressions.schema import MOST_LEVELS_SEARCHED, Schema
from logit_engine.support.records import record
from logit_engine.table.names import folded, match

_TOKEN = re.compile(
    r"""(?P<closed>(?P<mark>["'`])(?:\\.|(?!(?P=mark)).)*+(?P=mark))|(?P<open>["'`].*)|"""
    rf"%in%|[0-9][\w.]*|(?P<name>{NAME})|[<>=!~]=?|\S",
    re.DOTALL,
)
_TESTS = ("==", "=", "!=", "~=", "<", "<=", ">", ">=", "in", "%in%")
_JOINS = {"and": "both are true", "or": "either is true", "in": 'one of several: x in ("a", "b")'}


@record
class Completion:
    label: str
    insert: str  # takes the place of text[start:end]
    start: int
    end: int
    kind: str  # column, level, function or word
    help: str = ""


def completions(text: str, cursor: int, schema: Schema, most: int = 50) -> list[Completion]:
    """Those that begin as typed come first, then those that hold it."""
    tokens = list(_TOKEN.finditer(text, 0, cursor))
    start, end, typed, mark = cursor, cursor, "", ""
    if tokens and tokens[-1].end() == cursor and (tokens[-1]["open"] or tokens[-1]["name"]):
        last = tokens.pop()
        whole = _TOKEN.match(text, start := last.start())
        end = whole.end() if whole and not whole["open"] else cursor
        mark = last[0][0] if last["open"] else ""
        typed = unquoted(last[0] + mark) if mark else last[0]
    words = [token[0] for token in tokens]

    def offered(kind: str, choices: Iterable[tuple[str, str, str]]) -> list[Completion]:
        return [
            Completion(label, insert, start, end, kind, text) for label, insert, text in choices
        ]

    def ranked(names: Iterable[str]) -> list[str]:
        wanted = folded(typed)
        places = ((folded(name).find(wanted), name) for name in names)
        found = sorted((each for each in places if each[0] >= 0), key=lambda each: each[0] > 0)
        return [name for _, name in found[:most]]

    if words and _ends_a_value(words[-1]):
        return offered("word", ((w, w + " ", _JOINS[w]) for w in ranked(_JOINS))) * (not mark)
    levels = () if mark == "`" else _levels_compared(words, schema)[:MOST_LEVELS_SEARCHED]
    found = offered("level", ((level, quoted_text(level), "") for level in ranked(levels)))
    if mark in ("", "`"):
        found += offered("column", ((name, quoted_name(name), "") for name in ranked(schema)))
    if not mark:
        functions = ((FUNCTIONS[n].usage, n + "(", FUNCTIONS[n].help) for n in ranked(FUNCTIONS))
        found += offered("function", functions)
    found.sort(key=lambda each: not folded(each.label).startswith(folded(typed)))
    return found[:most]


def function_at(text: str, cursor: int) -> Function | None:
    """The innermost function whose brackets the cursor is in."""
    opened, before = list[str | None](), ""
    for token in _TOKEN.finditer(text, 0, cursor):
        if token[0] == "(":
            opened.append(function_named(before))
        elif token[0] == ")" and opened:
            opened.pop()
        before = token[0]
    return next((FUNCTIONS[name] for name in reversed(opened) if name), None)


def _ends_a_value(word: str) -> bool:
    return word.lower() not in KEYWORDS and (word[-1] in ")]\"'`._" or word[-1].isalnum())


def _levels_compared(words: list[str], schema: Schema) -> tuple[str, ...]:
    """Of the column before `== ` or `in ("a", `, without those that are already listed."""
    words, taken = words.copy(), set[str]()
    while words[-1:] == [","] and len(words) > 1 and words[-2][0] in "\"'":
        taken.add(unquoted(words[-2]))
        del words[-2:]
    for skipped in (("(", "["), ("c",)):
        if words and words[-1] in skipped:
            words.pop()
    if len(words) < 2 or words.pop().lower() not in _TESTS:
        return ()
    if len(words) > 1 and words[-1].lower() == "not":
        words.pop()
    levels: tuple[str, ...] | None = None
    if words[-4:-2] == ["weekday", "("]:
        levels = WEEKDAYS
    elif name := match(unquoted(words[-1]) if words[-1][0] == "`" else words[-1], schema):
        levels = schema[name].levels
    return tuple(level for level in levels or () if level not in taken) if taken else levels or ()
