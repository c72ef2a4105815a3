"""Judges a model of matched sets by what it claims to know: who in a set is a case."""

import numpy as np

from logit_engine.fit.grouped.batches import Batch
from logit_engine.fit.grouped.matched import MatchedSets
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import Z_95
from logit_engine.support.records import record


@record
class Concordance:
    part: str  # "train" or "test"
    rows: int
    sets: int  # that have both classes
    pairs: float  # of a case and a control of one set
    share: float | None = None  # of those in which the case scores higher. A tie is half
    interval: tuple[float, float] | None = None
    log_loss: float | None = None  # conditional, for a set
    chance_log_loss: float | None = None  # that of a model with no variables
    by_twin: bool = False


def concordance(part: str, sets: MatchedSets, parameters: Floats) -> Concordance:
    rows = sets.design.row_count
    if not sets.batches:
        return Concordance(part, rows, 0, 0)
    beta = sets.layout.unpack(parameters)[1]
    won = np.concatenate([_pairs_won(batch, beta) for batch in sets.batches])
    pairs = np.concatenate([batch.class_weights.prod(axis=0) for batch in sets.batches])
    count, share, interval = len(pairs), float(won.sum() / pairs.sum()), None
    if count > 1 and 0 < share < 1:
        # The sets are independent and their pairs are not. On the logit scale it stays within 0–1.
        error = np.std(won - share * pairs, ddof=1) * count**0.5 / pairs.sum()
        ratio = float(np.exp(min(Z_95 * error / (share * (1 - share)), 700)))
        interval = share / (share + (1 - share) * ratio), share / (share + (1 - share) / ratio)
    losses = sets.at(parameters).loss / count, sets.null_loss / count
    return Concordance(part, rows, count, float(pairs.sum()), share, interval, *losses)


def _pairs_won(batch: Batch, beta: Floats) -> Floats:
    """For each set. Its rows are put in order, and runs of equal scores taken together."""
    chunk, sets = batch.chunk, batch.to_rows(np.arange(len(batch.sizes)))
    # BLAS may round equal rows differently.
    scores = np.round(chunk.linear(beta)[0], 11)
    order = np.lexsort((scores, sets))
    runs = np.flatnonzero(np.append(True, (np.diff(scores[order]) != 0) | (np.diff(sets) != 0)))
    by_class = chunk.weighted(np.array([1.0 - chunk.y, chunk.y]))
    controls, cases = np.add.reduceat(by_class[:, order], runs, axis=1)
    in_earlier_sets = np.cumsum(batch.class_weights[0]) - batch.class_weights[0]
    beaten = np.cumsum(controls) - controls / 2 - in_earlier_sets[sets[runs]]
    return np.bincount(sets[runs], cases * beaten).astype(float)
