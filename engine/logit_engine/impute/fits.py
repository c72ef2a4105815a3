"""One fit from those of the imputations."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.result import Fit
from logit_engine.impute.pooling import Pooled
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record


@record(kw_only=True)
class PooledFit(Fit):
    """Its deviance is that of the pooled estimates, averaged over the imputations.

    Its likelihood, and each part's, only tells the terms and counts the rows: it has the gaps
    filled as they are in new rows. Work on the rows needs those of the imputations.
    """

    parts: tuple[Fit, ...]
    pooled: Pooled | None  # of the parts' parameters, if they have standard errors


def pooled_fit(
    likelihood: Likelihood, parts: Sequence[Fit], deviances: Callable[[Floats], Iterable[float]]
) -> PooledFit:
    """`deviances` gives each imputation's at any parameters."""
    parameters = np.mean([part.parameters for part in parts], axis=0)
    errors = [(part.parameters, part.covariance) for part in parts if part.covariance is not None]
    pooled = Pooled.of(errors, np.inf) if errors else None
    deviance = float(np.mean([*deviances(parameters)]))
    excess = deviance - float(np.mean([part.deviance for part in parts]))
    steps = range(max(len(part.loss) for part in parts))
    return PooledFit(
        parts[0].method,
        likelihood,
        parameters,
        deviance,
        [float(np.mean([p.loss[min(at, len(p.loss) - 1)] for p in parts])) for at in steps],
        [np.mean([p.history[min(at, len(p.loss) - 1)] for p in parts], axis=0) for at in steps],
        pooled.covariance if pooled else None,
        separated=any(part.separated for part in parts),
        strength=parts[0].strength,
        degrees_of_freedom=np.mean([p.size for p in parts]) + size_added(excess, len(parts)),
        converged=all(part.converged for part in parts),
        parts=tuple(parts),
        pooled=pooled,
    )


def size_added(excess: float, count: int) -> float:
    """What the missing values add to the number of parameters that AIC charges for.

    `excess` is the deviance that the imputations lose by sharing their estimates. Meng and Rubin
    turn it into the trace of B U⁻¹, and Cavanaugh and Shumway charge for that.
    """
    return max(excess, 0) * (count + 1) / (count - 1)


def unstacked(fit: Fit, likelihood: Likelihood, count: int) -> Fit:
    """A fit on all imputations at once, with the deviance of one."""
    return replace(fit, likelihood=likelihood, deviance=fit.deviance / count)
