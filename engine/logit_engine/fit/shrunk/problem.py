"""The mean loss of several fits at once: on all rows, and on the rows outside each fold.

They share every pass, so a product with the rows is one of two matrices. Each fit has its own
standardised coordinates: the cutpoints, if any, then each equation's coefficients.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from logit_engine.design.design import Sums
from logit_engine.fit.families import Family
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.shrunk.columns import Columns
from logit_engine.fit.shrunk.losses import curvatures, equation_count, losses_and_slopes
from logit_engine.fit.shrunk.slabs import Cutter, Slab, Slabs
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record

_BRIEF = 1e6  # nanoseconds
_FAINTEST = 1e-25  # a row's curvature, lest products of it be slow denormal numbers


@record
class Problem:
    family: Family
    slabs: Slabs
    row_count: int
    shares: Floats  # of the rows' weight, that each fit has
    # A standardised value is (that in a slab − centre) × unit. Both are (fits, columns).
    centres: Floats
    units: Floats

    @classmethod
    def of(
        cls,
        likelihood: Likelihood,
        columns: Columns,
        is_rough: bool = False,
        held: Sequence[Floats] | None = None,
    ) -> "Problem":
        """`held` has for each chunk the weights that each fold holds out."""
        design, family = likelihood.design, likelihood.family
        cutter = Cutter(columns, is_rough, equation_count(family), design.total_weight)
        slabs = Slabs.of(cutter, design.chunks, held)
        out = sum(each.sum(axis=1) for each in held) if held else []
        shares = 1 - np.append(0, out) / design.total_weight
        centres, units = (
            np.tile(own, (len(shares), 1))
            for own in (columns.means / cutter.sizes, cutter.sizes / columns.spreads)
        )
        return cls(family, slabs, design.row_count, shares, centres, units)

    def standardised_by_fold(self) -> "Problem":
        """As glmnet's folds are. A term that is constant outside a fold has no part in its fit."""
        means, squares = (each / self.shares[:, None] for each in self.slabs.total(_moments))
        variances = squares - means**2
        least = 1e-5 * squares + (1e-15 / self.units[0]) ** 2
        units = np.where(variances > least, variances, np.inf) ** -0.5
        means[0], units[0], means[:, 0], units[:, 0] = self.centres[0], self.units[0], 0, 1
        return replace(self, centres=means, units=units)

    @property
    def columns(self) -> Columns:
        return self.slabs.cutter.columns

    @property
    def is_rough(self) -> bool:
        return self.slabs.cutter.is_rough

    @property
    def equations(self) -> int:
        return self.slabs.cutter.equations

    def coordinates(self, picks: Ints) -> Ints:
        """The cutpoints' and those of some columns."""
        cuts = self.family.cut_count
        own = cuts + np.arange(self.equations)[:, None] * len(self.columns) + picks
        return np.append(np.arange(cuts), own)

    @cached_property
    def column_of(self) -> Ints:
        """For each coordinate. A cutpoint counts as the intercept's."""
        each = np.tile(np.arange(len(self.columns)), self.equations)
        return np.append(np.zeros(self.family.cut_count, int), each)

    @cached_property
    def is_shrunk(self) -> Mask:
        return self.column_of > 0

    @cached_property
    def is_free(self) -> Mask:
        """Neither penalised nor idle, as is the intercept beside cutpoints or of the base class."""
        is_free = ~self.is_shrunk
        is_free[self.family.cut_count] = self.family.name == "binomial"
        return is_free

    def only(self, picks: Ints) -> "Problem":
        """With some columns, the first among them. `picks` is sorted."""
        if len(picks) == len(self.columns):
            return self
        centres, units = self.centres.take(picks, 1), self.units.take(picks, 1)
        return replace(self, slabs=self.slabs.only(picks), centres=centres, units=units)

    def pass_cost(self, fits: int) -> float:
        """Roughly, in nanoseconds. Choices rest on this and not on a clock, so that they repeat."""
        columns, predictors = self.columns, fits * self.equations
        dense = columns.dense_count * (0.3 + 0.07 * predictors) * (1 if self.is_rough else 2)
        sparse = columns.filled[columns.dense_count :].sum() * (3 + predictors)
        each = 6 if self.is_rough and not self.family.cut_count else 20
        return float(self.row_count * (each * predictors + dense + sparse))

    def at(self, points: Floats, fits: Ints) -> tuple[Floats, Floats, Floats]:
        """For some of the fits: the mean loss, its gradient, and the loss held out.

        The last is summed over the fold's rows, and divided by the weight of all rows.
        """
        cuts, beta = self._raw(points, fits)
        is_ordered = np.diff(cuts).min(axis=1, initial=1) > 0
        cuts = np.where(is_ordered[:, None], cuts, np.arange(cuts.shape[1]))
        some = slice(None) if len(fits) == len(self.shares) else fits
        work = partial(_sums, self.family, cuts, beta, some)
        loss, held_out, by_cut, sums = self.slabs.total(work, self.pass_cost(len(fits)) < _BRIEF)
        sums = sums.reshape(beta.shape)
        sums -= sums[:, :, :1] * self.centres[some, None]
        sums *= self.units[some, None]
        sums[:, 0, 0] *= self.is_free[cuts.shape[1]]
        gradient = np.concatenate([by_cut, sums.reshape(len(fits), -1)], axis=1)
        gradient /= self.shares[some, None]
        return np.where(is_ordered, loss / self.shares[some], np.inf), gradient, held_out

    def curvature(self, point: Floats, core: Ints) -> tuple[Floats, Floats]:
        """Of the fit on all rows: the Hessian of some coordinates, and the whole diagonal."""
        cuts, beta = self._raw(point[None], np.zeros(1, int))
        first = self.family.cut_count
        kinds = np.where(core < first, core, first + (core - first) // len(self.columns))
        picks = [self.column_of[core[kinds == kind]] for kind in range(first + self.equations)]
        centres, units = self.centres[0], self.units[0]
        work = partial(_curvature_sums, self.family, cuts, beta, picks, centres, units)
        lower, sums, squares = self.slabs.total(work, self.pass_cost(1) < _BRIEF / 20)
        diagonal = (squares - 2 * centres * sums + centres**2 * sums[:, :1]) * units**2
        hessian = np.tril(lower).astype(float)
        hessian += np.tril(hessian, -1).T
        return hessian, np.append(hessian.diagonal()[:first], diagonal)

    def _raw(self, points: Floats, fits: Ints) -> tuple[Floats, Floats]:
        """The cutpoints, and (fits, equations, columns) for the values that the slabs hold."""
        first = self.family.cut_count
        beta = points[:, first:].reshape(len(fits), self.equations, -1) * self.units[fits, None]
        beta[:, :, 0] -= np.vecdot(beta, self.centres[fits, None])
        return points[:, :first], beta.astype(self.slabs.cutter.dtype)


def _moments(slab: Slab) -> Sums:
    return tuple(own.transposed_times(slab.weights).astype(float) for own in (slab, slab.squared()))


def _predictors(beta: Floats, slab: Slab) -> Floats:
    eta = slab.times(beta.reshape(-1, beta.shape[2])).reshape(*beta.shape[:2], -1)
    if slab.offsets is not None:
        eta[:, int(eta.shape[1] > 1) :] += slab.offsets
    return eta


@np.errstate(over="ignore", invalid="ignore")  # a step that overflows is shortened
def _sums(family: Family, cuts: Floats, beta: Floats, fits: Ints | slice, slab: Slab) -> Sums:
    weights, first = slab.weights[fits], family.cut_count
    losses, slopes = losses_and_slopes(family, _predictors(beta, slab), cuts, slab.y, weights)
    own = np.vecdot(losses, weights).astype(float)
    by_column = slab.transposed_times(slopes[:, first:].reshape(-1, len(slab.y)))
    held_out = np.vecdot(losses, slab.weights[0]) - own
    by_cut = slopes[:, :first].sum(axis=2, dtype=float)
    return own, held_out, by_cut, by_column.astype(float, order="C")


def _curvature_sums(
    family: Family,
    cuts: Floats,
    beta: Floats,
    picks: list[Ints],
    centres: Floats,
    units: Floats,
    slab: Slab,
) -> Sums:
    """`picks` has the columns of each cutpoint and equation. Only the lower half is sure."""
    curvature, dtype = curvatures(family, _predictors(beta, slab)[0], cuts[0], slab.y), beta.dtype

    def weighted(a: int, b: int) -> Floats:
        values = np.zeros(len(slab.y)) if (own := curvature(a, b)) is None else own
        values = values * slab.weights[0]
        return np.where(np.abs(values) > _FAINTEST, values, 0).astype(dtype)

    blocks = [slab.written_out(own) for own in picks]
    for block, own in zip(blocks, picks, strict=True):
        block -= centres[own, None].astype(dtype)
        block *= units[own, None].astype(dtype)
    ends = np.cumsum([0, *map(len, picks)])
    lower = np.zeros((ends[-1], ends[-1]), dtype)
    bends = np.array([weighted(a, a) for a in range(len(picks))]).clip(min=0)
    for a in reversed(range(len(picks))):
        rows = lower[ends[a] : ends[a + 1]]
        for b in range(a):
            rows[:, ends[b] : ends[b + 1]] = blocks[a] @ (blocks[b] * weighted(a, b)).T
        blocks[a] *= np.sqrt(bends[a])
        rows[:, ends[a] : ends[a + 1]] = np.dot(blocks[a], blocks[a].T)
    by_column = (own.transposed_times(bends[family.cut_count :]) for own in (slab, slab.squared()))
    return lower, *(each.astype(float) for each in by_column)
