"""One Hessian for many steps back through a wide logit model of two classes.

Its inverse is downdated as terms go. It is then no longer the Hessian at the optimum, so Wald
statistics are not quite right, but it still gives sure floors for the likelihood ratios.
"""

from typing import Any

import numpy as np

from logit_engine.design.design import LocalChunks
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import hessian_dearness
from logit_engine.fit.shifts import Shifts
from logit_engine.select.duality import Sizes, least_rises
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.threads import in_parallel

_MOST_CELLS = 100_000_000  # of the model matrix, since another of its size is kept
_MOST_LOST = 250
_MOST_DRIFT = 0.015  # the mean square of the relative change in the rows' curvatures
_CACHED_CELLS = 200_000


class Downdated:
    """The covariance of the terms that are left, with those of an array's operators that it needs.

    Writing it out after each step would cost as much as a pass over the rows.
    """

    __array_priority__ = 100  # so that `array @ self` comes here

    def __init__(self, first: Floats) -> None:
        self._first, self._variances = first, first.diagonal().copy()
        self.places = np.arange(len(first))  # among the first terms
        self._room = np.empty((_MOST_LOST, len(first)))

    @property
    def lost(self) -> Floats:
        """Its transpose times itself is what the first covariance has lost."""
        return self._room[: len(self._first) - len(self.places)]

    def drop(self, place: int) -> None:
        own, lost = self.places[place], self.lost
        row = self._first[own] - lost[:, own] @ lost
        self._room[len(lost)] = row / row[own] ** 0.5
        self._variances -= row**2 / row[own]
        self.places = np.delete(self.places, place)

    def diagonal(self) -> Floats:
        return self._variances[self.places]

    def __getitem__(self, chosen: Any) -> Floats:
        """Whole rows, or the block that `np.ix_` names."""
        both = chosen if isinstance(chosen, tuple) else (chosen, slice(None))
        rows, columns = (self.places[each].ravel() for each in both)
        whole = self._first[rows] - self.lost[:, rows].T @ self.lost
        return np.asarray(whole[:, columns])

    def __rmatmul__(self, rows: Floats) -> Floats:
        whole = np.zeros((*rows.shape[:-1], len(self._first)))
        whole[..., self.places] = rows
        return np.asarray(whole @ self._first - whole @ self.lost.T @ self.lost)[..., self.places]

    def __matmul__(self, columns: Floats) -> Floats:
        return (columns.T @ self).T


class Downdates:
    """A term's pull is the covariance's row times the model matrix: how it moves each row."""

    @staticmethod
    def suit(likelihood: Likelihood) -> bool:
        design = likelihood.design
        is_held = isinstance(design.chunks, LocalChunks) and not design.many_levels
        fits = is_held and design.row_count * len(design.terms) < _MOST_CELLS
        return fits and likelihood.is_plain_logit and hessian_dearness(likelihood) > 1

    def __init__(self, likelihood: Likelihood, parameters: Floats, covariance: Floats) -> None:
        self.covariance = Downdated(covariance)
        self.shifts = Shifts.of(likelihood, parameters, covariance.diagonal())
        chunks, design = [own.chunk for own in self.shifts.rows], likelihood.design
        by_slot = np.zeros((len(covariance), design.width), chunks[0].numbers.dtype)
        by_slot[:, design.slots] = covariance
        self._first_pulls = np.hstack(list(in_parallel(lambda c: c.times(by_slot), chunks)))
        self._lost_by_row = np.empty((_MOST_LOST, design.row_count), by_slot.dtype)
        self._first_bends = self._bends(self.shifts, parameters)  # each row's curvature
        self._weights = np.hstack([c.counts for c in chunks]) * self._first_bends
        self._stretches = np.ones(design.row_count)  # those curvatures over the present ones
        # Ceilings on each pull's fourth norm and on its largest move, which downdates loosen.
        self._norms = np.full((2, len(covariance)), np.inf)

    @staticmethod
    def _bends(shifts: Shifts, parameters: Floats) -> Floats:
        return shifts.likelihood.family.link.information(shifts.predictors(parameters)[0])[0]

    def move_to(self, parameters: Floats, gone: Ints) -> bool:
        """To the optimum without the terms in those places. False if a new Hessian is due."""
        covariance, shifts = self.covariance, self.shifts.without(gone)
        stretches = self._first_bends / self._bends(shifts, parameters)
        drift = np.average((stretches - 1) ** 2, weights=self._weights / stretches)
        if len(covariance.lost) + len(gone) > _MOST_LOST or not drift < _MOST_DRIFT:
            return False
        self.shifts, self._stretches = shifts, stretches
        for place in gone[::-1].tolist():
            own, (pull,) = covariance.places[place], self._pulls(np.array([place]))
            covariance.drop(place)
            row = covariance.lost[-1]
            self._lost_by_row[len(covariance.lost) - 1] = pull / row[own]
            self._norms += self._norms_of(pull[None]) * np.abs(row / row[own])
        return True

    def _pulls(self, places: Ints) -> Floats:
        own, lost = self.covariance.places[places], self.covariance.lost
        by_row = self._lost_by_row[: len(lost)]
        return np.asarray(self._first_pulls[own] - lost[:, own].T.astype(by_row.dtype) @ by_row)

    def _norms_of(self, pulls: Floats) -> Floats:
        largest = np.abs(pulls).max(axis=1)
        fourths = np.square(np.square(pulls / largest[:, None])) @ self._weights.astype(pulls.dtype)
        return np.array([fourths**0.25 * largest, largest])

    @property
    def least_share(self) -> float:
        """Of the Hessian's curvature that any row still has."""
        return 1 / float(self._stretches.max())

    def least_ratios(self, places: Ints, estimates: Floats, rival: float) -> Floats:
        """Floors for the likelihood ratio of each of these terms: close ones, if below `rival`."""
        own, stretches, weights = self.covariance.places[places], self._stretches, self._weights
        # By Hölder's inequality, the norms bound the sizes of the moves under any curvatures.
        fourth, largest = self._norms[:, own]
        with np.errstate(invalid="ignore"):
            excess = fourth**2 * (weights @ np.square((stretches - 1).clip(min=0))) ** 0.5
            cubes = fourth**3 * (weights @ np.square(np.square(np.square(stretches)))) ** 0.25
            squares = self.covariance.diagonal()[places] + excess
            floors = least_rises(estimates, Sizes(squares, cubes, largest * stretches.max()))
        near, size = np.flatnonzero(~(floors > rival)), max(_CACHED_CELLS // len(weights), 8)

        def closer(part: Ints) -> None:
            pulls = self._pulls(places[part])
            self._norms[:, own[part]] = self._norms_of(pulls)
            pulls *= stretches.astype(pulls.dtype)
            floors[part] = least_rises(estimates[part], Sizes.of(pulls, weights / stretches))

        list(in_parallel(closer, [near[at : at + size] for at in range(0, len(near), size)]))
        return floors
