"""How the event's rate goes with a scorecard's whole scores."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logit_engine.evaluate.roc import Roc
from logit_engine.prepare.recipe import Recipe
from logit_engine.rows.subset import Side, Split
from logit_engine.scoring.scorecard import Scale, Scorecard, levels_of
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record
from logit_engine.support.rounding import round_step

_MOST_BANDS = 12
_LEAST_AT_ENDS = 0.02  # of the rows. The thin tails join their neighbours


class Band(NamedTuple):
    low: int  # the least and the greatest score in it
    high: int
    rows: float
    events: float
    rate: float
    expected: float  # the rate that the scale promises for its rows' scores
    share_above: float  # of all rows, those in this band or a higher one
    rate_above: float  # the event's rate among those


@record
class ScoreCounts:
    scale: Scale
    scores: Floats  # distinct, falling
    counts: Floats  # (scores, non-events and events)

    @classmethod
    def of(cls, card: Scorecard, recipe: Recipe, side: Side, split: Split) -> "ScoreCounts":
        rows = recipe.scorable(split.side(side))
        scores = card.scores(levels_of(recipe, recipe.read(rows.table), rows.positions), len(rows))
        distinct, places = np.unique(-scores, return_inverse=True)
        cells = 2 * places + recipe.outcome.classes_of(rows)
        counts = np.bincount(cells, rows.counts, 2 * len(distinct)).astype(float)
        return cls(card.scale, -distinct.astype(float), counts.reshape(-1, 2))

    @classmethod
    def joined(cls, parts: Iterable["ScoreCounts"]) -> "ScoreCounts":
        found = list(parts)
        distinct, places = np.unique(-np.hstack([p.scores for p in found]), return_inverse=True)
        counts = np.zeros((len(distinct), 2))
        np.add.at(counts, places, np.vstack([part.counts for part in found]))
        return cls(found[0].scale, -distinct, counts)

    @cached_property
    def roc(self) -> Roc:
        return Roc(-self.scores, self.counts[:, 1], self.counts[:, 0])

    @cached_property
    def bands(self) -> list[Band]:
        """Of one round width, the highest first."""
        sizes, events = self.counts.sum(axis=1), self.counts[:, 1]
        shares = np.cumsum(sizes) / sizes.sum()
        high, low = self.scores[np.searchsorted(shares, [_LEAST_AT_ENDS, 1 - _LEAST_AT_ENDS])]
        width = max(round_step(high - low or 1, _MOST_BANDS - 1), 1)
        starts = np.flatnonzero(np.diff(self.scores.clip(low, high) // width, prepend=np.inf))
        expected = sizes * self.scale.probabilities(self.scores)
        rows, found, promised = np.add.reduceat([sizes, events, expected], starts, axis=1)
        lows = self.scores[starts].clip(low, high) // width * width
        highs = np.append(self.scores[0], lows[1:] + width - 1)
        lows[-1] = self.scores[-1]
        above = np.cumsum(rows)
        figures = [rows, found, found / rows, promised / rows, above / above[-1]]
        figures.append(np.cumsum(found) / above)
        return [
            Band(int(least), int(most), *own)
            for least, most, own in zip(lows, highs, np.transpose(figures).tolist(), strict=True)
        ]
