"""Quick fits of draws and folds, for a model whose terms are the same in all of them.

A draw is then only other counts on the same model matrix. Its optimum lies near the model's own,
and has nearly its Hessian, so a few gradients find it. Those of many draws are one matrix product.
"""

from collections.abc import Callable

import numpy as np

from logit_engine.design.attended import attended
from logit_engine.design.factor import Factor
from logit_engine.evaluate.bootstrap import Draw
from logit_engine.evaluate.recounted import Recounted
from logit_engine.fit.nearby import in_shares
from logit_engine.fit.newton import CLOSE, EXACT
from logit_engine.fit.result import Fit
from logit_engine.fit.secants import ByFit, settled
from logit_engine.fit.single_precision import is_single_enough
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Number, Variable
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.progress import report
from logit_engine.table.columns import Table

_FEW_TERMS = 300
_MOST_STEPS, _MOST_WIDE_STEPS = 40, 200
_WIDE_BATCH = 100
_ASIDE, _SAME_PLACE = 2, 1e-4  # in standard errors, and in their squares
_LEAST_INFORMATION = 0.005  # a draw's, as a share of the model's own, in any direction
_MOST_CELLS = 8_000_000  # of the counts in one batch
_CACHED_CELLS = 100_000


def has_fixed_terms(recipe: Recipe, table: Table) -> bool:
    """Whether any draw with all the levels would learn terms that span just what these do."""

    def is_fixed(variable: Variable) -> bool:
        if type(variable) is Number:
            is_filled = variable.fill is not None and np.isnan(table.columns[variable.name].numbers)
            return not (np.any(is_filled) or (variable.shift and recipe.interactions))
        return type(variable) is Category and not variable.label and variable.unseen_level < 0

    return not recipe.extraction and all(map(is_fixed, recipe.variables.values()))


