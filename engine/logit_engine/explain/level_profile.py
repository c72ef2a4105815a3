"""Profile intervals for thousands of levels, in a model of two classes.

Holding a level's coefficient moves its own rows and the reference's. All others feel only a slight
shift of the slopes, so their loss is a quadratic. Each limit then costs a few dozen rows.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logit_engine.design.chunk import joined
from logit_engine.design.design import LocalChunks
from logit_engine.design.factor import Factor
from logit_engine.design.products import Covariance
from logit_engine.fit.links import Link
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.distributions import Z_95
from logit_engine.support.progress import report
from logit_engine.support.threads import in_parallel

_MOST_CELLS = 100_000_000  # of the other terms, which are written out
_ROWS_AT_ONCE = 20_000
_MOST_STEPS = 60
_SETTLED = 1e-11
_MOST_NEGLECTED = 2e-5  # of the loss, which is half as much of a standard error


class _State(NamedTuple):
    """For each of several fits."""

    value: Floats
    by_own: Floats  # the derivative by the level's own effect
    bend: Floats  # roughly the second one
    by_slopes: Floats
    weights: Floats  # each row's information


class _Levels:
    """Their rows as (levels, rows, …), padded with rows that count for nothing."""

    def __init__(self, link: Link, is_firth: bool, numbers: Floats, by_row: Floats) -> None:
        self._link, self._is_firth = link, is_firth
        self._eta, self._signs, self._counts = by_row
        self._bends = self._counts * link.tail(self._eta * self._signs)[2]
        self.centres = _mixed(self._bends, numbers) / self._bends.sum(axis=1, keepdims=True)
        self._numbers = numbers - self.centres[:, None]
        self._squares = np.square(self._numbers).sum(axis=2)
        self._first = self._whole(np.zeros(len(numbers)), np.zeros_like(self.centres))

    def at(self, own: Floats, slopes: Floats) -> _State:
        """What they add to the quadratic in the slopes that all levels make together."""
        now, first = self._whole(own, slopes), self._first
        value = now.value - first.value - np.vecdot(first.by_slopes, slopes)
        return now._replace(value=value, by_slopes=now.by_slopes - first.by_slopes)

    def _whole(self, own: Floats, slopes: Floats) -> _State:
        moves = (self._numbers @ slopes[..., None])[..., 0]
        eta = self._eta + own[:, None] + moves
        losses, pulls, bends = (self._counts * each for each in self._link.tail(eta * self._signs))
        value, bend = (losses - self._bends * moves**2 / 2).sum(axis=1), bends.sum(axis=1)
        pulls *= -self._signs
        if self._is_firth:
            # The determinant is the product of each level's information and that of the slopes,
            # to which one level adds so little that its trace tells the change.
            information, turns = self._link.information(eta)
            sizes = (bends := self._counts * information).sum(axis=1, keepdims=True)
            means = _mixed(bends, self._numbers) / sizes
            apart = self._squares - 2 * (self._numbers @ means[..., None])[..., 0]
            apart += np.vecdot(means, means)[:, None]
            value -= (np.log(sizes[:, 0]) + np.vecdot(bends, apart)) / 2
            pulls -= bends * turns * (1 / sizes + apart) / 2
            bend += np.vecdot(bends, information) / sizes[:, 0]
        by_slopes = _mixed(pulls - self._bends * moves, self._numbers)
        return _State(value, pulls.sum(axis=1), bend, by_slopes, bends)

    def skews(self) -> Floats:
        """A matrix whose greatest eigenvalue, once all levels are added, bounds the cubic part."""
        information, turns = self._link.information(self._eta)
        weights = self._counts * information * np.abs(turns) * np.sqrt(self._squares)
        return np.tensordot(weights[..., None] * self._numbers, self._numbers, ((0, 1), (0, 1)))

    def neglected(self, state: _State) -> Floats:
        """The root of what the trace leaves out of the penalty."""
        if not self._is_firth:
            return np.zeros(len(state.value))
        changes = (state.weights - self._first.weights)[..., None] * self._numbers
        return np.asarray(np.linalg.norm(changes.mT @ self._numbers, axis=(1, 2)) / 2)


def _mixed(weights: Floats, numbers: Floats) -> Floats:
    return np.asarray((weights[:, None] @ numbers)[:, 0])


def level_margins(fit: Fit, covariance: Covariance) -> Floats:
    """(parameters, 2), with NaN wherever it takes a whole fit to tell.

    `covariance` is the inverse of the Hessian of what the fit minimised.
    """
    likelihood, margins = fit.likelihood, np.full((len(fit.parameters), 2), np.nan)
    design, (border, levels) = likelihood.design, likelihood.sides
    is_plain = likelihood.family.name == "binomial" and likelihood.has_independent_rows
    is_held = (
        isinstance(design.chunks, LocalChunks) and design.row_count * len(border) < _MOST_CELLS
    )
    if not (levels.size and is_plain and is_held and fit.method in ("mle", "firth")):
        return margins
    assert fit.covariance is not None
    # The slopes are whitened, so that their information within the levels is the identity.
    slopes = np.ix_(border[1:], border[1:])
    root = np.linalg.cholesky(fit.covariance[slopes]).T
    inverse = np.linalg.solve(root.T, np.linalg.solve(root.T, covariance[slopes]).T)
    by_slot = np.zeros((len(root), design.width))
    by_slot[:, design.slots[border[1:]]] = root
    rows = joined(list(design.chunks.each(lambda chunk: chunk)))
    numbers, counts = rows.times(by_slot).T, rows.weighted(np.ones(len(rows)))
    eta = rows.linear(likelihood.layout.unpack(fit.parameters)[1])[0]
    by_row = np.array([eta, rows.y * 2.0 - 1, counts])
    owners = np.zeros(design.width, int)  # 0 for the reference, and any level without a term
    owners[design.slots[levels[0]]] = np.arange(1, levels.size + 1)
    owners = owners[rows.codes[-1]]
    order, sizes = owners.argsort(kind="stable"), np.bincount(owners, None, levels.size + 1)
    if not sizes[0]:
        return margins
    starts = np.cumsum(sizes) - sizes

    def gathered(some: Ints) -> _Levels:
        steps = np.arange(sizes[some].max())
        picks = order[starts[some, None] + np.minimum(steps, sizes[some, None] - 1)]
        own = by_row[:, picks]
        own[2] *= steps < sizes[some, None]
        return _Levels(likelihood.family.link, fit.method == "firth", numbers[picks], own)

    with np.errstate(all="ignore"):
        batches, reference = list(_batches(sizes)), gathered(np.array([0]))
        groups = list(in_parallel(gathered, batches))
    skews = np.linalg.eigvalsh(sum(each.skews() for each in (reference, *groups)))
    limits = _Limits(reference, inverse, float(skews.max(initial=0)))
    for done, found in enumerate(in_parallel(limits.of, groups)):
        report("Profiling", sum(map(len, batches[:done])), len(margins))
        margins[levels[0, batches[done] - 1]] = found
    return margins


def _batches(sizes: Ints) -> Iterator[Ints]:
    """Of levels of like size."""
    left = 1 + sizes[1:].argsort(kind="stable")[::-1]
    while len(left):
        count = max(_ROWS_AT_ONCE // int(sizes[left[0]] + sizes[0]), 1)
        yield left[:count]
        left = left[count:]


class _Limits:
    def __init__(self, reference: _Levels, inverse: Floats, skew: float) -> None:
        """`skew` bounds the loss's third derivative by the slopes."""
        self._reference, self._inverse, self._skew = reference, inverse, skew
        self._hessian = Factor.of(inverse).inverse()

    def of(self, levels: _Levels) -> Floats:
        return np.array([self._on_side(levels, sign) for sign in (-1, 1)]).T

    @np.errstate(all="ignore")
    def _on_side(self, levels: _Levels, sign: int) -> Floats:
        """By Venzon and Moolgavkar's steps, which aim at the limit itself."""
        gaps = self._reference.centres - levels.centres
        along, slopes, effects = gaps @ self._inverse, np.zeros_like(gaps), np.zeros((2, len(gaps)))
        both, signs = (levels, self._reference), np.array([[1], [-1]])
        for _ in range(_MOST_STEPS):
            states = [each.at(own, slopes) for each, own in zip(both, effects, strict=True)]
            values, by_own, bends, by_slopes = map(
                np.array, zip(*(s[:4] for s in states), strict=True)
            )
            shared = np.vecdot(bent := slopes @ self._hessian, slopes)
            gradients = by_slopes.sum(axis=0) + bent
            solved = gradients @ self._inverse
            room = Z_95**2 - 2 * values.sum(axis=0) - shared
            room += (by_own**2 / bends).sum(axis=0) + np.vecdot(solved, gradients)
            variances = (1 / bends).sum(axis=0) + np.vecdot(along, gaps)
            pulls = sign * np.sqrt(room.clip(min=0) / variances)
            own, others = (pulls * signs - by_own) / bends, pulls[:, None] * along - solved
            lengths = (own**2 * bends).sum(axis=0) + np.vecdot(others @ self._hessian, others)
            shares = 1 / np.abs(own).max(axis=0).clip(min=1)
            effects += own * shares
            slopes += others * shares[:, None]
            if not (lengths > _SETTLED).any():
                break
        # The quadratic misses the other rows' cubic part, and some of Firth's curvature.
        neglected = shared * self._skew * (shared**0.5 / 6 + self._skew / 4)
        neglected += sum(map(_Levels.neglected, both, states)) ** 2
        distances = sign * (effects[0] - effects[1] + np.vecdot(gaps, slopes))
        is_sure = (lengths <= _SETTLED) & (neglected < _MOST_NEGLECTED) & (pulls != 0)
        return np.where(is_sure, distances, np.nan)
