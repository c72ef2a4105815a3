"""Decides which spellings are one level: Yes, yes and YES are; AA, Aa and aa are not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from logit_engine.arrays import Floats, Ints
from logit_engine.table.columns import UNSEEN
from logit_engine.table.names import as_number

TRUTH = {"false": 0.0, "true": 1.0}
_SHORT_WORDS = frozenset({"y", "n", "m", "f", "t", "no", "ja", "si", "sí", "ok", "on", "up"})
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1){1,4}")


def case_groups(spellings: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for spelling in spellings:
        groups[spelling.casefold()].append(spelling)
    return dict(groups)


def _style(spelling: str) -> int:
    return 0 if spelling.islower() else 1 if spelling.isupper() else 2


def merged(counts: Mapping[str, int]) -> dict[str, str]:
    """The level of each spelling that gives way to another."""
    groups = {key: group for key, group in case_groups(counts).items() if len(group) > 1}
    if not groups or _case_is_meant(groups, counts):
        return {}
    # One style for the whole column, or `no` would sort after `Yes` and become the event.
    styles: Counter[int] = Counter()
    for group in groups.values():
        for spelling in group:
            styles[_style(spelling)] += counts[spelling]
    levels = {}
    for group in groups.values():
        best = max(group, key=lambda s: (styles[_style(s)], _style(s), counts[s], s))
        levels |= {spelling: best for spelling in group if spelling != best}
    return levels


def _case_is_meant(groups: Mapping[str, list[str]], counts: Mapping[str, int]) -> bool:
    if all(_GENOTYPE.fullmatch(key) for key in groups):
        return True
    if any(len(key) > 2 for key in groups) or _SHORT_WORDS.issuperset(groups):
        return False
    # Among short codes a slip of the shift key is rare, and a real code is not.
    usual = sum(max(counts[spelling] for spelling in group) for group in groups.values())
    return usual < 0.7 * sum(counts[spelling] for group in groups.values() for spelling in group)


def in_level_order(names: Iterable[str]) -> list[str]:
    """By code point, or by value if all are numbers."""
    ordered = sorted(names)
    if all(as_number(name) is not None for name in ordered):
        ordered.sort(key=float)
    return ordered


def positions(spellings: Sequence[str], values: Floats, names: Sequence[str]) -> Ints:
    """Where each spelling, with its value as a number, stands among levels learned elsewhere."""
    exact = {name: position for position, name in enumerate(names)}
    loose: dict[str | float, int] = {}
    for name, position in exact.items():
        number = TRUTH.get(name.casefold(), as_number(name))
        for key in (name.casefold(), number):
            if key is not None and not _GENOTYPE.fullmatch(name.casefold()):
                loose[key] = UNSEEN if key in loose else position
    found = [
        exact.get(spelling, loose.get(spelling.casefold(), loose.get(value, UNSEEN)))
        for spelling, value in zip(spellings, values.tolist(), strict=True)
    ]
    return np.array(found, np.int32)
