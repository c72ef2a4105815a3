"""What could be typed next in the editor."""

import re
from dataclasses import field

from logit_engine.analysis import Analysis
from logit_engine.expressions.completion import Completion, completions, function_at
from logit_engine.expressions.grammar import parser
from logit_engine.expressions.quoting import NAME, unquoted
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_tui.explorer.state.drafts import Derive, Draft, Formula, split_name

_TERMS = {
    "factor(x)": "a number as a category",
    "ns(x, 3)": "a natural spline, with its degrees of freedom",
    "I(x^2)": "arithmetic or a test, as one term",
}


@record
class Offers:
    completions: list[Completion] = field(default_factory=list)
    is_in_word: bool = False  # whether they go on from something that was begun
    help: str = ""  # on the function that the cursor is in
    last_column: str | None = None  # before the cursor


def offers_at(analysis: Analysis, draft: Draft, text: str, cursor: int) -> Offers:
    parser()  # it is ready by the time that there is something to parse
    try:
        types = draft.types(analysis)
    except Refusal:
        return Offers()
    named = len(text) - len(split_name(text)[1]) if isinstance(draft, Derive) else 0
    if cursor < named:
        return Offers()
    found = completions(" " * named + text[named:], cursor, types)
    begun = re.search(rf"(?:{NAME})?$", text[named:cursor])
    word = begun[0] if begun else ""
    if isinstance(draft, Formula):
        found = [each for each in found if each.kind != "word"] + _terms(word, cursor, found)
    # Straight after a value, a sign or a digit is likelier than `and`.
    found = [each for each in found if each.kind != "word" or text[each.start - 1].isspace()]
    names = re.findall(rf"`[^`]*`|{NAME}", text[named:cursor])
    columns = [
        own for name in names if (own := unquoted(name) if name[0] == "`" else name) in types
    ]
    function = function_at(text, cursor)
    return Offers(
        found,
        any(each.start < cursor for each in found),
        f"{function.usage}: {function.help}" if function else "",
        columns[-1] if columns else None,
    )


def _terms(word: str, cursor: int, others: list[Completion]) -> list[Completion]:
    if not word and not any(each.kind == "function" for each in others):
        return []
    return [
        Completion(
            usage, usage.partition("(")[0] + "(", cursor - len(word), cursor, "function", text
        )
        for usage, text in _TERMS.items()
        if usage.startswith(word)
    ]
