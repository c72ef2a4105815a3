"""Firth's fit of a wide model, from the likelihood's own maximum.

Its leverages cost as much as a Hessian, which is a hundred gradients. So between two such
reckonings a stand-in is minimised, in which each row's leverage follows its own weight.
"""

from dataclasses import field, replace

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import LocalChunks
from logit_engine.design.factor import Factor
from logit_engine.fit.likelihood import Likelihood, Point
from logit_engine.fit.newton import EXACT, NewtonStepper, Objective, Solution, minimise
from logit_engine.support.arrays import Floats
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_MOST_ROUNDS = 8
_SLOWEST_FIRST, _SLOWEST = 0.25, 0.02  # rates at which the decrement may fall


@record(kw_only=True)
class _StandIn(Objective):
    """Where it was made, it has the gradient of Firth's objective and nearly its Hessian.

    A row alone changes the log determinant by log(1 + variance × its weight's change). Rows share
    a fixed sum of leverages too, so that what one gains the others lose.
    """

    chunks: list[Chunk] = field(repr=False)
    variances: Floats
    weights: Floats

    may_diverge = False
    exact_hessian = False

    def at(self, parameters: Floats, with_hessian: bool) -> Point:
        likelihood, leverages = self.likelihood, self.variances * self.weights
        weights, turns = _information(likelihood, self.chunks, parameters)
        gains, spare = self.variances * weights - leverages, (1 - leverages).clip(min=0)
        shared = float(spare @ gains) / max(float(spare @ leverages), 1e-300)
        penalty = np.log1p(gains.clip(min=-1 + 1e-12)).sum() - shared * (spare @ gains) / 2
        pulls = (
            (1 / (1 + gains).clip(min=1e-12) - shared * spare) * self.variances * weights * turns
        )
        parts = np.split(pulls[None], np.cumsum([len(chunk) for chunk in self.chunks])[:-1], 1)
        pairs = list(zip(self.chunks, parts, strict=True))
        pull = sum(in_parallel(lambda pair: Chunk.transposed_times(*pair), pairs), np.zeros(1))
        point = likelihood.at(parameters)
        gradient = point.gradient - pull[0, likelihood.design.slots] / 2
        return replace(point, value=point.loss - penalty / 2, gradient=gradient)


def _information(likelihood: Likelihood, chunks: list[Chunk], parameters: Floats) -> Floats:
    """Each row's weight, and the derivative of its log."""
    beta = likelihood.layout.unpack(parameters)[1]

    def of_chunk(chunk: Chunk) -> Floats:
        information, turns = likelihood.family.link.information(chunk.linear(beta)[0])
        return np.array([chunk.weighted(information), turns])

    return np.hstack(list(in_parallel(of_chunk, chunks)))


def firth_near(likelihood: Likelihood, start: Floats, factor: Factor) -> Solution | None:
    """`factor` is the Hessian's at the start, and the solution's is the expected information's.

    None if the stand-in does not serve.
    """
    design = likelihood.design
    if not isinstance(design.chunks, LocalChunks) or design.many_levels:
        return None
    chunks, parameters, before = list(design.chunks.chunks), start, np.inf
    history: list[tuple[Floats, float]] = []
    for done in range(_MOST_ROUNDS):
        report("Fitting", done)
        if done or not likelihood.family.is_logit:
            factor = Factor.of(likelihood.matrix(parameters, "expected"))
        if not factor.kept.all():
            break
        variances = np.hstack(list(design.chunks.each(likelihood.row_variances(factor))))
        weights = _information(likelihood, chunks, parameters)[0]
        objective = _StandIn(likelihood, chunks=chunks, variances=variances, weights=weights)
        decrement = NewtonStepper(factor).step(objective.at(parameters, False))[1]
        if not decrement <= max((_SLOWEST if done > 1 else _SLOWEST_FIRST) * before, EXACT):
            break
        aim = max(decrement * 1e-8, EXACT / 100)
        solution = minimise(objective, parameters, NewtonStepper(factor, 1, True), aim)
        parameters, rate, before = solution.parameters, decrement / before, decrement
        history.append((parameters, solution.point.loss))
        # The information is as good as each row's predictor, whose error falls with the rows.
        if done and decrement < EXACT * design.row_count and decrement * rate < EXACT:
            return replace(solution, history=history) if solution.converged else None
    return None
