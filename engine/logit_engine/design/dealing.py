"""Folds within a fit: those that choose a penalty, and the rows that stop training early."""

from dataclasses import replace

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.support.arrays import Floats, Ints


def held_weights(seed: int, folds: int, wanted: Ints, chunk: Chunk) -> Floats:
    """(wanted folds, rows): how much of each row's weight is in the fold.

    Each class is dealt round the folds. A group, or a respondent of a survey, stays whole. A row
    with a count is shared out, as its copies would be.
    """
    weights = chunk.counts
    if chunk.groups is not None:
        return np.asarray(weights * (_fold_of(chunk.groups, folds, seed) == wanted[:, None]))
    order = chunk.shuffled_by_class(seed)
    cards = np.ceil(weights) if chunk.strata is None else np.ones(len(chunk))
    ends = np.empty(len(chunk))
    ends[order] = np.cumsum(cards[order]) + folds - 1
    taken = np.empty((len(wanted), len(chunk)))
    for own, fold in zip(taken, wanted, strict=True):
        own[:] = np.floor((ends - fold) / folds) - np.floor((ends - fold - cards) / folds)
    taken *= weights / cards
    return taken


def dealt(seed: int, folds: int, fold: int, held: bool, chunk: Chunk) -> Chunk:
    """The rows of one fold or, unless `held`, all rows with no weight on those."""
    (taken,) = held_weights(seed, folds, np.array([fold]), chunk)
    if not held:
        return replace(chunk, weights=(chunk.counts - taken).clip(min=0))
    return replace(chunk, weights=taken).take(np.flatnonzero(taken))


def _fold_of(groups: Ints, folds: int, seed: int) -> Ints:
    """Each run of `folds` groups is dealt from a random fold on. All chunks draw the same."""
    starts = np.random.default_rng(seed).random(int(groups.max()) // folds + 1) * folds
    return np.asarray((groups + starts.astype(np.intp)[groups // folds]) % folds)
