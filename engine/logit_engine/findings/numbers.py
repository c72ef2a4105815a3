"""Numbers that are no measurements: codes for a missing value or a category, and identifiers."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from logit_engine.findings.phrases import sample_clause
from logit_engine.prepare.variables import Number
from logit_engine.spec.fixes import leave_out
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.distributions import chi2_p
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.batches import MANY, batches
from logit_engine.table.columns import Column
from logit_engine.table.types.kinds import FEW_LEVELS, distinct, named_like, names_a_measurement
from logit_engine.table.types.numerals import name_of

# 97, 998, 9999, 777, 88, 999.9 and the like.
_LARGE_CODES = [
    *(10**digits - less for digits in range(2, 10) for less in (1, 2, 3)),
    *(int(digit * digits) for digits in range(2, 6) for digit in "78"),
    *(9, 99.9, 99.99, 999.9, 999.99, 9999.9),
]
_CODES = frozenset([*_LARGE_CODES, *(-code for code in _LARGE_CODES), *range(-9, 0)])
_LEAST_GAP = 6  # 9 is a code beside 1 and 2, but not beside 1 and 3
_LEAST_BESIDE_ZERO = 15  # different values
_IDENTIFIER_DIGITS = 9
_SURVEY_CODES = (7, 8, 9)
_SHORT_SCALES = [list(range(first, last + 1)) for first in (0, 1) for last in range(first + 1, 6)]
_SAMPLE = 20_000
_CODE_WORDS = re.compile(
    r"code|type|group|region|race|categor|site|status|zip|postal|\bplz|지역|코드|유형|우편", re.I
)
_NAMES_A_CODE = re.compile(f".*({_CODE_WORDS.pattern}).*")


def may_mark_a_gap(value: float) -> bool:
    return value in _CODES or value in _SURVEY_CODES


def _is_among(values: Floats, codes: Iterable[float]) -> Mask:
    """`np.isin` would import masked arrays."""
    ordered = np.array([*sorted(codes), np.nan])
    found: Mask = ordered[np.searchsorted(ordered, values)] == values
    return found


def suspect_numbers(run: Pipeline) -> Iterator[Notice]:
    table, variables = run.division.sample.table, run.fitted.recipe.variables
    columns = {n: table.columns[n] for n, each in variables.items() if isinstance(each, Number)}
    columns = _doubtful(columns) if len(columns) >= MANY else columns
    gaps = {name: found for name, column in columns.items() if (found := _gap_markers(column))}
    if gaps:
        yield _as_gaps(run, gaps, columns)
    numeric = run.choices.numeric
    doubted = [name for name in columns if name not in gaps and name not in numeric]
    if named := [
        n for n in doubted if _identifies(columns[n].numbers) and not names_a_measurement(n)
    ]:
        has, it = (
            ("has", "it is an identifier") if len(named) == 1 else ("have", "they are identifiers")
        )
        yield Notice(
            f"{listed(named)} {has} a different long whole number in each row, used as a "
            f"measurement. If {it}, the slope means nothing.",
            Severity.CAUTION,
            (leave_out(named),),
        )
    straight = (name for name in doubted if type(variables[name]) is Number)
    if coded := {name: codes for name in straight if (codes := _codes(run, columns[name]))}:
        clauses = [f"{name} holds only {listed(codes)}" for name, codes in coded.items()][:3]
        clauses += [f"likewise {listed([*coded][3:])}"] * (len(coded) > 3)
        what = "categories" if len(coded) > 1 else "a category"
        yield Notice(
            f"{'; '.join(clauses)}. These are used as numbers, but if they are codes, a column "
            "should be a category.",
            Severity.CAUTION,
            (Fix(f"treat {listed(coded, 4)} as {what}", {"categorical": tuple(coded)}),),
        )


def _doubtful(columns: dict[str, Column]) -> dict[str, Column]:
    """Of very many, those whose ends or name call for a closer look.

    Among thousands, the shares of some would look crooked by chance alone.
    """
    names, doubted = list(columns), set(named_like(_NAMES_A_CODE, columns))
    for part, values in batches([column.numbers for column in columns.values()]):
        lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        is_odd = _is_among(lows, _CODES) | _is_among(highs, [*_CODES, *_SURVEY_CODES])
        ordered = np.sort(values[lows == 0])
        is_varied = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) >= _LEAST_BESIDE_ZERO
        least = np.where(ordered > 0, ordered, np.inf).min(axis=1)
        is_odd[lows == 0] |= is_varied & ~(least <= ordered[:, ordered.shape[1] // 2] / 5)
        doubted.update(compress(names[part], is_odd | (lows >= 10 ** (_IDENTIFIER_DIGITS - 1))))
    return {name: column for name, column in columns.items() if name in doubted}


def _as_gaps(run: Pipeline, gaps: dict[str, list[float]], columns: dict[str, Column]) -> Notice:
    markers = {name: tuple(map(name_of, found)) for name, found in gaps.items()}
    clauses = [
        f"{name} is {listed(markers[name], last='or')} in "
        + counted(np.isin(columns[name].numbers, found).sum(), "row")
        for name, found in gaps.items()
    ]
    return Notice(
        f"{sample_clause(run)}{listed(clauses, 8)}, apart from the other values. That looks like a "
        "code for a missing value, but is used as a number.",
        Severity.CAUTION,
        (Fix(f"read that as missing in {listed(gaps, 4)}", {"na_in": tuple(markers.items())}),),
    )


def _gap_markers(column: Column) -> list[float]:
    """Unless the file's own labels have already raised the question."""
    if any("na_in" in fix.edit for notice in column.notices for fix in notice.fixes):
        return []
    values = column.numbers
    ends = np.fmin.reduce(values), np.fmax.reduce(values)
    if _CODES.isdisjoint(ends) and ends[1] not in _SURVEY_CODES and ends[0] != 0:
        return []
    some = values[:: len(values) // _SAMPLE + 1]
    far = _far_codes(values) if _CODES.intersection(ends) else []
    return sorted(
        {*far, *_after_a_scale(some[~_is_among(some, far) | (some < 10)]), *_lone_zero(some)}
    )


def _after_a_scale(values: Floats) -> list[float]:
    """Surveys write 7, 8 and 9 for refused and not known. A count would thin out before them."""
    scale, codes = values[values < _SURVEY_CODES[0]], distinct(values[values >= _SURVEY_CODES[0]])
    points = distinct(scale).tolist()
    if points not in _SHORT_SCALES or not set(codes) <= set(_SURVEY_CODES):
        return []
    ends_abruptly = np.count_nonzero(scale == points[-1]) >= max(5, 0.02 * len(scale))
    return codes.tolist() if ends_abruptly and len(scale) > 0.6 * len(values) else []


def _lone_zero(values: Floats) -> list[float]:
    """No one has a blood pressure of 0: the others keep well away from it."""
    others = np.sort(values[values > 0])
    if (
        np.fmin.reduce(values) != 0
        or len(others) < len(values) / 2
        or len(distinct(others)) < _LEAST_BESIDE_ZERO
    ):
        return []
    least, low, median = others[[0, len(others) // 10, len(others) // 2]]
    return [0.0] if median > 3 * (median - low) and least > median / 5 else []


def _codes(run: Pipeline, column: Column) -> list[int]:
    """The values of a column that looks more like codes than like counts or measurements."""
    numbers = column.numbers
    if len(set(np.nan_to_num(numbers[:60]).tolist())) > 21:
        return []
    rows = run.division.sample[:: len(run.division.sample) // _SAMPLE + 1]
    rows = rows[~np.isnan(numbers[rows.positions])]
    values, places, counts = np.unique(
        numbers[rows.positions], return_inverse=True, return_counts=True
    )
    if not 3 <= len(values) <= min(20, len(rows) / 8) or (values % 1).any():
        return []
    numbered = values[0] in (0, 1) and len(values) <= 5 and (np.diff(values) == 1).all()
    # Counts start at zero and tail off.
    tails_off = values[0] == 0 and counts[-1] < 0.25 * counts.max()
    likely = _CODE_WORDS.search(column.name)
    if not likely and numbered and not tails_off:
        table = np.zeros((len(values), len(run.outcome.classes)))
        np.add.at(table, (places, run.outcome.classes_of(rows)), rows.weights)
        return [int(value) for value in values] if _is_crooked(table) else []
    return [int(value) for value in values] if likely else []


def _is_crooked(counts: Floats) -> bool:
    """Whether the classes' shares leave a straight line: Pearson's χ² beyond that for a trend."""
    counts = counts[:, counts.any(axis=0)]
    sizes, shares = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    residuals = (counts - np.outer(sizes, shares)) / np.sqrt(np.outer(sizes, shares))
    steps = np.arange(len(sizes)) - np.average(np.arange(len(sizes)), weights=sizes)
    trend = steps * np.sqrt(sizes) / np.sqrt(steps**2 @ sizes)
    beyond = np.square(residuals).sum() - np.square(trend @ residuals).sum()
    return chi2_p(float(beyond), (len(sizes) - 2) * (len(shares) - 1)) < 0.01


def _far_codes(values: Floats) -> list[float]:
    """The well-known codes that lie beyond a wide gap, at either end."""
    seen = distinct(values)
    if len(usual := seen[~_is_among(seen, _CODES)]) < 2:
        return []
    (low, high), gaps = usual[[0, -1]], np.diff(seen)
    # Below values that are never negative, a narrower gap tells.
    wide_below = max((high - low) / 4, 1) if low >= 0 else max(high - low, _LEAST_GAP)
    below = seen[:-1][(seen[:-1] < min(low, 0)) & (gaps > wide_below)]
    above = seen[1:][(seen[1:] > high) & (gaps > max(high - low, abs(high) / 10, _LEAST_GAP))]
    outlying = (seen <= below.max(initial=-np.inf)) | (seen >= above.min(initial=np.inf))
    return [float(code) for code in seen[outlying]]


def _identifies(values: Floats) -> bool:
    head = values[:500][~np.isnan(values[:500])]
    if len(head) <= FEW_LEVELS or head.min() < 10 ** (_IDENTIFIER_DIGITS - 1) or (head % 1).any():
        return False
    digits = len(f"{head.max():.0f}")
    return bool(head.min() >= 10 ** (digits - 1) and len(distinct(head)) == len(head))
