"""The little that is looked at in a user's query. The database judges the rest."""

import re

from logit_engine.support.notices import Refusal
from logit_engine.table.databases.database import CHANGE_QUERY

_TEXT_OR_COMMENT = re.compile(
    r"""(?s)(?P<comment>--[^\n]*|/\*.*?\*/)|\b[eE]'(?:\\.|[^'\\])*'|'[^']*'|"[^"]*"|`[^`]*`|"""
    r"(?P<tag>\$\w*\$).*?(?P=tag)"
)


def one_query(text: str) -> str:
    """Without the semicolon at its end."""
    bare = _bare(text).rstrip("; \t\r\n")
    if ";" in bare or "\0" in text or not re.match(r"(?i)[\s(]*(select|with|values|table)\b", bare):
        raise Refusal("--query must be a single SELECT. A database is only read.", CHANGE_QUERY)
    return text[: len(bare)]


def is_ordered(query: str) -> bool:
    """An ORDER BY within brackets, as in a window, does not order the result."""
    bare, count = _bare(query), 1
    while count:
        bare, count = re.subn(r"\([^()]*\)", " ", bare)
    return bool(re.search(r"(?i)\border\s+by\b", bare))


def _bare(query: str) -> str:
    """As long as it was, with its comments and quoted texts blanked."""
    return _TEXT_OR_COMMENT.sub(lambda own: (" " if own["comment"] else "_") * len(own[0]), query)
