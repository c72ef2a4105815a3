"""Proximal quasi-Newton steps for all fits of a Problem, which is cut down to the terms in play.

A Metric is made from the fit on all rows, and is kept until the passes that it wastes would have
paid for a new one. Secant updates make up for its age, and for how the folds differ.
"""

import numpy as np

from logit_engine.fit.shrunk.descent import FEW_COORDINATES
from logit_engine.fit.shrunk.metric import Metric, Penalty
from logit_engine.fit.shrunk.problem import Problem
from logit_engine.fit.shrunk.secants import Secants
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.progress import report

_MOST_ITERATIONS = 2000
_EASY_ITERATIONS = 12
_SMALL_CORE = 400  # up to here, sparse terms are in it too
_LARGEST_CORE = 2500
_STEP_COST = 5e5  # nanoseconds of Python


class Solver:
    def __init__(self, problem: Problem, points: Floats) -> None:
        self.problem, self.points = problem, points
        self._metric: Metric | None = None
        self._secants = Secants()
        self._stiffness = np.ones(len(points))
        self._wasted = 0.0
        self._is_hard = False

    def widen(self, problem: Problem, places: Ints) -> None:
        """Goes on with further coordinates. `places` are those of the present ones among them."""
        size = len(problem.column_of)

        def spread(values: Floats) -> Floats:
            wider = np.zeros((len(values), size))
            wider[:, places] = values
            return wider

        self.problem, self.points = problem, spread(self.points)
        self._secants = self._secants.changed(spread)
        self._metric = self._metric and self._metric.among(places, size)

    def narrowed(self, problem: Problem, point: Floats) -> "Solver":
        """For the fit on all rows alone, with what has been learned of its Hessian."""
        solver = Solver(problem, point[None])
        solver._metric, solver._stiffness = self._metric, self._stiffness[:1]
        solver._is_hard = self._is_hard
        return solver

    def settle(self, penalty: Penalty, tolerance: float, guess: Floats | None = None) -> bool:
        """Whether less than `tolerance` came to be left to gain in each fit.

        The last step is taken but not checked, so `loss` and `held_out` are from just before it.
        """
        live = everyone = np.arange(len(self.points))
        self.loss, self._slopes, self.held_out = self.problem.at(
            self.points if guess is None else guess, everyone
        )
        if guess is not None:
            if not np.isfinite(self.loss).all():
                return self.settle(penalty, tolerance)
            self.points = guess
        for iteration in range(_MOST_ITERATIONS // (10 if self.problem.is_rough else 1)):
            report("Fitting", iteration)
            self._is_hard |= iteration > _EASY_ITERATIONS * (1 if self.problem.is_rough else 5)
            if iteration or not self._metric:
                self._renew_metric(penalty, len(live))
            ends, left = self._proposal(penalty, live)
            is_done = left < tolerance
            self.points[live[is_done]] = ends[is_done]
            live, ends = live[~is_done], ends[~is_done]
            if not len(live):
                return True
            if not self._search(penalty, live, ends):
                break
        return False

    def _renew_metric(self, penalty: Penalty, live: int) -> None:
        problem = self.problem
        is_member = problem.is_shrunk.copy()
        if penalty.l1:
            is_member &= self.points.any(axis=0) | (np.abs(self._slopes).max(axis=0) > penalty.l1)
        if is_member.sum() > _SMALL_CORE:
            is_member &= problem.column_of < problem.columns.dense_count
        step_cost, most = _STEP_COST + problem.pass_cost(live), _LARGEST_CORE
        if penalty.l1 and not self._is_hard:
            # Descent on a large core would load Numba, which takes longer than most paths.
            most = min(most, FEW_COORDINATES)
        members = np.flatnonzero(is_member & (is_member.sum() <= most))
        size = len(members)
        cost = problem.row_count * size * (2 + size * (0.02 if problem.is_rough else 0.04))
        cost += (4 + problem.equations) * problem.pass_cost(1) + _STEP_COST * problem.equations
        cost += 20 * size**2 if penalty.l1 else 0.2 * size**3
        self._wasted += step_cost
        if is_due := self._wasted > cost:
            self._wasted = 0
        if is_due or not self._metric:
            is_affordable = is_due or cost < 10 * step_cost
            self._metric = Metric.of(problem, self.points[0], members[: size * is_affordable])

    def _proposal(self, penalty: Penalty, fits: Ints) -> tuple[Floats, Floats]:
        """Where each fit should go, and about twice what it has left to gain."""
        metric, is_shrunk = self._metric, self.problem.is_shrunk
        assert metric
        points, slopes, targets = self.points[fits], self._slopes[fits], []
        is_sharp, ridge = is_shrunk & bool(penalty.l1), penalty.l2 * is_shrunk

        def promise(slopes: Floats, ends: Floats) -> Floats:
            return np.asarray(
                -np.vecdot(slopes, ends - points) - self._dearer(penalty, points, ends)
            )

        def solve(shift: Floats) -> tuple[Floats, Floats]:
            targets.append(metric.step(points, slopes + shift, penalty, self._stiffness[fits]))
            return targets[0] - points, promise(slopes + shift, targets[0])

        gradient = slopes + penalty.l1 * is_shrunk * np.sign(points) + ridge * points
        step, left = self._secants.around(solve, fits, gradient, (points != 0) | ~is_sharp, ridge)
        # The Metric's step settles which coefficients are zero, and the signs of the others.
        ends = np.where(is_sharp & ((points + step) * targets[0] <= 0), 0, points + step)
        # Among correlated terms, holding one back undoes what the others made up for.
        harm = 10 * np.square(ends - points - step) @ metric.diagonal
        if (is_misled := promise(slopes, ends) - harm < 0.1 * left).any():
            self._secants.forget(own := fits[is_misled])
            ends[is_misled] = metric.step(
                points[is_misled], slopes[is_misled], penalty, self._stiffness[own]
            )
            left[is_misled] = promise(slopes, ends)[is_misled]
        return ends, left

    def _dearer(self, penalty: Penalty, before: Floats, after: Floats) -> Floats:
        """The penalty's rise, term by term so that a small one keeps its digits."""
        rise = penalty.l1 * (np.abs(after) - np.abs(before))
        if penalty.l2:
            rise += penalty.l2 / 2 * (after - before) * (after + before)
        return np.asarray(rise @ self.problem.is_shrunk)

    def _search(self, penalty: Penalty, fits: Ints, ends: Floats) -> bool:
        """Moves each fit towards its end, as far as pays. False if one cannot move at all."""
        before, slopes_before = self.points.copy(), self._slopes.copy()
        rounding = 1e-5 if self.problem.is_rough else 1e-12
        for _ in range(40):
            loss, slopes, held_out = self.problem.at(ends, fits)
            step, dearer = ends - before[fits], self._dearer(penalty, before[fits], ends)
            first, last = np.vecdot(slopes_before[fits], step), np.vecdot(slopes, step)
            rise = loss - self.loss[fits]
            # Where rounding hides the loss's change, the slopes at both ends still tell it.
            rise = np.where(np.abs(rise) < rounding * self.loss[fits], (first + last) / 2, rise)
            pays = rise + dearer <= 1e-4 * (first + dearer)
            moved = fits[pays]
            self.points[moved], self._slopes[moved] = ends[pays], slopes[pays]
            self.loss[moved], self.held_out[moved] = loss[pays], held_out[pays]
            if pays.all():
                self._learn(self.points - before, self._slopes - slopes_before)
                return True
            fits, promise, excess = fits[~pays], -(first + dearer)[~pays], (rise - first)[~pays]
            lengths = np.nan_to_num(promise / (2 * excess + 1e-300)).clip(0.05, 0.5)
            ends = before[fits] + lengths[:, None] * step[~pays]
        return False

    def _learn(self, moved: Floats, change: Floats) -> None:
        assert self._metric
        self._secants = self._secants.plus(moved, change)
        is_outside = (moved != 0) & self.problem.is_shrunk
        is_outside[:, self._metric.members] = False
        own = change * is_outside
        is_known = (bend := np.vecdot(moved, own)) > 0
        found = np.vecdot(own, own / self._metric.diagonal)[is_known] / bend[is_known]
        # Beside a core, much of the change is from the core's moves.
        limits = (1, 3) if len(self._metric.members) else (0.01, 100)
        self._stiffness[is_known] = found.clip(*limits)
