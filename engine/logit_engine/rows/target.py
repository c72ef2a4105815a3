"""Which column is the outcome, by the evidence of its name, place, classes and values."""

import re
from collections.abc import Collection
from itertools import compress

import numpy as np

from logit_engine.rows.explained import explained_shares
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record
from logit_engine.support.threads import for_columns
from logit_engine.support.wording import listed
from logit_engine.table.batches import MANY, at_the_ends
from logit_engine.table.buffers import sample_rows
from logit_engine.table.columns import Column, Kind, Table
from logit_engine.table.names import match
from logit_engine.table.negation import affirmed
from logit_engine.table.types.kinds import named_like, words_of

MOST_GUESSED_CLASSES = 20
_MOST_GUESSED_NUMBERS = 10
_OUTCOME = re.compile(
    r"y|target|outcome|label|class|resp(onse)?|result|event|case|diagnosis|died|dead|death|"
    r"mortality|surviv(ed|al)|relapse|readmi(tted|ssion)|admit(ted)?|churn(ed)?|attrition|exited|"
    r"default(ed)?|fraud|converted|approved|success|failure|결과|사망|생존|이탈"
)
_IN_NAME = re.compile(f"(.* )?({_OUTCOME.pattern})( .*)?")
_TRAIT = re.compile(
    r"sex\b|gende?r|\brace|ethnic|\bregion|married|marital|\bsmok|성별|지역|"
    r"^((is )?(fe)?male|treat(ed|ment)?|trt|arm|site|year|split|fold)$"
)
_CLEAR_LEAD = 1.5
_CLEAR_EVIDENCE = 4
_MOST_OFFERED = 6
_HARDLY_EXPLAINED, _EXPLAINED, _RECODED = 0.03, 0.05, 0.9  # shares of a column's variance


@record
class Candidate:
    name: str
    classes: tuple[str, ...]
    evidence: float

    def __str__(self) -> str:
        return f"{self.name} ({', '.join(self.classes[:3])}{', …' * (len(self.classes) > 3)})"


class UnclearTarget(Refusal):
    """Its fixes name the candidates, the likeliest first."""


def default_target(spec: Spec, table: Table, others: Collection[str | None] = ()) -> str:
    """`others` are the columns that have another role."""
    ranked = candidates(spec, table, others)
    if not ranked:
        raise Refusal(
            "No column could be the outcome, which needs two or a few classes, such as Yes and No. "
            "Name one with --target, or make one with --derive.",
            Fix.choose("target"),
            Fix.choose("derive", "derive a column"),
        )
    best, *rest = ranked
    if best.evidence >= (max(_CLEAR_EVIDENCE, rest[0].evidence + _CLEAR_LEAD) if rest else -1):
        return best.name
    offered = ranked[:_MOST_OFFERED]
    raise UnclearTarget(
        f"It is not clear which column is the outcome. The likeliest {'are' if rest else 'is'} "
        f"{listed(offered)}. Name it with --target.",
        *(Fix(f"model {each}", {"target": each.name}) for each in offered),
    )


def candidates(
    spec: Spec, table: Table, others: Collection[str | None] = (), everywhere: bool = False
) -> list[Candidate]:
    """The columns that could be the outcome under these choices, the likeliest first."""
    # Identifiers and dates stand around a table's real columns, and do not take their places.
    kinds, columns = (Kind.NUMBER, Kind.CATEGORY), table.columns
    if not everywhere and len(columns) >= MANY:
        likely, words = {*at_the_ends(table), *named_like(_IN_NAME, columns)}, Kind.CATEGORY
        columns = {name: c for name, c in columns.items() if name in likely or c.kind is words}
    telling = [c for c in columns.values() if c.kind in kinds]
    last = telling[-1].name if telling else None
    taken = {*spec.drop, spec.weights, *others}
    free = [c for c in telling if c.name not in taken]
    # In a frequency table the last column before the counts is often just the last one crossed.
    is_before_counts = last in (spec.weights, *others)
    places = {c.name: 1.0 for c in free[:1]}
    possible = list(compress(free, for_columns(could_be_outcome, free, table.row_count)))
    if not possible and columns is not table.columns:
        return candidates(spec, table, others, everywhere=True)
    if possible and (final := possible[-1]) is free[-1]:
        places[final.name] = 2.0 + _is_yes_or_no(final) if is_before_counts else 4.0
        places[final.name] += _by_values(possible, free, table.row_count)
    found = [
        Candidate(
            column.name, column.levels.names, places.get(column.name, 0) + _evidence(column, spec)
        )
        for column in possible
    ]
    return sorted(found, key=lambda candidate: candidate.evidence)[::-1]


