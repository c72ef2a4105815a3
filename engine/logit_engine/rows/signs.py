"""What a table shows of its design when nothing has been said."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logit_engine.rows.trials import ROUNDING, holds_shares
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.notices import Fix
from logit_engine.table.batches import at_the_ends
from logit_engine.table.buffers import sample_rows
from logit_engine.table.columns import Column, Kind, Table
from logit_engine.table.types import kinds

LEAST_GROUPS = 10
_GLANCE = 300  # rows
_SAMPLING = re.compile(
    r".*\b(p ?w(eigh)?ts?|pw|s?ipt?c?w|ipsw|svy\w*|fnlwgt|perwt|hhwt|"
    r"wtss\w*|wt(mec|int|fa)\w*)\b.*|"
    r".*\b(sampl\w*|survey|design|final|prob\w*|person|household|hh|pop\w*|expansion|llcp|"
    r"propensity|post ?strat\w*|rak\w*) ?(weight|wt|wgt|wght)s?\b.*|.*가중치.*"
)
_WEIGHT = re.compile(r".*(weight|wt|wgt|wght).*")
_TRIALS = re.compile(r"n|m|(.* )?(trials?|total|size|tested|exposed|at risk|attempts|denom\w*)")
_UNIT = re.compile(r".*psu|(.* )?(psu|cluster)( .*)?")
_STRATA = re.compile(r".*(strat(a|um)?|stra|ststr)")
_OF_A_SURVEY = re.compile("|".join(each.pattern for each in (_SAMPLING, _UNIT, _STRATA)))


class Repeats(NamedTuple):
    values: int  # different ones, at least
    filled: float  # the share of the rows that have one
    shared: float  # and the share whose value another row has too

    @classmethod
    def of(cls, column: Column, surely: bool) -> "Repeats":
        """Unless `surely`, a column that looks unique at a glance is taken to be so."""
        if not column.repeats(surely):
            return cls(0, 0, 0)
        codes = column.levels.codes
        sizes = np.bincount(codes[codes >= 0])
        shared = sizes[sizes > 1].sum() / len(codes)
        return cls(int(np.count_nonzero(sizes)), sizes.sum() / len(codes), shared)


Counting = Callable[[Column, bool], Repeats]


def repeating_identifiers(
    table: Table, taken: Collection[str], count: Counting = Repeats.of
) -> list[str]:
    """The likeliest to be the study's subjects comes first."""
    found, named = {}, set(kinds.named_like(kinds.SUBJECT, table.columns))
    identifier = Kind.IDENTIFIER  # looked up once, for a table of very many columns
    for name, column in table.columns.items():
        if not ((is_named := name in named) or column.kind is identifier) or name in taken:
            continue
        if column.kind in (Kind.DATE, Kind.CONSTANT) or kinds.names_an_address(name):
            continue
        if column.kind is Kind.NUMBER and not _are_whole(_glance(column)):
            continue
        own = count(column, is_named)
        # Free text repeats here and there. Only a name can vouch for a few repeats.
        if own.values >= LEAST_GROUPS and own.filled >= 0.9 and own.shared > 0.8 * (not is_named):
            found[name] = (is_named, own.shared >= 0.5, own.values)
    return sorted(found, key=found.__getitem__, reverse=True)


def are_sampling_weights(column: Column, row_count: int) -> bool:
    """Fractions, a name that says so, or a "weight" that is too large for a count."""
    words, values = kinds.words_of(column.name), column.numbers
    if _SAMPLING.fullmatch(words) or not _are_whole(values):
        return True
    return bool(_WEIGHT.fullmatch(words) and row_count >= 100 and np.nanmedian(values) >= 10)


def survey_columns(table: Table, taken: Collection[str]) -> dict[str, str]:
    """The options for the columns that are named as in a survey's file."""
    found: dict[str, str] = {}
    for name in kinds.named_like(_OF_A_SURVEY, table.columns):
        column, words = table.columns[name], kinds.words_of(name)
        if name in taken or column.kind is Kind.CONSTANT:
            continue
        if _SAMPLING.fullmatch(words) and column.kind is Kind.NUMBER:
            found.setdefault("weights", name)
        elif _UNIT.fullmatch(words):
            found.setdefault("group", name)
        elif _STRATA.fullmatch(words):
            found.setdefault("strata", name)
    return found