class Refits:
    """Of a maximum-likelihood fit on independent rows, under other counts for those."""

    @classmethod
    def of(cls, fit: Fit) -> "Refits | None":
        """None for any other fit, and for terms so collinear that they need a better basis."""
        likelihood, is_optimum = fit.likelihood, fit.converged and not fit.separated
        if not (fit.method == "mle" and is_optimum and likelihood.has_independent_rows):
            return None
        if len(likelihood.design.terms) == 1 or likelihood.design.many_levels:
            return None

        def made() -> "Refits | None":
            hessian = np.asarray(likelihood.matrix(fit.parameters, "observed"))
            factor = Factor.of(hessian, 1e-8)
            return cls(fit, hessian, factor) if factor.kept.all() else None

        return attended("Fitting", likelihood.design, made)

    def __init__(self, fit: Fit, hessian: Floats, factor: Factor) -> None:
        self._likelihood, self._optimum, self._hessian = fit.likelihood, fit.parameters, hessian
        design, inverse = fit.likelihood.design, factor.inverse()
        may_be_single = is_single_enough(hessian.diagonal(), inverse.diagonal() + fit.parameters**2)
        self._rows = Recounted(fit.likelihood, may_be_single)
        self._is_wide = len(design.terms) > _FEW_TERMS
        kind = np.float32 if self._is_wide and self._rows.is_single else float
        self._inverse, self._metric = inverse.astype(kind), hessian.astype(kind)  # they only steer
        self._aside = _ASIDE * factor.unwhiten(np.random.default_rng(0).normal(size=len(hessian)))
        cached = _WIDE_BATCH if self._is_wide else _CACHED_CELLS // len(self._rows.chunks[0])
        is_together = fit.likelihood.family.name == "binomial"
        self.size = max(min(max(cached, 8), 100, _MOST_CELLS // design.row_count) * is_together, 1)

    def draws(self, counts_in: Callable[[int], Floats], numbers: range) -> list[Draw | None]:
        """None for a draw that lacks a level or a class, is separated, or is far from the model."""
        counts = np.array([counts_in(number) for number in numbers])
        optima, is_found = self._optima(counts, CLOSE)
        slopes = np.full(len(counts), np.nan)
        if is_found.any():
            slopes[is_found] = self._slopes(optima[is_found])
        return [
            None if np.isnan(slope) else self._judged(parameters, own, slope)
            for parameters, own, slope in zip(optima, counts, slopes.tolist(), strict=True)
        ]

    def optimum(self, counts: Floats) -> Floats | None:
        """The parameters under these counts, as exact as any fit's."""
        (parameters,), (is_found,) = self._optima(counts[None], EXACT)
        return np.asarray(parameters) if is_found else None

    @np.errstate(all="ignore")
    def _optima(self, counts: Floats, tolerance: float) -> tuple[Floats, Mask]:
        shares = counts.sum(axis=1, keepdims=True) / self._likelihood.design.total_weight
        starts = np.tile(self._optimum, (len(counts), 1))

        def solve(gradients: Floats, which: Ints) -> Floats:
            return np.asarray(_times(gradients, self._inverse) / shares[which])

        optima, is_found = self._settled(starts, solve, counts, tolerance)
        if self._is_wide:
            # A Hessian would cost more than a second fit. Where the loss is flat or falls for
            # ever in some direction, one from a random start ends elsewhere. That misses
            # one direction in 250, so those of single terms, which are common, are ruled out.
            is_found &= ~self._rows.lose_a_term(counts)
            starts = np.where(is_found[:, None], optima + self._aside, np.nan)
            others, is_found = self._settled(starts, solve, counts, CLOSE)
            return optima, is_found & (self._lengths(others - optima) < _SAME_PLACE)
        for at in np.flatnonzero(is_found):
            is_found[at] = self._is_pinned(optima[at], counts[at])
        return optima, is_found

    def _lengths(self, steps: Floats) -> Floats:
        """Squared, in the model's standard errors."""
        return np.asarray(np.vecdot(_times(steps, self._metric), steps))

    def _settled(
        self, starts: Floats, solve: ByFit, counts: Floats, tolerance: float
    ) -> tuple[Floats, Mask]:
        gradients = self._rows.gradients(counts, tolerance >= CLOSE)
        most = _MOST_WIDE_STEPS if self._is_wide else _MOST_STEPS
        return settled(self._optimum, starts, gradients, solve, self._lengths, tolerance, most)

    def _is_pinned(self, parameters: Floats, counts: Floats) -> bool:
        """With a gradient of almost nothing, curvature in every direction proves an optimum."""

        def is_curved(hessian: Floats) -> bool:
            try:
                spare = np.linalg.cholesky(hessian - _LEAST_INFORMATION * self._hessian)
            except np.linalg.LinAlgError:
                return False
            return bool(np.isfinite(spare).all())

        # What some of the rows pin down, all of them do.
        is_sound = np.abs(parameters).max() < 1e100 and self._likelihood.admits(parameters)
        return bool(is_sound) and any(map(is_curved, self._rows.hessians(parameters, counts)))

    @np.errstate(all="ignore")
    def _slopes(self, optima: Floats) -> Floats:
        """On all rows: the best model in the span of the intercepts and a draw's slopes."""
        intercepts = np.flatnonzero(self._likelihood.terms == 0)
        across = np.zeros((len(optima), len(intercepts) + 1, len(self._optimum)))
        across[:, range(len(intercepts)), intercepts] = 1
        across[:, -1] = own = optima * (self._likelihood.terms > 0)
        bent = (across.reshape(-1, len(self._optimum)) @ self._hessian).reshape(across.shape)
        solved = np.linalg.solve(bent @ across.swapaxes(1, 2), across)

        def solve(gradients: Floats, which: Ints) -> Floats:
            shares = np.vecdot(solved[which], gradients[:, None])
            return np.asarray((shares[:, None] @ across[which])[:, 0])

        starts = solve((self._hessian @ self._optimum)[None], np.arange(len(optima)))
        found, is_found = self._settled(starts, solve, self._rows.counts[None], CLOSE)
        slopes = np.vecdot(found, own) / np.vecdot(own, own)
        return np.where(is_found, slopes, np.nan)

    def _judged(self, parameters: Floats, counts: Floats, slope: float) -> Draw:
        report("Scoring")
        own, original = self._rows.figures(parameters, counts)
        return Draw(own, original | {"slope": slope})


def _times(rows: Floats, matrix: Floats) -> Floats:
    """In the matrix's precision."""
    return np.asarray(in_shares(rows.astype(matrix.dtype, copy=False), matrix), float)
