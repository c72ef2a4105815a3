"""Whether predicted probabilities come true as often as they say."""

import numpy as np

from logit_engine.evaluate.design_errors import ByUnits
from logit_engine.evaluate.on_log_odds import Regression, log_odds_of, straight
from logit_engine.evaluate.roc import Roc
from logit_engine.evaluate.scores import Scores
from logit_engine.evaluate.smooth import Histogram, Smooth, histogram, smooth
from logit_engine.fit.exact import inverse_information, maximise
from logit_engine.rows.quantiles import quantiles
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import chi2_p
from logit_engine.support.records import record

_GROUPS = 10
Interval = tuple[float, float]


@record
class Groups:
    """Rows in bands of predicted probability. Tied scores stay together."""

    sizes: Floats
    predicted: Floats
    observed: Floats


@record
class Calibration:
    groups: Groups
    intercept: float | None  # with the slope held at 1
    slope: float | None
    chi2: float  # Hosmer and Lemeshow's, which is NaN unless the rows are independent
    df: int
    p: float
    intercept_ci: Interval | None
    slope_ci: Interval | None
    observed_to_expected: float | None  # of the events
    rows: str  # "train", "test", or "held out" of the folds
    curve: Smooth | None
    spread: Histogram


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


def calibrations_of(scores: Scores, units: ByUnits | None) -> list[Calibration]:
    """One for each of `scores.rocs`."""
    first = scores.class_count - len(scores.rocs)
    return [_calibrate(roc, scores, units, k) for k, roc in enumerate(scores.rocs, first)]


def _calibrate(roc: Roc, scores: Scores, units: ByUnits | None, event: int) -> Calibration:
    groups, is_own = grouped(roc, _GROUPS), scores.part == "train"
    variance = np.maximum(groups.predicted * (1 - groups.predicted), 1e-300)
    chi2 = float((groups.sizes * (groups.observed - groups.predicted) ** 2 / variance).sum())
    chi2 = np.nan if scores.has_units else chi2
    df = len(groups.sizes) - (2 if is_own else 0)
    # On a model's own rows the slope is 1 and the intercept 0 whatever its worth.
    (intercept, intercept_ci), (slope, slope_ci) = (
        (None, None) if is_own else _last_estimate(roc, each, units, event)
        for each in (Regression(_ones, is_offset=True), Regression(straight))
    )
    expected = float(groups.sizes @ groups.predicted)
    return Calibration(
        groups,
        intercept,
        slope,
        chi2,
        max(df, 0),
        chi2_p(chi2, df),
        intercept_ci,
        slope_ci,
        float(roc.hits[0]) / expected if expected else None,
        "held out" if scores.folds else scores.part,
        smooth(roc, units, event),
        histogram(roc),
    )


def _ones(log_odds: Floats) -> Floats:
    return np.ones((1, len(log_odds)))


def _last_estimate(
    roc: Roc, regression: Regression, units: ByUnits | None, event: int
) -> tuple[float | None, Interval | None]:
    if not roc.has_both_classes:
        return None, None
    likelihood = regression.likelihood(log_odds_of(roc.scores), roc.others, roc.events)
    solution = maximise(likelihood)
    if solution.diverged:
        return None, None
    found, last = solution.parameters, np.eye(len(solution.parameters))[:, -1:]
    covariance = np.asarray(inverse_information(likelihood, found))
    value, (margin,) = float(found[-1]), regression.margins(last, found, covariance, units, event)
    return value, (value - float(margin), value + float(margin))
