"""The engine's texts name command-line options. The explorer has choices in their place."""

import re

from logit_engine.spec.options import OPTIONS, flag

_NAMES = {flag(name): name for name in OPTIONS}
_MENTION = re.compile(r"(?<!\S)(--[a-z]+(?:-[a-z]+)*)( (?:[a-z]+(?:-[a-z]+)*|\d+)\b)?")


def without_flags(text: str) -> str:
    def reword(mention: re.Match[str]) -> str:
        option, after = _NAMES.get(mention[1]), mention[2] or ""
        if option is None:
            return mention[0]
        words = option.replace("_", " ")
        is_value = after[1:].isdigit() or after[1:] in OPTIONS[option].syntax.choices
        return f"“{words}{after}”" if is_value else f"“{words}”{after}"

    return _MENTION.sub(reword, text)
