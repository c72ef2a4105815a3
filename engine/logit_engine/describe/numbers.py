"""Means and quartiles, of many columns at once. Values are (columns, rows), with NaN for gaps."""

import numpy as np

from logit_engine.describe.cohort import Cohort
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

_QUARTERS = np.array([0.25, 0.5, 0.75])
FIGURES = ("mean", "sd", "q1", "median", "q3")


@record
class Spreads:
    figures: Floats  # (columns, FIGURES, the table's columns)
    missing: Floats  # (columns, the table's columns)
    skewness: Floats  # the others are of all rows
    distinct: Ints


@np.errstate(all="ignore")  # a group may have no values
def spreads_of(values: Floats, cohort: Cohort) -> Spreads:
    figures, missing = list[Floats](), list[Floats]()
    for members in cohort.members:
        own, weights = values[:, members], cohort.weights[members]
        absent = np.isnan(own)
        missing.append(absent @ cohort.subjects[members])
        count, total = ~absent @ cohort.subjects[members], ~absent @ weights
        means = np.where(absent, 0, own) @ weights / total
        gaps = np.where(absent, 0, own - means[:, None])
        squares = gaps * gaps
        variances = squares @ weights / total
        deviations = np.sqrt(variances * count / np.where(count > 1, count - 1, np.nan))
        ordered, quartiles = _quartiles(
            own, None if cohort.rows.counts is None else weights, cohort
        )
        if not figures:
            skewness = (squares * gaps) @ weights / total / variances**1.5
            distinct = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + (count > 0)
        figures.append(np.column_stack([means, deviations, quartiles]))
    return Spreads(np.stack(figures, axis=-1), np.column_stack(missing), skewness, distinct)


def _quartiles(values: Floats, weights: Floats | None, cohort: Cohort) -> tuple[Floats, Floats]:
    """Also the values in order. They are those of R's `quantile`, or of `svyquantile`."""
    present = (~np.isnan(values)).sum(axis=1, keepdims=True)
    if weights is None:
        ordered, ends = np.sort(values), None
        total = present.astype(float)
    else:
        order = np.argsort(values)
        ordered = np.take_along_axis(values, order, 1)
        # Counts below 1 are scaled up, as for a spline's knots.
        ends = np.cumsum(np.where(np.isnan(ordered), 0, weights[order] / min(1, weights.min())), 1)
        total = ends[:, -1:]

    def at(places: Floats) -> Floats:
        """The values that would stand at these places, from 0, with the rows written out."""
        picks = places if ends is None else (ends[:, None] <= places[..., None]).sum(axis=-1)
        return np.take_along_axis(ordered, picks.clip(0, (present - 1).clip(0)).astype(int), 1)

    if cohort.is_survey:
        return ordered, at(total * _QUARTERS * (1 - 1e-12))
    places, parts = np.divmod((total - 1) * _QUARTERS, 1)
    below = at(places)
    return ordered, below + parts * (at(places + 1) - below)
