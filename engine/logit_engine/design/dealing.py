"""Folds within a fit: those that choose a penalty, and the rows that stop training early."""

from dataclasses import replace

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.support.arrays import Ints


def dealt(seed: int, folds: int, fold: int, held: bool, chunk: Chunk) -> Chunk:
    """The rows of one fold or, unless `held`, all rows with no weight on those.

    Each class is dealt round the folds. A group, or a respondent of a survey, stays whole. A row
    with a count is shared out, as its copies would be.
    """
    weights = chunk.weighted(np.ones(len(chunk)))
    if chunk.groups is not None:
        taken = weights * (_fold_of(chunk.groups, folds, seed) == fold)
    else:
        order = chunk.shuffled_by_class(seed)
        cards = np.ceil(weights[order]) if chunk.strata is None else np.ones(len(chunk))
        ends = np.cumsum(cards) - fold + folds - 1
        taken = np.empty(len(chunk))
        taken[order] = weights[order] / cards * (ends // folds - (ends - cards) // folds)
    if not held:
        return replace(chunk, weights=(weights - taken).clip(min=0))
    return replace(chunk, weights=taken).take(np.flatnonzero(taken))


def _fold_of(groups: Ints, folds: int, seed: int) -> Ints:
    """Each run of `folds` groups is dealt from a random fold on. All chunks draw the same."""
    starts = np.random.default_rng(seed).random(int(groups.max()) // folds + 1) * folds
    return np.asarray((groups + starts.astype(np.intp)[groups // folds]) % folds)
