"""Rows ranked by score. Any threshold, and every curve, is then a lookup."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from logit_engine.evaluate.confusion import Confusion
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.distributions import Z_95
from logit_engine.support.records import record


@record
class Roc:
    scores: Floats  # distinct, rising
    events: Floats  # the weight of the events at each score
    others: Floats

    @classmethod
    def of(cls, scores: Floats, is_event: Mask, weights: Floats | None) -> "Roc":
        if not len(scores):
            return cls(scores, scores, scores)
        if weights is not None:
            return cls.of_each(scores, is_event, [weights])[0]
        # A probability's bits sort as it does, and leave room for the class in one more bit.
        keys = np.abs(scores).view(np.uint64) << np.uint64(1) | is_event
        keys.sort()
        events = (keys & np.uint64(1)).astype(float)
        return cls(*_without_ties((keys >> np.uint64(1)).view(float), events, 1 - events))

    @classmethod
    def of_each(cls, scores: Floats, is_event: Mask, weightings: Sequence[Floats]) -> list["Roc"]:
        """The same rows under several weights, ranked once."""
        order, ranked = _ranking(scores)
        is_event, sums = is_event.take(order), []
        for weights in weightings:
            own = weights.take(order)
            sums += [events := own * is_event, own - events]
        distinct, *sums = _without_ties(ranked, *sums)
        return [cls(distinct, *pair) for pair in zip(sums[::2], sums[1::2], strict=True)]

    @cached_property
    def hits(self) -> Floats:
        """The events predicted when the k lowest scores are not, for k from none to all."""
        return np.append(np.cumsum(self.events[::-1])[::-1], 0)

    @cached_property
    def false_alarms(self) -> Floats:
        return np.append(np.cumsum(self.others[::-1])[::-1], 0)

    @property
    def has_both_classes(self) -> bool:
        return bool(self.hits[0] > 0 and self.false_alarms[0] > 0)

    def at(self, threshold: float) -> Confusion:
        cut = np.searchsorted(self.scores, threshold, side="right")
        hits, alarms = self.hits[cut], self.false_alarms[cut]
        return Confusion(
            np.array([[self.false_alarms[0] - alarms, alarms], [self.hits[0] - hits, hits]])
        )

    @cached_property
    def placements(self) -> tuple[Floats, Floats]:
        """By score: the share of others that an event beats, and of events that beat another."""
        beaten = 1 - (self.false_alarms[1:] + self.others / 2) / self.false_alarms[0]
        return beaten, (self.hits[1:] + self.events / 2) / self.hits[0]

    @cached_property
    def auc(self) -> float | None:
        if not (pairs := self.events.sum() * self.others.sum()):
            return None
        lost = self.others * (np.cumsum(self.events) - self.events / 2)
        return float(1 - lost.sum() / pairs)

    @cached_property
    def auc_interval(self) -> tuple[float, float] | None:
        """DeLong's."""
        if self.auc is None or min(self.hits[0], self.false_alarms[0]) <= 1:
            return None
        beaten, beating = self.placements
        variance = variance_of_mean(beaten, self.events) + variance_of_mean(beating, self.others)
        margin = Z_95 * variance**0.5
        return max(self.auc - margin, 0.0), min(self.auc + margin, 1.0)

    @property
    def gini(self) -> float | None:
        return None if self.auc is None else 2 * self.auc - 1

    @cached_property
    def ks(self) -> float | None:
        """Kolmogorov and Smirnov's widest gap between the two classes' distributions."""
        if not self.has_both_classes:
            return None
        gaps = self.hits / self.hits[0] - self.false_alarms / self.false_alarms[0]
        return float(np.abs(gaps).max())

    @cached_property
    def precision(self) -> Floats:
        """With each distinct score as the least that is predicted."""
        return self.hits[:-1] / (self.hits + self.false_alarms)[:-1]

    @cached_property
    def average_precision(self) -> float | None:
        return float((self.events * self.precision).sum() / self.hits[0]) if self.hits[0] else None

    def threshold(self, rule: float | str) -> float:
        """Midway between the two neighbouring scores at which the rule does best."""
        if not isinstance(rule, str):
            return rule
        if len(self.scores) < 2 or not self.has_both_classes:
            return 0.5
        hits, alarms, events = self.hits[1:-1], self.false_alarms[1:-1], self.hits[0]
        if rule == "youden":
            merit = hits * self.false_alarms[0] - alarms * events
        elif rule == "f1":
            merit = 2 * hits / (hits + alarms + events)
        else:
            merit = float(rule.removeprefix("cost:")) * hits - alarms
        best = int(merit.argmax())
        below, above = self.scores[best : best + 2]
        return float(min((below + above) / 2, np.nextafter(above, 0)))


def _ranking(scores: Floats) -> tuple[Ints, Floats]:
    """The order of probabilities, and them in it. Sorting is far quicker than `argsort`."""
    spare = (1 << len(scores).bit_length()) - 1  # their last bits give way to their positions
    order = np.abs(scores).view(np.int64) & ~spare
    order |= np.arange(len(scores))
    order.sort()
    order &= spare
    ranked = scores.take(order)
    if (ranked[1:] < ranked[:-1]).any():
        order = order.take(np.argsort(ranked, kind="stable"))
        ranked = scores.take(order)
    return order, ranked


def _without_ties(ranked: Floats, *sums: Floats) -> list[Floats]:
    is_new = np.append(True, ranked[1:] != ranked[:-1])
    repeats = np.flatnonzero(~is_new)
    if not len(repeats):
        return [ranked, *sums]
    if len(repeats) > len(ranked) // 16:
        starts = np.flatnonzero(is_new)
        return [ranked[starts], *(np.add.reduceat(each, starts) for each in sums)]
    # `reduceat` is slow over many runs of one row.
    merged = [each[is_new] for each in sums]
    for into, each in zip(merged, sums, strict=True):
        np.add.at(into, repeats - np.arange(1, len(repeats) + 1), each[repeats])
    return [ranked[is_new], *merged]


def variance_of_mean(values: Floats, weights: Floats) -> float:
    total = float(weights.sum())
    deviations = values - (values * weights).sum() / total
    return float((deviations**2 * weights).sum()) / (total - 1) / total
