"""Follows the solutions as the strength falls, working only on the terms that may matter."""

import numpy as np

from logit_engine.fit.shrunk.metric import Penalty
from logit_engine.fit.shrunk.problem import Problem
from logit_engine.fit.shrunk.solver import Solver
from logit_engine.support.arrays import Floats, Ints

_ALL_AT_ONCE = 60  # columns, up to which screening saves nothing


class Walker:
    """Terms come into play by the strong rule, and the others are checked after each solution."""

    def __init__(self, problem: Problem, start: Floats, mix: float) -> None:
        self._whole, self._mix = problem, mix
        count, points = len(problem.columns), np.tile(start, (len(problem.shares), 1))
        self._picks: Ints = np.arange(count if not mix or count <= _ALL_AT_ONCE else 1)
        self.solver = Solver(
            problem.only(self._picks), points.take(problem.coordinates(self._picks), 1)
        )
        self._steepest = np.zeros(count)  # the slopes of the columns that are out of play
        self._earlier: list[Floats] = []
        self._strength: float | None = None
        self._look_outside()

    @property
    def point(self) -> Floats:
        """Of the fit on all rows."""
        return self._in_whole(self.solver.points[:1]).ravel()

    def refine(self, problem: Problem, point: Floats) -> None:
        """Goes back to `point`, with the one fit of a Problem that has the same columns."""
        own = point[problem.coordinates(self._picks)]
        self.solver = self.solver.narrowed(problem.only(self._picks), own)
        self._whole, self._earlier, self._strength = problem, [], None
        self._steepest[:] = 0

    def go_to(self, strength: float, tolerance: float) -> bool:
        """Whether it got there."""
        penalty, last = Penalty.of(strength, self._mix), self._strength or strength
        self._admit(self._mix * (strength - (last - strength)))
        guess = self._guess(penalty)
        while True:
            is_settled, guess = self.solver.settle(penalty, tolerance, guess), None
            self._look_outside()
            # A slope just over the limit would gain less than the tolerance.
            slack = np.sqrt(tolerance * self.solver.loss.mean() / 10)
            if self._steepest.max() <= penalty.l1 + slack:
                break
            self._admit(0.95 * penalty.l1)
        self._strength, self._earlier = strength, [*self._earlier[-2:], self.solver.points.copy()]
        return is_settled

    def _guess(self, penalty: Penalty) -> Floats | None:
        """The path goes on as it came, and a coefficient that it takes through zero stops there."""
        if len(self._earlier) < 3:
            return None
        first, second, third = self._earlier
        before, last = second - first, third - second
        growth = np.vecdot(last, before) / (np.vecdot(before, before) + 1e-30)
        guess: Floats = third + growth.clip(0.5, 1.3 if not penalty.l1 else 1)[:, None] * last
        if penalty.l1:
            guess[(guess * third <= 0) & self.solver.problem.is_shrunk] = 0
        return guess

    def _in_whole(self, points: Floats) -> Floats:
        whole = np.zeros((len(points), len(self._whole.column_of)))
        whole[:, self._whole.coordinates(self._picks)] = points
        return whole

    def _look_outside(self) -> None:
        whole = self._whole
        if len(self._picks) < len(whole.columns):
            slopes = whole.at(self._in_whole(self.solver.points), np.arange(len(whole.shares)))[1]
            by_column = np.abs(slopes[:, whole.family.cut_count :]).reshape(-1, len(whole.columns))
            self._steepest = by_column.max(axis=0)
        self._steepest[self._picks] = 0

    def _admit(self, limit: float) -> None:
        """The columns whose slope is over the limit, but not many more than are in play."""
        new = np.flatnonzero(self._steepest > max(limit, 0))
        if not len(new):
            return
        new = new[np.argsort(-self._steepest[new], kind="stable")][: len(self._picks) + 200]
        picks, whole = np.sort(np.append(self._picks, new)), self._whole
        if len(picks) > 0.6 * len(whole.columns):
            picks = np.arange(len(whole.columns))
        problem = whole.only(picks)
        places = problem.coordinates(np.searchsorted(picks, self._picks))
        self.solver.widen(problem, places)
        earlier = [np.zeros_like(self.solver.points) for _ in self._earlier]
        for wider, points in zip(earlier, self._earlier, strict=True):
            wider[:, places] = points
        self._picks, self._earlier = picks, earlier
