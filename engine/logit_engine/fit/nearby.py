"""Many fits near one optimum, each with one contrast held, stepped together by its Hessian.

A pass for one fit is bound by reading the rows. For a hundred at once it is one matrix product.
"""

from collections.abc import Callable

import numpy as np

from logit_engine.design.products import Covariance
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import CLOSE
from logit_engine.fit.shifts import Shifts
from logit_engine.support.arrays import Floats
from logit_engine.support.lazy import lazy
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_MOST_STEPS = 12
_SLOWEST = 0.3  # rate at which the decrement may fall
_LEAST_MISS = 0.1
_SHARE, _LARGE = 50, 500  # rows that one thread multiplies, and the matrix's for that to pay
_NEAR_ENOUGH = 1e-3  # to the wanted root, for Newton's step to do the rest


@record
class Held:
    """NaN for a fit that is too far away for the Hessian to serve."""

    parameters: Floats  # (fits, parameters)
    losses: Floats
    distances: Floats  # of each contrast from its estimate


@record
class Optimum:
    """Of a likelihood with independent rows and no penalty."""

    likelihood: Likelihood
    parameters: Floats
    loss: float
    covariance: Covariance  # the inverse of the Hessian

    @property
    def at_once(self) -> int:
        """How many fits should go together."""
        numbers = self.likelihood.design.numeric_count
        return max(min(max(numbers, 8), 128) // self.likelihood.family.equations, 1)

    @lazy
    def at_each(self) -> Callable[[Floats], tuple[Floats, Floats]]:
        if not Shifts.pay(self.likelihood):
            return self.likelihood.at_each
        return Shifts.of(self.likelihood, self.parameters, self.covariance.diagonal()).at_each

    def _times_covariance(self, rows: Floats) -> Floats:
        """Most contrasts weigh one parameter."""
        used = np.flatnonzero(rows.any(axis=0))
        if len(used) > len(rows) or self.likelihood.design.many_levels:
            return np.asarray(rows @ self.covariance)
        return rows[:, used] @ self.covariance[used]

    @np.errstate(all="ignore")
    def holding(self, contrasts: Floats, distances: Floats | None = None, root: float = 0) -> Held:
        """With each contrast moved by its distance, or until the likelihood ratio has this root."""
        along = self._times_covariance(contrasts)
        variances = (along * contrasts).sum(axis=1)
        along /= variances[:, None]
        distances = root * np.sqrt(variances) if distances is None else distances.copy()
        parameters = self.parameters + distances[:, None] * along
        losses, before = np.full(len(along), np.nan), np.full(len(along), np.inf)
        going = np.arange(len(along))
        for done in range(_MOST_STEPS):
            report("Fitting", done)
            if not len(going := going[[self.likelihood.admits(parameters[at]) for at in going]]):
                break
            values, gradients = self.at_each(parameters[going])
            pulls = (gradients * along[going]).sum(axis=1)
            steps = in_shares(gradients, self.covariance)
            steps -= along[going] * (pulls * variances[going])[:, None]
            decrements = np.abs((gradients * steps).sum(axis=1))
            values -= decrements / 2
            # That is wrong by as much of the decrement as the last step missed its own aim.
            misses = np.sqrt(decrements / before[going]).clip(_LEAST_MISS, 1) if done else 1
            is_done = decrements * misses < CLOSE
            if root:
                reached = np.sqrt(2 * (values - self.loss))
                further = (root - reached) * reached / np.where(pulls > 0, pulls, np.nan)
                distances[going] += further
                steps -= further[:, None] * along[going]
                is_done &= np.abs(root - reached) < _NEAR_ENOUGH
            parameters[going] -= steps
            losses[going[is_done]] = values[is_done]
            is_going = ~is_done & (decrements < np.maximum(_SLOWEST * before[going], CLOSE))
            before[going] = decrements
            if not len(going := going[is_going]):
                break
        return Held(parameters, losses, np.where(np.isnan(losses), np.nan, distances))


def in_shares(rows: Floats, matrix: Covariance) -> Floats:
    """Their product, by several threads if it is large."""
    if rows.shape[1] < _LARGE or len(rows) < 2 * _SHARE:
        return np.asarray(rows @ matrix)
    shares = np.array_split(rows, len(rows) // _SHARE)
    return np.vstack(list(in_parallel(lambda share: share @ matrix, shares)))
