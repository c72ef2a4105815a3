"""Whether predicted probabilities come true as often as they say."""

from dataclasses import dataclass, replace

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, LocalChunks
from logit_engine.evaluate.roc import Roc
from logit_engine.fit.families import family_named
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.newton import Objective, minimise
from logit_engine.rows.summary import quantiles
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import chi2_p

_GROUPS = 10


@dataclass(frozen=True)
class Groups:
    """Rows in bands of predicted probability. Tied scores stay together."""

    sizes: Floats
    predicted: Floats
    observed: Floats


@dataclass(frozen=True)
class Calibration:
    groups: Groups
    intercept: float | None  # with the slope held at 1
    slope: float | None
    chi2: float  # Hosmer and Lemeshow's, which is NaN unless the rows are independent
    df: int
    p: float


def grouped(roc: Roc, count: int) -> Groups:
    weights = roc.events + roc.others
    edges = quantiles(roc.scores, weights, np.linspace(0, 1, count + 1)[1:-1].tolist())
    # The lowest band includes its lower edge, so an edge at the least score makes no band.
    band = np.searchsorted([edge for edge in edges if edge > roc.scores[0]], roc.scores)
    if not band.any() and len(band) > 1:
        band[1:] = 1
    sizes, expected, observed = (
        np.bincount(band, values).astype(float)
        for values in (weights, weights * roc.scores, roc.events)
    )
    filled = sizes > 0
    return Groups(sizes[filled], expected[filled] / sizes[filled], observed[filled] / sizes[filled])


def calibrate(roc: Roc, fitted_on_these_rows: bool, has_units: bool = False) -> Calibration:
    groups = grouped(roc, _GROUPS)
    variance = np.maximum(groups.predicted * (1 - groups.predicted), 1e-300)
    chi2 = float((groups.sizes * (groups.observed - groups.predicted) ** 2 / variance).sum())
    chi2 = np.nan if has_units else chi2
    df = len(groups.sizes) - (2 if fitted_on_these_rows else 0)
    # On a model's own rows the slope is 1 and the intercept 0 whatever its worth.
    line = (None, None) if fitted_on_these_rows else _line(roc)
    return Calibration(groups, *line, chi2, max(df, 0), chi2_p(chi2, df))


def _line(roc: Roc) -> tuple[float | None, float | None]:
    """Logistic regressions of the outcome on the predicted log odds."""
    if not roc.has_both_classes:
        return None, None
    family = family_named("binomial", 2)
    weights = np.concatenate([roc.others, roc.events])
    rows = np.flatnonzero(weights)
    y, position = np.divmod(rows, len(roc.scores))
    log_odds = family.link.quantile(np.clip(roc.scores[position], 1e-15, 1 - 1e-15))
    none = np.empty((0, len(rows)), np.int32)
    chunk = Chunk(
        np.array([np.ones(len(rows)), log_odds]), none, none[:, 0], 2, rows, y, weights[rows]
    )
    both = np.arange(2)
    design = Design(LocalChunks([chunk]), both, both, 2, 2, 0, np.zeros(2)).recounted()
    likelihood = Likelihood(design, family)
    as_offset = design.changed(lambda chunk: replace(chunk, offsets=log_odds)).only(both[:1])
    level = minimise(Objective(Likelihood(as_offset, family)), np.zeros(1))
    free = minimise(Objective(likelihood), likelihood.null_parameters())
    return (
        None if level.diverged else float(level.parameters[0]),
        None if free.diverged else float(free.parameters[1]),
    )
