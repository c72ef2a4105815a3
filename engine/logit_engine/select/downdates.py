"""One Hessian for many steps back through a wide logit model of two classes.

Its inverse is downdated as terms go. It is then no longer the Hessian at the optimum, so Wald
statistics are not quite right, but it still gives sure floors for the likelihood ratios.
"""

from dataclasses import replace

import numpy as np

from logit_engine.design.design import LocalChunks
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import hessian_dearness
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

_MOST_CELLS = 100_000_000  # of the model matrix, since another of its size is kept
_MOST_LOST = 250
_MOST_DRIFT = 0.015  # the mean square of the relative change in the rows' curvatures
_CACHED_CELLS = 200_000


@record
class Downdates:
    covariance: Floats  # of the terms that are left
    places: Ints  # of those among the first terms
    pulls: Floats  # (first terms, rows): the first covariance times the model matrix
    lost_by_term: Floats  # the downdates of `pulls` are its transpose times `lost_by_row`
    lost_by_row: Floats
    counts: Floats
    first_bends: Floats  # each row's curvature in the Hessian
    bends: Floats  # and now

    @staticmethod
    def suit(likelihood: Likelihood) -> bool:
        design = likelihood.design
        is_held = isinstance(design.chunks, LocalChunks) and not design.many_levels
        fits = is_held and design.row_count * len(design.terms) < _MOST_CELLS
        return fits and likelihood.is_plain_logit and hessian_dearness(likelihood) > 1

    @classmethod
    def of(cls, likelihood: Likelihood, parameters: Floats, covariance: Floats) -> "Downdates":
        design, size = likelihood.design, len(covariance)
        by_slot = np.zeros((size, design.width))
        by_slot[:, design.slots] = covariance
        pulls = np.hstack(list(design.chunks.each(lambda chunk: chunk.times(by_slot))))
        counts = np.hstack(list(design.chunks.each(lambda c: c.weighted(np.ones(len(c))))))
        lost, bends = (np.empty((0, n)) for n in pulls.shape), _bends(likelihood, parameters)
        return cls(covariance, np.arange(size), pulls, next(lost), next(lost), counts, bends, bends)

    def at(self, likelihood: Likelihood, parameters: Floats, gone: Ints) -> "Downdates | None":
        """At the optimum without the terms in those places. None if a new Hessian is due."""
        bends = _bends(likelihood, parameters)
        drift = np.average((self.first_bends / bends - 1) ** 2, weights=self.counts * bends)
        if len(self.lost_by_row) + len(gone) > _MOST_LOST or not drift < _MOST_DRIFT:
            return None
        found = replace(self, bends=bends)
        for place in gone[::-1].tolist():
            found = found._without(place)
        return found

    def _without(self, place: int) -> "Downdates":
        error, by_term = self.covariance[place, place] ** 0.5, np.zeros(len(self.pulls))
        by_term[self.places] = self.covariance[place] / error
        places = np.delete(self.places, place)
        covariance = np.delete(np.delete(self.covariance, place, 0), place, 1)
        covariance -= np.outer(by_term[places], by_term[places])
        return replace(
            self,
            covariance=covariance,
            places=places,
            lost_by_term=np.vstack([self.lost_by_term, by_term]),
            lost_by_row=np.vstack([self.lost_by_row, self._pulls(np.array([place])) / error]),
        )

    def _pulls(self, places: Ints) -> Floats:
        own = self.places[places]
        return np.asarray(self.pulls[own] - self.lost_by_term[:, own].T @ self.lost_by_row)

    @property
    def least_share(self) -> float:
        """Of the Hessian's curvature that any row still has."""
        return float((self.bends / self.first_bends).min())

    def least_ratios(self, places: Ints, estimates: Floats) -> Floats:
        """Close floors for the likelihood ratio of each of these terms, by duality.

        Probabilities that balance all other terms bound the loss without this one from below. They
        are the fitted ones, each moved by `shifts` times its curvature.
        """
        weights, floors = self.counts * self.bends, np.empty(len(places))
        size, stretch = max(_CACHED_CELLS // len(weights), 8), self.first_bends / self.bends
        for part in (slice(start, start + size) for start in range(0, len(places), size)):
            shifts = np.abs(self._pulls(places[part]) * stretch)
            squares = np.square(shifts)
            variances = squares @ weights
            scales = np.abs(estimates[part]) / variances
            room = np.maximum(1 - scales * shifts.max(axis=1), 1e-12)
            wald = scales**2 * variances
            # The last part allows for the optimum's own tolerance.
            bent = scales**3 * ((squares * shifts) @ weights) / (3 * room)
            floors[part] = wald - bent - 1e-3 * np.sqrt(wald)
        return floors


def _bends(likelihood: Likelihood, parameters: Floats) -> Floats:
    beta, link = likelihood.layout.unpack(parameters)[1], likelihood.family.link
    each = likelihood.design.chunks.each(lambda chunk: link.information(chunk.linear(beta)[0])[0])
    return np.hstack(list(each))
