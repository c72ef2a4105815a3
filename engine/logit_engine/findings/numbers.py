"""Numbers that are no measurements: codes for a missing value, and identifiers."""

from collections.abc import Iterator

import numpy as np

from logit_engine.findings.data import leave_out, sample_clause
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.variables import Number
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Notice, Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.reading import Reading
from logit_engine.table.types.column_notices import as_missing
from logit_engine.table.types.kinds import FEW_LEVELS, distinct, names_a_measurement
from logit_engine.table.types.numerals import name_of

# 97, 998, 9999, 777, 88, 999.9 and the like.
_LARGE_CODES = [
    *(10**digits - less for digits in range(2, 10) for less in (1, 2, 3)),
    *(int(digit * digits) for digits in range(2, 6) for digit in "78"),
    *(9, 99.9, 99.99, 999.9, 999.99, 9999.9),
]
_CODES = frozenset([*_LARGE_CODES, *(-code for code in _LARGE_CODES), *range(-9, 0)])
_LEAST_GAP = 6  # 9 is a code beside 1 and 2, but not beside 1 and 3
_IDENTIFIER_DIGITS = 9


def suspect_numbers(run: Pipeline) -> Iterator[Notice]:
    variables, table, sampled = (
        run.fitted.recipe.variables,
        run.division.sample.table,
        sample_clause(run),
    )
    columns = {
        n: table.columns[n].numbers
        for n, variable in variables.items()
        if isinstance(variable, Number)
    }
    codes = {name: _missing_codes(values) for name, values in columns.items()}
    for name, values in columns.items():
        if found := codes[name]:
            texts = [name_of(code) for code in found]
            fix = as_missing(texts, Reading(run.spec.na))
            if any(
                fix.edit == own.edit
                for notice in table.columns[name].notices
                for own in notice.fixes
            ):
                continue
            # --na holds for all columns, and in another the same number may be real.
            spoils = any(
                np.isin(columns[other], [code for code in found if code not in own]).any()
                for other, own in codes.items()
            )
            yield Notice(
                f"{sampled}{name} is {listed(texts, last='or')} in "
                f"{counted(int(np.isin(values, found).sum()), 'row')}, far from its other values. "
                "That looks like a code for a missing value, but is used as a number."
                + " If it is one, empty those cells in the file."
                * spoils,
                Severity.CAUTION,
                () if spoils else (fix,),
            )
        elif name in run.choices.numeric or names_a_measurement(name):
            continue
        elif digits := _identifier_digits(values):
            yield Notice(
                f"{name} has a different whole number of {digits} digits in each row, and is used "
                "as a measurement. If it is an identifier, its slope means nothing.",
                Severity.CAUTION,
                (leave_out(name),),
            )


def _missing_codes(values: Floats) -> list[float]:
    """The well-known codes that lie beyond a wide gap, at either end."""
    if not {np.fmin.reduce(values), np.fmax.reduce(values)} & _CODES:
        return []
    seen = distinct(values)
    if len(plain := seen[~np.isin(seen, list(_CODES))]) < 2:
        return []
    (low, high), gaps = plain[[0, -1]], np.diff(seen)
    # Below values that are never negative, a narrower gap tells.
    wide_below = max((high - low) / 4, 1) if low >= 0 else max(high - low, _LEAST_GAP)
    below = seen[:-1][(seen[:-1] < min(low, 0)) & (gaps > wide_below)]
    above = seen[1:][(seen[1:] > high) & (gaps > max(high - low, abs(high) / 10, _LEAST_GAP))]
    outlying = (seen <= below.max(initial=-np.inf)) | (seen >= above.min(initial=np.inf))
    return [float(code) for code in seen[outlying]]


def _identifier_digits(values: Floats) -> int:
    head = values[:500][~np.isnan(values[:500])]
    if len(head) <= FEW_LEVELS or head.min() < 10 ** (_IDENTIFIER_DIGITS - 1) or (head % 1).any():
        return 0
    digits = len(f"{head.max():.0f}")
    return digits if head.min() >= 10 ** (digits - 1) and len(distinct(head)) == len(head) else 0
