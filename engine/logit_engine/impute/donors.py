"""Which rows may lend their value to which gaps."""

import numpy as np

from logit_engine.impute.subjects import Subjects
from logit_engine.prepare.variables import Category, Spline, Values, Variable
from logit_engine.support.arrays import Floats, Ints, Mask

Pool = tuple[Ints, Ints]  # donors, and the places among the gaps that they supply

_ENOUGH_DONORS, _DONORS_PER_GAP = 20_000, 4  # for the regression of a category
_FEWEST_IN_CLASS = 30  # donors, for a class to supply its own gaps
_FEWEST_REPEATS = 10  # that must agree, for a column to count as the group's


def donor_counts(subjects: Subjects, known: Mask) -> Floats:
    """In each class of the outcome."""
    counts = known if subjects.copies is None else known * subjects.copies
    return np.bincount(subjects.classes, counts).astype(float)


def pools_of(
    subjects: Subjects, variable: Variable, known: Mask, has_followers: bool
) -> tuple[Pool, ...]:
    """A line cannot tell how the outcome bends with a number, but donors of its class do."""
    classes, gaps = subjects.classes, np.flatnonzero(~known)
    if isinstance(variable, Category):
        return ((_thinned(subjects, np.flatnonzero(known), len(gaps)), np.arange(len(gaps))),)
    is_curved = has_followers or isinstance(variable, Spline)
    is_apart = is_curved & (donor_counts(subjects, known) >= _FEWEST_IN_CLASS)
    pool_of = np.where(is_apart, np.arange(len(is_apart)), -1)[classes[gaps]]
    return tuple(
        (np.flatnonzero(known & ((classes == k) | (k < 0))), np.flatnonzero(pool_of == k))
        for k in np.unique(pool_of)
    )


def _thinned(subjects: Subjects, donors: Ints, gap_count: int) -> Ints:
    """More add little, and cost much. All chains share them, so the draws show their error."""
    most = max(_ENOUGH_DONORS, _DONORS_PER_GAP * gap_count)
    if len(donors) <= most or subjects.copies is not None:
        return donors
    return np.sort(np.random.default_rng(0).choice(donors, most, replace=False))


def leaders_of(subjects: Subjects, known: Mask, values: Values) -> Ints | None:
    """Of a column that is the same throughout a group: for each gap, the row that it copies.

    That row is one that knows the value, or else the group's first, for which it is drawn.
    """
    if (groups := subjects.groups) is None:
        return None
    gaps, donors = np.flatnonzero(~known), np.flatnonzero(known)
    leader = np.zeros(groups.max() + 1, np.intp)
    for rows in (gaps, donors):
        present, firsts = np.unique(groups[rows], return_index=True)
        leader[present] = rows[firsts]
    agree = (values[leader[groups[donors]]] == values[donors]).all()
    has_repeats = len(donors) - len(present) >= _FEWEST_REPEATS
    return leader[groups[gaps]] if agree and has_repeats else None
