"""The engine's remedies name command-line options. The explorer has choices in their place."""

import re
from dataclasses import dataclass

from logit_engine.spec.options import OPTIONS, flag

_NAMES = {flag(name): name for name in OPTIONS}
_MENTION = re.compile(r"(?<!\S)(--[a-z]+(?:-[a-z]+)*)(?: ([a-z]+(?:-[a-z]+)*|\d+)\b)?")


@dataclass(frozen=True)
class Remedy:
    option: str
    value: str | None = None  # if the text names one

    @property
    def words(self) -> str:
        name = self.option.replace("_", " ")
        return f"{name} {self.value}" if self.value else name


def _remedy(mention: re.Match[str]) -> Remedy | None:
    option, word = _NAMES.get(mention[1]), mention[2]
    if option is None:
        return None
    is_value = word and (word.isdigit() or word in OPTIONS[option].syntax.choices)
    return Remedy(option, word if is_value else None)


def remedies_in(text: str) -> list[Remedy]:
    return list(dict.fromkeys(filter(None, map(_remedy, _MENTION.finditer(text)))))


def without_flags(text: str) -> str:
    def reword(mention: re.Match[str]) -> str:
        remedy = _remedy(mention)
        if remedy is None:
            return mention[0]
        rest = "" if remedy.value else mention[0].removeprefix(mention[1])
        return f"“{remedy.words}”{rest}"

    return _MENTION.sub(reword, text)
