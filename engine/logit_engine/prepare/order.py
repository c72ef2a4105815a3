"""The order that levels have by themselves."""

import re
from collections.abc import Iterator

from logit_engine.table.columns import Column, Kind

# Word scales whose order is beyond doubt, lowest first. "/" joins words of the same rank.
_SCALES = (
    "none, very low, low, medium/moderate/mid/middle, high, very high",
    "none, mild, moderate, severe, very severe",
    "very poor/very bad, poor/bad, fair/average, good, very good, excellent",
    "never, rarely/seldom, sometimes, often, always",
    "small, medium, large",
    "하/낮음, 중/보통, 상/높음",
)

# Scales that run from one pole to the other, with a word for the strength on each side.
_POLES = (
    ("disagree", "agree"),
    ("dissatisfied|unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("unhappy", "happy"),
    ("oppose", "support|favou?r"),
)
_STRENGTHS = (
    "slightly|a little",
    "somewhat|fairly|moderately|mildly|partly|rather|tend to",
    "mostly",
    "",
    "very|strongly",
    "very strongly|extremely|completely|totally|entirely",
)
_MIDDLE = re.compile(r"neutral|undecided|neither(?: .+ n?or .+)?")


def natural_order(levels: tuple[str, ...], column: Column) -> list[str] | None:
    """The order that the file declares, or that numbers or well-known words have."""
    for ranked in (column.order, column.levels.names if column.kind is Kind.NUMBER else ()):
        if set(levels) <= set(ranked):
            return [level for level in ranked if level in levels]
    words = [" ".join(level.casefold().replace("_", " ").split()) for level in levels]
    for ranks in _rankings(words):
        if None not in ranks and len(set(ranks)) == len(levels):
            return [level for _, level in sorted(zip(ranks, levels, strict=True))]
    return None


def _rankings(words: list[str]) -> Iterator[list[int | None]]:
    for scale in _SCALES:
        ranks = {w: rank for rank, same in enumerate(scale.split(", ")) for w in same.split("/")}
        yield [ranks.get(word) for word in words]
    for poles in _POLES:
        yield [_rank_between(poles, word) for word in words]


def _rank_between(poles: tuple[str, str], word: str) -> int | None:
    if _MIDDLE.fullmatch(word):
        return 0
    for sign, pole in zip((-1, 1), poles, strict=True):
        for rank, strength in enumerate(_STRENGTHS, 1):
            if re.fullmatch(f"(?:{strength}) ?(?:{pole})|(?:{pole}) (?:{strength})", word):
                return sign * rank
    return None
