"""Which rows the exported file holds: those in use, and below them each imputation's."""

from collections.abc import Callable
from operator import attrgetter

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.prepare.variables import Values, Variable
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats, Ints

PARTS = ("train", "test", "unscored", "drawn")
_TRAIN, _TEST, _UNSCORED, _DRAWN = range(len(PARTS))


class Layout:
    def __init__(self, analysis: Analysis) -> None:
        # A twin that divides the rows' counts has rows of its own.
        self._runs = [analysis]
        if analysis.plan.divides_counts and analysis.twin:
            self._runs.append(analysis.twin)
        self._sides = [side for run in self._runs for side in (run.rows.train, run.test_rows)]
        positions = np.concatenate([side.positions for side in self._sides])
        self._order = np.argsort(positions, kind="stable")
        self._positions = positions[self._order]
        self._drawn = [
            (run.imputations, number, run.imputations.completed(number))
            for run in (analysis, analysis.twin)
            if run and run.imputations
            for number in range(len(run.imputations))
        ]
        self.has_draws = bool(self._drawn)
        self.has_other_rows = self.has_draws or len(self._runs) > 1
        self.row_count = len(positions) + sum(len(rows) for *_, rows in self._drawn)

    def each(self, values: Callable[[Rows], Values]) -> Values:
        used = np.concatenate([values(side) for side in self._sides])[self._order]
        return np.concatenate([used, *(values(rows) for *_, rows in self._drawn)])

    def read(self, variable: Variable) -> Values:
        return self.each(lambda r: variable.read(r.table.columns[variable.name])[r.positions])

    @property
    def counts(self) -> Floats:
        return self.each(attrgetter("weights"))

    def numbers(self, role: str) -> Floats:
        """One of the arrays of `Rows`."""
        return self.each(attrgetter(role)).astype(float)

    @property
    def imputations(self) -> Floats:
        """From 1. The rows in use have 0."""
        drawn = (np.full(len(rows), number + 1.0) for _, number, rows in self._drawn)
        return np.concatenate([np.zeros(len(self._positions)), *drawn])

    def parts(self, run: Analysis) -> Ints:
        """What each row is to the model, or to its twin."""
        if run in self._runs:
            numbers = np.repeat(range(len(self._sides)), list(map(len, self._sides)))[self._order]
            sides = [numbers == 2 * self._runs.index(run) + part for part in (_TRAIN, _TEST)]
        else:
            sides = [np.isin(self._positions, s.positions) for s in (run.rows.train, run.test_rows)]
        drawn = (
            np.full(len(rows), _DRAWN if imputations is run.imputations else _UNSCORED)
            for imputations, _, rows in self._drawn
        )
        return np.concatenate([np.select(sides, [_TRAIN, _TEST], _UNSCORED), *drawn])
