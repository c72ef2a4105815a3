"""How names and text are written in an expression. Imports nothing heavy."""

import re

NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
CONSTANTS = {
    **dict.fromkeys(("TRUE", "True", "true"), 1.0),
    **dict.fromkeys(("FALSE", "False", "false"), 0.0),
    "NA": None,
}
KEYWORDS = ("and", "or", "not", "in")


def quoted_name(name: str) -> str:
    """Any column's name, in backticks only where it needs them."""
    reserved = name in CONSTANTS or name.lower() in KEYWORDS or name == "."
    return name if re.fullmatch(NAME, name) and not reserved else _within("`", name)


def quoted_text(text: str) -> str:
    return _within('"', text)


def _within(mark: str, text: str) -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


def unquoted(token: str) -> str:
    """A backslash counts only before a quote or another backslash."""
    return re.sub(r"""\\([\\"'`])""", r"\1", token[1:-1])