def trial_columns(table: Table, target: str, taken: Collection[str]) -> Iterator[tuple[str, bool]]:
    """Those that the target could be a count or a share of, and whether the data speak for it.

    They do not for a column that is above every count anyway, as an age is above a rating.
    """
    column = table.columns[target]
    if column.kind is not Kind.NUMBER or not (column.numbers > 0).any():
        return
    values, are_shares = column.numbers, holds_shares(column)
    if (values < 0).any() or ((values > 1).any() if are_shares else not _are_whole(values)):
        return
    for name, other in at_the_ends(table).items():
        if name in taken or name == target or other.kind not in (Kind.NUMBER, Kind.CONSTANT):
            continue
        if not _are_whole(glance := _glance(other)) or not (glance > 1).any() or (glance < 0).any():
            continue
        totals = other.numbers
        if len(totals) != len(values):
            continue  # on a cluster, a long table's columns have no rows in common
        is_likely = _names_trials(name) or _is_bound(column, other)
        if is_likely if are_shares else _are_whole(totals) and not (values > totals).any():
            yield name, is_likely


def counts_and_trials(table: Table, taken: Collection[str]) -> Iterator[tuple[str, str]]:
    """Pairs of columns where no target is named: the trials by their name, the counts by them."""
    for trials in kinds.named_like(_TRIALS, table.columns):
        if trials in taken or (totals := table.columns[trials]).kind is not Kind.NUMBER:
            continue
        for name, column in reversed(at_the_ends(table).items()):
            if name in taken or name == trials or column.kind is not Kind.NUMBER:
                continue
            pair = replace(table, columns={name: column, trials: totals})
            if any(trial_columns(pair, name, ())) and _is_bound(column, totals):
                yield name, trials


def _names_trials(name: str) -> bool:
    return bool(_TRIALS.fullmatch(kinds.words_of(name)))


def _is_bound(counts: Column, totals: Column) -> bool:
    """A rating from 1 up is below many a column, and so is a flag."""
    values = counts.numbers
    if holds_shares(counts):
        events = values * totals.numbers
        return not (np.abs(events - events.round()) >= ROUNDING).any()
    return bool(np.nanmax(values) > max(float(np.nanmin(totals.numbers)), 1))


def as_trials(target: str, trials: str) -> Fix:
    return Fix(f"model {target} out of {trials}", {"target": target, "trials": trials})


def matched_sets(table: Table, is_case: Mask, is_control: Mask) -> Iterator[tuple[str, int]]:
    """Columns each of whose values has one case and some controls, with the count of sets."""
    cases, controls = np.flatnonzero(is_case), np.flatnonzero(is_control)
    if not LEAST_GROUPS <= len(cases) <= 1.1 * len(controls):
        return
    for name, column in at_the_ends(table).items():
        if column.kind in (Kind.DATE, Kind.CONSTANT):
            continue
        is_number = column.kind is Kind.NUMBER
        if not (is_number or column.repeats(surely=False)):
            continue
        values = column.numbers if is_number else column.levels.codes
        some = values[cases[:_GLANCE]].astype(float)
        if not _are_whole(some) or len(kinds.distinct(some)) < 0.9 * len(some):
            continue
        sets = kinds.distinct(values[cases].astype(float))
        others = values[controls[:: len(controls) // 20_000 + 1]]
        has_a_case = sets[np.searchsorted(sets, others).clip(max=len(sets) - 1)] == others
        if len(sets) >= 0.95 * len(cases) and has_a_case.mean() >= 0.95:
            yield name, len(sets)


def numbers_runs(column: Column) -> int:
    """How many runs of rows the column numbers 1, 2, 3 …, as a herd's or a class's number does."""
    head = column.numbers[:_GLANCE]
    if kinds.names_a_measurement(column.name) or not (len(head) and head[0] in (0, 1)):
        return 0
    if not all(
        ((steps := np.diff(own)) * (steps - 1) == 0).all() for own in (head, column.numbers)
    ):
        return 0
    runs = int(column.numbers[-1] - head[0]) + 1
    return runs if LEAST_GROUPS <= runs <= len(column.numbers) / 2 else 0


def _glance(column: Column) -> Floats:
    return column.numbers[sample_rows(len(column.numbers))]


def _are_whole(values: Floats) -> bool:
    return not (values > np.floor(values)).any()
