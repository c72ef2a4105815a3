"""Bins of a number or of a category's levels, and their evidence, from the training rows."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logit_engine.expressions.schema import groups_of
from logit_engine.expressions.tree import Constant, Type
from logit_engine.prepare.evidence import evidence_of, rows_per_weight
from logit_engine.prepare.levels import class_counts, pooled, pooled_name, reordered
from logit_engine.prepare.monotone import best_starts
from logit_engine.prepare.outcome import Outcome
from logit_engine.prepare.variables import MISSING_LEVEL, Bins, Category
from logit_engine.rows.slices import SLICES
from logit_engine.rows.summary import RowSummary
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.rounding import roundest
from logit_engine.table.columns import Column, Kind
from logit_engine.table.names import as_number, match


class FineSlices(NamedTuple):
    """Those of a number that have training rows."""

    counts: Floats  # (slices, non-events and events)
    lows: list[float]
    highs: list[float]

    def cut_before(self, at: int) -> float:
        return roundest(self.highs[at - 1], self.lows[at])


class Binner(NamedTuple):
    spec: Spec
    summary: RowSummary
    outcome: Outcome
    is_survey: bool

    def counts(self, category: Category) -> Floats:
        """(levels, non-events and events), in observations."""
        return self.observations(class_counts(category, self.outcome.category, self.summary))

    def evidence(self, category: Category) -> tuple[float, ...]:
        """Gaps that are only filled in with a level are no evidence of it."""
        known = (
            category if category.binned else replace(category, missing_level=category.blank_level)
        )
        return tuple(evidence_of(self.counts(known)).tolist())

    def of_number(self, column: Column) -> Category:
        name = column.name
        given = dict(self.spec.cuts).get(name)
        cuts = self._learned_cuts(name) if given is None else self._cuts_with_rows(name, given)
        counts = self.summary.slices(name, cuts).counts.sum(axis=1)
        type_ = Type.DATE if column.kind is Kind.DATE else Type.NUMBER
        ranges = groups_of([Constant(cut, type_) for cut in cuts]) if cuts else ("any",)
        levels = (*ranges, *[MISSING_LEVEL] * bool(counts[-1])) if counts[0] else (MISSING_LEVEL,)
        bins = Bins(
            name=name,
            levels=levels,
            spellings=ranges,
            level_of=tuple(range(len(ranges))),
            missing_level=len(levels) - 1 if counts[-1] else -1,
            cuts=cuts,
        )
        return self.open_to_all(self._with_reference(bins))

    def of_levels(self, category: Category) -> Category:
        """In the order of their rates. Like levels are pooled, unless the choices pool some."""
        apart, counts = category.blank_level, self.counts(category)
        own = np.array([at for at in range(len(counts)) if at != apart], int)
        if category.name in dict((*self.spec.merge, *self.spec.lump)) or not len(own):
            groups = list(own[_by_rate(counts[own]), None])
        else:
            groups = [own[group] for group in self._pools(counts[own])]
        groups += [np.array([apart])] * (apart >= 0)
        if category.name in dict(self.spec.reference):
            groups.sort(key=lambda group: 0 not in group)
        moved = np.full(len(counts) + 1, -1)
        for place, group in enumerate(groups):
            moved[group] = place
        return replace(
            category,
            levels=tuple(pooled_name([category.levels[at] for at in own]) for own in groups),
            level_of=tuple(moved[list(category.level_of)].tolist()),
            missing_level=int(moved[category.missing_level]),
            unseen_level=int(moved[category.unseen_level]),
        )

    def open_to_all(self, category: Category) -> Category:
        """What training never saw falls in the bin whose event rate is nearest that of all rows."""
        distances = np.abs(evidence_of(self.counts(category))).round(12)
        if category.blank_level >= 0 and len(distances) > 1:
            distances[category.blank_level] = np.inf
        nearest = int(distances.argmin())
        return replace(
            category,
            binned=True,
            missing_level=nearest if category.missing_level < 0 else category.missing_level,
            unseen_level=nearest if category.unseen_level < 0 else category.unseen_level,
        )

    def observations(self, weights: Floats) -> Floats:
        return weights * rows_per_weight(self.summary, self.is_survey)

    @property
    def least(self) -> float:
        return self.spec.bin_size * float(self.observations(self.summary.class_weights).sum())

    def fine(self, name: str) -> FineSlices:
        slices = self.summary.slices(name)
        filled = np.flatnonzero(slices.lows <= slices.highs)
        counts = pooled(self.outcome.category, self.summary.classes, slices.counts[filled].T).T
        lows, highs = slices.lows[filled].tolist(), slices.highs[filled].tolist()
        return FineSlices(self.observations(counts), lows, highs)

    def _learned_cuts(self, name: str) -> tuple[float, ...]:
        fine = self.fine(name)
        return tuple(map(fine.cut_before, best_starts(fine.counts, self.least)))

    def _cuts_with_rows(self, name: str, cuts: tuple[float, ...]) -> tuple[float, ...]:
        """A bin with no training row has no rate, so it joins the one below, or else above."""
        filled = np.flatnonzero(self.summary.slices(name, cuts).counts[:-1].any(axis=1))
        return tuple(cuts[at - 1] for at in filled[1:])

    def _pools(self, counts: Floats) -> list[Ints]:
        sizes = counts.sum(axis=1)
        is_rare = sizes < min(self.least, _rows_for_a_rate(counts[sizes < self.least]))
        units = [
            *np.flatnonzero(~is_rare)[:, None],
            *[np.flatnonzero(is_rare)] * is_rare.any().item(),
        ]
        sums = np.array([counts[unit].sum(axis=0) for unit in units])
        order = _by_rate(sums)
        firsts = np.arange(len(order))
        if len(order) > SLICES:
            ends = np.cumsum(sums[order].sum(axis=1))
            firsts = np.flatnonzero(np.diff(ends * SLICES // ends[-1], prepend=-1))
        starts = firsts[best_starts(np.add.reduceat(sums[order], firsts), self.least)]
        return [
            np.sort(np.concatenate([units[at] for at in order[start:end]]))
            for start, end in pairwise([0, *starts, len(order)])
        ]

    def _with_reference(self, bins: Bins) -> Category:
        """It is named by a number in it, since the cuts change with the rows."""
        if (typed := dict(self.spec.reference).get(bins.name)) is None:
            return bins
        if (number := as_number(typed)) is not None:
            reference = bins.levels[int(np.searchsorted(bins.cuts, number, side="right"))]
        elif match(typed, bins.levels) == MISSING_LEVEL:
            reference = MISSING_LEVEL
        else:
            raise Refusal(
                f"{bins.name} is binned, so its --reference is a number in the bin that is meant, "
                f"and not {typed}.",
                Fix.choose("reference"),
            )
        return reordered(bins, [reference, *(own for own in bins.levels if own != reference)])


def _by_rate(counts: Floats) -> Ints:
    return np.argsort((counts[:, 1] / counts.sum(axis=1)).round(12), kind="stable")


def _rows_for_a_rate(counts: Floats) -> float:
    """With fewer rows, a level's rate is more chance than fact, and it stays with others like it.

    The true spread of the levels' rates is what Pearson's χ² has beyond chance.
    """
    sizes, classes = counts.sum(axis=1), counts.sum(axis=0)
    if len(counts) < 2 or not classes.all():
        return np.inf
    expected = np.outer(sizes, classes) / sizes.sum()
    excess = float((np.square(counts - expected) / expected).sum()) - (len(counts) - 1)
    return float(sizes.sum() - sizes @ sizes / sizes.sum()) / excess if excess > 0 else np.inf