def _by_values(possible: list[Column], columns: list[Column], row_count: int) -> float:
    """Whether the data bear out the last column's place, where its name does not."""
    *rivals, last = possible
    if not rivals or _by_name(last.name) > 0:
        return 0
    shares, chance = explained_shares(columns, {column.name for column in possible}, row_count)
    own = shares.pop(last.name, 0)
    if own > max(chance, _EXPLAINED) and own > 2 * max(shares.values(), default=0):
        return 2
    least = max(chance, _EXPLAINED, 4 * own)
    plain = (c.name for c in rivals if len(c.levels.names) == 2 and _by_name(c.name) >= 0)
    is_outdone = any(least < shares.get(name, 0) < _RECODED for name in plain)
    return -3 * (own < _HARDLY_EXPLAINED and is_outdone)


def _by_options(column: Column, spec: Spec) -> float:
    """They may tell what the outcome is like, or that a column is a predictor."""
    levels, named = column.levels.names, [*spec.order, *filter(None, [spec.event])]
    has_those = bool(named) and all(match(level, levels) for level in named)
    has_enough = spec.family_for(2) != "binomial" and len(levels) > 2
    is_predictor = any(column.name in names for names in (spec.use, spec.numeric, *spec.encoded))
    return 5 * (has_those + has_enough) - 3 * is_predictor


def _by_name(name: str) -> float:
    words = words_of(name)
    if _OUTCOME.fullmatch(words.removeprefix("is ").removeprefix("has ")):
        return 5
    if any(_OUTCOME.fullmatch(word) for word in words.split() if word not in ("y", "class")):
        return 2
    return -4 if _TRAIT.search(words) else 0


def _evidence(column: Column, spec: Spec) -> float:
    if len(column.levels.names) > 2:
        by_classes = -1.0 * (column.kind is Kind.NUMBER)
    else:
        by_classes = 1.5 + _is_yes_or_no(column)
    return _by_name(column.name) + _by_options(column, spec) + by_classes


def _is_yes_or_no(column: Column) -> bool:
    classes = column.levels.names
    return len(classes) == 2 and (classes == ("0", "1") or bool(affirmed(*classes)))


def could_be_outcome(column: Column) -> bool:
    if column.kind is Kind.CATEGORY:
        return 2 <= len(column.levels.names) <= MOST_GUESSED_CLASSES
    if column.kind is not Kind.NUMBER or has_more_values(column, _MOST_GUESSED_NUMBERS):
        return False
    count = len(column.levels.names)
    few = 2 < count <= min(_MOST_GUESSED_NUMBERS, len(column.numbers) // 5)
    return count == 2 or (few and all(float(name) % 1 == 0 for name in column.levels.names))


def has_more_values(column: Column, most: int) -> bool:
    """For a measurement, the first few rows settle it."""
    head = column.numbers[: 2 * most].tolist()
    return len({each for each in head if each == each}) > most or distinct_at_least(column) > most


def distinct_at_least(column: Column) -> int:
    """A look at some rows spares sorting a long column of measurements."""
    some = column.numbers[sample_rows(len(column.numbers))]
    return len(set(some[~np.isnan(some)].tolist()))
