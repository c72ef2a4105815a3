"""Quick fits of draws and folds, for a binomial model whose terms are the same in all of them.

A draw is then only other counts on the same model matrix. Its optimum lies near the model's own,
and has nearly its Hessian, so a few gradients find it. Those of many draws are one matrix product.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate, pairwise, starmap

import numpy as np

from logit_engine.design.chunk import Chunk, joined
from logit_engine.design.design import Sums, add_up
from logit_engine.design.factor import Factor
from logit_engine.evaluate.bootstrap import Draw, Figures
from logit_engine.evaluate.roc import Roc
from logit_engine.fit.newton import CLOSE, EXACT
from logit_engine.fit.result import Fit
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Number, Variable
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.threads import for_columns
from logit_engine.table.columns import Table

_MOST_TERMS = 500
_MOST_STEPS = 40
_BEST_RATE = 1e-4
_LEAST_INFORMATION = 0.005  # a draw's, as a share of the model's own, in any direction
_MOST_CELLS = 8_000_000  # of the counts, or of the inverse Hessians, in one batch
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
        if not 1 < len(fit.parameters) <= _MOST_TERMS:
            return None
        hessian = np.asarray(likelihood.matrix(fit.parameters, "observed"))
        return cls(fit, hessian) if Factor.of(hessian, 1e-8).kept.all() else None

    def __init__(self, fit: Fit, hessian: Floats) -> None:
        likelihood = fit.likelihood
        self._design, self._link = likelihood.design, likelihood.family.link
        self._optimum, self._hessian = fit.parameters, hessian
        self._inverse = Factor.of(hessian).inverse()
        self._chunks = list(self._design.chunks.each(lambda chunk: chunk))
        ends = accumulate(map(len, self._chunks), initial=0)
        self._parts = list(zip(self._chunks, starmap(slice, pairwise(ends)), strict=True))
        self._is_event = np.concatenate([chunk.y for chunk in self._chunks]) == 1
        self._signs = self._is_event * 2.0 - 1
        self._weights = np.concatenate([c.weighted(np.ones(len(c))) for c in self._chunks])
        rows, terms = len(self._signs), len(fit.parameters)
        stride = min(max(rows // (40 * terms), 1), 16)
        self._some = joined(
            [
                replace(chunk, rows=np.arange(own.start, own.stop)).take(
                    np.arange(0, len(chunk), stride)
                )
                for chunk, own in self._parts
            ]
        )
        cached = min(max(_CACHED_CELLS // len(self._chunks[0]), 8), 100)
        self.size = max(min(cached, _MOST_CELLS // max(rows, terms**2)), 1)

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
        shares = counts.sum(axis=1) / self._design.total_weight
        starts = np.tile(self._optimum, (len(counts), 1))
        inverses = self._inverse / shares[:, None, None]
        optima, is_found = self._settled(starts, inverses, counts, tolerance)
        for at in np.flatnonzero(is_found):
            is_found[at] = self._is_pinned(optima[at], counts[at])
        return optima, is_found

    def _in_slots(self, parameters: Floats) -> Floats:
        beta = np.zeros((len(parameters), self._design.width))
        beta[:, self._design.slots] = parameters
        return beta

    def _gradients(self, parameters: Floats, counts: Floats, which: Ints | slice) -> Floats:
        """`which` are the rows of `counts` for these parameters. A single row serves them all."""
        is_one = (parameters == parameters[:1]).all()
        beta = self._in_slots(parameters[:1] if is_one else parameters)
        which = slice(None) if len(counts) == 1 else which

        @np.errstate(all="ignore")
        def of_chunk(part: tuple[Chunk, slice]) -> Sums:
            chunk, own = part
            margins = chunk.linear(beta)
            margins *= self._signs[own]
            if self._link.name == "logit":  # in place, and without the loss and the curvature
                pulls = np.exp(margins, out=margins)
                pulls += 1
                np.divide(self._signs[own], pulls, out=pulls)
            else:
                pulls = self._link.tail(margins)[1] * self._signs[own]
            pulls = np.multiply(pulls, counts[which, own], out=None if is_one else pulls)
            return (chunk.transposed_times(pulls),)

        (sums,) = add_up(for_columns(of_chunk, self._parts, len(self._signs)))
        return np.broadcast_to(-sums[:, self._design.slots], parameters.shape)

    def _lengths(self, steps: Floats) -> Floats:
        """Squared, in the model's standard errors."""
        return np.asarray((steps @ self._hessian * steps).sum(axis=1))

    def _settled(
        self, starts: Floats, inverses: Floats, counts: Floats, tolerance: float
    ) -> tuple[Floats, Mask]:
        """By BFGS, whose steps stay within the span of the first `inverses`."""
        found, is_found = starts.copy(), np.zeros(len(starts), bool)
        going, gradients = np.arange(len(starts)), self._gradients(starts, counts, slice(None))
        before = self._lengths(starts - self._optimum)
        for _ in range(_MOST_STEPS):
            steps = -(inverses @ gradients[..., None])[..., 0]
            found[going] += steps
            lengths = self._lengths(steps)
            # The step is taken, so what counts is the next, if they go on falling at this rate.
            is_found[going] = lengths * np.clip(lengths / before, _BEST_RATE, 1) < tolerance
            if not (goes_on := ~is_found[going] & np.isfinite(lengths)).any():
                break
            going, steps, before = going[goes_on], steps[goes_on], lengths[goes_on]
            reached = self._gradients(found[going], counts, going)
            inverses = _updated(inverses[goes_on], steps, reached - gradients[goes_on])
            gradients = reached
        return found, is_found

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
            is_curved((self._some, self._some.rows)) or is_curved(*self._parts)
        )

    @np.errstate(all="ignore")
    def _slopes(self, optima: Floats) -> Floats:
        """On all rows: the best model in the plane of the intercept and a draw's slopes."""
        planes = np.zeros((*optima.shape, 2))
        planes[:, 0, 0], planes[:, 1:, 1] = 1, optima[:, 1:]
        across = planes.swapaxes(1, 2)
        inverses = planes @ np.linalg.solve(across @ self._hessian @ planes, across)
        starts = inverses @ (self._hessian @ self._optimum)
        found, is_found = self._settled(starts, inverses, self._weights[None], CLOSE)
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


def _updated(inverses: Floats, steps: Floats, changes: Floats) -> Floats:
    """The inverse Hessians that have learned how the gradients changed along the steps."""
    scaled = steps / (steps * changes).sum(axis=1, keepdims=True)
    guesses = (inverses @ changes[..., None])[..., 0]
    errors = (steps + scaled * (guesses * changes).sum(axis=1, keepdims=True)) / 2 - guesses
    half = scaled[:, :, None] * errors[:, None]
    return np.asarray(inverses + half + half.swapaxes(1, 2))
