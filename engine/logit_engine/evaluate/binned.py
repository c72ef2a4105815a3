"""Scores of more rows than one process should hold, as counts in narrow bins of probability."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums
from logit_engine.evaluate.roc import Roc
from logit_engine.evaluate.scores import Scores, predicted
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record
from logit_engine.table.types.kinds import distinct

_BINS = 2048  # of equal counts, and as many again of equal steps in the log odds
_BINS_WITHOUT_A_SAMPLE = 32_768


@record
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

    @property
    def auc_doubt(self) -> float:
        """The most that the bins can have moved the AUC."""
        rocs = (roc for roc in self.rocs if roc.has_both_classes)
        ties = (r.events @ r.others / (2 * r.hits[0] * r.false_alarms[0]) for r in rocs)
        return float(max(ties, default=0))


class ScoreBins:
    """No bin straddles the threshold, so the confusion matrix stays exact."""

    def __init__(self, class_count: int, threshold: float | None, sample: Floats | None) -> None:
        """Some rows' probabilities, in `sample`, put the bins where the rows are."""
        classes = range(class_count)[class_count == 2 :]
        self._edges = {k: _edges(None if sample is None else sample[k], threshold) for k in classes}

    def sums(self, scores: Scores) -> Sums:
        """They add across the parts of the rows."""
        weights, count = scores.row_weights, scores.class_count
        cells = np.zeros((count + 1, count * count))
        if count > 2:
            cell = scores.y * count + predicted(scores.probabilities, None)
            for sums, values in zip(cells, (1, *scores.probabilities), strict=True):
                sums += np.bincount(cell, weights * values, count * count)
        bins = []
        for k, own in self._edges.items():
            values, is_event = scores.probabilities[k], scores.y == k
            places = np.searchsorted(own[:-1], values)
            columns = (weights * is_event, weights * ~is_event, weights * values)
            bins.append(np.array([np.bincount(places, column, len(own)) for column in columns]))
        return np.array([scores.log_loss, scores.brier]) * weights.sum(), cells, *bins

    def sums_of(self, score: Callable[[Chunk], Scores], chunk: Chunk) -> Sums:
        return self.sums(score(chunk))

    def scores(self, part: str, total: Sums) -> BinnedScores:
        losses, cells, *bins = total
        rocs = [_roc(own, *sums) for own, sums in zip(self._edges.values(), bins, strict=True)]
        if len(rocs) == 1:
            weights = np.concatenate([rocs[0].others, rocs[0].events])
            y, places = np.divmod(np.flatnonzero(weights), len(rocs[0].scores))
            probabilities = np.array([1 - rocs[0].scores, rocs[0].scores])[:, places]
        else:
            # A row for each cell of the confusion matrix, with the cell's mean probabilities.
            weights = cells[0]
            y = np.flatnonzero(weights) // len(rocs)
            probabilities = cells[1:, weights > 0] / weights[weights > 0]
        log_loss, brier = map(float, losses / weights.sum())
        kept, rows = weights[weights > 0], np.arange(len(y))
        return BinnedScores(part, probabilities, y, kept, rows, rocs, (log_loss, brier))


def _edges(sample: Floats | None, threshold: float | None) -> Floats:
    """The bins' upper ends. The steps resolve the tails, where rare events gather."""
    ranked = np.empty(0) if sample is None else np.sort(sample)[:: len(sample) // _BINS + 1]
    log_odds = np.linspace(-16, 16, _BINS_WITHOUT_A_SAMPLE if sample is None else _BINS)
    return distinct(np.concatenate([ranked, 1 / (1 + np.exp(log_odds)), [threshold or 0.0, 1.0]]))


def _roc(edges: Floats, events: Floats, others: Floats, score_sums: Floats) -> Roc:
    filled = np.flatnonzero(events + others)
    means = score_sums[filled] / (events + others)[filled]
    # Rounding must not carry a mean out of its bin, and so across the threshold.
    floors = np.append(0, np.nextafter(edges, 1))
    return Roc(means.clip(floors[filled], edges[filled]), events[filled], others[filled])
