"""What a variable does to the probability, over the training rows: effects, and whole risks."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_engine.explain.contrast import Estimate
from logit_engine.explain.odds import Effect
from logit_engine.explain.settings import Comparison
from logit_engine.explain.standardised import Means
from logit_engine.fit.links import LINKS
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import critical_value
from logit_engine.support.records import record

_TINY = 1e-300


@record
class MarginalEffect:
    variable: str
    term: str
    outcome: str
    effect: Effect  # a change in probability
    se: float | None
    unit: float | None  # the step of a number that it is for


@record
class Risk:
    """A figure is None where it would need a cell that no row has."""

    comparison: Comparison
    outcome: str
    risk: Estimate | None
    reference_risk: Estimate | None
    difference: Estimate | None
    log_ratio: Estimate | None

    @property
    def variable(self) -> str:
        return self.comparison.variable


def differences(means: Means) -> Floats:
    """(comparisons, classes, value and error), as are all figures before they are pooled."""
    values = means.values[means.settings] - means.values[means.references]
    return np.stack([means.where_known(values), means.errors(1, -1)], axis=-1)


def risk_figures(means: Means) -> Floats:
    """The four of a Risk, on the first axis."""
    values = np.where(means.is_known[:, None], means.values, np.nan)
    risks, references = values[means.settings], values[means.references]
    above, below = np.maximum([risks, references], _TINY)
    figures = [
        (risks, means.errors(1, 0)),
        (references, means.errors(0, 1)),
        (np.log(above / below), means.errors(1 / above, -1 / below)),
    ]
    risk, reference, ratio = (np.stack(each, axis=-1) for each in figures)
    return np.array([risk, reference, differences(means), ratio])


def marginal_effects(
    comparisons: Sequence[Comparison], classes: Sequence[str], figures: Floats
) -> list[MarginalEffect]:
    """From `differences`, with their degrees of freedom. What cannot be known is left out."""
    found = []
    for each, by_class in zip(comparisons, figures, strict=True):
        unit = 1 if each.term == each.variable and each.unit is None else each.unit
        for outcome, (value, se, df) in zip(classes, by_class, strict=True):
            if own := _known(value * each.stretch, se * each.stretch, df):
                effect = Effect(own.value, own.low, own.high, own.p)
                found.append(
                    MarginalEffect(each.variable, each.term, outcome, effect, own.se, unit)
                )
    return found


def risks_of(
    comparisons: Sequence[Comparison], classes: Sequence[str], figures: Floats
) -> list[Risk]:
    """From `risk_figures`, with their degrees of freedom."""
    found = []
    for at, each in enumerate(comparisons):
        for k, outcome in enumerate(classes):
            risk, reference, *changes = (_known(*own) for own in figures[:, at, k])
            found.append(Risk(each, outcome, _as_share(risk), _as_share(reference), *changes))
    return found


def _known(value: float, se: float, df: float) -> Estimate | None:
    return None if math.isnan(value) else Estimate.of(value, se, df)


def _as_share(risk: Estimate | None) -> Estimate | None:
    """With its interval from the logit scale, so that it stays between 0 and 1, and no test."""
    if risk is None or risk.se is None or not 0 < risk.value < 1:
        return risk and replace(risk, low=None, high=None, p=None)
    margin = critical_value(risk.df) * risk.se / (risk.value * (1 - risk.value))
    centre = math.log(risk.value / (1 - risk.value))
    low, high = LINKS["logit"].cdf(np.array([centre - margin, centre + margin])).tolist()
    return replace(risk, low=low, high=high, p=None)
