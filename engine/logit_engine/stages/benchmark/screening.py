"""Where a model's residuals still hold a pattern: along one column, or in a pair's cells."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from logit_engine.evaluate.scores import Scores
from logit_engine.stages.benchmark.boosting import Feature
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.progress import report
from logit_engine.support.records import record

_MOST_ROWS = 50_000
_MOST_PAIRED = 40
_LEAST_STEP = 20  # rows


@record
class Residuals:
    """Of the training rows, or of evenly spaced ones where they are many."""

    rows: Ints
    chances: Floats  # (classes but the first, rows)
    errors: Floats  # weighted
    variances: Floats

    @classmethod
    def of(cls, scores: Scores) -> "Residuals":
        some = slice(None, None, len(scores.y) // _MOST_ROWS * 2 + 1)  # odd, for rows of trials
        chances, weights = scores.probabilities[1:, some], scores.row_weights[some]
        events = scores.y[some] == np.arange(1, scores.class_count)[:, None]
        return cls(
            scores.rows[some],
            chances,
            (events - chances) * weights,
            chances * (1 - chances) * weights,
        )

    def curved(self, features: Sequence[Feature]) -> list[Feature]:
        """The numbers that a straight line seems not to suit, the clearest first."""
        numbers = [each for each in features if not each.is_category]
        found = [(self._excess(self._bands(each, 12)), at) for at, each in enumerate(numbers)]
        return [numbers[at] for excess, at in sorted(found, reverse=True) if excess > 0]

    def crossed(self, features: Sequence[Feature], beyond: Floats) -> list[tuple[str, str]]:
        """`beyond` is what boosting adds at each row, which picks among very many columns."""
        bands = {each.name: self._bands(each, 6 if each.is_category else 3) for each in features}

        def bearing(name: str) -> float:
            sizes = np.bincount(bands[name]).clip(min=1)
            moments = ((own - own.mean()) / (own.std() or 1) for own in (beyond, beyond**2))
            return sum(float((np.bincount(bands[name], m) ** 2 / sizes).sum()) for m in moments)

        chosen = set(sorted(bands, key=bearing)[-_MOST_PAIRED:])
        alone = {name: max(self._excess(own), 0) for name, own in bands.items() if name in chosen}
        found = {
            (a, b): self._excess(bands[a] * (bands[b].max() + 1) + bands[b]) - alone[a] - alone[b]
            for a, b in combinations(alone, 2)
        }
        return [pair for pair in sorted(found, key=lambda pair: -found[pair]) if found[pair] > 0]

    def breaks(self, feature: Feature, most: int) -> list[float]:
        """Where steps would fit the residuals best. Each is the least value of its step."""
        from sklearn.tree import DecisionTreeRegressor

        values = feature.values[self.rows]
        known = ~np.isnan(values)
        weights = self.variances.sum(axis=0)[known].clip(min=1e-9)
        tree = DecisionTreeRegressor(max_leaf_nodes=most + 1, min_samples_leaf=_LEAST_STEP)
        distinct, ranks = np.unique(values[known], return_inverse=True)
        tree.fit(ranks[:, None], (self.errors[:, known] / weights).T, weights)
        splits = tree.tree_.threshold[tree.tree_.feature >= 0]
        return sorted(distinct[np.ceil(splits).astype(int)].tolist())

    def _bands(self, feature: Feature, count: int) -> Ints:
        report("Screening the residuals")
        values = feature.values[self.rows]
        if feature.is_category:
            return values.clip(max=count - 1).astype(np.intp)
        known, shares = np.sort(values[~np.isnan(values)]), np.arange(1, count) / count
        if not len(known):
            return np.zeros(len(values), np.intp)
        cuts = np.unique(known[(shares * len(known)).astype(int)])
        if len(cuts) < len(shares) and len(rest := known[~np.isin(known, cuts)]):
            # Most rows have one value, as with income from shares: the others need bands too.
            cuts = np.union1d(cuts, rest[(shares * len(rest)).astype(int)])
        return np.searchsorted(cuts, values)

    def _excess(self, bands: Ints) -> float:
        """The score statistic for a constant in each band, less AIC's charge for them."""
        excess = 0.0
        for errors, variances in zip(self.errors, self.variances, strict=True):
            sums, spreads = np.bincount(bands, errors), np.bincount(bands, variances)
            # The 1 keeps a lone surprise, in a band of sure rows, from counting as a pattern.
            excess += (sums**2 / (spreads + 1)).sum() - 2 * (np.count_nonzero(spreads) - 1)
        return float(excess)
