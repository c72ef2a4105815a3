"""Quick fits of draws and folds, for a binomial model whose terms are the same in all of them.

A draw is then only other counts on the same model matrix. Its optimum lies near the model's own,
and has nearly its Hessian, so a few gradients find it. Those of many draws are one matrix product.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise, starmap

import numpy as np

from logit_engine.design.attended import attended
from logit_engine.design.chunk import Chunk, joined
from logit_engine.design.design import Sums, add_up
from logit_engine.design.factor import Factor
from logit_engine.evaluate.bootstrap import Draw, Figures
from logit_engine.evaluate.roc import Roc
from logit_engine.fit.newton import CLOSE, EXACT
from logit_engine.fit.result import Fit
from logit_engine.fit.secants import ByFit, settled
from logit_engine.fit.single_precision import in_single, is_single_enough
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Number, Variable
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.threads import in_parallel
from logit_engine.table.columns import Table

_FEW_TERMS, _FEW_CELLS = 300, 400_000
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
        is_plain = likelihood.family.name == "binomial" and likelihood.has_independent_rows
        if not (fit.method == "mle" and is_optimum and is_plain):
            return None
        if len(fit.parameters) == 1 or likelihood.design.many_levels:
            return None

        def made() -> "Refits | None":
            hessian = np.asarray(likelihood.matrix(fit.parameters, "observed"))
            factor = Factor.of(hessian, 1e-8)
            return cls(fit, hessian, factor) if factor.kept.all() else None

        return attended("Fitting", likelihood.design, made)

    def __init__(self, fit: Fit, hessian: Floats, factor: Factor) -> None:
        likelihood = fit.likelihood
        self._design, self._link = likelihood.design, likelihood.family.link
        self._optimum, self._hessian, self._inverse = fit.parameters, hessian, factor.inverse()
        self._chunks = self._design.gathered()
        ends = accumulate(map(len, self._chunks), initial=0)
        self._places = list(starmap(slice, pairwise(ends)))
        self._is_event = np.concatenate([chunk.y for chunk in self._chunks]) == 1
        self._signs = self._is_event * np.float32(2) - 1
        self._weights = np.concatenate([c.counts for c in self._chunks])
        rows, terms = len(self._signs), len(fit.parameters)
        self._is_wide = terms > _FEW_TERMS
        self._aside = _ASIDE * factor.unwhiten(np.random.default_rng(0).standard_normal(terms))
        cached = _WIDE_BATCH if self._is_wide else _CACHED_CELLS // len(self._chunks[0])
        self.size = max(min(max(cached, 8), 100, _MOST_CELLS // rows), 1)

    def draws(self, counts_in: Callable[[int], Floats], numbers: range) -> list[Draw | None]:
        """None for a draw that lacks a level or a class, is separated, or is far from the model."""
        counts = np.array([counts_in(number) for number in numbers])
        optima, is_found = self._optima(counts, CLOSE)
        slopes = np.full(len(counts), np.nan)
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
        shares = counts.sum(axis=1, keepdims=True) / self._design.total_weight
        starts = np.tile(self._optimum, (len(counts), 1))

        def solve(gradients: Floats, which: Ints) -> Floats:
            return np.asarray(_times(gradients, self._matrices[0]) / shares[which])

        optima, is_found = self._settled(starts, solve, counts, tolerance)
        if self._is_wide:
            # A Hessian would cost more than a second fit. Where the loss is flat or falls for
            # ever in some direction, one from a random start ends elsewhere.
            starts = np.where(is_found[:, None], optima + self._aside, np.nan)
            others, is_found = self._settled(starts, solve, counts, CLOSE)
            return optima, is_found & (self._lengths(others - optima) < _SAME_PLACE)
        for at in np.flatnonzero(is_found):
            is_found[at] = self._is_pinned(optima[at], counts[at])
        return optima, is_found

    def _in_slots(self, parameters: Floats) -> Floats:
        beta = np.zeros((len(parameters), self._design.width))
        beta[:, self._design.slots] = parameters
        return beta

    @lazy
    def _quick_chunks(self) -> list[Chunk]:
        """For fits that need only be close."""
        reaches = self._inverse.diagonal() + self._optimum**2
        is_large = len(self._signs) * len(reaches) > _FEW_CELLS
        if is_large and is_single_enough(self._hessian.diagonal(), reaches):
            return list(in_parallel(in_single, self._chunks))
        return self._chunks

    @lazy
    def _matrices(self) -> list[Floats]:
        """The inverse and the Hessian, which only steer."""
        kind = self._quick_chunks[0].numbers.dtype if self._is_wide else float
        return [each.astype(kind) for each in (self._inverse, self._hessian)]

    def _gradients(
        self, chunks: list[Chunk], counts: Floats, parameters: Floats, which: Ints
    ) -> Floats:
        """`which` are the rows of `counts` for these parameters. A single row serves them all."""
        is_one = (parameters == parameters[:1]).all()
        beta = self._in_slots(parameters[:1] if is_one else parameters).astype(counts.dtype)
        rows = slice(None) if len(counts) in (1, len(which)) else which

        @np.errstate(all="ignore")
        def of_chunk(part: tuple[Chunk, slice]) -> Sums:
            chunk, own = part
            margins, signs = chunk.linear(beta), self._signs[own].astype(beta.dtype, copy=False)
            margins *= signs
            if self._link.name == "logit":  # in place, and without the loss and the curvature
                pulls = np.exp(margins, out=margins)
                pulls += 1
                np.divide(signs, pulls, out=pulls)
            else:
                pulls = (self._link.tail(margins)[1] * signs).astype(beta.dtype, copy=False)
            pulls = np.multiply(pulls, counts[rows, own], out=None if is_one else pulls)
            return (chunk.transposed_times(pulls),)

        parts = list(zip(chunks, self._places, strict=True))
        is_large = len(self._signs) * len(self._optimum) > _FEW_CELLS
        (sums,) = add_up((in_parallel if is_large else map)(of_chunk, parts))
        return np.broadcast_to(-sums[:, self._design.slots], parameters.shape)

    def _lengths(self, steps: Floats) -> Floats:
        """Squared, in the model's standard errors."""
        return np.asarray(np.vecdot(_times(steps, self._matrices[1]), steps))

    def _settled(
        self, starts: Floats, solve: ByFit, counts: Floats, tolerance: float
    ) -> tuple[Floats, Mask]:
        chunks = self._chunks if tolerance < CLOSE else self._quick_chunks
        gradients = partial(self._gradients, chunks, np.asarray(counts, chunks[0].numbers.dtype))
        most = _MOST_WIDE_STEPS if self._is_wide else _MOST_STEPS
        return settled(starts, gradients, solve, self._lengths, tolerance, most)

    @lazy
    def _some(self) -> Chunk:
        """Rows that are mostly enough to pin every term down, each with its place."""
        stride = min(max(len(self._signs) // (40 * len(self._optimum)), 1), 16)
        placed = (
            replace(chunk, rows=np.arange(own.start, own.stop))
            for chunk, own in zip(self._chunks, self._places, strict=True)
        )
        return joined([chunk.take(np.arange(0, len(chunk), stride)) for chunk in placed])

    def _is_pinned(self, parameters: Floats, counts: Floats) -> bool:
        """With a gradient of almost nothing, curvature in every direction proves an optimum."""
        beta = self._in_slots(parameters[None])

        def is_curved(*parts: tuple[Chunk, Ints | slice]) -> bool:
            (gram,) = add_up(
                (c.gram(counts[own] * self._link.tail(c.linear(beta)[0] * self._signs[own])[2]),)
                for c, own in parts
            )
            spare = self._design.of_terms(gram) - _LEAST_INFORMATION * self._hessian
            try:
                return bool(np.isfinite(np.linalg.cholesky(spare)).all())
            except np.linalg.LinAlgError:
                return False

        # What some of the rows pin down, all of them do.
        return bool(np.abs(parameters).max() < 1e100) and (
            is_curved((self._some, self._some.rows))
            or is_curved(*zip(self._chunks, self._places, strict=True))
        )

    @np.errstate(all="ignore")
    def _slopes(self, optima: Floats) -> Floats:
        """On all rows: the best model in the plane of the intercept and a draw's slopes."""
        across = np.zeros((len(optima), 2, len(self._optimum)))
        across[:, 0, 0], across[:, 1, 1:] = 1, optima[:, 1:]
        bent = (across.reshape(-1, len(self._optimum)) @ self._hessian).reshape(across.shape)
        solved = np.linalg.solve(bent @ across.swapaxes(1, 2), across)

        def solve(gradients: Floats, which: Ints) -> Floats:
            shares = np.vecdot(solved[which], gradients[:, None])
            return np.asarray((shares[:, None] @ across[which])[:, 0])

        starts = solve((self._hessian @ self._optimum)[None], np.arange(len(optima)))
        found, is_found = self._settled(starts, solve, self._weights[None], CLOSE)
        slopes = (found * optima)[:, 1:].sum(axis=1) / np.square(optima[:, 1:]).sum(axis=1)
        return np.where(is_found, slopes, np.nan)

    def _judged(self, parameters: Floats, counts: Floats, slope: float) -> Draw:
        beta = self._in_slots(parameters[None])
        # BLAS may round equal rows differently, and the AUC must see them as ties.
        risks = np.concatenate([self._link.cdf(c.linear(beta)[0].round(11)) for c in self._chunks])
        errors, weightings = np.square(risks - self._is_event), (counts, self._weights)
        rocs = Roc.of_each(risks, self._is_event, weightings)
        own, original = (
            Figures(auc=roc.auc, brier=float(errors @ weights / weights.sum()))
            for roc, weights in zip(rocs, weightings, strict=True)
        )
        return Draw(own, original | {"slope": slope})


def _times(rows: Floats, matrix: Floats) -> Floats:
    """In the matrix's precision."""
    return np.asarray(np.dot(rows.astype(matrix.dtype, copy=False), matrix), float)
