"""What stands in for the Hessian of every fit: a matrix for a core, and a diagonal for the rest."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from logit_engine.fit.shrunk.descent import descend
from logit_engine.fit.shrunk.problem import Problem
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record


@record
class Penalty:
    """l1 ‖β‖₁ + l2 ‖β‖² / 2."""

    l1: float
    l2: float

    @classmethod
    def of(cls, strength: float, mix: float) -> "Penalty":
        return cls(strength * mix, strength * (1 - mix))


@record
class _Core:
    """The intercepts are solved for first, which centres the other terms."""

    inverse: Floats  # of the intercepts' own block
    loadings: Floats  # how each intercept makes up for a move of each other coordinate
    hessian: Floats  # of the others, after that

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """Which serves a ridge of any strength."""
        values, axes = np.linalg.eigh(self.hessian)
        return values.clip(min=0), axes


@record
class Metric:
    free: Ints
    members: Ints  # of the core, but for the free ones
    core: _Core
    diagonal: Floats
    is_rough: bool

    @classmethod
    def of(cls, problem: Problem, point: Floats, members: Ints) -> "Metric":
        free = np.flatnonzero(problem.is_free)
        both = np.sort(np.append(free, members))
        hessian, diagonal = problem.curvature(point, both)
        # Terms may repeat each other, or have only rows that are predicted beyond doubt.
        damping = 1e-5 if problem.is_rough else 1e-12
        floor = 1e-3 * damping * float(diagonal[free].mean()) + 1e-30
        hessian[np.diag_indices(len(both))] += damping * hessian.diagonal() + floor
        own, others = (np.searchsorted(both, each) for each in (free, members))
        inverse, crossed = np.linalg.inv(hessian[np.ix_(own, own)]), hessian[own][:, others]
        loadings = inverse @ crossed
        core = _Core(inverse, loadings, hessian[others].take(others, 1) - crossed.T @ loadings)
        return cls(free, members, core, diagonal.clip(min=floor), problem.is_rough)

    def among(self, places: Ints, size: int) -> "Metric":
        """With further coordinates, which are taken to be as curved as an intercept."""
        diagonal = np.full(size, self.diagonal[self.free].mean())
        diagonal[places] = self.diagonal
        free, members = places[self.free], places[self.members]
        return replace(self, free=free, members=members, diagonal=diagonal)

    def step(self, points: Floats, slopes: Floats, penalty: Penalty, stiffness: Floats) -> Floats:
        """Where the quadratic plus the penalty is least. `slopes` are of the loss alone.

        Terms outside the core may pull together, so each fit's diagonal is times its `stiffness`.
        """
        bends = stiffness[:, None] * self.diagonal
        pulls = points * bends - slopes
        found = (pulls - pulls.clip(-penalty.l1, penalty.l1)) / (bends + penalty.l2)
        core, beta, by_free = self.core, points.take(self.members, 1), slopes[:, self.free]
        slope = slopes.take(self.members, 1) - by_free @ core.loadings
        if not len(self.members):
            own = beta
        elif penalty.l1:
            l1, l2 = (np.full(len(points), each) for each in (penalty.l1, penalty.l2))
            own = descend(beta, slope, core.hessian, l1, l2, self.is_rough)
        else:
            values, axes = core.spectrum
            own = beta - ((slope + penalty.l2 * beta) @ axes / (values + penalty.l2)) @ axes.T
        found[:, self.members] = own
        moves = by_free @ core.inverse + (own - beta) @ core.loadings.T
        found[:, self.free] = points[:, self.free] - moves
        return np.asarray(found)
