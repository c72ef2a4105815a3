"""A penalised fit at a given strength or at one that folds choose, and the path of such fits."""

from collections.abc import Callable
from functools import cache, cached_property, partial

import numpy as np

from logit_engine.design.design import LocalChunks
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.null import null_fit
from logit_engine.fit.result import Fit, PenaltyPath
from logit_engine.fit.shrunk.columns import Columns
from logit_engine.fit.shrunk.folds import Curve, held_out_rows
from logit_engine.fit.shrunk.leading import Leading
from logit_engine.fit.shrunk.losses import equation_count
from logit_engine.fit.shrunk.metric import Penalty
from logit_engine.fit.shrunk.problem import Problem
from logit_engine.fit.shrunk.rotation import Rotation
from logit_engine.fit.shrunk.size import effective_size
from logit_engine.fit.shrunk.walker import Walker
from logit_engine.support.arrays import Floats
from logit_engine.support.progress import step
from logit_engine.support.records import record

_STRENGTHS = 50
_MOST_ROWS_TO_TURN = 2000
_FEW_CELLS = 10_000  # beyond them, single precision speeds a path
_EXACT = 1e-17  # of the null loss, that may be left to gain


@record(kw_only=True)
class PenalisedFit(Fit):
    leading: Leading | None
    counted: Callable[[], float]  # the size may cost more than the fit, and a twin needs none

    @property
    def size(self) -> float:
        return self.counted()


class Shrinker:
    """`mix` is glmnet's α: the lasso's share of the penalty."""

    def __init__(self, likelihood: Likelihood, mix: float) -> None:
        design = likelihood.design
        self._given, self._mix, self._terms = likelihood, mix, Columns.of(design)
        self._rotation = None
        is_wide = 1.5 * design.row_count < self._terms.dense_count
        is_turned = is_wide and not mix and design.row_count <= _MOST_ROWS_TO_TURN
        if is_turned and isinstance(design.chunks, LocalChunks):
            self._rotation = Rotation.of(likelihood, self._terms)
        self._likelihood = self._rotation.likelihood if self._rotation else likelihood
        self._columns = self._rotation.columns if self._rotation else self._terms
        self._is_large = design.row_count * len(self._terms) > _FEW_CELLS
        self._null, null_loss = null_fit(likelihood)
        self._null_loss = null_loss / design.total_weight

    def fit(self, method: str, strength: float) -> Fit:
        return self._exactly(method, strength, Walker(self._problem(), self._start, self._mix))

    def tuned(self, method: str, seed: int, is_cautious: bool) -> Fit:
        """At the least held-out deviance or, if cautious, by the one-standard-error rule."""
        held = held_out_rows(self._likelihood.design, seed)
        problem = Problem.of(self._likelihood, self._columns, self._is_large, held)
        problem = problem if self._rotation else problem.standardised_by_fold()
        curve, walker = Curve(1 - problem.shares[1:]), Walker(problem, self._start, self._mix)
        points = self._walk("Choosing the strength", walker, curve)
        best = curve.chosen(is_cautious)
        path = self._path(points, curve.mean, curve.error)
        walker.refine(self._problem(), points[best])
        return self._exactly(method, float(path.strengths[best]), walker, path)

    def path(self) -> PenaltyPath:
        problem = Problem.of(self._likelihood, self._columns, self._is_large)
        walker = Walker(problem, self._start, self._mix)
        return self._path(self._walk("Following the path", walker))

    def _problem(self) -> Problem:
        return Problem.of(self._likelihood, self._columns)

    @cached_property
    def _start(self) -> Floats:
        family, own = self._given.family, self._null[self._given.terms == 0]
        beta = np.zeros((equation_count(family), len(self._columns)))
        if not family.cut_count:
            beta[-len(own) :, 0] = own
        return np.append(own[: family.cut_count], beta)

    @cached_property
    def _scales(self) -> Floats:
        """Each parameter's standard deviation, or zero if it is not penalised."""
        spreads = np.zeros(len(self._terms))
        spreads[self._terms.places[1:]] = self._terms.spreads[1:]
        return spreads[np.searchsorted(self._given.design.terms, self._given.terms)]

    @cached_property
    def _strengths(self) -> Floats:
        """From that at which a lasso keeps nothing, and a ridge next to nothing, far down."""
        likelihood, scales = self._given, self._scales
        slope = likelihood.at(self._null).gradient[scales > 0] / scales[scales > 0]
        base_slope = slope.reshape(likelihood.family.equations, -1).sum(axis=0)
        steepest = max(np.abs(slope).max(initial=0), np.abs(base_slope).max(initial=0), 1e-6)
        top = 1.00001 * steepest / likelihood.design.total_weight  # clear of rounding
        bottom = top * (1e-2 if len(scales) > likelihood.design.row_count else 1e-4)
        return np.geomspace(top / max(self._mix, 1e-3), bottom, _STRENGTHS)

    def _walk(self, task: str, walker: Walker, curve: Curve | None = None) -> list[Floats]:
        rows, points = self._given.design.row_count, []
        # Far below the noise of the rows, and lower still where that costs next to nothing.
        least = self._null_loss * min(4e-4 / rows**0.5, 1e-8 + 1e-11 * rows * len(self._terms))
        for done, strength in enumerate(self._strengths):
            # Many rows can do with less while the held-out loss still falls steeply.
            tolerance = max(least, min(1e-3, 2e-8 * rows) * curve.last_fall if curve else 0)
            with step(task, done, _STRENGTHS):
                walker.go_to(strength, tolerance)
            points.append(walker.point)
            if curve:
                curve.by_fold.append(2 * walker.solver.held_out[1:] / curve.shares)
                if curve.has_ended:
                    break
        return points

    def _parameters(self, points: list[Floats]) -> list[Floats]:
        own = self._rotation.undone(np.array(points)) if self._rotation else points
        return [self._terms.parameters(self._given.family, point) for point in own]

    def _path(self, points: list[Floats], *curve: Floats) -> PenaltyPath:
        strengths = self._strengths[: len(points)]
        return PenaltyPath(strengths, self._scales, self._parameters(points), *curve)

    def _exactly(
        self, method: str, strength: float, walker: Walker, path: PenaltyPath | None = None
    ) -> Fit:
        converged = walker.go_to(strength, _EXACT * self._null_loss)
        (parameters,), loss = self._parameters([walker.point]), float(walker.solver.loss[0])
        own = self._likelihood, self._columns, walker.point, Penalty.of(strength, self._mix)
        return PenalisedFit(
            method,
            self._given,
            parameters,
            2 * loss * self._given.design.total_weight,
            [loss],
            [parameters],
            strength=strength,
            path=path,
            converged=converged,
            leading=Leading.of(parameters, self._scales),
            counted=cache(partial(effective_size, *own)),
        )
