"""Many bootstrap draws at once, for a binomial model whose terms are the same in every draw.

A draw is then only other counts on the same model matrix. Its optimum lies near the model's own,
and has nearly its Hessian, so a few gradients find it. Those of many draws are one matrix product.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from logit_engine.design.chunk import Chunk, joined
from logit_engine.design.design import add_up
from logit_engine.design.factor import Factor
from logit_engine.evaluate.bootstrap import Draw, Figures
from logit_engine.evaluate.roc import Roc
from logit_engine.fit.newton import CLOSE
from logit_engine.fit.result import Fit
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Number, Variable
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.table.columns import Table

_MOST_TERMS = 500
_MOST_STEPS = 40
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
    """Of a maximum-likelihood fit on independent rows. `counts` gives those of a draw."""

    @classmethod
    def of(cls, fit: Fit, counts: Callable[[int], Floats]) -> "Refits | None":
        """None for any other fit, and for terms so collinear that they need a better basis."""
        likelihood, is_optimum = fit.likelihood, fit.converged and not fit.separated
        is_plain = likelihood.family.name == "binomial" and likelihood.has_independent_rows
        if not (fit.method == "mle" and is_optimum and is_plain):
            return None
        if not 1 < len(fit.parameters) <= _MOST_TERMS:
            return None
        hessian = np.asarray(likelihood.matrix(fit.parameters, "observed"))
        return cls(fit, hessian, counts) if Factor.of(hessian, 1e-8).kept.all() else None

    def __init__(self, fit: Fit, hessian: Floats, counts: Callable[[int], Floats]) -> None:
        likelihood, self._counts = fit.likelihood, counts
        self._design, self._link = likelihood.design, likelihood.family.link
        self._optimum, self._hessian = fit.parameters, hessian
        self._inverse = Factor.of(hessian).inverse()
        self._chunks = list(self._design.chunks.each(lambda chunk: chunk))
        ends = accumulate(map(len, self._chunks), initial=0)
        self._places = [slice(*pair) for pair in pairwise(ends)]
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
                for chunk, own in zip(self._chunks, self._places, strict=True)
            ]
        )
        cached = min(max(_CACHED_CELLS // len(self._chunks[0]), 8), 100)
        self.size = max(min(cached, _MOST_CELLS // max(rows, terms**2)), 1)

    def draws(self, numbers: range) -> list[Draw | None]:
        """None for a draw that lacks a level or a class, is separated, or is far from the model."""
        counts = np.array([self._counts(number) for number in numbers])
        starts = np.tile(self._optimum, (len(counts), 1))
        inverses = np.tile(self._inverse, (len(counts), 1, 1))
        with np.errstate(all="ignore"):
            optima, is_found = self._settled(starts, inverses, counts)
            is_found &= [self._is_pinned(*each) for each in zip(optima, counts, strict=True)]
            slopes = np.full(len(counts), np.nan)
            slopes[is_found] = self._slopes(optima[is_found])
        return [
            None if np.isnan(slope) else self._judged(parameters, own, slope)
            for parameters, own, slope in zip(optima, counts, slopes.tolist(), strict=True)
        ]

    def _in_slots(self, parameters: Floats) -> Floats:
        beta = np.zeros((len(parameters), self._design.width))
        beta[:, self._design.slots] = parameters
        return beta

    def _gradients(self, parameters: Floats, counts: Floats, which: Ints | slice) -> Floats:
        beta, sums = self._in_slots(parameters), np.zeros((len(parameters), self._design.width))
        for chunk, own in zip(self._chunks, self._places, strict=True):
            margins = chunk.linear(beta)
            margins *= self._signs[own]
            if self._link.name == "logit":  # in place, and without the loss and the curvature
                pulls = np.exp(margins, out=margins)
                pulls += 1
                np.divide(counts[which, own], pulls, out=pulls)
            else:
                pulls = self._link.tail(margins)[1] * counts[which, own]
            pulls *= self._signs[own]
            sums -= chunk.transposed_times(pulls)
        return sums[:, self._design.slots]

    def _settled(self, starts: Floats, inverses: Floats, counts: Floats) -> tuple[Floats, Mask]:
        """By BFGS, whose steps stay within the span of the first `inverses`."""
        found, is_found = starts.copy(), np.zeros(len(starts), bool)
        going, is_shared = np.arange(len(starts)), len(counts) == 1
        gradients = self._gradients(starts, counts, slice(None))
        for _ in range(_MOST_STEPS):
            steps = -(inverses @ gradients[..., None])[..., 0]
            found[going] += steps
            lengths = (steps @ self._hessian * steps).sum(axis=1)
            is_found[going] = lengths < CLOSE
            if not (goes_on := lengths >= CLOSE).any():
                break
            going, steps, inverses = going[goes_on], steps[goes_on], inverses[goes_on]
            reached = self._gradients(found[going], counts, slice(None) if is_shared else going)
            inverses = _updated(inverses, steps, reached - gradients[goes_on])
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
            is_curved((self._some, self._some.rows))
            or is_curved(*zip(self._chunks, self._places, strict=True))
        )

    def _slopes(self, optima: Floats) -> Floats:
        """On all rows: the best model in the plane of the intercept and a draw's slopes."""
        planes = np.zeros((*optima.shape, 2))
        planes[:, 0, 0], planes[:, 1:, 1] = 1, optima[:, 1:]
        across = planes.swapaxes(1, 2)
        inverses = planes @ np.linalg.solve(across @ self._hessian @ planes, across)
        starts = inverses @ (self._hessian @ self._optimum)
        found, is_found = self._settled(starts, inverses, self._weights[None])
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
