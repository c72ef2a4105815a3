"""From the terminal's spelling to print's."""

import re

from logit_engine.support.wording import upper_first
from logit_tui.drawing.text import printable, width_of

_HYPHEN_AS_MINUS = re.compile(r"(?<![^\s(\[])-(?=[\d.]|inf)")
_POWER = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)e([-+]?)0*(\d+)\b")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+")
_SIGNS = {"*": "×", "-": "−", "==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "^3": "³", "^2": "²"}
_IN_FORMULA = re.compile(r"""(["`])(?:\\.|(?!\1).)*\1|[-*]|[=!<>]=|\^[23](?![\d.])""")
_NARROW, _BROAD = frozenset(" .,:;()[]|/ijlft'r-"), frozenset("%mwMW—")


def with_minus(figures: str) -> str:
    return _HYPHEN_AS_MINUS.sub("−", figures)


def set_figures(figures: str) -> str:
    return _POWER.sub(
        lambda found: f"{found[1]}×10{(found[2] + found[3]).translate(_RAISED)}",
        with_minus(figures),
    )


def set_formula(formula: str) -> str:
    """Quoted names and levels stay as they are."""
    return _IN_FORMULA.sub(lambda found: _SIGNS.get(found[0], found[0]), formula)


def caption_of(title: str) -> str:
    """`Odds ratios · all 189 rows` becomes `Odds ratios (all 189 rows)`."""
    # A paper numbers its tables itself.
    first, *rest = re.sub(r"^Table 1\b", "Characteristics", printable(title)).split(" · ")
    if any("(" in part for part in rest):
        return ", ".join([first, *rest])
    return f"{first} ({', '.join(rest)})" if rest else first


def capitalised(text: str, names: frozenset[str]) -> str:
    """Unless it starts with a symbol, such as `df`, or with one of the user's names."""
    word = re.split("[ /]", text, maxsplit=1)[0]
    is_plain = (
        len(word) > 1 and word != "df" and word.isascii() and word.isalpha() and word.islower()
    )
    return upper_first(text) if is_plain and names.isdisjoint((word, text)) else text


def ems(text: str) -> float:
    """About how wide it is in Times, and rather more than less."""
    return sum(
        0.34 if sign in _NARROW
        else 0.95 if sign in _BROAD
        else 0.73 if sign.isupper()
        else 0.51 if sign.isascii() and sign.isalnum()
        else 0.58 * width_of(sign)
        for sign in text
    )  # fmt: skip
