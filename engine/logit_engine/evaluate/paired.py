"""DeLong's test of two AUCs on the same rows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Chunks
from logit_engine.design.sampling import Sampling, of_rows
from logit_engine.evaluate.design_errors import auc_influences
from logit_engine.evaluate.roc import variance_of_mean
from logit_engine.evaluate.scores import Scores
from logit_engine.support.arrays import Floats, Ints

Keys = Callable[[Ints, Ints], Ints]  # from rows and their classes, a number that only each has


def paired_z(
    first: Scores, second: Scores, sampling: Sampling | None, chunks: Chunks, keys_of: Keys
) -> float | None:
    """Above zero where the second is higher. The first's rows are among those of `chunks`."""
    if sampling:
        return _delong_by_units(first, second, sampling, chunks, keys_of)
    return _delong(first, second)


def _delong(first: Scores, second: Scores) -> float | None:
    if first.class_count > 2 or first.roc.auc_interval is None:
        return None

    def placements(scores: Scores) -> Floats:
        at = np.searchsorted(scores.roc.scores, scores.probabilities[1])
        beaten, beating = scores.roc.placements
        return np.asarray(np.where(scores.y == 1, beaten[at], beating[at]))

    gaps, weights = placements(second) - placements(first), first.row_weights
    variance = sum(variance_of_mean(gaps[first.y == k], weights[first.y == k]) for k in (0, 1))
    return (
        float(((second.auc or 0) - (first.auc or 0)) / variance**0.5) if variance > 1e-20 else None
    )


def _delong_by_units(
    first: Scores, second: Scores, sampling: Sampling, chunks: Chunks, keys_of: Keys
) -> float | None:
    if first.class_count > 2 or first.auc is None or second.auc is None:
        return None
    one, other = (auc_influences(s.roc, s.probabilities[1], s.y == 1) for s in (first, second))
    order = np.argsort(keys := keys_of(first.rows, first.y))
    keys, gaps = keys[order], (other * second.row_weights / first.row_weights - one)[order]

    def gaps_of(chunk: Chunk) -> Floats:
        own = keys_of(chunk.rows, chunk.y)
        at = np.searchsorted(keys, own).clip(max=len(keys) - 1)
        return np.where(keys[at] == own, gaps[at], 0)[None]

    variance = float(sampling.spread(chunks, partial(of_rows, gaps_of), 1).covariance[0, 0])
    return (second.auc - first.auc) / variance**0.5 if variance > 1e-20 else None
