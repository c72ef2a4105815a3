"""The finding that a stochastic run ended where it happened to be."""

from collections.abc import Iterator

import numpy as np

from logit_engine.fit.sgd import TEXTBOOK_RATE
from logit_engine.fit.training import mean_losses
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.notices import Fix, Notice, Severity

_RECENT_EPOCHS = 20
_SETTLED_RISE = 0.03  # of the loss


def unsettled(run: Pipeline) -> Iterator[Notice]:
    """A loss that only falls is slow. One that goes up and down has steps that are too long."""
    fit = run.fit
    rate = run.spec.learning_rate or (TEXTBOOK_RATE if fit.method == "single-layer" else None)
    if rate is None or not run.spec.is_stochastic or run.spec.early_stopping:
        return
    if len(fit.history) < _RECENT_EPOCHS // 4:
        return
    losses = np.array(mean_losses(fit.likelihood, fit.history[-_RECENT_EPOCHS:]))
    rise = (losses - np.minimum.accumulate(losses)).max()
    if rise > max(_SETTLED_RISE * losses.min(), 0.005):
        lower = float(f"{rate / 10:.3g}")
        yield Notice(
            f"Not settled: the loss swings from {losses.min():.2f} to {losses.max():.2f}. That is "
            f"on the training rows over the last {len(losses)} epochs, so the model depends on "
            "where the run happened to stop.",
            Severity.CAUTION,
            (Fix(f"lower the rate to {lower:g}", {"learning_rate": lower}),),
        )
