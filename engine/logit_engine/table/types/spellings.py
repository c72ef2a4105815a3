"""Decides which spellings are one level: Yes, YES and Y are; AA, Aa and aa are not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.table.columns import UNSEEN
from logit_engine.table.names import as_number, folded, tidy

TRUTH = {"false": 0.0, "true": 1.0}
_ANSWERS = {
    **TRUTH,
    "f": 0.0,
    "t": 1.0,
    "no": 0.0,
    "yes": 1.0,
    "n": 0.0,
    "y": 1.0,
    "0": 0.0,
    "1": 1.0,
}
_SHORT_WORDS = frozenset({"y", "n", "m", "f", "t", "no", "ja", "si", "sí", "ok", "on", "up"})
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1){1,4}")


def _key(spelling: str) -> str:
    key = spelling.lower() if spelling.isascii() else folded(spelling)
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def case_groups(spellings: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for spelling in spellings:
        groups[_key(spelling)].append(spelling)
    return dict(groups)


def _style(spelling: str) -> int:
    return 0 if spelling.islower() else 1 if spelling.isupper() else 2


def merged(counts: Mapping[str, int]) -> dict[str, str]:
    """The level of each spelling that gives way to another."""
    by_key = case_groups(counts)
    alike = {key: group for key, group in by_key.items() if len(group) > 1}
    if not alike and by_key.keys().isdisjoint(_ANSWERS):
        return {}
    groups = _slips(alike, counts)
    # One style for the whole column, or `no` would sort after `Yes` and become the event.
    styles: Counter[int] = Counter()
    for group in groups:
        for spelling in group:
            styles[_style(spelling)] += counts[spelling]
    levels: dict[str, str] = {}
    for group in groups:
        best = max(group, key=lambda s: (styles[_style(s)], _style(s), counts[s], s))
        levels |= {spelling: best for spelling in group if spelling != best}
    totals: Counter[str] = Counter()
    for spelling, count in counts.items():
        totals[levels.get(spelling, spelling)] += count
    answers = _answers(totals)
    # Letters alone, as in N, Y and T, may well be three levels.
    answers = answers if any(len(spelling) > 1 for spelling in answers) else {}
    if pair := max(_pairs(answers), key=lambda p: (totals[p[0]] + totals[p[1]], p), default=None):
        for spelling in counts:
            if (answer := answers.get(levels.get(spelling, spelling))) is not None:
                levels[spelling] = pair[int(answer)]
    return {spelling: level for spelling, level in levels.items() if spelling != level}


def _answers(spellings: Iterable[str]) -> dict[str, float]:
    """The ways to say no (0) and yes (1). Beside S or 2, the likes of N and 1 are codes instead."""
    answers = {}
    for spelling in spellings:
        if (key := _key(spelling)) in _ANSWERS:
            answers[spelling] = _ANSWERS[key]
        elif key[:1].isdigit() or (len(key) == 1 and key.isalpha()):
            return {}
    return answers


def _pairs(answers: Mapping[str, float]) -> list[tuple[str, str]]:
    """Each no with a yes of its kind that sorts after it, and so stays the event."""
    pairs = permutations(answers, 2)
    return [(a, b) for a, b in pairs if a < b and (a[0] + b[0]).lower() in ("ny", "ft", "01")]


def _slips(groups: dict[str, list[str]], counts: Mapping[str, int]) -> list[list[str]]:
    """The groups whose case is an accident, and not part of a code."""
    lengths = {len(key) for key in groups if not _GENOTYPE.fullmatch(key)}
    # A genotype is only a slip where its neighbours slip too, as in aa, ag and gg.
    groups = {key: group for key, group in groups.items() if len(key) in lengths}
    if max(lengths, default=0) > 2 or _SHORT_WORDS.issuperset(groups):
        return list(groups.values())
    spelled = [spelling for group in groups.values() for spelling in group]
    if any(spelling[0].islower() and not spelling.islower() for spelling in spelled):
        return []
    # Among single letters a slip of the shift key is rare, and a real code is not.
    usual = sum(max(counts[spelling] for spelling in group) for group in groups.values())
    rare = usual >= 0.7 * sum(counts[spelling] for spelling in spelled)
    return list(groups.values()) if rare or 2 in lengths else []


def in_level_order(names: Iterable[str]) -> list[str]:
    """By code point, or by value if all are numbers."""
    ordered = sorted(names)
    if all(as_number(name) is not None for name in ordered):
        ordered.sort(key=float)
    return ordered


def positions(spellings: Sequence[str], values: Floats, names: Sequence[str]) -> Ints:
    """Where each spelling, with its value as a number, stands among levels learned elsewhere."""
    exact = {tidy(name): position for position, name in enumerate(names)}
    loose: dict[str | float, int] = {}
    for name, position in exact.items():
        if _GENOTYPE.fullmatch(spelled := _key(name)):
            continue
        for key in (spelled, TRUTH.get(spelled, as_number(name))):
            if key is not None:
                loose[key] = UNSEEN if key in loose else position
    if len(answers := _answers(names)) == 2 and (pairs := _pairs(answers)):
        exact |= {s: exact[pairs[0][int(answer)]] for s, answer in _answers(spellings).items()}
    found = [
        exact.get(spelling, loose.get(_key(spelling), loose.get(value, UNSEEN)))
        for spelling, value in zip(spellings, values.tolist(), strict=True)
    ]
    return np.array(found, np.int32)
