"""Scores of more rows than one process should hold, as counts in narrow bins of probability."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, Sums
from logit_engine.evaluate.roc import Roc
from logit_engine.evaluate.scores import Scores, predicted
from logit_engine.support.arrays import Floats
from logit_engine.table.types.kinds import distinct

MOST_EXACT_ROWS = 1_000_000
_BINS = 2048  # of equal counts, and as many again of equal steps in the log odds

Scorer = Callable[[Chunk], Floats]


@dataclass(frozen=True)
class BinnedScores(Scores):
    """Each of its weighted rows stands for many. Only what needs their ranks is approximate."""

    binned_rocs: list[Roc]
    mean_losses: tuple[float, float]

    @cached_property
    def rocs(self) -> list[Roc]:
        return self.binned_rocs

    @cached_property
    def log_loss(self) -> float:
        return self.mean_losses[0]

    @cached_property
    def brier(self) -> float:
        return self.mean_losses[1]


def exact_scores(part: str, design: Design, score: Scorer) -> Scores:
    pieces = list(design.chunks.each(partial(_chunk_scores, score)))
    weights = [piece.weights for piece in pieces if piece.weights is not None]
    return Scores(
        part,
        np.concatenate([piece.probabilities for piece in pieces], axis=1),
        np.concatenate([piece.y for piece in pieces]),
        np.concatenate(weights) if weights else None,
        np.concatenate([piece.rows for piece in pieces]),
    )


def _chunk_scores(score: Scorer, chunk: Chunk) -> Scores:
    return Scores("", score(chunk), chunk.y, chunk.weights, chunk.rows)


def binned_scores(
    part: str, design: Design, score: Scorer, sample: Floats, threshold: float | None
) -> BinnedScores:
    """`sample` holds some rows' probabilities. No bin straddles the threshold."""
    count = len(sample)
    edges = {k: _edges(sample[k], threshold) for k in range(count)[count == 2 :]}
    losses, cells, *bins = design.chunks.total(partial(_chunk_bins, score, edges))
    rocs = [_roc(own, *sums) for own, sums in zip(edges.values(), bins, strict=True)]
    if count == 2:
        weights = np.concatenate([rocs[0].others, rocs[0].events])
        y, places = np.divmod(np.flatnonzero(weights), len(rocs[0].scores))
        probabilities = np.array([1 - rocs[0].scores, rocs[0].scores])[:, places]
    else:
        # A row for each cell of the confusion matrix, with the cell's mean probabilities.
        weights = cells[0]
        y = np.flatnonzero(weights) // count
        probabilities = cells[1:, weights > 0] / weights[weights > 0]
    log_loss, brier = map(float, losses / design.total_weight)
    rows = np.arange(len(y))
    return BinnedScores(part, probabilities, y, weights[weights > 0], rows, rocs, (log_loss, brier))


def _edges(sample: Floats, threshold: float | None) -> Floats:
    """The bins' upper ends. The steps resolve the tails, where rare events gather."""
    ranked = np.sort(sample)[:: len(sample) // _BINS + 1]
    steps = 1 / (1 + np.exp(np.linspace(-16, 16, _BINS)))
    return distinct(np.concatenate([ranked, steps, [threshold or 0.0, 1.0]]))


def _chunk_bins(score: Scorer, edges: dict[int, Floats], chunk: Chunk) -> Sums:
    scores = _chunk_scores(score, chunk)
    weights, count = scores.row_weights, scores.class_count
    cells = np.zeros((count + 1, count * count))
    if count > 2:
        cell = chunk.y * count + predicted(scores.probabilities, None)
        for sums, values in zip(cells, (1, *scores.probabilities), strict=True):
            sums += np.bincount(cell, weights * values, count * count)
    bins = []
    for k, own in edges.items():
        values, is_event = scores.probabilities[k], chunk.y == k
        places = np.searchsorted(own[:-1], values)
        columns = (weights * is_event, weights * ~is_event, weights * values)
        bins.append(np.array([np.bincount(places, column, len(own)) for column in columns]))
    return np.array([scores.log_loss, scores.brier]) * weights.sum(), cells, *bins


def _roc(edges: Floats, events: Floats, others: Floats, score_sums: Floats) -> Roc:
    filled = np.flatnonzero(events + others)
    means = score_sums[filled] / (events + others)[filled]
    # Rounding must not carry a mean out of its bin, and so across the threshold.
    floors = np.append(0, np.nextafter(edges, 1))
    return Roc(means.clip(floors[filled], edges[filled]), events[filled], others[filled])
