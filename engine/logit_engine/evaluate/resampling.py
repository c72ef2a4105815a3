"""Bootstrap draws under a study's design: rows, the copies behind counts, or whole groups."""

from dataclasses import replace

import numpy as np

from logit_engine.design.sampling import Sampling
from logit_engine.rows.kept import KeptColumn
from logit_engine.rows.sides import MOST_COPIES_SHUFFLED, copies_of, worth_of
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.lazy import lazy
from logit_engine.table.columns import Levels

_STREAM = 5


class Draws:
    """Of single rows. Each draw has its own random numbers, so they can be made in any order."""

    noun = "rows"

    def __init__(self, rows: Rows, seed: int) -> None:
        self._rows, self._seed = rows, seed

    def _random(self, number: int) -> "np.random.Generator":
        return np.random.default_rng([self._seed, _STREAM, number])

    def counts(self, number: int) -> Floats:
        """How much each of the rows counts in that draw."""
        size = len(self._rows)
        return np.bincount(self._random(number).integers(size, size=size), None, size).astype(float)

    def rows(self, number: int) -> Rows:
        counts = self.counts(number)
        return replace(self._rows, counts=counts)[np.flatnonzero(counts)]


class _OfCopies(Draws):
    """Frequency weights and trials, drawn as the rows written out would be."""

    def __init__(self, rows: Rows, seed: int) -> None:
        super().__init__(rows, seed)
        self.noun = "rows" if rows.classes is None else "trials"
        self._copies = copies_of(rows)

    def counts(self, number: int) -> Floats:
        copies, random, total = self._copies, self._random(number), int(self._copies.sum())
        if total > MOST_COPIES_SHUFFLED:
            return worth_of(self._rows, copies, random.multinomial(total, copies / total))
        times = np.bincount(random.integers(total, size=total), None, total)
        return worth_of(self._rows, copies, np.add.reduceat(times, np.cumsum(copies) - copies))


class _OfUnits(Draws):
    """Groups, or a survey's units within their strata.

    A survey draws one unit fewer than a stratum has, and weighs them up, after Rao and Wu: with two
    units to a stratum, full draws would vary half as much as surveys do. Units that have no row
    here, as outside a subpopulation, are drawn like the others.
    """

    def __init__(self, rows: Rows, seed: int, sampling: Sampling) -> None:
        super().__init__(rows, seed)
        self.noun = "sampling units" if sampling.is_survey else "groups"
        if sampling.drawn is None:
            assert rows.groups is not None
            self._groups, self._unit_of = np.unique(rows.groups, return_inverse=True)
            sizes = picks = np.array([len(self._groups)])
        else:
            sizes, picks = sampling.drawn, sampling.drawn - (sampling.drawn > 1)
            strata = rows.strata if sampling.strata is None else sampling.strata
            assert strata is not None
            # The units are numbered stratum by stratum.
            self._groups = np.argsort(strata, kind="stable")
            absent = sizes - np.bincount(strata, None, len(sizes))
            units = np.argsort(self._groups) + (np.cumsum(absent) - absent)[strata]
            self._unit_of = units if rows.groups is None else units[rows.groups]
        self._stratum_of = np.repeat(np.arange(len(sizes)), sizes)
        self._firsts = np.repeat(np.cumsum(sizes) - sizes, picks)
        self._bounds, self._spared = np.repeat(sizes, picks), sizes - picks
        scales = (sizes / picks.clip(min=1))[self._stratum_of[self._unit_of]]
        self._worth = scales if rows.counts is None else scales * rows.counts

    def _times(self, number: int) -> Ints:
        drawn = self._firsts + self._random(number).integers(self._bounds)
        return np.bincount(drawn, None, len(self._stratum_of))

    def counts(self, number: int) -> Floats:
        return np.asarray(self._times(number)[self._unit_of] * self._worth)

    def rows(self, number: int) -> Rows:
        """Written out, since a unit that is drawn twice is two units, and not one heavy one."""
        rows, times = self._rows, self._times(number)
        own = times[self._unit_of]
        picks = np.repeat(np.arange(len(rows)), own)
        copy = np.arange(len(picks)) - np.repeat(np.cumsum(own) - own, own)
        if rows.classes is not None:  # a row's events and its others stay neighbours
            order = np.lexsort((copy, rows.positions[picks]))
            picks, copy = picks[order], copy[order]
        drawn = (rows if rows.strata is None else replace(rows, counts=self._worth))[picks]
        if rows.groups is not None:
            # The copies take over the numbers of their stratum's groups.
            spared = (np.cumsum(self._spared) - self._spared)[self._stratum_of]
            firsts = np.cumsum(times) - times + spared
            groups = self._groups[firsts[self._unit_of[picks]] + copy].astype(np.int32)
            drawn = replace(drawn, groups=groups)
        is_new = (np.diff(drawn.positions, prepend=-1) != 0) | (np.diff(copy, prepend=0) != 0)
        kept = drawn.positions[is_new]
        columns = {name: _DrawnColumn(each, kept) for name, each in rows.table.columns.items()}
        table = replace(rows.table, columns=dict(columns), row_count=len(kept))
        return replace(drawn, table=table, positions=np.cumsum(is_new) - 1)


class _DrawnColumn(KeptColumn):
    """It still knows the levels that were not drawn, which --merge may name."""

    @lazy
    def levels(self) -> Levels:
        return self.whole.levels.take(self.rows)


def draws_of(rows: Rows, sampling: Sampling | None, seed: int) -> Draws:
    """`sampling` is that of the study's units, if it has any."""
    if sampling:
        return _OfUnits(rows, seed, sampling)
    return (Draws if rows.counts is None else _OfCopies)(rows, seed)
