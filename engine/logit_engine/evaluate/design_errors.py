"""How sure the AUC and the binned residuals are, where the rows are not independent."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Chunks, LocalChunks
from logit_engine.design.sampling import Sampling, Spread, of_rows
from logit_engine.evaluate.roc import Roc
from logit_engine.evaluate.scores import Scores
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.distributions import critical_value
from logit_engine.support.records import record

Score = Callable[[Chunk], Floats]  # the rows' probabilities, as (classes, rows)


@record
class ByUnits:
    """Scored rows with the units that they belong to."""

    score: Score
    chunks: Chunks
    sampling: Sampling

    @classmethod
    def of(cls, scores: Scores, placed: Rows, sampling: Sampling) -> "ByUnits":
        """`placed` has the groups and strata of the scored rows, in their order."""
        roles = scores.rows, scores.y, scores.weights, None, placed.groups, placed.strata
        chunk = Chunk.of_numbers(scores.probabilities, *roles)
        return cls(attrgetter("numbers"), LocalChunks([chunk]), sampling)

    def given_to(self, scores: Scores) -> Scores:
        interval = None
        if scores.class_count == 2:
            interval = auc_interval(scores.roc, self.score, self.chunks, self.sampling)
        return replace(scores, has_units=True, interval_by_units=interval)


def auc_influences(roc: Roc, scores: Floats, is_event: Mask) -> Floats:
    """What each row, at a weight of 1, adds to the AUC's error."""
    at = np.searchsorted(roc.scores, scores).clip(max=len(roc.scores) - 1)
    (beaten, beating), auc = roc.placements, roc.auc or 0
    by_event, by_other = (beaten - auc) / roc.hits[0], (beating - auc) / roc.false_alarms[0]
    return np.asarray(np.where(is_event, by_event[at], by_other[at]))


def auc_interval(
    roc: Roc, score: Score, chunks: Chunks, sampling: Sampling
) -> tuple[float, float] | None:
    """DeLong's placements, summed within units, as Obuchowski has it for clusters."""
    if roc.auc is None:
        return None
    spread = sampling.spread(chunks, partial(of_rows, partial(_influences, roc, score)), 1)
    if spread.units < 2:
        return None
    margin = float(_margins(spread, sampling)[0])
    return max(roc.auc - margin, 0.0), min(roc.auc + margin, 1.0)


def residual_bounds(
    edges: Floats, sizes: Floats, score: Score, chunks: Chunks, sampling: Sampling
) -> Floats:
    """For the mean residual of the last class, in bands of probability that end at `edges`."""
    spread = sampling.spread(chunks, partial(_residuals_by_band, edges, score), len(sizes))
    return np.asarray(_margins(spread, sampling) / sizes)


def unit_df(spread: Spread, sampling: Sampling) -> float:
    """Test rows may have one unit of each stratum, so the strata are not taken off."""
    return max(spread.units - 1, 1) if sampling.is_survey else math.inf


def _margins(spread: Spread, sampling: Sampling) -> Floats:
    errors = np.sqrt(spread.covariance.diagonal().clip(min=0))
    return np.asarray(critical_value(unit_df(spread, sampling)) * errors)


def _influences(roc: Roc, score: Score, chunk: Chunk) -> Floats:
    return auc_influences(roc, score(chunk)[1], chunk.y == 1)[None]


def _residuals_by_band(
    edges: Floats, score: Score, chunk: Chunk, places: Ints, count: int
) -> Floats:
    probabilities = score(chunk)
    residuals = (chunk.y == len(probabilities) - 1) - probabilities[-1]
    cells = np.searchsorted(edges[:-1], probabilities[-1]) * count + places
    sums = np.bincount(cells, chunk.weighted(residuals), len(edges) * count)
    return sums.astype(float).reshape(-1, count)
