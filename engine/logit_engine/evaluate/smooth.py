"""The calibration curve: how often the event happens, as a smooth function of its risk."""

from functools import partial

import numpy as np

from logit_engine.evaluate.design_errors import ByUnits
from logit_engine.evaluate.on_log_odds import LOGIT, Regression, log_odds_of, straight
from logit_engine.evaluate.roc import Roc
from logit_engine.fit.exact import fit_exactly
from logit_engine.rows.quantiles import quantiles
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record

# Harrell's quantiles for the knots, each from so many rows of the rarer class on.
_KNOTS = {
    500: [0.05, 0.275, 0.5, 0.725, 0.95],
    50: [0.05, 0.35, 0.65, 0.95],
    0: [0.1, 0.5, 0.9],
}
_POINTS, _BARS = 101, 40
_MOST_SCORES = 8192  # more are pooled in steps of the log odds, far finer than a curve can bend


@record
class Smooth:
    predicted: Floats
    observed: Floats
    low: Floats  # of the pointwise 95% band
    high: Floats
    knots: Floats  # as probabilities. With none, the curve is straight in the log odds
    mean_error: float  # between the curve and the diagonal, over the rows: the ICI


@record
class Histogram:
    edges: Floats
    sizes: Floats


def histogram(roc: Roc) -> Histogram:
    """Of the risks. The last bar takes in the highest thousandth."""
    above = roc.hits + roc.false_alarms
    top = roc.scores[np.searchsorted(-above, -0.001 * above[0]) - 1]
    edges = np.linspace(0, top, _BARS + 1)
    cuts = np.searchsorted(roc.scores, edges[1:-1], side="right")
    return Histogram(edges, -np.diff(above[[0, *cuts, -1]]))


def smooth(roc: Roc, units: ByUnits | None = None, event: int = 1) -> Smooth | None:
    """A logistic regression on a restricted cubic spline of the log odds, if they vary."""
    if not roc.has_both_classes:
        return None
    log_odds, sizes = log_odds_of(roc.scores), roc.events + roc.others
    if np.ptp(log_odds) < 1e-9:
        return None
    rarer = min(roc.hits[0], roc.false_alarms[0])
    tried = (quantiles(log_odds, sizes, own) for least, own in _KNOTS.items() if rarer >= least)
    apart = (own for own in tried if len(own) < len(sizes) and np.diff(own).min() > 1e-6)
    basis = partial(_basis, knots := np.array(next(apart, ())))
    log_odds, others, events = _pooled(log_odds, roc)
    try:
        fit = fit_exactly(Regression(basis).likelihood(log_odds, others, events), "auto")
    except Refusal:
        return None
    top = histogram(roc).edges[-1]
    predicted = np.linspace(roc.scores[0], top if top > roc.scores[0] else roc.scores[-1], _POINTS)
    terms = basis(log_odds_of(predicted))
    middle = fit.parameters @ terms
    margin = Regression(basis).margins(
        terms, fit.parameters, np.asarray(fit.covariance), units, event
    )
    gaps = np.abs(LOGIT.cdf(fit.parameters @ basis(log_odds)) - LOGIT.cdf(log_odds))
    error = float(np.average(gaps, weights=others + events))
    observed, low, high = map(LOGIT.cdf, (middle, middle - margin, middle + margin))
    return Smooth(predicted, observed, low, high, LOGIT.cdf(knots), error)


def _pooled(log_odds: Floats, roc: Roc) -> tuple[Floats, Floats, Floats]:
    if len(log_odds) <= _MOST_SCORES:
        return log_odds, roc.others, roc.events
    steps = np.linspace(log_odds[0], log_odds[-1], _MOST_SCORES, endpoint=False)
    starts = np.searchsorted(log_odds, steps)
    add = partial(np.add.reduceat, indices=starts[np.diff(starts, prepend=-1) > 0])
    others, events = add(roc.others), add(roc.events)
    return add(log_odds * (roc.others + roc.events)) / (others + events), others, events


def _basis(knots: Floats, values: Floats) -> Floats:
    """With the intercept. The terms span what those of `rms::rcs` do."""
    if not len(knots):
        return straight(values)
    values, knots = (
        (each - knots[0]) / (knots[-1] - knots[0]) for each in (values, knots[:-1, None])
    )
    beyond, last = (values - knots).clip(min=0), (values - 1).clip(min=0)
    bends = (beyond * beyond * beyond - last * last * last) / (1 - knots)
    return np.vstack([np.ones(len(values)), values, bends[:-1] - bends[-1]])
