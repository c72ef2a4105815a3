"""Fits a search's candidates, each from the best start that is at hand."""

import numpy as np

from logit_engine.design.factor import Factor
from logit_engine.design.joint import solve_among
from logit_engine.fit.exact import maximise
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.newton import (
    CLOSE,
    NewtonStepper,
    Objective,
    Solution,
    hessian_dearness,
    minimise,
)
from logit_engine.select.anchor import Anchor
from logit_engine.support.arrays import Floats

_FEW_CHANGES = 20  # of parameters, from the anchor's
_BLURRED = 1e-6


class Solver:
    def __init__(self, whole: Likelihood) -> None:
        self._whole = whole
        self._bowl: Point | None = None  # of all the terms, at some anchor

    def solve(self, likelihood: Likelihood, anchor: Anchor | None) -> Solution:
        if anchor and (begun := self._from_anchor(anchor, likelihood)):
            solution = minimise(Objective(likelihood), *begun, CLOSE)
            if solution.stepper.complete:
                return solution
        return maximise(likelihood, CLOSE)

    def _from_anchor(
        self, anchor: Anchor, likelihood: Likelihood
    ) -> tuple[Floats, NewtonStepper | None] | None:
        """A start, and something to steer by. None if the model is too far away."""
        kept = np.isin(anchor.likelihood.terms, likelihood.design.terms)
        shared = np.isin(likelihood.terms, anchor.likelihood.design.terms)
        is_part = shared.all() and kept[anchor.likelihood.sides[1]].all()
        is_plain = likelihood.has_independent_rows and not self._whole.design.many_levels
        is_dear = is_plain and hessian_dearness(likelihood) > 1
        if is_dear and (~kept).sum() + (~shared).sum() > _FEW_CHANGES:
            return self._from_bowl(anchor, likelihood)
        # The optimum of the anchor's quadratic model, with the lost coefficients at zero.
        pull = np.zeros(len(kept))
        pull[~kept] = solve_among(anchor.covariance, ~kept, anchor.parameters)
        if not pull @ anchor.parameters <= 0.05 * likelihood.null_loss:
            return None
        start = np.zeros(len(shared))
        start[shared] = (anchor.parameters - anchor.covariance @ pull)[kept]
        if not likelihood.admits(start):
            return None
        left = np.isin(anchor.factored, likelihood.design.terms)
        return start, NewtonStepper(anchor.factor.only(left)) if is_part else None

    def _from_bowl(
        self, anchor: Anchor, likelihood: Likelihood
    ) -> tuple[Floats, NewtonStepper] | None:
        """One Hessian of all the terms has a part for any subset."""
        if self._bowl is None:
            place = np.zeros(len(self._whole.terms))
            place[np.isin(self._whole.terms, anchor.likelihood.terms)] = anchor.parameters
            self._bowl = self._whole.at(place, "observed")
        hessian = np.asarray(self._bowl.hessian)
        chosen = np.isin(self._whole.terms, likelihood.terms)
        factor = Factor.of(hessian[np.ix_(chosen, chosen)], _BLURRED)
        start = factor.solve((hessian @ self._bowl.parameters - self._bowl.gradient)[chosen])
        is_sound = factor.kept.all() and likelihood.admits(start)
        return (start, NewtonStepper(factor, 1, True)) if is_sound else None
