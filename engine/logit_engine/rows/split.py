"""Which rows train and which test. The split is the one that SyncRNG gives users of R."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from SyncRNG import SyncRNG

from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.table.columns import Levels

_BATCH = 10_000
_SPAN = 2**32  # of a draw


@record
class SplitRule:
    share: float  # of the rows, that are held out
    stratify: bool
    seed: int

    def held_out(self, target: Levels, count: int, part: int | None = None) -> Mask:
        """Of a whole table, or of one of its parts, which then has draws of its own."""
        is_test = np.zeros(count, bool)
        if self.share:
            for rows in (
                self._whole(target, count) if part is None else self._in(part, target, count)
            ):
                is_test[rows] = True
        return is_test

    def _whole(self, target: Levels, count: int) -> list[Ints]:
        if not self.stratify:
            return [_last_of_shuffled(count, self.share, self.seed)]
        classes = _by_class(target, shuffled(count, self.seed))
        return [rows[round(len(rows) * (1 - self.share)) :] for rows in classes]

    def _in(self, part: int, target: Levels, count: int) -> Iterator[Ints]:
        random, rows = np.random.default_rng([self.seed, part, 1]), np.arange(count)
        for own in _by_class(target, rows)[1:] if self.stratify else [rows]:
            # Rounding at random keeps the share true over many small parts.
            size = int(len(own) * self.share + random.random())
            yield random.choice(own, size, replace=False, shuffle=False)


def shuffled(count: int, seed: int, tail: int | None = None) -> Ints:
    """The last `tail` places of SyncRNG's shuffle of 0 … count − 1, or all of them.

    A Fisher–Yates shuffle settles its last place first, so a test set needs only its own draws.
    """
    source, order = SyncRNG(seed=seed), np.arange(count)
    first = 0 if tail is None else count - tail
    places = order.data  # indexes as fast as a list, at a fifth of the memory
    for top in range(count, first, -_BATCH):
        report("Splitting", count - top, count - first)
        bounds = np.arange(top, max(top - _BATCH, first), -1)
        others = _each_below(source, bounds)
        for place, other in zip((bounds - 1).tolist(), others.tolist(), strict=True):
            places[place], places[other] = places[other], places[place]
    return order[first:]


def _each_below(source: SyncRNG, bounds: Ints) -> Ints:
    """What `source.randbelow` would give for each bound in turn, in half the time."""

    def draw(count: int) -> Ints:
        return np.fromiter(iter(source.randi, None), np.int64, count)

    draws, fair = draw(len(bounds)), _SPAN // bounds * bounds
    # A draw beyond the last whole multiple of its bound is passed over, and the later ones move up.
    while (unfair := draws >= fair).any():
        draws = np.append(np.delete(draws, unfair.argmax()), draw(1))
    return np.remainder(draws, bounds, out=draws)


@lru_cache(maxsize=1)
def _last_of_shuffled(count: int, share: float, seed: int) -> Ints:
    return shuffled(count, seed, count - round(count * (1 - share))).copy()


def folds(target: Levels, count: int, seed: int) -> Ints:
    """Each row's fold. Every class is dealt round the folds in shuffled order."""
    order = np.concatenate(_by_class(target, shuffled(len(target.codes), seed)))
    fold_of = np.empty(len(order), np.int32)
    fold_of[order] = np.arange(len(order)) % count
    return fold_of


def _by_class(target: Levels, rows: Ints) -> list[Ints]:
    """Those with no class come first."""
    classes = target.codes[rows]
    return [rows[classes == code] for code in range(-1, len(target.names))]
